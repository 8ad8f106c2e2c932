"""Index arithmetic that the generator can also evaluate, and so aim at the ends of an array.

The values only guide the aim. Loaded ones are guesses, and plain C says what really strays.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

Values = dict[str, int]  # of the kernel's variables

# The bits of each type, and whether it is signed.
TYPES = {
    "char": (8, True), "uchar": (8, False), "short": (16, True), "ushort": (16, False),
    "int": (32, True), "uint": (32, False), "long": (64, True), "ulong": (64, False),
}  # fmt: skip
MOST_TRIPS = 70


def wrap(value: int, kind: str) -> int:
    bits, is_signed = TYPES[kind]
    half = is_signed << (bits - 1)
    return (value + half) % (1 << bits) - half


def quotient(left: int, right: int) -> int:
    """C's, for a positive divisor."""
    return left // right if left >= 0 else -(-left // right)


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": quotient,
    "%": lambda left, right: left - quotient(left, right) * right,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "<<": operator.lshift, ">>": operator.rshift, "min": min, "max": max,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
    "&&": lambda left, right: bool(left and right), "||": lambda left, right: bool(left or right),
}  # fmt: skip


@dataclass(frozen=True)
class Term:
    text: str
    at: Callable[[Values], int]


class TooLongError(Exception):
    """A loop repeats more often than a test should."""


@dataclass(frozen=True)
class Loop:
    opening: str
    closing: str
    name: str
    start: Term
    test: Term
    step: Term  # the counter's next value
    tests_last: bool = False

    def trips(self, values: Values) -> Iterator[Values]:
        values = values | {self.name: self.start.at(values)}
        for trip in range(MOST_TRIPS):
            if not (self.test.at(values) or (self.tests_last and not trip)):
                return
            yield values
            values = values | {self.name: self.step.at(values)}
        raise TooLongError


class Indices:
    """Writes terms that all have one type."""

    def __init__(self, random: Random, kind: str) -> None:
        self.random, self.pick, self.kind = random, random.choice, kind
        self.counters: list[str] = []

    def cast(self, text: str) -> str:
        return text if self.kind == "int" else f"({self.kind}){text}"

    def constant(self, value: int) -> Term:
        value = wrap(value, self.kind)
        signed = wrap(value, self.kind.removeprefix("u"))
        text = f"({self.kind}){signed}L" if abs(signed) >= 2**31 else self.cast(str(signed))
        return Term(text, lambda _: value)

    def between(self, low: int, high: int) -> Term:
        return self.constant(self.random.randint(low, high))

    def variable(self, name: str) -> Term:
        text = f"({self.kind}){name}" if name.startswith("get_") else self.cast(name)
        text = name if name in ("i", "j", "k") else text  # declared with this type
        return Term(text, lambda values: wrap(values[name], self.kind))

    def join(self, left: Term, sign: str, right: Term | int) -> Term:
        other = self.constant(right) if isinstance(right, int) else right
        operation, kind = OPERATIONS[sign], self.kind
        form = "{1}({0}, {2})" if sign.isalpha() else "({0} {1} {2})"
        text = form.format(left.text, sign, other.text)
        return Term(text, lambda values: wrap(operation(left.at(values), other.at(values)), kind))

    def choice(self, test: Term, left: Term, right: Term) -> Term:
        text = f"({test.text} ? {left.text} : {right.text})"
        return Term(text, lambda values: (left if test.at(values) else right).at(values))

    def narrowed(self, term: Term, narrow: str) -> Term:
        text = f"({self.kind})({narrow}){term.text}"
        return Term(text, lambda values: wrap(wrap(term.at(values), narrow), self.kind))

    def loaded(self, limit: int) -> Term:
        place = self.pick(["id", "id", "n", "id + m"])
        text = f"({self.kind})(in[{place}] % {limit})"
        return Term(text, lambda values: values["id"] % limit)

    def uniform(self) -> Term:
        name = self.pick(["n", "n", "m", "m", "m", "width", "count", "get_local_size(0)", ""])
        return self.variable(name) if name else self.between(0, 20)

    def positive(self) -> Term:
        return self.pick([self.between(1, 9), self.join(self.uniform(), "+", 1)])

    def position(self) -> Term:
        ids = ["get_global_id(0)"] * 3 + ["get_local_id(0)"] * 2 + ["get_group_id(0)"]
        names = [*ids, "id", "id", "x", "x", "y", "mine", *self.counters * 6]
        return self.variable(self.pick(names))

    def comparison(self, left: Term, right: Term | int) -> Term:
        return self.join(left, self.pick(["<", "<", "<=", ">", ">=", "!=", "=="]), right)

    def term(self, depth: int) -> Term:
        if depth <= 0:
            return self.pick([self.position()] * 8 + [self.loaded(self.pick([3, 8, 21]))])
        join, pick, inner = self.join, self.pick, self.term(depth - 1)
        lowered = join(inner, "-", pick([self.between(1, 9), self.uniform()]))
        either = pick([inner, lowered])
        edge = pick([120, 250, 32760, 65530, 2**31 - 9, 2**32 - 9])
        narrow = pick(["char", "uchar", "short", "ushort", "int", "uint"])
        forms: list[Callable[[], Term]] = [
            lambda: join(inner, pick("+-"), self.uniform()),
            lambda: join(inner, pick("++-"), self.position()),
            lambda: join(self.uniform(), "-", inner),
            lambda: join(inner, "*", pick([2, 3, 4, -1, -2])),
            lambda: join(join(self.position(), "*", self.uniform()), "+", inner),
            lambda: join(join(inner, "*", pick([2, 3, 5])), "+", self.position()),
            lambda: join(inner, "*", self.position()),
            lambda: join(either, pick(["min", "max"]), self.uniform()),
            lambda: join(join(lowered, "max", pick([0, 0, 1, -1])), "min", self.uniform()),
            lambda: join(either, "&", pick([7, 15, 12, 63, -4, self.uniform()])),
            lambda: join(either, pick("|^"), pick([1, 3, 8, self.uniform()])),
            lambda: join(either, "/", self.positive()),
            lambda: join(either, "%", self.positive()),
            lambda: join(either, pick(["<<", ">>", ">>"]), pick([1, 2, 3])),
            lambda: self.narrowed(pick([either, join(inner, "+", edge)]), narrow),
            lambda: join(join(inner, "+", edge), pick("/%"), pick([3, 16, 100])),
            lambda: self.choice(self.comparison(inner, self.uniform()), either, self.term(0)),
        ]
        return pick(forms)()

    def loop(self, name: str) -> Loop:
        """It may not end, which Loop.trips() shows. One with a loaded bound always ends."""
        join, pick, counter = self.join, self.pick, self.variable(name)
        zero, one = self.constant(0), self.constant(1)
        few = pick([self.variable("m"), self.between(1, 6), join(self.variable("n"), "%", 9)])
        few = pick([few, few, few, join(self.variable("id"), "&", 3)])
        many = pick([self.uniform(), join(self.variable("mine"), "+", 1)])
        first = pick([zero, zero, one, self.variable("x"), self.variable("m")])
        last, stride = join(first, "+", few), pick([one, one, one, self.positive()])
        rise, fall = join(counter, "+", stride), join(counter, "-", 1)
        strided = join(counter, "+", self.variable(pick(["width", "count"])))
        byte = join(self.narrowed(counter, "uchar"), "!=", few)
        start, test, step = pick([
            (first, join(counter, "<", join(first, "+", self.loaded(4))), rise),
            *[(first, join(counter, pick(["<", "<="]), last), rise)] * 4,
            (first, join(counter, "!=", last), join(counter, "+", 1)),
            (self.variable("mine"), join(counter, "<", many), strided),
            (one, join(counter, pick(["<", "<="]), many), join(counter, "*", pick([2, 2, 3]))),
            (one, join(counter, "<", many), join(counter, "<<", 1)),
            (many, join(counter, ">", 0), join(counter, *pick([(">>", 1), ("/", 2), ("/", 3)]))),
            (last, join(counter, pick([">", ">", ">=", "!="]), first), fall),
            (few, join(counter, pick([">", ">="]), 0), join(counter, "-", stride)),
            (few, join(counter, "<=", few), fall),  # an unsigned counter ends by wrapping
            (self.between(250, 255), byte, self.narrowed(join(counter, "+", 1), "uchar")),
        ])  # fmt: skip
        opening, advance = f"{self.kind} {name} = {start.text};", f"{name} = {step.text}"
        self.counters.append(name)
        if pick(range(4)) == 0:
            closing = f"{advance}; }} while ({test.text}); }}"
            return Loop(f"{{ {opening} do {{", closing, name, start, test, step, tests_last=True)
        return Loop(f"for ({opening} {test.text}; {advance}) {{", "}", name, start, test, step)
