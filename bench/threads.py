"""Speed-up against threads: the same cases on each driver, confined to more and more CPUs."""

import math
import os
from collections.abc import Iterator
from html import escape
from pathlib import Path

from bench.kernels import Effort, Server, measure_case
from bench.report import Line
from tools.drivers import BUILD, Driver

# Arithmetic, arithmetic of uneven cost, barriers, memory, and many short launches.
CASES = ["nbody", "mandelbrot", "gemm_tiled", "jacobi_steps", "bitonic_global"]
CHART = BUILD / "scaling.svg"
COLOURS = ["#2a6fb0", "#c8552b", "#3c8a4a", "#7a4fa3", "#777"]
PANEL, MARGIN = 230, 36


def cpus_by_core() -> list[int]:
    """Each core's first hardware thread comes before any core's second."""

    def turn(cpu: int) -> tuple[bool, int]:
        path = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        return path.read_text().replace("-", ",").split(",")[0].strip() != str(cpu), cpu

    return sorted(os.sched_getaffinity(0), key=turn)


def thread_counts() -> list[int]:
    """At most five, which keeps a run on any machine to a few minutes."""
    most = len(os.sched_getaffinity(0))
    step = max(1, math.ceil(math.log2(most) / 4))
    return sorted({1, most, *(most >> shift for shift in range(step, most.bit_length(), step))})


def line_names() -> list[str]:
    return [f"{case}/{count}" for count in thread_counts() for case in CASES]


def confined_server(driver: Driver, effort: Effort, count: int) -> Server:
    server = Server(driver, effort)
    server.command[:0] = ["taskset", "-c", ",".join(map(str, cpus_by_core()[:count]))]
    server.environment["POCL_CPU_MAX_CU_COUNT"] = str(count)  # it ignores the mask
    return server


def measure_scaling(lines: list[Line], drivers: list[Driver], effort: Effort) -> Iterator[Line]:
    for count in thread_counts():
        servers = [confined_server(driver, effort, count) for driver in drivers]
        try:
            for line in (line for line in lines if line.name.endswith(f"/{count}")):
                case = Line(
                    line.name.split("/")[0], line.section, line.unit, line.values, line.problems
                )
                measure_case(case, servers, effort.rounds)
                yield line
        finally:
            for server in servers:
                server.stop()
    CHART.write_text(draw(lines, [driver.label for driver in drivers]))
    print(f"Speed-up against threads is drawn in {CHART}")


def speed_ups(lines: list[Line], case: str, label: str) -> dict[int, float]:
    times = {
        int(line.name.split("/")[1]): line.values[label]
        for line in lines
        if line.name.startswith(f"{case}/") and label in line.values
    }
    return {count: times[1] / time for count, time in times.items() if 1 in times}


def draw_panel(lines: list[Line], case: str, labels: list[str]) -> list[str]:
    """Both scales are logarithmic, so perfect scaling is the diagonal."""
    counts = thread_counts()
    size = PANEL - 2 * MARGIN

    def point(count: float, speed_up: float) -> tuple[float, float]:
        scale = size / math.log2(max(counts[-1], 2))
        return MARGIN + math.log2(count) * scale, PANEL - MARGIN - math.log2(speed_up) * scale

    def text(x: float, y: float, words: object) -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="middle">{words}</text>'

    def curve(points: dict[int, float], style: str) -> str:
        corners = " ".join("{:.1f},{:.1f}".format(*point(*each)) for each in points.items())
        return f'<polyline points="{corners}" fill="none" {style}/>'

    parts = [text(PANEL / 2, 18, case)]
    for count in counts:
        x, y = point(count, count)
        parts += [text(x, PANEL - 8, count), text(MARGIN / 2, y + 4, f"{count}x")]
    parts.append(curve({count: count for count in counts}, 'stroke="#bbb" stroke-dasharray="3"'))
    for label, colour in zip(labels, COLOURS, strict=False):
        parts.append(curve(speed_ups(lines, case, label), f'stroke="{colour}" stroke-width="2"'))
    return parts


def draw(lines: list[Line], labels: list[str]) -> str:
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{PANEL * len(CASES)}"'
        f' height="{PANEL + 30}" font-family="sans-serif" font-size="11" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for index, case in enumerate(CASES):
        parts += [f'<g transform="translate({index * PANEL})">', *draw_panel(lines, case, labels)]
        parts.append("</g>")
    keys = "".join(
        f'<tspan dx="16" fill="{colour}">{escape(label)}</tspan>'
        for label, colour in zip(labels, COLOURS, strict=False)
    )
    title = "Each driver's speed-up over its own single thread, against threads:"
    return "\n".join([*parts, f'<text x="8" y="{PANEL + 18}">{title}{keys}</text>', "</svg>"])
