"""Draws the kernels of a `bench/run --json` file as SVG: python3 -m bench.chart FILE > chart.svg"""

import json
import math
import sys
from pathlib import Path

from bench.report import FASTER, Line, Table
from tools.drivers import PEER_PACKAGES

WIDTH, NAMES, ROW, TOP, MARGIN = 720, 150, 14, 52, 50


def read_ratios(path: Path) -> list[tuple[float, str]]:
    saved = json.loads(path.read_text())
    table = Table(saved["drivers"], list(PEER_PACKAGES))
    lines = [Line(**line) for line in saved["lines"] if line["section"] == "kernels"]
    ratios = [(ratio, line.name) for line in lines if (ratio := table.ratio(line, FASTER))]
    return sorted(ratios, reverse=True)


def text(x: float, y: float, words: str, anchor: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def draw(ratios: list[tuple[float, str]]) -> str:
    """Bars start at parity and the scale is logarithmic, so a loss points to the left."""
    lowest = min(-1, math.floor(math.log2(ratios[-1][0])))
    highest = max(1, math.ceil(math.log2(ratios[0][0])))
    height = TOP + ROW * (len(ratios) + 1)

    def place(ratio: float) -> float:
        return NAMES + (math.log2(ratio) - lowest) / (highest - lowest) * (WIDTH - NAMES - MARGIN)

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        ' font-family="sans-serif" font-size="11" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 18, "Weft's speed over the faster peer on each kernel", "middle"),
    ]
    for power in range(lowest, highest + 1):
        x, colour = place(2**power), "#ddd" if power else "#222"
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{height - 6}" stroke="{colour}"/>')
        parts.append(text(x, TOP - 12, f"{2**power:g}x", "middle"))
    for row, (ratio, name) in enumerate(ratios):
        y = TOP + ROW * row
        left, right = sorted((place(1), place(ratio)))
        size = f'width="{right - left:.1f}" height="{ROW - 4}"'
        parts.append(f'<rect x="{left:.1f}" y="{y}" {size} fill="#2a6fb0"/>')
        parts.append(text(NAMES - 8, y + 9, name, "end"))
        parts.append(
            text(right + 4, y + 9, f"{ratio:.2f}" if ratio < 10 else f"{ratio:.0f}", "start")
        )
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(read_ratios(Path(sys.argv[1]))))
