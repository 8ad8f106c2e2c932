"""The kinds of kernel. Each keeps to a few families, so that their statements meet each other."""

from dataclasses import dataclass

from arrays import Arrays
from family import Family
from group_idioms import Columns, GroupIdioms
from guards import Differences, Leaders
from item_idioms import GenericPointers, Grids, ItemIdioms, LongLoops, Outputs
from launches import Shape, anything, columns, long_row, plane, row, short_row, single
from leniency import Leniency
from ordering import Fences, Locks
from pointers import Pointers
from strays import Strays


@dataclass(frozen=True)
class Theme:
    weight: float
    families: list[type[Family]]
    shapes: list[Shape]
    barriers: float  # the chance that the kernel may have some


THEMES = {
    "control": Theme(5, [], [anything], 0.4),
    "pointers": Theme(2.5, [Pointers], [row, anything], 0.9),
    "arrays": Theme(3.5, [Arrays], [long_row, long_row, row, anything], 0.95),
    "differences": Theme(6, [Differences], [*[short_row] * 4, row, row, row, anything], 0.7),
    "leaders": Theme(1.2, [Leaders], [row, row, anything], 1),
    "fences": Theme(0.7, [Fences], [row, anything], 1),
    "locks": Theme(1, [Locks], [row, anything, columns], 0.6),
    "leniency": Theme(2, [Leniency], [row, anything], 0.2),
    "groups": Theme(3, [GroupIdioms], [row, plane, anything], 1),
    "columns": Theme(1.4, [Columns], [columns], 1),
    "grids": Theme(1.5, [Grids], [plane, plane, plane, anything], 0),
    "items": Theme(3, [ItemIdioms], [row, anything], 0.1),
    "generic": Theme(0.7, [GenericPointers], [row, anything], 0.3),
    "loops": Theme(1.7, [LongLoops], [single, single, single, row], 0),
    "outputs": Theme(0.8, [Outputs], [long_row, long_row, plane], 0.1),
    "sweeps": Theme(3, [], [row], 0),  # whole kernels, from sweeps.py
    "strays": Theme(6, [Strays], [row, short_row, plane, anything, anything], 0.5),
    "mixed": Theme(
        1.5,
        [Pointers, Arrays, Differences, Leaders, Leniency, GroupIdioms, ItemIdioms, Grids],
        [row, plane, columns, anything],
        1,
    ),
}
