"""Lines of results, and the table that shows them."""

import statistics
from dataclasses import dataclass, field

FASTER = "faster peer"


@dataclass
class Line:
    """One measure on every driver. Less is better."""

    name: str
    section: str
    unit: str = "seconds"
    values: dict[str, float] = field(default_factory=dict)
    # For each driver that has no value: "skipped", "wrong" or "failed".
    problems: dict[str, str] = field(default_factory=dict)

    def record(self, label: str, value: float) -> None:
        if label not in self.problems:
            self.values[label] = min(value, self.values.get(label, value))

    def reject(self, label: str, problem: str) -> None:
        self.values.pop(label, None)
        self.problems[label] = problem

    def cell(self, label: str) -> str:
        if label not in self.values:
            return self.problems.get(label, "-")
        value = self.values[label]
        if self.unit == "bytes":
            return f"{value / 2**20:.1f} MiB"
        if self.unit == "seconds a TFLOP":
            return f"{1000 / value:.0f} GFLOPS"
        if value >= 1:
            return f"{value:.2f} s"
        return f"{value * 1e3:.2f} ms" if value >= 1e-4 else f"{value * 1e6:.2f} us"


class Table:
    """Shows each driver's values, then how many times better the first is than each other."""

    def __init__(self, labels: list[str], peers: list[str]) -> None:
        self.labels = labels
        self.peers = [peer for peer in peers if peer != labels[0]]
        self.rivals = labels[1:] + ([FASTER] if len(self.peers) > 1 else [])
        self.titles = labels + [f"vs {rival}" for rival in self.rivals]

    def ratio(self, line: Line, rival: str) -> float | None:
        candidates = self.peers if rival == FASTER else [rival]
        theirs = [line.values[label] for label in candidates if label in line.values]
        ours = line.values.get(self.labels[0])
        return min(theirs) / ours if theirs and ours else None

    def summary(self, lines: list[Line]) -> dict[str, dict[str, float]]:
        summary = {}
        for rival in self.rivals:
            if ratios := [ratio for line in lines if (ratio := self.ratio(line, rival))]:
                mean = statistics.geometric_mean(ratios)
                summary[rival] = {"geometric mean": mean, "lowest": min(ratios)}
        return summary

    def row(self, name: str, cells: list[str]) -> str:
        columns = zip(cells, self.titles, strict=True)
        return f"{name:<22}" + "".join(c.rjust(max(len(title), 10) + 2) for c, title in columns)

    def heading(self, section: str) -> str:
        return "\n" + self.row(section, self.titles)

    def line(self, line: Line) -> str:
        ratios = [self.ratio(line, rival) for rival in self.rivals]
        cells = [line.cell(label) for label in self.labels]
        return self.row(line.name, cells + [f"{ratio:.2f}x" if ratio else "-" for ratio in ratios])

    def footer(self, lines: list[Line]) -> str:
        summary = self.summary(lines)
        rows = []
        for name in ("geometric mean", "lowest"):
            cells = [f"{summary[r][name]:.2f}x" if r in summary else "-" for r in self.rivals]
            rows.append(self.row(name, [""] * len(self.labels) + cells))
        return "\n".join(rows)
