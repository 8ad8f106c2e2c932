"""Random expressions that have no side effects and no undefined behaviour."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, TypeVar

Choice = TypeVar("Choice")

INPUT_WORDS = 4096
INTEGERS = ["uint", "uint", "int", "int", "ulong", "long", "uchar", "char", "short", "ushort"]
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
EDGES = [0, 1, 2, 3, 7, 31, 32, 127, 128, 255, 65535, 0x7FFFFFF0, 0x80000000, 0xFFFFFFF5]


class Expressions:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.integers: dict[str, str] = {}  # name: type
        self.floats: list[str] = []
        self.has_vectors = self.has_arrays = False
        # Counters of the enclosing loops, each from 0 to 15, and those that a whole group shares.
        self.counters: list[str] = []
        self.uniform_counters: list[str] = []

    def own_slot(self) -> str:
        """A word of global memory that no other work-item touches."""
        raise NotImplementedError

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return self.random.choice(choices)

    def one_of(self, *choices: Any) -> str:
        """Calls one of the functions, each given after its weight."""
        write: Callable[[], str] = self.random.choices(choices[1::2], choices[::2])[0]
        return write()

    def number(self, limit: int) -> int:
        return self.random.randrange(limit)

    def uniform(self) -> str:
        """An int from 0 to 63 that is the same for a whole group."""
        group = f"(int)get_group_id({self.number(2)}) % 64"
        loaded = f"(int)(in[{self.pick(['n', 'm', 'id_of_group'])}] % 64)"
        simple = ["n", "m", str(self.number(40)), *self.uniform_counters * 2]
        return self.pick([*simple, f"({group})", loaded])

    def affine(self) -> str:
        """An int from 0 to below INPUT_WORDS - 16 that is a linear function of the ids."""
        base = self.pick(["id", "id", "x", "x", "y", "mine", "(int)get_local_id(0)"])
        scaled = self.pick([base] * 4 + [f"{stride} * {base}" for stride in (2, 3, 4, 7)])
        added = self.pick([self.uniform(), self.uniform(), "0", *self.counters])
        return self.pick([f"({scaled} + {added})"] * 5 + [f"(3900 - {scaled} - {added})"])

    def index(self, depth: int) -> str:
        return self.one_of(
            6, self.affine,
            2, self.uniform,
            1, lambda: f"({self.pick(['uint', 'size_t', 'short'])}){self.affine()}",
            1, lambda: f"(uchar)({self.affine()} + {self.number(256)})",
            1, lambda: f"(char){self.affine()} + 128",
            1, lambda: f"({self.affine()} + 0xffffffe0u) % {self.pick([64, 100, INPUT_WORDS])}",
            1, lambda: f"clamp({self.affine()} - {self.number(9)}, 0, {self.uniform()})",
            1, lambda: f"{self.affine()} {self.pick('/%')} ({self.uniform()} + 1)",
            1, lambda: f"{self.affine()} {self.pick('^&')} {self.uniform()}",
            2, lambda: f"{self.word(depth - 1)} % {INPUT_WORDS}",
            1, lambda: f"{self.uniform()} * 64 + {self.word(depth - 1)} % {self.pick([5, 16, 64])}",
            2, lambda: self.pick(["x * 10 + y", "x * 10 + 63 - y", "x * (m + 1) + y"]),
        )  # fmt: skip

    def guarded_load(self) -> str:
        """In range only where the guard holds: other lanes would touch an unmapped page."""
        at = f"({self.affine()} + {self.pick([-self.number(60), INPUT_WORDS - self.number(60)])})"
        guard = self.pick([f"{at} >= 0 && {at} < {INPUT_WORDS}", f"(uint){at} < {INPUT_WORDS}"])
        return f"({guard} ? in[{at}] : 9u)"

    def element(self, length: int, depth: int) -> str:
        spread = [self.uniform(), self.affine(), self.word(depth - 1), *self.counters]
        return self.pick([str(self.number(length)), f"{self.pick(spread)} % {length}"])

    def private_place(self, depth: int) -> str:
        return self.one_of(
            3, lambda: f"words[{self.element(8, depth)}]",
            1, lambda: f"grid[{self.element(2, depth)}][{self.element(3, depth)}]",
            1, lambda: f"record.parts[{self.element(3, depth)}]",
            1, lambda: self.pick(["record.tag", "record.total"]),
        )  # fmt: skip

    def leaf(self, depth: int) -> str:
        return self.one_of(
            8, lambda: self.pick(list(self.integers)),
            2, lambda: f"{self.pick(EDGES)}u",
            2, self.uniform,
            2, self.affine,
            1, lambda: f"get_global_id({self.number(3)})",
            4, lambda: f"in[{self.index(depth)}]",
            1, lambda: f"((global const {self.pick(['uchar', 'short'])} *)in)[{self.affine()}]",
            1, lambda: f"((global const {self.pick(['char', 'ushort'])} *)in)[{self.index(depth)}]",
            1, self.guarded_load,
            1, self.own_slot,
            3 * self.has_arrays, lambda: self.private_place(depth),
            2 * self.has_vectors, lambda: f"quad.{self.pick('xyzw')}",
        )  # fmt: skip

    def word(self, depth: int) -> str:
        return f"(uint){self.integer(depth)}" if depth >= 0 else self.pick(["(uint)id", "(uint)a0"])

    def arithmetic(self, depth: int) -> str:
        kind = self.pick(["uint", "uint", "uint", "ulong"])
        operator = self.pick("++-*&|^")
        return f"(({kind}){self.integer(depth)} {operator} ({kind}){self.integer(depth)})"

    def division(self, depth: int) -> str:
        kind = self.pick(["uint", "int", "long"])
        divisors = [str(self.pick([3, 4, 7, 10])), f"({self.uniform()} + 1)"]
        divisor = self.pick([*divisors, f"(int)({self.word(depth)} % 99 + 1)"])
        return f"(({kind}){self.integer(depth)} {self.pick('/%')} ({kind}){divisor})"

    def shift(self, depth: int) -> str:
        kind, operator = self.pick([("uint", "<<"), ("uint", ">>"), ("int", ">>"), ("ulong", ">>")])
        amount = self.pick([str(self.number(32)), f"({self.word(depth)} & 31)"])
        return f"(({kind}){self.integer(depth)} {operator} {amount})"

    def integer(self, depth: int) -> str:
        if depth <= 0:
            return self.leaf(depth)
        depth -= 1
        return self.one_of(
            4, lambda: self.leaf(depth),
            6, lambda: self.arithmetic(depth),
            1, lambda: self.division(depth),
            1, lambda: self.shift(depth),
            1, lambda: f"({self.pick(INTEGERS)}){self.integer(depth)}",
            2, lambda: f"({self.condition(depth)} ? {self.word(depth)} : {self.word(depth)})",
            1, lambda: f"{self.pick(['min', 'max', 'rotate'])}({self.word(depth)}, {self.word(0)})",
            1, lambda: f"({self.condition(depth)})",
            bool(self.floats), lambda: f"truncated({self.real(depth)})",
        )  # fmt: skip

    def real(self, depth: int) -> str:
        deeper = depth > 0
        return self.one_of(
            3, lambda: self.pick(self.floats),
            1, lambda: f"{self.number(64) / 8}f",
            2, lambda: f"reals[{self.index(depth)}]",
            1, lambda: f"(float)({self.pick(['int', 'uint', 'char'])}){self.integer(0)}",
            5 * deeper, lambda: f"({self.real(depth - 1)} {self.pick('+-*')} {self.real(0)})",
            deeper, lambda: f"{self.pick(['fabs', 'floor'])}({self.real(depth - 1)})",
            deeper, lambda: f"fma({self.real(0)}, {self.real(0)}, {self.real(depth - 1)})",
            deeper, lambda: f"(float)((double){self.real(depth - 1)} / 3.0)",
        )  # fmt: skip

    def vector(self, depth: int) -> str:
        deeper = depth > 0
        return self.one_of(
            3, lambda: "quad." + "".join(self.random.choices("xyzw", k=4)),
            1, lambda: f"vload4(0, in + {self.affine()})",
            1, lambda: f"((global const uint4 *)in)[{self.pick(['id', 'x', 'n'])}]",
            1, lambda: f"(uint4){{{', '.join(self.word(0) for _ in range(4))}}}",
            4 * deeper, lambda: f"({self.vector(depth - 1)} {self.pick('+-*^')} {self.vector(0)})",
            deeper, lambda: f"({self.vector(depth - 1)} + {self.word(1)})",
            deeper, lambda: f"({self.vector(0)} < quad ? {self.vector(0)} : {self.vector(0)})",
        )  # fmt: skip

    def uniform_condition(self) -> str:
        compared = f"{self.uniform()} {self.pick(COMPARISONS)} {self.uniform()}"
        return self.pick([compared, f"{self.uniform()} % 3 != 0"])

    def condition(self, depth: int) -> str:
        compare = self.pick(COMPARISONS)
        kind = self.pick(["int", "int", "uint", "size_t"])
        join = self.pick(["&&", "||"])
        return self.one_of(
            3, self.uniform_condition,
            4, lambda: f"({kind})({self.affine()} - {self.number(9)}) {compare} {self.uniform()}",
            1, lambda: f"{self.pick(['mine', 'get_local_id(0)'])} == {self.number(3)}",
            4, lambda: f"{self.word(depth)} % {self.pick([2, 3, 5, 17])} {self.pick('=!')}= 0",
            2, lambda: f"({kind}){self.integer(depth)} {compare} ({kind}){self.integer(depth)}",
            bool(self.floats), lambda: f"{self.real(depth)} {compare} {self.real(0)}",
            3 * (depth > 0), lambda: f"({self.condition(depth - 1)} {join} {self.condition(0)})",
        )  # fmt: skip
