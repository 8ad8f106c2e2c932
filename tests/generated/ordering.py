"""Fences and locks, used so that the result does not depend on who runs first."""

from family import Family, statement
from launches import MAX_ITEMS

FENCE = "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
RELAXED = "memory_order_relaxed, memory_scope_work_group"


class Fences(Family):
    def fence(self, order: str) -> str:
        if not self.generator.is_version_3:
            return FENCE
        flags = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"
        return f"atomic_work_item_fence({flags}, memory_order_{order}, memory_scope_work_group);"

    def write(self, flag: str, value: int) -> str:
        if not self.generator.is_version_3:
            return f"atomic_xchg(&{flag}, {value});"
        return f"atomic_store_explicit((local atomic_uint *)&{flag}, {value}, {RELAXED});"

    def read(self, flag: str) -> str:
        if not self.generator.is_version_3:
            return f"atomic_or(&{flag}, 0)"
        return f"atomic_load_explicit((local atomic_uint *)&{flag}, {RELAXED})"

    @statement(2, together=True)
    def offer(self) -> str:
        """A work-item offers its box, and a neighbour that sees the offer fills it.

        The box is emptied afterwards, since what it holds depends on who ran first.
        """
        for name in ("offered", "filled"):
            self.local_array(name, length=MAX_ITEMS + 1)
        box, gift = self.group_memory(), self.pick(["2", "n + 2"])
        release, acquire = self.fence("release"), self.fence("acquire")
        work = self.maybe("for (int j = 0; j < m; j++) sum = sum * sum + j;")
        fill = f"{acquire} {box}[mine + 1] = {gift}; {release} {self.write('filled[mine + 1]', 1)}"
        return (
            f"{{ offered[mine + 1] = filled[mine] = 0; if (!mine) offered[0] = 0; SYNC; {work} "
            f"{box}[mine] = 1; {release} {self.write('offered[mine]', 1)} "
            f"if ({self.read('offered[mine + 1]')}) {{ {fill} }} "
            f"uint seen = {self.read('filled[mine]')}; {acquire} "
            f"{self.keep(f'seen ? {box}[mine] : {gift}')} SYNC; {box}[mine] = 0; }}"
        )

    @statement(together=True)
    def last_one_sums(self) -> str:
        memory = self.group_memory()
        self.declare("__local uint arrived, grand;")
        total = f"for (int j = 0; j < count; j++) grand += {memory}[j] * (j + 1);"
        return (
            f"if (!mine) arrived = grand = 0; SYNC; {memory}[mine] = {self.value()}; "
            f"{self.fence('release')} if (atomic_inc(&arrived) == count - 1) "
            f"{{ {self.fence('acquire')} {total} }} SYNC; {self.keep('grand')} SYNC;"
        )


class Locks(Family):
    """Each statement has its own locks, in words 0 to 3, for the totals in words 4 to 7."""

    def under_lock(self, words: str, at: str) -> str:
        lock, total = f"&{words}[{at}]", f"{words}[4 + {at}]"
        amount = self.value()
        body = self.pick([f"{FENCE} {total} += {amount}; {FENCE}"] * 2 + [
            f"atomic_add(&{total}, {amount});"
        ])  # fmt: skip
        take = self.pick([f"atomic_cmpxchg({lock}, 0, 1)", f"atomic_xchg({lock}, 1)"])
        free = self.pick([f"atomic_xchg({lock}, 0);", f"atomic_and({lock}, 0);"])
        return self.pick([
            f"while ({take}) {{}} {body} {free}",
            f"while ({take}) {{}} {body} {free}",
            f"for (bool done = false; !done;) if (!{take}) {{ {body} {free} done = true; }}",
            f"while (atomic_or({lock}, 1) & 1) {{}} {body} atomic_inc({lock});",
            f"uint old; do old = atomic_or({lock}, 0) & ~1u; "
            f"while (atomic_cmpxchg({lock}, old, old | 1) != old); {body} atomic_inc({lock});",
            f"uint ticket = atomic_inc(&{words}[8 + {at}]); "
            f"while (atomic_add({lock}, 0) != ticket) {{}} {body} atomic_inc({lock});",
        ])  # fmt: skip

    def which(self) -> str:
        return self.pick(["0", "0", "m % 4", "in[id] % 4", "id % 4"])

    @statement(3)
    def global_lock(self) -> str:
        return f"{{ {self.under_lock(f'({self.generator.region(0)})', self.which())} }}"

    @statement(together=True)
    def local_lock(self) -> str:
        words = self.local_array("locks", length=12)
        clear = f"for (int j = mine; j < 12; j += count) {words}[j] = 0;"
        read = self.keep(f"{words}[4 + mine % 4]")
        return f"{{ {clear} SYNC; {self.under_lock(words, self.which())} SYNC; {read} SYNC; }}"

    @statement(together=True)
    def group_lock(self) -> str:
        words, memory = f"({self.generator.region(0)})", self.group_memory()
        leader = f"if (mine == {self.pick(['0', 'count - 1'])})"
        add = self.pick([
            f"atomic_add(&{words}[4], {memory}[count - 1 - mine]);",
            f"if (mine < 4) {words}[4 + mine] += {memory}[count - 1 - mine];",
        ])  # fmt: skip
        return (
            f"{memory}[mine] = in[y * 64 + x]; "
            f"{leader} while (atomic_cmpxchg({words}, 0, 1)) {{}} {FENCE} SYNC; "
            f"{add} {FENCE} SYNC; {leader} atomic_xchg({words}, 0);"
        )

    @statement()
    def retry(self) -> str:
        """Looks like a lock, but never waits for another work-item."""
        word = f"{self.generator.region(0)} + {self.which()}"
        swap = f"atomic_cmpxchg({word}, old, old + {self.value()})"
        return f"for (uint old = 0, seen; (seen = {swap}) != old;) old = seen;"
