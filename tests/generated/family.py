"""What the families of statements have in common.

A family's method returns one statement, which is race-free and has one right result wherever it
stands and whichever others are removed. It adds what it computes to `sum`. Between statements, a
work-item may touch only its own element of the memory that its group shares, so a statement that
reads another's ends with a barrier.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from launches import MAX_ITEMS

if TYPE_CHECKING:
    from generator import Generator

Method = TypeVar("Method", bound=Callable[[Any], str])


@dataclass(frozen=True)
class Statement:
    write: Callable[[], str]
    weight: float
    together: bool  # the whole group must reach it


def statement(weight: float = 1, together: bool = False) -> Callable[[Method], Method]:
    """Marks a method as one that writes a statement."""

    def mark(method: Method) -> Method:
        vars(method)["mark"] = weight, together
        return method

    return mark


class Family:
    def __init__(self, generator: "Generator") -> None:
        self.generator = generator
        self.pick, self.chance, self.number = generator.pick, generator.chance, generator.number
        self.uniform, self.word = generator.uniform, generator.word
        self.condition, self.declare = generator.condition, generator.declare
        self.prepare()

    def prepare(self) -> None:
        """Chooses and declares what all the family's statements in one kernel share."""

    def statements(self) -> list[Statement]:
        members = (getattr(self, name) for name in dir(self))
        return [Statement(member, *member.mark) for member in members if hasattr(member, "mark")]

    def maybe(self, text: str, probability: float = 0.5) -> str:
        return text if self.chance(probability) else ""

    def keep(self, value: str) -> str:
        return f"sum = sum * 3 + ({value});"

    def value(self) -> str:
        """A cheap word that differs between work-items."""
        return self.pick(["in[id]", "in[id + m]", "(sum + id)", f"(id ^ {self.word(0)})"])

    def trips(self, most: int) -> str:
        """A count from 1 to `most` that the first tier does not know, the same for all groups."""
        return f"({self.pick(['n', 'n', '(n + m)'])} % {most} + 1)"

    def local_array(self, name: str, kind: str = "uint", length: int = MAX_ITEMS) -> str:
        self.declare(f"__local {kind} {name}[{length}];")
        return name

    def board(self) -> str:
        """Global memory with a word for each work-item of the group."""
        start = self.generator.region(1, "board")
        self.declare(f"global uint *board = {start} + group_start;")
        return "board"

    def group_memory(self) -> str:
        """A word for each work-item of the group, which the statement must write first."""
        name = self.pick(["tile", "tile", "tile", "lent", "board"])
        if name == "board":
            return self.board()
        return self.local_array(name) if name == "tile" else name
