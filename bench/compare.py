"""Runs the benchmark on several drivers, interleaved, and prints how the first compares."""

import argparse
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from bench import startup, threads
from bench.applications import (
    APPLICATION_LINES,
    CLPEAK_LINES,
    COLD_LINES,
    DPNP_LINES,
    SYCL_LINES,
    measure_applications,
)
from bench.kernels import Effort, case_names, measure_cases
from bench.report import Line, Table
from tools.drivers import BUILD, PEER_PACKAGES, Driver, build, parse_driver

DEFAULT_SECTIONS = ["kernels", "overheads", "startup"]
COMPARISONS = {
    "bounds": "weft:WEFT_BOUNDS=off,weft,weft:WEFT_BOUNDS=drop,weft:WEFT_BOUNDS=fail",
    "threads": "weft,weft:WEFT_THREADS=1",
    "spirv": "weft,weft:input=spirv",
    "unchained": "weft,weft:finish=each",
}


@dataclass
class Section:
    names: list[str]
    measure: Callable[[list[Line], list[Driver], Effort], Iterator[Line]]
    has_mean: bool = False


def all_sections() -> dict[str, Section]:
    return {
        "kernels": Section(case_names("kernel"), measure_cases, has_mean=True),
        "hazards": Section(case_names("hazard"), measure_cases, has_mean=True),
        "chains": Section(case_names("chain"), measure_cases, has_mean=True),
        "overheads": Section(case_names("overhead"), measure_cases),
        "scaling": Section(threads.line_names(), threads.measure_scaling),
        "startup": Section(list(startup.MEASURES), startup.measure_startup),
        "applications": Section(list(APPLICATION_LINES), measure_applications, has_mean=True),
        "cold_applications": Section(list(COLD_LINES), measure_applications),
        "clpeak_widths": Section(CLPEAK_LINES, measure_applications),
        "sycl": Section(list(SYCL_LINES), measure_applications, has_mean=True),
        "dpnp": Section(list(DPNP_LINES), measure_applications, has_mean=True),
    }


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", default=DEFAULT_SECTIONS, help="sections, or lines such as 'gemm*'")
    add("-d", "--drivers", default="weft,intel,pocl", help="NAME[:SETTING=VALUE...], with commas")
    for name, drivers in COMPARISONS.items():
        add(f"--{name}", dest="drivers", action="store_const", const=drivers, help=f"-d {drivers}")
    add("--rounds", type=int, default=3, help="turns that each driver takes on each line")
    add("--seconds", type=float, default=0.04, help="the length of a turn")
    add("--warm-up", type=float, default=0.15, help="seconds of running before the first turn")
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    add("--against", type=Path, metavar="FILE", help="add the columns of an earlier --json")
    add("--list", action="store_true", help="name the lines of each section")
    add("--no-build", action="store_true", help="use the build as it is")
    return parser.parse_args()


def choose_lines(sections: dict[str, Section], patterns: list[str]) -> list[Line]:
    def matches(line: Line, pattern: str) -> bool:
        return pattern in (line.section, "all") or fnmatchcase(line.name, pattern)

    lines = [Line(name, title) for title, section in sections.items() for name in section.names]
    for pattern in patterns:
        if not any(matches(line, pattern) for line in lines):
            sys.exit(f"no section or line is called {pattern}; try --list")
    return [line for line in lines if any(matches(line, pattern) for pattern in patterns)]


def add_saved_columns(path: Path, lines: list[Line], labels: list[str]) -> list[str]:
    saved = json.loads(path.read_text())
    renamed = {old: f"saved {old}" if old in labels else old for old in saved["drivers"]}
    values = {line["name"]: line["values"] for line in saved["lines"]}
    for line in lines:
        line.values |= {renamed[old]: value for old, value in values.get(line.name, {}).items()}
    return list(renamed.values())


def main() -> int:
    arguments = parse_arguments()
    drivers = [parse_driver(text) for text in arguments.drivers.split(",")]
    if not arguments.no_build:
        build("bench", *([] if all(driver.is_peer for driver in drivers) else ["weft", "weftc"]))
    sections = all_sections()
    lines = choose_lines(sections, arguments.patterns)
    if arguments.list:
        print("\n".join(f"{line.section:<14}{line.name}" for line in lines))
        return 0

    labels = [driver.label for driver in drivers]
    saved = add_saved_columns(arguments.against, lines, labels) if arguments.against else []
    table = Table(labels + saved, [label for label in labels + saved if label in PEER_PACKAGES])
    effort = Effort(arguments.rounds, arguments.seconds, arguments.warm_up)
    peak = float(subprocess.check_output([BUILD / "bench/fma_peak"]))
    print(f"FMA peak: {peak:.0f} GFLOP/s. A ratio above 1 means that {labels[0]} is better.")

    summaries = {}
    for title, section in sections.items():
        if not (chosen := [line for line in lines if line.section == title]):
            continue
        print(table.heading(title))
        for line in section.measure(chosen, drivers, effort):
            print(table.line(line), flush=True)
        if section.has_mean and table.rivals:
            summaries[title] = table.summary(chosen)
            print(table.footer(chosen))

    if arguments.json:
        results = {"drivers": table.labels, "fma_peak": peak, "summaries": summaries}
        text = json.dumps(results | {"lines": [asdict(line) for line in lines]}, indent=1)
        arguments.json.write_text(text + "\n")
    problems = {line.problems.get(d.label) for line in lines for d in drivers if not d.is_peer}
    return int(bool(problems & {"wrong", "failed"}))


if __name__ == "__main__":
    sys.exit(main())
