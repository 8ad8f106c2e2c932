"""What work-items commonly do alone, each perturbed at random."""

from family import Family, statement


class Grids(Family):
    """For ranges of two dimensions."""

    @statement(4)
    def transpose(self) -> str:
        rows, columns = "(z * height + y) * width + x", "(z * width + x) * height + y"
        flipped = "(z * width + x) * height + height - 1 - y"
        write, read = self.pick([(columns, rows), (rows, columns), (flipped, rows)])
        kind = self.pick(["uint", "uint", "uint", "ushort", "uint2"])
        target = f"((global {kind} *)({self.generator.region(2)}))[{write}]"
        guard = self.maybe("if (x < n)", 0.15)
        return f"{guard} {target} = ((global const {kind} *)in)[{read}];"

    @statement()
    def product(self) -> str:
        right = self.pick(["j * width + x", "j * width + x", "x * 8 + j"])
        loop = f"for (int j = 0; j < {self.trips(8)}; j++)"
        step = f"t = fma(reals[y * 8 + j], reals[{right}], t);"
        return f"{{ float t = 0; {loop} {step} {self.keep('bits(t)')} }}"

    @statement()
    def stencil(self) -> str:
        def point() -> str:
            across, down = f"x + {self.number(5) - 2}", f"y + {self.number(3) - 1}"
            clamped = f"in[clamp({down}, 0, height - 1) * width + clamp({across}, 0, width - 1)]"
            inside = f"{across} >= 0 && {across} < width && {down} >= 0"
            return self.pick([clamped, f"({inside} ? in[({down}) * width + {across}] : 0)"])

        return self.keep(" + ".join(f"{j + 1} * {point()}" for j in range(2 + self.number(3))))

    @statement(0.5)
    def window(self) -> str:
        rows = "for (int j = max(y - 1, 0); j <= min(y + 1, height - 1); j++)"
        columns = "for (int k = max(x - m, 0); k < min(x + 2, width); k++)"
        return f"{rows} {columns} sum += in[j * width + k];"


class ItemIdioms(Family):
    @statement()
    def merge(self) -> str:
        start = f"int a = id, b = {self.pick(['2000 + id', 'in[id] % 999', 'n'])};"
        step = self.pick([
            "if (in[a] < in[b]) to[j] = in[a++]; else to[j] = in[b++];",
            "bool first = in[a] <= in[b]; to[j] = first ? in[a] : in[b]; a += first; b += !first;",
            "if (in[a] < in[b]) to[j] = in[a++ + 7] * 3; else to[7 - j] = in[b++] ^ id;",
        ])  # fmt: skip
        target = f"global uint *to = {self.generator.region(8)} + id * 8;"
        return f"{{ {start} {target} for (int j = 0; j < {self.trips(8)}; j++) {{ {step} }} }}"

    @statement()
    def histogram(self) -> str:
        name = self.generator.histogram_update
        if self.chance(0.2):
            return f"atomic_{name}(&bins[{self.uniform()}], {self.value()});"
        return f"atomic_{name}(&bins[{self.value()} % {self.pick([3, 64])}], {self.word(0)});"

    @statement(2)
    def row_walk(self) -> str:
        length = self.pick([8, 9, 10])
        loop = f"for (int j = 0; j < {self.pick(['n', 'n', 'n % 20', 'in[id] % 20'])}; j++)"
        if self.chance(0.6):
            return f"{loop} {self.keep(f'in[id * {length} + j]')}"
        row = f"({self.generator.region(64)})[id * 64 + j]"
        return f"{loop} {row} {self.pick(['=', '+='])} sum += j;"

    @statement()
    def running_total(self) -> str:
        row, back = f"({self.generator.region(20)} + id * 20)", self.pick([1, 1, 1, 2])
        loop = f"for (int j = 2; j < {self.trips(20)}; j++)"
        return f"{loop} {row}[j] = {row}[j - {back}] * 3 + in[id + j];"

    @statement()
    def grid_stride(self) -> str:
        kind = self.pick(["int", "uint", "size_t"])
        limit = f"min(n * 20, {4 * self.generator.items})"
        loop = f"for ({kind} j = id; j < {limit}; j += width * height * get_global_size(2))"
        return f"{loop} ({self.generator.region(4)})[j] += in[j] + sum;"

    @statement()
    def page_walk(self) -> str:
        stride = self.pick(["1024", "1024", "(1024 + n)", "n"])
        return f"for (int j = 0; j < {self.trips(4)}; j++) {self.keep(f'in[j * {stride} + id]')}"

    @statement()
    def append(self) -> str:
        """What is stored depends on the slot alone."""
        counter, slots = self.generator.region(0), f"({self.generator.region(1)})"
        store = f"if (slot < {self.generator.items}) {slots}[slot] = slot * 3 + n;"
        append = f"{{ uint slot = atomic_inc({counter}); {store} }}"
        loop = self.maybe(f"for (int j = 0; j < {self.trips(3)}; j++)")
        return f"{loop} if ({self.condition(0)}) {append}"

    @statement()
    def lookup(self) -> str:
        table = self.pick(["in", "(in + n)", "primes", "((global const uchar *)in)"])
        return self.keep(f"{table}[{self.value()} {self.pick(['& 7', '% 5', '>> 28', '% 16'])}]")

    @statement()
    def fields(self) -> str:
        size = self.pick([2, 3, 4])
        target = f"({self.generator.region(size)})"
        order = self.generator.random.sample(range(size), self.pick([size, size, size - 1]))
        return " ".join(f"{target}[id * {size} + {j}] = in[id * {size} + {j}] + n;" for j in order)

    @statement(2)
    def fields_in_place(self) -> str:
        """A field may be read again after it is written, and its accesses must stay in order."""
        size = self.pick([2, 3, 4, 4, 8])
        target = f"({self.generator.region(size)})"

        def field() -> str:
            return f"{target}[id * {size} + {self.number(size)}]"

        start = " ".join(f"{target}[id * {size} + {j}] = id + {j};" for j in range(size))
        steps = [f"{target}[id * {size} + {j}] += n + {j};" for j in range(size)]
        for _ in range(self.pick([0, 1, 2])):
            steps.insert(self.number(size), f"{field()} ^= 3 * {field()};")
        # LLVM cannot answer a read of two fields from a write of one.
        if self.chance(0.5):
            first = self.number(size - 1)
            pair = f"vload2(0, {target} + id * {size} + {first})"
            steps[0] = f"{target}[id * {size} + {first}] = id; {steps[0]}"
            steps.insert(1, f"{field()} = 3 * {pair}.x + {pair}.y;")
        return f"if ({self.condition(0)}) {{ {start} }} {' '.join(steps)}"

    @statement(3)
    def halves(self) -> str:
        step = self.pick(["h = (float)h * 0.75f + reals[id + j];"] * 3 + ["h += (half)reals[j];"])
        step = self.maybe("if (in[id + j] & 1) ", 0.3) + step
        loop = f"for (int j = 0; j < {self.pick(['m', 'm', self.trips(9)])}; j++) {step}"
        cells = f"(global half *)({self.generator.region(1)})"
        stored = f"vstore_half((float)h, id, {cells}); sum += bits(vload_half(id, {cells}));"
        return (
            f"{{ half h = reals[id]; {loop} {self.pick([self.keep('bits(h)')] * 2 + [stored])} }}"
        )


class GenericPointers(Family):
    def target(self) -> str:
        return self.generator.one_of(
            1, lambda: f"(uint *)&{self.generator.own_slot()}",
            1, lambda: f"(uint *)&{self.local_array('cells')}[mine]",
            1, lambda: "(uint *)&own",
        )  # fmt: skip

    @statement()
    def update(self) -> str:
        first = self.target()
        second = self.pick([first, self.target()])
        pointer = f"uint own = n, *at = ({self.condition(0)}) ? {first} : {second};"
        loop = self.maybe(f"for (int j = 0; j < {self.trips(3)}; j++)")
        steps = f"*at = {self.value()}; {loop} bump(at, sum); {self.keep('*at + own')}"
        return f"{{ {pointer} {steps} }}"


class LongLoops(Family):
    """For groups of one work-item, which keep their parallelism in loops."""

    def loop(self) -> str:
        return f"for (int j = 0; j < {self.pick(['n', 'n + m', '64', '5'])}; j++)"

    def row(self) -> str:
        return f"({self.generator.region(72)} + id * 72)"

    @statement()
    def elementwise(self) -> str:
        row = self.row()
        other = self.pick(["in[j + id]", "in[j + id]", "in[2 * j]", f"{row}[j + 1]"])
        return f"{self.loop()} {row}[j] += {other} * n;"

    @statement()
    def heavy_sum(self) -> str:
        polynomial = "v"
        for _ in range(self.pick([3, 14, 20])):
            polynomial = f"({polynomial} * v + {self.number(9) / 8}f)"
        add = f"{self.maybe('if (v > 0)')} t {self.pick('+-')}= {polynomial};"
        loop = f"{self.loop()} {{ float v = reals[j + id] / 8; {add} }}"
        return f"{{ float t = 0; {loop} {self.keep('bits(t)')} }}"

    @statement(3)
    def mark_matches(self) -> str:
        test = f"in[in[j + id] % 4096] {self.pick('<>')} {self.pick(['0x60000000u', 'sum'])}"
        at = self.pick(["in[j] % 64", "j", "j / 2", "0"])
        return f"{self.loop()} if ({test}) {self.row()}[{at}] = j;"

    @statement(2)
    def two_ways(self) -> str:
        """A branch on two loaded values, whose sides are alike or nearly so."""
        row = self.row()

        def side(own: str, other: str) -> str:
            value = self.pick([f"in[{own}]", f"in[{own} + 9] + t", f"{row}[j / 2]", "t / (n + 1)"])
            store = f"{row}[{self.pick(['j', 'j', '70 - j'])}] = {value};"
            return f"{{ {self.maybe(store, 0.9)} t = t * 3 + {other}; {own}++; }}"

        start = "uint t = 1; int a = id, b = 2000 + id;"
        branch = f"if (in[a] {self.pick(['<', '>='])} in[b]) {side('a', 'b')} else {side('b', 'a')}"
        return f"{{ {start} {self.loop()} {branch} {self.keep('t + a')} }}"


class Outputs(Family):
    """Buffers that are only written, which are streamed if the caches are taken to be tiny."""

    @statement()
    def overwrite(self) -> str:
        kinds = {"uint": 4, "ulong": 8, "uint2": 8, "uint4": 16, "ushort": 2}
        kind, name = self.pick(list(kinds)), self.generator.fresh("output")
        size = (2 * self.generator.items + 16) * kinds[kind] // 64 * 64 + 64
        self.generator.parameters[f"global {kind} *{name}"] = f"aligned({size})"
        target = f"{name}[{self.pick(['id', 'id', 'id', 'id + 1', 'id + m', '2 * id'])}]"
        guard = self.pick(["", "", "", "if (id < 5 * n)", "if (in[id] & 1)"])
        elements = [self.value() for _ in range(int(kind[-1]) if kind[-1].isdigit() else 1)]
        value = f"({kind}){{{', '.join(elements)}}}"
        read_back = self.maybe(self.keep(f"*(global uchar *)&{target}"), 0.1)
        return f"{guard} {target} = {value}; {read_back}"
