"""Code that is right only for the work-items that a guard lets in."""

from family import Family, statement


class Differences(Family):
    """`l - d` under `l >= d`, which wraps in the lanes that are off."""

    def operands(self, position: str) -> str:
        kind = self.pick(["uint"] * 20 + ["size_t", "ushort", "int"])
        # LLVM rewrites the guard and the difference if it knows a range for the distance.
        distance = self.pick(["m"] * 10 + ["n", "n", "m + 1", "n % 20", str(1 + self.number(40))])
        return f"{kind} l = {position}, d = {distance};"

    def guard(self) -> str:
        return f"if ({self.pick(['l >= d'] * 7 + ['l > d', 'in[id] % 4 && d <= l', '!(l < d)'])})"

    def position(self) -> str:
        return self.pick(["get_local_id(0)"] * 9 + ["mine", "mine", "x", "id"])

    def repeat(self) -> str:
        return f"for (int j = 0; j < {self.pick(['m', 'm', 'n % 5', self.trips(4)])}; j++)"

    @statement(9)
    def hoisted_value(self) -> str:
        cell = f"({self.generator.region(8)})[id + j * {self.generator.items}]"
        value = self.pick(
            ["l - d", "in[l - d]"] * 4 + ["(l - d) * 3 + j", "(l - d) >> 1", "(float)(l - d)"]
        )
        store = f"{cell} {self.pick(['=', '=', '+='])} {value};"
        return f"{{ {self.operands(self.position())} {self.repeat()} {self.guard()} {store} }}"

    @statement(5)
    def load_behind(self) -> str:
        narrow = [f"((global const {kind} *)in)" for kind in ("uchar", "ushort")]
        source = self.pick(["in", "(in + j)", "(in + j)", *narrow])
        loop = self.repeat() if "j" in source else self.maybe(self.repeat(), 0.3)
        load = self.keep(f"{source}[{self.pick(['l - d'] * 3 + ['2 * (l - d)'])}]")
        return f"{{ {self.operands(self.position())} {loop} {self.guard()} {load} }}"

    @statement()
    def store_behind(self) -> str:
        kind = self.pick(["uint", "uint", "uint", "uchar", "ushort", "ulong"])
        cell = f"((global {kind} *)({self.generator.region(2)}))[l - d]"
        store = f"{cell} {self.pick(['=', '+='])} {self.value()};"
        return f"{{ {self.operands('id')} {self.maybe(self.repeat())} {self.guard()} {store} }}"

    @statement(9, together=True)
    def shift_down(self) -> str:
        memory = self.group_memory()
        store = f"{self.guard()} {memory}[l - d] {self.pick(['=', '=', '+='])} {self.value()};"
        steps = f"{memory}[mine] = id; SYNC; {store} SYNC; {self.keep(f'{memory}[mine]')}"
        return f"{{ {self.operands('mine')} {steps} }}"

    @statement(together=True)
    def read_down(self) -> str:
        memory = self.group_memory()
        load = f"{self.maybe(self.repeat())} {self.guard()} {self.keep(f'{memory}[l - d]')}"
        return f"{{ {self.operands('mine')} {memory}[mine] = {self.value()}; SYNC; {load} SYNC; }}"


class Leaders(Family):
    """One work-item reads a fixed address, which it overwrites before the next barrier."""

    def parts(self) -> tuple[str, str]:
        memory = self.group_memory()
        leader = self.pick(["0", "0", "0", "count - 1", "m % count", "3 % count"])
        read = self.pick([
            f"uint carry = 0; if (mine == {leader}) carry = {memory}[{leader}];",
            f"uint carry = mine == {leader} ? {memory}[{leader}] : {self.pick(['0', 'id'])};",
        ])  # fmt: skip
        write = f"{memory}[mine] = {self.value()} + 1;"
        write = self.pick([write, write, f"if (mine == {leader}) {write}"])
        use = self.keep(self.pick(["carry", f"carry + {memory}[count - 1 - mine]"]))
        return f"{memory}[mine] = {self.value()}; SYNC;", f"{read} {write} SYNC; {use} SYNC;"

    @statement(2, together=True)
    def carry_once(self) -> str:
        start, step = self.parts()
        return f"{{ {start} {step} }}"

    @statement(together=True)
    def carry_in_loop(self) -> str:
        start, step = self.parts()
        return f"{start} for (int j = 0; j < {self.trips(3)}; j++) {{ {step} }}"

    @statement(0.5, together=True)
    def broadcast(self) -> str:
        """Here the group does share the value, though the memory changes later."""
        memory = self.group_memory()
        read = f"uint first = {memory}[{self.uniform()} % count];"
        steps = f"{read} SYNC; {memory}[mine] = sum; SYNC; {self.keep('first')}"
        return f"{{ {memory}[mine] = {self.value()}; SYNC; {steps} }}"
