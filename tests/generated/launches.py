"""Random ranges to launch a kernel over."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from random import Random

MAX_ITEMS = 400
OFFSETS = [0] * 6 + [1, 5, 250, 2**31 - 20]
DRIFTS = [1, 1, 1, -1, -1, 2, -3, 40, 5000, -5000, 2**30, 2**31 - 1, -(2**31)]


@dataclass(frozen=True)
class Launch:
    local: list[int]
    sizes: list[int]
    offsets: list[int]
    values: list[int]  # of the arguments n and m, and perhaps drift

    def directive(self) -> str:
        terms = {"global": self.sizes, "local": self.local, "offset": self.offsets}
        terms["values"] = self.values
        return "launch: " + " ".join(f"{k}({', '.join(map(str, v))})" for k, v in terms.items())

    def room(self) -> int:
        """How many work-items there would be if the last groups were whole."""
        pairs = zip(self.sizes, self.local, strict=True)
        return math.prod(size + -size % local for size, local in pairs)

    def work_items(self) -> Iterator[dict[str, int]]:
        """What each work-item has in the variables of the kernel's prologue."""
        sizes, local = [*self.sizes, 1, 1][:3], [*self.local, 1, 1][:3]
        for number, (z, y, x) in enumerate(product(*map(range, reversed(sizes)))):
            mine, count = 0, 1
            for at, size, whole in zip((x, y, z), sizes, local, strict=True):
                mine += at % whole * count
                count *= min(whole, size - at + at % whole)
            yield {
                "id": number, "x": x, "y": y, "mine": mine, "count": count, "width": sizes[0],
                "n": self.values[0], "m": self.values[1],
                "get_global_id(0)": x + self.offsets[0], "get_group_id(0)": x // local[0],
                "get_local_id(0)": x % local[0],
                "get_local_size(0)": min(local[0], sizes[0] - x + x % local[0]),
            }  # fmt: skip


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


def vary_launch(random: Random, first: Launch, other: Launch) -> list[Launch]:
    """Launches that differ in little, so that code which fits one may just miss the next."""
    n, m = first.values
    drifts = random.choices(DRIFTS, k=2)
    nearby = [min(max(n + random.choice([-1, 1, 1, 9]), 0), 63), (m + random.choice([0, 1])) % 8]
    offsets = random.choice([[0, 0, 0], [0, 0, 0], [0, 0, 0], [*first.offsets, 0, 0]])
    plans = [(first, [*nearby, 0]), (other, [*other.values, 0])]
    plans += [(first, [n, m, drift]) for drift in drifts]
    random.shuffle(plans)
    # The first launch decides which accesses the code leaves unchecked.
    plans.insert(random.choice([0, 0, 0, 0, 1, 4]), (first, [n, m, 0]))
    return [
        replace(launch, offsets=offsets[: len(launch.local)], values=values)
        for launch, values in plans
    ]
