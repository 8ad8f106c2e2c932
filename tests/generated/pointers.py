"""Pointer variables that outlive barriers, mixed with access to the same memory by name."""

from family import Family, statement
from launches import MAX_ITEMS

PRIVATE_LENGTHS = [4, 16, 17, 24, 40, 70]


class Pointers(Family):
    """Two arrays of one address space, with `near` and `far` pointing to the start of either."""

    def prepare(self) -> None:
        self.space = self.pick(["local", "local", "global", "private", "private"])
        self.type = f"{self.space} uint *"
        self.length = self.pick(PRIVATE_LENGTHS)
        self.fixed_index = self.pick([f"n % {self.length}", f"in[id] % {self.length}", "3"])
        getattr(self, f"declare_{self.space}")()
        first = self.pick(["ping", f"{self.choice()} ? ping : pong", "in[id] & 1 ? ping : pong"])
        self.declare(f"{self.type}near = {first}, *far = near == ping ? pong : ping;")
        self.declare(f"struct {{ uint tag; {self.type}to[2]; }} held = {{n, {{pong, ping}}}};")
        self.generator.terms += [f"{name}[{self.index()}]" for name in ("ping", "pong", "near")]

    def declare_local(self) -> None:
        self.local_array("ping")
        if self.chance(0.8):
            self.local_array("pong")
        else:
            self.declare(f"local uint *pong = lent + {MAX_ITEMS};")
        self.declare("ping[mine] = in[id]; pong[mine] = id;")

    def declare_global(self) -> None:
        starts = [self.generator.region(1), self.pick([self.generator.region(1), "second"])]
        self.declare(f"global uint *ping = {starts[0]} + group_start;")
        self.declare(f"global uint *pong = {starts[1]} + group_start;")

    def declare_private(self) -> None:
        self.declare(f"uint ping[{self.length}] = {{id}}, pong[{self.length}] = {{1, n}};")

    def index(self) -> str:
        if self.space != "private":
            return "mine"
        return self.fixed_index if self.chance(0.85) else f"{self.word(0)} % {self.length}"

    def choice(self) -> str:
        return f"({self.pick([self.condition(0), 'in[id + 1] & 1', 'n & 1', 'in[n] & 2'])})"

    def pointer(self) -> str:
        return self.pick(["near", "near", "far", f"held.to[{self.choice()} != 0]"])

    def name(self) -> str:
        return self.pick(["ping", "pong"])

    @statement(2)
    def aim(self) -> str:
        target = self.pick([f"{self.choice()} ? ping : pong", self.pointer(), self.name()])
        return f"{self.pointer()} = {target};"

    @statement()
    def swap(self) -> str:
        return f"{{ {self.type}t = near; near = far; far = t; }}"

    @statement(3)
    def mix(self) -> str:
        ways, at = [self.name(), self.pointer()], self.index()
        outer, inner = ways if self.chance(0.6) else reversed(ways)
        change = f"{inner}[{at}] {self.pick(['=', '+=', '^='])} {self.value()};"
        return f"{outer}[{at}] = {self.value()}; {change} {self.keep(f'{outer}[{at}]')}"

    @statement(3, together=True)
    def mix_after_barrier(self) -> str:
        return f"{self.maybe(self.aim())} SYNC; {self.mix()}"

    @statement(2, together=True)
    def ping_pong(self) -> str:
        at = self.index()
        loop = f"for (int j = 0; j < {self.trips(4)}; j++)"
        step = f"far[{at}] = near[{at}] * 5 + j; SYNC; {self.swap()}"
        return f"{loop} {{ {step} }} {self.maybe(self.mix())}"

    @statement(together=True)
    def read_neighbour(self) -> str:
        if self.space == "private":
            return "SYNC;"
        partner = f"{self.pointer()}[(mine + {self.uniform()}) % count]"
        return f"SYNC; {self.keep(partner)} SYNC;"

    @statement(together=True)
    def walk(self) -> str:
        at = self.index()
        start, step = (at, "0") if self.space != "private" else (f"{self.word(0)} % 2", "1")
        reader = f"global const uint *from = in + {self.generator.affine()}"
        loop = f"for (int j = 0; j < {self.trips(3)}; j++, from += m % 4, to += {step})"
        body = f"*to += *from; SYNC; {self.name()}[{at}] ^= j; {self.keep('*to')}"
        return f"{{ {reader}; {self.type}to = {self.pointer()} + {start}; {loop} {{ {body} }} }}"

    @statement(0.5)
    def copy_as_bytes(self) -> str:
        copy = "((private uchar *)&near)[j] = ((private uchar *)&t)[j];"
        return f"{{ {self.type}t = {self.pointer()}; for (int j = 0; j < 8; j++) {copy} }}"

    @statement(0.7, together=True)
    def pass_through_memory(self) -> str:
        """The address is wiped afterwards, since the oracle's differs."""
        cell = f"((global ulong *)({self.generator.region(2)}))[id]"
        if self.chance(0.5):
            cell = f"{self.local_array('addresses', 'ulong')}[mine]"
        return f"{cell} = (ulong){self.pointer()}; SYNC; near = ({self.type}){cell}; {cell} = 0;"
