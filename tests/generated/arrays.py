"""Private arrays that are too large for registers, in regions that suit different widths."""

from family import Family, statement


class Arrays(Family):
    """All the arrays have one length, and share the index `key`."""

    def prepare(self) -> None:
        self.length = self.pick([17, 20, 32, 32, 32, 33, 40, 64, 150])
        key = self.pick(["in[id]"] * 6 + ["(uint)id", "(uint)n", "in[n]"])
        self.declare(f"uint key = {key} % {self.length};")
        self.kind = self.pick(["uint"] * 5 + ["ushort", "ulong", "uchar"])

    def new_array(self) -> str:
        name = self.generator.fresh("large")
        self.declare(f"{self.kind} {name}[{self.length}];")
        return name

    def fill(self, name: str, value: str | None = None) -> str:
        value = value or self.pick(["j * n", "j + id", "in[j] + id", "in[id + j]", "j ^ sum"])
        return f"for (int j = 0; j < {self.length}; j++) {name}[j] = {value};"

    def index(self) -> str:
        others = [f"{self.uniform()} % {self.length}", f"{self.length - 1} - key"]
        return self.pick(["key"] * 6 + others)

    def lasting(self) -> str:
        """An array that is set at the start and read at the end."""
        self.declare(f"{self.kind} lasting[{self.length}]; {self.fill('lasting', 'j + id')}")
        if "lasting[key]" not in self.generator.terms:
            self.generator.terms.append("lasting[key]")
        return "lasting"

    @statement()
    def work(self) -> str:
        """Gives a region a character: the first two suit many lanes, and the last none."""
        lock = f"{self.generator.region(1, 'own_locks')} + id"
        loop = f"for (int j = 0; j < {self.pick(['n', 'n', self.trips(9)])}; j++)"
        return self.pick([
            f"{{ float v = sum % 999; {loop} v += 1; sum += (uint)v; }}",
            f"{loop} sum = sum * sum + j;",
            f"{loop} sum = in[sum % 4096] + j;",
            "for (int j = in[id] % 64; j < 99 && in[j * 9] % 8; j++) sum += j;",
            *[f"while (atomic_cmpxchg({lock}, 0, 1)) {{}} atomic_xchg({lock}, 0);"] * 2,
        ])  # fmt: skip

    @statement(2)
    def use_briefly(self) -> str:
        name = self.new_array()
        update = self.maybe(f"{name}[{self.index()}] += {self.value()};", 0.3)
        read = self.keep(f"{name}[{self.index()}]")
        return f"{self.fill(name)} {update} {read} {self.maybe(self.work(), 0.8)}"

    @statement(7, together=True)
    def use_on_both_sides(self) -> str:
        memory, name = self.group_memory(), self.new_array()
        fill = self.fill(name, self.pick([f"{memory}[j % count] + mine", None]))
        after = f"{fill} {self.keep(f'{name}[{self.index()}]')} {self.maybe(self.work(), 0.3)}"
        return f"{self.use_briefly()} {memory}[mine] = sum; SYNC; {after} SYNC;"

    @statement(2, together=True)
    def point_ahead(self) -> str:
        """The address is taken in one region, and the array is used in the next alone."""
        names = [self.new_array(), self.new_array()]
        whole = self.pick([names[0], f"(in[id] & 4 ? {names[0]} : {names[1]})"])
        fills = " ".join(self.fill(name) for name in names if name in whole)
        pointer = f"private {self.kind} *at = {whole} + {self.index()};"
        return f"{{ {pointer} {self.work()} SYNC; {fills} {self.keep('*at')} }}"

    @statement(together=True)
    def use_across(self) -> str:
        name = self.new_array()
        read = self.keep(f"{name}[{self.index()}]")
        return f"{self.fill(name)} {self.maybe(self.work())} SYNC; {read}"

    @statement()
    def update_lasting(self) -> str:
        guard = self.maybe(f"if ({self.condition(0)})")
        at = self.pick([self.index(), f"{self.uniform()} % {self.length}"])
        return f"{guard} {self.lasting()}[{at}] += {self.value()};"
