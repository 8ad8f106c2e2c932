"""Times the kernels of programs that are already built, on each driver, by one clock."""

import argparse
import json
import mmap
import shlex
import sys
import tempfile
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from bench.report import Line, Table
from conformance.testing import Test, run_test
from tools.drivers import BUILD, PEER_PACKAGES, Driver, build, parse_driver

RECLAIMED_BYTES = 512 << 20
CLOCK = BUILD / "bench/libkernel_clock.so"
MEASURES = {"warm": "warm kernels", "first": "first run, kernels", "whole": "first run, whole"}


@dataclass
class Run:
    whole: float
    kernels: dict[str, float]


@dataclass
class Timings:
    """One program's lines: for each measure, and for each kernel when warm."""

    measures: dict[str, Line]
    kernels: dict[str, Line] = field(default_factory=dict)


def read_list(path: Path) -> list[Test]:
    """Each line is SUITE/NAME FOLDER [SETTING=VALUE...] COMMAND..., quoted as in a shell."""
    programs = []
    for number, text in enumerate(path.read_text().splitlines(), 1):
        if not (words := shlex.split(text, comments=True)):
            continue
        settings = dict(w.split("=", 1) for w in takewhile(lambda w: "=" in w, words[2:]))
        if not (command := words[2 + len(settings) :]):
            sys.exit(f"{path}:{number}: expected a name, a folder and a command")
        suite, _, name = words[0].rpartition("/")
        programs.append(
            Test(suite, name, command, folder=path.parent / words[1], settings=settings)
        )
    return programs


def reclaim_free_memory() -> None:
    """A virtual machine gives its free memory to its host, and gets it back very slowly. Without
    this, a driver that follows a long run would pay for that, and the next would not."""
    with mmap.mmap(-1, RECLAIMED_BYTES, mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        for offset in range(0, RECLAIMED_BYTES, mmap.PAGESIZE):
            memory[offset] = 1


def run_once(program: Test, driver: Driver, cache: Path, time_limit: float) -> Run | None:
    environment = driver.environment(cache)
    times = cache / "times"
    times.write_text("")
    environment["KERNEL_CLOCK_FILE"] = str(times)
    environment["LD_PRELOAD"] = f"{environment.get('LD_PRELOAD', '')} {CLOCK}".strip()
    reclaim_free_memory()
    start = time.monotonic()
    try:
        outcome = run_test(program, environment, cache / "log", time_limit).outcome
    except OSError as error:
        outcome = f"cannot run {error.filename}: {error.strerror}"
    whole = time.monotonic() - start
    kernels: dict[str, float] = {}
    for name, seconds in (line.rsplit(" ", 1) for line in times.read_text().splitlines()):
        kernels[name] = kernels.get(name, 0) + float(seconds)
    if outcome == "pass" and kernels and "!failed" not in kernels:
        return Run(whole, kernels)
    cause = outcome if outcome != "pass" else "a launch failed" if kernels else "no kernel ran"
    last_lines = (cache / "log").read_text(errors="replace").splitlines()[-3:]
    print(f"{program.name} on {driver.label}: {cause}", *last_lines, sep="\n  ", file=sys.stderr)
    return None


def time_program(program: Test, drivers: list[Driver], arguments: argparse.Namespace) -> Timings:
    timings = Timings({key: Line(program.name, program.suite) for key in MEASURES})
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for turn in range(arguments.first_runs + arguments.rounds):
            is_first = turn < arguments.first_runs
            for index, driver in enumerate(drivers):
                if driver.label in timings.measures["warm"].problems:
                    continue
                cache = Path(folder, f"{index}.{min(turn, arguments.first_runs - 1)}")
                if not (run := run_once(program, driver, cache, arguments.time_limit)):
                    for line in timings.measures.values():
                        line.reject(driver.label, "failed")
                    continue
                # A driver that keeps nothing between runs is as warm in its first as in any.
                timings.measures["warm"].record(driver.label, sum(run.kernels.values()))
                for name, seconds in run.kernels.items():
                    line = timings.kernels.setdefault(name, Line(f"  {name}"[:21], program.suite))
                    line.record(driver.label, seconds)
                if is_first:
                    timings.measures["first"].record(driver.label, sum(run.kernels.values()))
                    timings.measures["whole"].record(driver.label, run.whole)
    return timings


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/time", description=__doc__)
    add = parser.add_argument
    add("words", nargs="*", help="a command, after --; with --list, suites or names to choose")
    add("--list", type=Path, metavar="FILE", help="programs to time, one on each line")
    add("-d", "--drivers", default="weft,intel,pocl", help="NAME[:SETTING=VALUE...], with commas")
    add("--first-runs", type=int, default=1, metavar="N", help="runs with an empty cache")
    add("--rounds", type=int, default=2, metavar="N", help="further runs, which keep the cache")
    add("--kernels", action="store_true", help="also show each kernel's warm time")
    add("--time-limit", type=float, default=600, metavar="S", help="for each run")
    add("--json", type=Path, metavar="FILE", help="also write the results there")
    add("--no-build", action="store_true", help="use the build as it is")
    arguments = parser.parse_args()
    if not arguments.list and not arguments.words:
        parser.error("give a command or --list")
    if arguments.first_runs < 1 or arguments.rounds < 0:
        parser.error("there must be a first run, and rounds cannot be negative")
    return arguments


def choose_programs(arguments: argparse.Namespace) -> list[Test]:
    if not arguments.list:
        return [Test("", Path(arguments.words[0]).name, arguments.words, folder=Path.cwd())]
    programs = [
        program
        for program in read_list(arguments.list.resolve())
        if any(p == program.suite or fnmatchcase(program.name, p) for p in arguments.words or ["*"])
    ]
    return programs or sys.exit(f"{arguments.list} has no such program")


def print_means(table: Table, lines: list[Line]) -> None:
    suites = Counter(line.section for line in lines)
    if table.rivals and len(lines) > 1:
        for suite in suites if len(suites) > 1 else ():
            print(suite, table.footer([line for line in lines if line.section == suite]), sep="\n")
        print("all", table.footer(lines), sep="\n")


def main() -> int:
    arguments = parse_arguments()
    drivers = [parse_driver(text) for text in arguments.drivers.split(",")]
    programs = choose_programs(arguments)
    if not arguments.no_build:
        build("kernel_clock", *([] if all(d.is_peer for d in drivers) else ["weft", "weftc"]))
    labels = [driver.label for driver in drivers]
    table = Table(labels, [label for label in labels if label in PEER_PACKAGES])
    results: dict[str, list[Line]] = {key: [] for key in MEASURES}
    print(table.heading(MEASURES["warm"]))
    for program in programs:
        timings = time_program(program, drivers, arguments)
        for key, line in timings.measures.items():
            results[key].append(line)
        kernels = sorted(timings.kernels.values(), key=lambda k: -max(k.values.values()))
        for line in [timings.measures["warm"], *(kernels if arguments.kernels else [])]:
            print(table.line(line), flush=True)
    for key, lines in results.items():
        if key != "warm":
            print(table.heading(MEASURES[key]), *map(table.line, lines), sep="\n")
        print_means(table, lines)
    if arguments.json:
        saved = {key: [asdict(line) for line in lines] for key, lines in results.items()}
        arguments.json.write_text(json.dumps({"drivers": labels} | saved, indent=1) + "\n")
    return int(any(d.label in line.problems for line in results["warm"] for d in drivers[:1]))


if __name__ == "__main__":
    sys.exit(main())
