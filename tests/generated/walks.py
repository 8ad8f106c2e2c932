"""The indices that one statement visits: loops, a term, and a guard."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from indices import Indices, Loop, Term, TooLongError, Values, wrap
from launches import Launch

MOST_VISITS = 5000


@dataclass(frozen=True)
class Walk:
    indices: Indices
    loops: list[Loop]
    term: Term
    guard: Term | None  # may use the term's value, as `i`
    reaches: list[tuple[int, int]]  # the least and greatest index of each launch that has any

    def reach(self) -> tuple[int, int]:
        return min(low for low, _ in self.reaches), max(high for _, high in self.reaches)

    def around(self, body: str) -> str:
        opening = " ".join(loop.opening for loop in self.loops)
        closing = " ".join(loop.closing for loop in reversed(self.loops))
        guard = f"if ({self.guard.text}) " if self.guard else ""
        step = f"{self.indices.kind} i = {self.term.text}; {guard}{{ {body} }}"
        return f"{opening or '{'} {step} {closing or '}'}"


def iterations(loops: list[Loop], values: Values) -> Iterator[Values]:
    if not loops:
        yield values
        return
    for inner in loops[0].trips(values):
        yield from iterations(loops[1:], inner)


def visits(loops: list[Loop], term: Term, launch: Launch) -> list[Values]:
    found = []
    for item in launch.work_items():
        found += [values | {"i": term.at(values)} for values in iterations(loops, item)]
        if len(found) > MOST_VISITS:
            raise TooLongError
    return found


def choose_guard(indices: Indices, seen: list[int]) -> Term | None:
    """Its limits are values that occur, so that it matters whether it lets them in."""
    join, pick, index = indices.join, indices.pick, indices.variable("i")
    low, high = sorted([pick(seen), pick(seen)])
    limit = pick([indices.constant(high), indices.uniform()])
    below, above = join(index, pick(["<", "<="]), limit), join(index, pick([">", ">="]), low)
    other = indices.comparison(indices.term(pick([0, 1])), indices.uniform())
    return pick([
        *[None] * 7, below, below, above, other,
        join(above, "&&", below), join(below, pick(["&&", "||"]), other),
        join(index, "!=", pick([min(seen), max(seen)])),
        join(join(index, "+", pick([1, 2, -1])), "<", limit),
        Term(f"(uint)i < {high % 2**32}u", lambda values: values["i"] % 2**32 < high % 2**32),
        join(join(index, pick("&%"), 3), "==", 1),
    ])  # fmt: skip


def try_walk(random: Random, launches: list[Launch]) -> Walk | None:
    indices = Indices(random, random.choice(["int"] * 4 + ["uint", "uint", "ulong", "long"]))
    loops = [indices.loop(name) for name in "jk"[: random.choice([0, 0, 0, 1, 1, 1, 1, 2])]]
    term = indices.term(random.choice([0, 1, 1, 1, 2, 2, 3]))
    try:
        by_launch = [visits(loops, term, launch) for launch in launches]
    except TooLongError:
        return None
    guard = choose_guard(indices, [values["i"] for values in by_launch[0]] or [0])
    # An unsigned index just below zero comes back when a constant is added to it.
    signed = indices.kind.removeprefix("u")
    reaches = []
    for visited in by_launch:
        seen = [wrap(each["i"], signed) for each in visited if not guard or guard.at(each)]
        reaches += [(min(seen), max(seen))] if seen else []
    return Walk(indices, loops, term, guard, reaches) if reaches else None


def choose_walk(random: Random, launches: list[Launch], most_places: int) -> Walk:
    """All its indices lie within that many places in a row."""
    while True:
        walk = try_walk(random, launches)
        # Without a least span, the terms that hardly vary would win too often.
        if (
            walk
            and random.choice([0, 3, 3, 3, 3]) <= walk.reach()[1] - walk.reach()[0] < most_places
        ):
            return walk
