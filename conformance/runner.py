"""Runs suites and applications on a driver, each test in its own process with a time limit."""

import argparse
import json
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from fnmatch import fnmatchcase
from pathlib import Path

from conformance import cts, piglit
from conformance.applications import catalogue
from conformance.testing import BAD, Result, Test, run_test, stop_tests
from tools.drivers import BUILD, Driver, build, parse_driver

KNOWN_FAILURES = Path(__file__).with_name("known_failures.txt")
COLUMNS = ("pass", "skip", "known", *BAD, "not run")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="conformance/run", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", help="suites, or tests such as 'basic/vload*' (default: all)")
    add("--cts", type=Path, metavar="FOLDER", help="run the Khronos CTS that was built there")
    add("--piglit", action="store_true", help="run piglit's cl profile")
    add("--applications", action="store_true", help="install and run the application set")
    add("--pyopencl", type=Path, metavar="FOLDER", help="run pyopencl's own tests, from there")
    add("--full", action="store_true", help="every test on every input, not the quick set")
    add("--reduction", type=int, metavar="N", help="with --full, for the CTS's two longest suites")
    add("-d", "--driver", default="weft", help="weft, intel or pocl, then any :SETTING=VALUE")
    add("-j", "--jobs", type=int, default=1, help="tests to run at once")
    add("--time-limit", type=float, metavar="S", help="for each test (600; with --full, 14400)")
    add("--stop-after", type=float, metavar="S", default=float("inf"), help="start none later")
    add("--resume", action="store_true", help="run only the tests that have no result yet")
    add("--retry", action="store_true", help="like --resume, and run those that failed again")
    add("--results", type=Path, metavar="FOLDER", help="for results and logs (under build/)")
    add("--list", action="store_true", help="only name the tests")
    add("--no-build", action="store_true", help="use the build as it is")
    arguments = parser.parse_args()
    if not (arguments.cts or arguments.piglit or arguments.applications or arguments.pyopencl):
        parser.error("choose --cts, --piglit, --applications or --pyopencl")
    return arguments


def choose_tests(arguments: argparse.Namespace) -> list[Test]:
    def matches(test: Test, pattern: str) -> bool:
        return pattern == test.suite or fnmatchcase(test.identity, pattern)

    quick = not arguments.full
    tests = list(cts.tests(arguments.cts, quick, arguments.reduction)) if arguments.cts else []
    tests += piglit.tests(quick) if arguments.piglit else []
    tests += catalogue.tests(quick) if arguments.applications else []
    tests += catalogue.pyopencl_tests(arguments.pyopencl) if arguments.pyopencl else []
    patterns = arguments.patterns or ["*"]
    for pattern in patterns:
        if not any(matches(test, pattern) for test in tests):
            sys.exit(f"no suite or test is called {pattern}; try --list, or --full")
    return [test for test in tests if any(matches(test, pattern) for pattern in patterns)]


def known_failures() -> set[str]:
    known = set()
    for line in KNOWN_FAILURES.read_text().splitlines():
        if line and not line.startswith("#"):
            identity, _, reason = line.partition(": ")
            if not reason.strip():
                sys.exit(f"{KNOWN_FAILURES}: {identity} gives no reason")
            known.add(identity)
    return known


class Journal:
    """Results so far. The file only grows, and a test's last line counts."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "results.jsonl"
        self.path.touch()
        results = (Result(**json.loads(line)) for line in self.path.read_text().splitlines())
        self.outcomes = {result.identity: result.outcome for result in results}

    def log_of(self, identity: str) -> Path:
        return self.path.parent / f"{identity}.log"

    def add(self, result: Result) -> None:
        self.outcomes[result.identity] = result.outcome
        with self.path.open("a") as file:
            print(json.dumps(asdict(result)), file=file)


def run_tests(
    tests: list[Test], driver: Driver, journal: Journal, arguments: argparse.Namespace
) -> None:
    environment = driver.environment()
    time_limit = arguments.time_limit or (14400 if arguments.full else 600)
    deadline = time.monotonic() + arguments.stop_after

    def run(test: Test) -> Result | None:
        if time.monotonic() > deadline:
            return None
        return run_test(test, environment, journal.log_of(test.identity), time_limit)

    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        futures = as_completed([pool.submit(run, test) for test in tests])
        for count, result in enumerate(filter(None, (future.result() for future in futures)), 1):
            journal.add(result)
            progress = f"[{count}/{len(tests)}] {result.outcome} {result.identity}"
            print(f"{progress} ({result.seconds} s)", flush=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        stop_tests()


def report(tests: list[Test], journal: Journal, known: set[str]) -> bool:
    tallies: dict[str, Counter[str]] = {}
    print()
    for test in tests:
        outcome = journal.outcomes.get(test.identity, "not run")
        if outcome in BAD and test.identity in known:
            outcome = "known"
        elif outcome in BAD:
            print(f"{outcome}: {journal.log_of(test.identity)}")
        tallies.setdefault(test.suite, Counter())[outcome] += 1
    print("\n| Suite".ljust(28), *(f"| {column.capitalize():>7}" for column in COLUMNS), "|")
    print("| ---".ljust(27), *("|    ---:" for _ in COLUMNS), "|")
    for suite, tally in tallies.items():
        print(f"| {suite:<25}", *(f"| {tally[column]:>7}" for column in COLUMNS), "|")
    total = sum(tallies.values(), Counter[str]())
    failed = sum(total[outcome] for outcome in BAD)
    print(f"\n{total['pass']} passed, {failed} failed, {total['skip'] + total['known']} skipped")
    return not failed and not total["not run"]


def main() -> int:
    arguments = parse_arguments()
    driver = parse_driver(arguments.driver)
    tests = choose_tests(arguments)
    if arguments.list:
        print("\n".join(test.identity for test in tests))
        return 0
    if not driver.is_peer and not arguments.no_build:
        build()
    catalogue.install([test.name for test in tests if test.suite == catalogue.SUITE])
    name = f"{driver.label}-{'full' if arguments.full else 'quick'}"
    journal = Journal(arguments.results or BUILD / "conformance" / name)
    for test in tests:
        has_failed = journal.outcomes.get(test.identity) in BAD
        if has_failed if arguments.retry else not arguments.resume:
            journal.outcomes.pop(test.identity, None)
    run_tests([t for t in tests if t.identity not in journal.outcomes], driver, journal, arguments)
    return int(not report(tests, journal, set() if driver.is_peer else known_failures()))


if __name__ == "__main__":
    sys.exit(main())
