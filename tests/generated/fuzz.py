"""Runs generated kernels across modes and instruction sets, and keeps those that fail."""

import argparse
import os
import platform
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from generator import generate
from runner import MANY_LAUNCHES, SPECIALISED, Runner, Setup
from shrinking import shrink
from themes import THEMES

BUILD = Path(__file__).resolve().parents[2] / "build"
INSTRUCTION_SETS = {"x86_64": ["avx512", "avx2", "sse4.2"], "aarch64": ["armv8.2", "armv8.0"]}
MODES_WITH_OWN_ISA = {"avx2", "sse4_2"}
MANY_LAUNCHES_COST = 5  # in kernels of another mode
PROGRESS_STEP = 1000
EXTRA_LAPS = 2


@dataclass
class Tally:
    runs: int = 0
    failed: int = 0
    optimisations: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.runs += other.runs
        self.failed += other.failed
        self.optimisations += other.optimisations


def run_batch(arguments: argparse.Namespace, seeds: range, setup: Setup) -> Tally:
    many = setup.mode == MANY_LAUNCHES
    sources = {f"seed_{seed}": generate(seed, arguments.theme, many) for seed in seeds}
    outcome = arguments.runner.run(sources, setup)
    for name, why in outcome.failures.items():
        text = sources[name]
        if arguments.shrink and why.startswith("fails in"):
            text = shrink(arguments.runner, text, setup)
        path = arguments.keep / f"{name}-{setup.mode}-{setup.isa}.cl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        # The reports of launches that were meant to fail come before the check that did.
        print(path, why if len(why) < 600 else f"{why[:200]} ... {why[-400:]}", flush=True)
    return Tally(len(seeds), len(outcome.failures), outcome.optimisations)


def batches(arguments: argparse.Namespace) -> Iterator[tuple[range, Setup]]:
    modes = arguments.modes or [m for m in arguments.runner.modes() if m not in MODES_WITH_OWN_ISA]
    sets = arguments.isa
    seeds = range(arguments.first, arguments.first + arguments.count)
    if arguments.everywhere:
        setups = [Setup(mode, isa) for mode in modes for isa in sets]
        for start in range(0, len(seeds), arguments.batch):
            yield from ((seeds[start : start + arguments.batch], setup) for setup in setups)
        return
    for turn in count(arguments.first // arguments.batch):
        if not seeds:
            return
        # Both change from batch to batch, and each lap through the modes pairs them differently.
        lap, index = divmod(turn, len(modes))
        setup = Setup(modes[index], sets[(lap + index) % len(sets)])
        size = max(arguments.batch // (MANY_LAUNCHES_COST if setup.mode == MANY_LAUNCHES else 1), 1)
        yield seeds[:size], setup
        seeds = seeds[size:]


def reach_the_rest(arguments: argparse.Namespace, names: list[str], total: Tally) -> None:
    """Few kernels meet a rare optimisation in a mode that allows it, so each theme gets more."""
    first = arguments.first + arguments.count
    for theme in [*THEMES] * EXTRA_LAPS:
        if all(total.optimisations[name] for name in names):
            return
        themed = argparse.Namespace(**vars(arguments) | {"theme": theme})
        seeds = range(first, first + arguments.batch)
        total.add(run_batch(themed, seeds, Setup("tier_2", arguments.isa[0])))
        first = seeds.stop


def report_optimisations(names: list[str], counts: Counter[str]) -> list[str]:
    """Returns the names of those that never applied."""
    print("Variants with each optimisation:")
    for name in names:
        print(f"{counts[name]:7} {name}")
    return [name for name in names if not counts[name]]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("modes", nargs="*", help="tests of the runner (default: all)")
    add("--first", type=int, default=0, help="the first seed")
    add("--count", type=int, default=100, help="how many seeds")
    add("--theme", choices=THEMES, help="write only kernels of this kind")
    add("--isa", action="append", help="an instruction set (default: WEFT_ISA, or all)")
    add("--everywhere", action="store_true", help="run each kernel in every mode and set, not one")
    add("--batch", type=int, default=20, help="how many kernels in a row share a mode and a set")
    add("--jobs", type=int, default=1, help="how many batches run at once")
    add("--every-optimisation", action="store_true", help="fail if one never applies")
    add("--shrink", action="store_true", help="shrink each failing kernel")
    add("--keep", type=Path, help="where failing kernels go (default: BUILD/failures)")
    add("--build", type=Path, default=BUILD, help="the build folder with the runner and the driver")
    add("--driver", type=Path, help="another build folder, to take only the driver from")
    add("--print", action="store_true", help="only print the first kernel")
    arguments = parser.parse_args()
    arguments.keep = arguments.keep or arguments.build / "failures"
    arguments.runner = Runner(arguments.build / "tests/test_kernels", arguments.driver)
    chosen = os.environ.get("WEFT_ISA")
    arguments.isa = arguments.isa or ([chosen] if chosen else INSTRUCTION_SETS[platform.machine()])
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.print:
        print(generate(arguments.first, arguments.theme, MANY_LAUNCHES in arguments.modes), end="")
        return 0
    total, start = Tally(), time.monotonic()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for tally in pool.map(lambda batch: run_batch(arguments, *batch), batches(arguments)):
            total.add(tally)
            if total.runs % PROGRESS_STEP < tally.runs:
                print(f"{total.runs} kernels so far, and {total.failed} failed", flush=True)
    listing = [arguments.build / "weftc", "--list-optimisations"]
    names = [*subprocess.check_output(listing, text=True).split(), SPECIALISED]
    if arguments.every_optimisation:
        reach_the_rest(arguments, names, total)
    missing = report_optimisations(names, total.optimisations)
    if missing:
        print("Never applied:", *missing)
    seconds = time.monotonic() - start
    print(f"{total.runs - total.failed} passed, {total.failed} failed, in {seconds:.0f} s")
    return int(total.failed > 0 or (arguments.every_optimisation and bool(missing)))


if __name__ == "__main__":
    sys.exit(main())
