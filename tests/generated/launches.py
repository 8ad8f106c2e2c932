"""Random ranges to launch a kernel over."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

MAX_ITEMS = 400
OFFSETS = [0] * 6 + [1, 5, 250, 2**31 - 20]


@dataclass(frozen=True)
class Launch:
    local: list[int]
    sizes: list[int]
    offsets: list[int]
    values: list[int]  # of the arguments n and m

    def directive(self) -> str:
        terms = {"global": self.sizes, "local": self.local, "offset": self.offsets}
        terms["values"] = self.values
        return "launch: " + " ".join(f"{k}({', '.join(map(str, v))})" for k, v in terms.items())

    def room(self) -> int:
        """How many work-items there would be if the last groups were whole."""
        pairs = zip(self.sizes, self.local, strict=True)
        return math.prod(size + -size % local for size, local in pairs)


Pick = Callable[[list[int]], int]
Range = tuple[list[int], list[int]]  # the local size and the number of groups, by dimension
Shape = Callable[[Pick], Range]


def anything(pick: Pick) -> Range:
    local = [pick([1, 2, 3, 4, 7, 8, 13, 16, 16, 32, 33, 50, 64, 64, 100, 128])]
    local += [pick([1, 2, 3, 4, 8]) for _ in range(pick([0, 0, 1, 1, 2]))]
    return local, [pick([1, 2, 3]) for _ in local]


def row(pick: Pick) -> Range:
    return [pick([16, 32, 32, 50, 64, 64, 64, 128, 256])], [pick([1, 2, 3])]


def short_row(pick: Pick) -> Range:
    """One tile may hold the whole group, so the local id of its first lane is a constant."""
    return [pick([4, 8, 8, 16, 16, 32])], [pick([1, 2, 3, 9])]


def long_row(pick: Pick) -> Range:
    """Leaves each region free to choose its own width."""
    return [pick([128, 256, 256, 384])], [1]


def plane(pick: Pick) -> Range:
    return [pick([8, 16, 16, 16, 20, 32]), pick([4, 8, 8, 16])], [pick([1, 2]), pick([1, 2])]


def columns(pick: Pick) -> Range:
    return [pick([1] * 7 + [2]), pick([2, 3, 4, 4, 4])], [pick([96, 64, 64, 67, 80]), 1]


def single(pick: Pick) -> Range:
    return [1], [pick([1, 1, 2, 3, 9])]


def choose_launch(
    random: Random, shape: Shape, is_uneven: bool, most_items: int = MAX_ITEMS
) -> Launch:
    local, groups = shape(random.choice)
    while math.prod(local + groups) > most_items:
        local, groups = shape(random.choice)
    sizes = [
        size * count - is_uneven * random.randrange(size)
        for size, count in zip(local, groups, strict=True)
    ]
    offsets = [random.choice(OFFSETS) for _ in local]
    return Launch(local, sizes, offsets, [random.randrange(64), random.randrange(8)])
