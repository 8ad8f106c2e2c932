"""What C leaves undefined, but Weft defines."""

from expressions import INTEGERS
from family import Family, statement

ROUNDINGS = ["convert_int_rte", "convert_uint_rtp", "convert_short_rtn"]


class Leniency(Family):
    def prepare(self) -> None:
        self.punned_length = self.pick([2, 8, 20])

    def argument(self) -> str:
        """Mostly what the second tier knows, so that it can fold what follows."""
        return self.pick(["n", "(n - 70)", "(m - 8)", "(n * m)", "id", "(int)in[id]", "(id - n)"])

    def wild_real(self) -> str:
        scale = self.pick(["0.5f", "9.5f", "-300.0f", "4e4f", "1e8f", "-3e9f", "1e18f", "1e8"])
        nothing = f"(float)({self.pick(['n - n', 'm / 8', 'id % 2'])})"
        scaled = [f"{self.argument()} * {scale}"] * 4 + [f"reals[id] * {scale}"] * 2
        return self.pick([*scaled, f"{self.argument()} / {nothing}", f"{nothing} / (m / 8)"])

    def keep_wide(self, value: str) -> str:
        return f"{{ long wide = {value}; {self.keep('(uint)wide + (uint)(wide >> 32) * 5')} }}"

    @statement(3)
    def convert(self) -> str:
        kind = self.pick(INTEGERS)
        function = self.pick([f"({kind})", f"({kind})", f"convert_{kind}", self.pick(ROUNDINGS)])
        return self.keep_wide(f"{function}({self.wild_real()})")

    @statement()
    def convert_vector(self) -> str:
        kind = self.pick(["uchar", "short", "int", "uint"])
        reals = ", ".join(f"(float)({self.wild_real()})" for _ in range(4))
        vector = f"{kind}4 v = convert_{kind}4(((float4){{{reals}}}));"
        return f"{{ {vector} {self.keep('v.x + 3u * v.y + 5u * v.z + 7u * v.w')} }}"

    @statement(3)
    def overflow(self) -> str:
        factor = self.pick(["1103515245", "(n + 0x7fffff00)", "(m << 28)", "0x40000000"])
        start = f"int s = {self.argument()} * {factor} + {self.pick(['12345', 'INT_MAX', 'id'])};"
        use = self.pick([
            self.keep("s < 0 ? -s % 1000 : s % 1000"),
            self.keep(f"s + {self.argument()} > s"),
            self.keep("s * 4 / 4"),
            self.keep("in[(s + id) & 1023]"),
            self.keep_wide("s + id"),
            self.keep_wide("(long)s * s * s / 7"),
            "for (int j = INT_MAX - m - id % 3; j > 0; j++) sum += s;",
        ])  # fmt: skip
        return f"{{ {start} {use} }}"

    @statement()
    def shift_far(self) -> str:
        kind, width = self.pick([("int", 32), ("uint", 32), ("long", 64), ("ulong", 64)])
        amount = f"SHIFT_COUNT({self.argument()}, {width})"
        return self.keep_wide(f"({kind}){self.value()} {self.pick(['<<', '>>'])} {amount}")

    @statement(3)
    def pun(self) -> str:
        """Writes two words as one type, and changes and reads them as others."""
        space = self.pick(["private", "global", "local"])
        if space == "private":
            self.declare(f"ulong punned[{self.punned_length}];")
        cell = {
            "private": lambda: f"punned + {self.pick(['0', 'm % 2', 'id % 2'])}",
            "global": lambda: f"(global ulong *)({self.generator.region(2)}) + id",
            "local": lambda: f"{self.local_array('pairs', 'ulong')} + mine",
        }[space]()

        def view() -> str:
            kind, count = self.pick([("uint", 2), ("ushort", 4), ("uchar", 8), ("long", 1)])
            return f"(({space} {kind} *)at)[{self.pick(['0', 'n', 'id'])} % {count}]"

        real = f"(({space} float *)at)[{self.number(2)}] = reals[id];"
        change = self.pick([real, f"{view()} = {self.value()};", f"{view()} += 77;"])
        steps = f"*at = in[id] * 0x100000003ul; {change} {self.keep(view())}"
        return f"{{ {space} ulong *at = {cell}; {steps} {self.keep_wide('*at')} }}"

    @statement(2)
    def write_components(self) -> str:
        if self.chance(0.5):
            space, cell = "global", f"(global uint4 *)({self.generator.region(4)}) + id"
        else:
            space, cell = "local", f"{self.local_array('quads', 'uint4')} + mine"

        def change() -> str:
            return self.pick([
                f"(*at)[{self.pick(['n', 'id', 'sum'])} % 4] = {self.value()};",
                f"at->{self.pick(['x', 'y', 'w', 'hi', 'zx', 'xyz'])} += {self.value()};",
                f"at->{self.pick(['xy', 'wy', 'even'])} = at->{self.pick(['yx', 'xy', 'hi'])};",
                f"if ({self.condition(0)}) at->z = {self.value()};",
            ])  # fmt: skip

        steps = f"*at = in[id] * (uint4){{1, 3, 5, 7}}; {change()} {change()}"
        total = self.keep("at->x + 3 * at->y + 5 * at->z + 7 * at->w")
        return f"{{ {space} {self.maybe('volatile', 0.2)} uint4 *at = {cell}; {steps} {total} }}"

    @statement(2)
    def unset(self) -> str:
        declaration, written, read = self.pick([
            ("uint u", "u", "u"),
            ("float u", "u", "as_uint(u)"),
            ("uint4 u", "u.y", "u.x + u.y"),
            ("uint u[16]", "u[n % 16]", "u[id % 16]"),
            ("uchar u[5]", "u[id % 5]", "u[m % 5]"),
            ("struct record u", "u.parts[1]", "u.tag + u.parts[id % 3]"),
        ])  # fmt: skip
        write = self.maybe(f"if ({self.condition(0)}) {written} = {self.value()};", 0.8)
        use = self.pick([self.keep(read), f"if ({read}) sum += 5; else sum ^= id;"])
        return f"{{ {declaration}; {write} {use} }}"

    @statement(0.5)
    def unset_large(self) -> str:
        """The value is arbitrary, but it is one value, so the code around it stays."""
        read = "uint u[40]; u[n % 40] = id; uint any = u[m];"
        return f"{{ {read} {self.keep('(any | 1) & 1')} if (any > 9) sum++; else sum += 1; }}"
