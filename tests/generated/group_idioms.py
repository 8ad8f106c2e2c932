"""What groups commonly do with local memory, each perturbed at random."""

from family import Family, statement
from launches import MAX_ITEMS


class GroupIdioms(Family):
    def combine(self, left: str, right: str) -> str:
        return self.pick([f"{left} + {right}"] * 2 + [f"max({left}, {right})", f"{left} ^ {right}"])

    def counter(self) -> str:
        return self.pick(["int", "uint", "uint", "size_t"])

    @statement(2, together=True)
    def scan(self) -> str:
        memory, kind = self.group_memory(), self.counter()
        loop = f"for ({kind} l = mine, d = 1; d < count; d {self.pick(['*= 2', '<<= 1', '*= 3'])})"
        read = self.pick([
            f"uint t = l >= d ? {memory}[l - d] : 0; SYNC;",
            f"uint t = 0; if (l >= d) t = {memory}[l - d]; SYNC;",
            f"uint t = l + d < count ? {memory}[l + d] : 0; SYNC;",
        ])  # fmt: skip
        write = f"{self.maybe('if (l >= d)')} {memory}[l] = {self.combine(f'{memory}[l]', 't')};"
        start = f"{memory}[mine] = {self.value()}; SYNC;"
        return f"{start} {loop} {{ {read} {write} SYNC; }} {self.keep(f'{memory}[mine]')}"

    @statement(together=True)
    def scan_between_halves(self) -> str:
        self.local_array("halves", length=2 * MAX_ITEMS)
        step = "to[l] = l >= d ? from[l] + from[l - d] : from[l]; SYNC;"
        swap = "local uint *t = from; from = to; to = t;"
        loop = f"for ({self.counter()} l = mine, d = 1; d < count; d *= 2) {{ {step} {swap} }}"
        start = f"local uint *from = halves, *to = halves + count; from[mine] = {self.value()};"
        after = self.maybe("halves[mine] = from[mine] * 2;")
        return f"{{ {start} SYNC; {loop} {after} {self.keep('from[mine]')} }}"

    @statement(2, together=True)
    def tree(self) -> str:
        memory, kind = self.group_memory(), self.counter()
        halving = f"for ({kind} s = {self.pick([4, 32, 128])}; s > 0; s >>= 1)"
        doubling = f"for ({kind} s = 1; s < count; s *= 2)"
        loop, guard, at = self.pick([
            (halving, "mine < s", "mine"),
            (halving, "get_local_id(0) < s && mine < s", "mine"),
            (halving, "mine <= s - 1", "mine"),
            (doubling, "mine % (2 * s) == 0", "mine"),
            (doubling, "2 * s * mine < count", "2 * s * mine"),
        ])  # fmt: skip
        value = self.combine(f"{memory}[{at}]", f"{memory}[{at} + s]")
        step = f"if ({guard} && {at} + s < count) {memory}[{at}] = {value};"
        step += self.maybe(" sum += s;", 0.2)
        start = f"{memory}[mine] = {self.value()}; SYNC;"
        return f"{start} {loop} {{ {step} SYNC; }} {self.keep(f'{memory}[0]')} SYNC;"

    @statement(2, together=True)
    def fields_of_an_id(self) -> str:
        """Masks and shifts that keep, drop or cut through the bits that count the lanes."""
        base = self.pick(["get_local_id(0)", "(uint)get_local_id(0)", "mine", "x"])
        base = self.pick([base, base, f"({base} << 2)", f"({base} + {self.pick([1, 16, 'n'])})"])
        masks = [3, 7, 8, 15, 16, 31, 48, 60, 63]
        shifted = f"{base} >> {self.pick([2, 3, 4, 5, 6])}"
        masked = f"{base} {self.pick(['&', '|', '^'])} {self.pick(masks)}"
        read = f"in[{base} & {self.pick(masks)}]"
        return f"{self.keep(f'(uint)({self.pick([shifted, masked])})')} {self.keep(read)}"

    @statement(2, together=True)
    def tiled_product(self) -> str:
        self.local_array("lefts"), self.local_array("rights")
        step = self.pick(["n", "16", "count", "mine % 2", "j"])
        loop = f"for (int j = 0, at = id; j < {self.trips(4)}; j++, at += {step})"
        loads = f"lefts[mine] = in[at]; rights[mine] = in[{self.pick(['at + 99', 'x + j * 64'])}];"
        sizes = "int across = get_local_size(0), column = get_local_id(0);"
        product = "lefts[mine - column + k] * rights[k % get_local_size(1) * across + column]"
        inner = f"for (int k = 0; k < min(across, {self.pick([4, 16])}); k++) sum += {product};"
        return f"{{ {sizes} {loop} {{ {loads} SYNC; {inner} SYNC; }} }}"

    @statement(together=True)
    def optional_exchanges(self) -> str:
        """Barriers that may each be skipped, and at times enough for each region to be a call."""
        memory = self.group_memory()

        def exchange(step: int) -> str:
            read = self.keep(f"{memory}[(mine + {step}) % count]")
            body = f"{memory}[mine] = {self.value()}; SYNC; {read} SYNC;"
            return f"if (in[{step}] & 3) {{ {body} }}"

        return " ".join(exchange(step) for step in range(self.pick([3, 5, 5, 6, 13])))

    @statement(together=True)
    def transpose_tile(self) -> str:
        memory = self.group_memory()
        across = "get_local_id(0) * (count / get_local_size(0)) + mine / get_local_size(0)"
        write, read = self.pick([("mine", across), (across, "mine")])
        use = self.keep(f"{memory}[{read}]")
        return f"SYNC; {memory}[{write}] = {self.value()}; SYNC; {use} SYNC;"

    @statement(together=True)
    def halo(self) -> str:
        self.local_array("padded", length=MAX_ITEMS + 6)
        reach = 1 + self.number(3)
        load = f"for (int j = mine; j < count + {2 * reach}; j += count) padded[j] = in[j + n];"
        taps = " + ".join(f"{j + 1} * padded[mine + {j}]" for j in range(2 * reach + 1))
        return f"{load} SYNC; {self.keep(taps)} SYNC;"

    @statement(together=True)
    def local_histogram(self) -> str:
        self.local_array("counts", length=32)
        bins = self.pick([1, 7, 32])
        update = self.pick(["atomic_inc(@)", "atomic_add(@, id)", "atomic_max(@, in[id])"])
        update = update.replace("@", f"&counts[{self.value()} % {bins}]")
        clear = f"for (int j = mine; j < {bins}; j += count) counts[j] = 0;"
        guard = self.maybe(f"if ({self.condition(0)})")
        return f"{clear} SYNC; {guard} {update}; SYNC; {self.keep(f'counts[mine % {bins}]')} SYNC;"

    @statement(together=True)
    def local_list(self) -> str:
        self.declare("__local uint listed;")
        memory = self.group_memory()
        append = f"if ({self.condition(0)}) {memory}[atomic_inc(&listed)] = {self.value()};"
        total = f"for (uint j = 0; j < listed; j++) sum += {memory}[j];"
        forget = f"{memory}[mine] = id; SYNC;"  # the list may be in any order
        return f"if (!mine) listed = 0; SYNC; {append} SYNC; {total} SYNC; {forget}"

    @statement(together=True)
    def sorting_step(self) -> str:
        memory = self.group_memory()
        swap = f"uint a = {memory}[mine], b = {memory}[mine ^ s];"
        swap += f" if (a > b) {{ {memory}[mine] = b; {memory}[mine ^ s] = a; }}"
        step = f"if ((mine ^ s) > mine && (mine ^ s) < count) {{ {swap} }} SYNC;"
        loop = f"for (int s = {self.pick([2, 16])}; s; s /= 2) {{ {step} }}"
        return f"{memory}[mine] = {self.value()}; SYNC; {loop} {self.keep(f'{memory}[mine]')}"

    @statement(4, together=True)
    def records(self) -> str:
        name = self.generator.fresh("records")
        kind, fields = self.pick([
            ("uint4", "xyzw"),
            ("uint2", "xy"),
            ("struct { uint x, y, z; }", "xyz"),
            ("struct { uint x; ushort y, z; }", "xyz"),
        ])  # fmt: skip
        self.local_array(name, kind)
        writes = " ".join(f"{name}[mine].{field} = {self.value()};" for field in fields)
        at = self.pick(["mine", "count - 1 - mine", "min(mine + 1, count - 1)", "in[id] % count"])
        reads = f"{name}[{at}].{self.pick(fields)} + 3 * {name}[mine].{self.pick(fields)}"
        return f"{writes} SYNC; {self.keep(reads)} SYNC;"


class Columns(Family):
    """For groups that are one work-item wide."""

    @statement(together=True)
    def vertical_blur(self) -> str:
        memory = self.pick([self.local_array("strip", length=16), "lent"])
        load = f"{memory}[mine] = in[y * {self.pick(['width', '200'])} + x];"
        near = f"{memory}[max(mine - 1, 0)] + 2 * {memory}[{self.pick(['0', 'count - 1 - mine'])}]"
        return f"{load} SYNC; ({self.generator.region(1)})[y * width + x] += {near}; SYNC;"
