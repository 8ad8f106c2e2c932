"""Runs generated kernels in each mode of the kernel runner, and keeps those that fail."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from generator import BODY_BEGINS, BODY_ENDS, generate

BUILD = Path(__file__).resolve().parents[2] / "build"
BATCH = 50
FAILURE = re.compile(r"/([^/\s]+)\.cl fails in (\w+) with status (\d+):\s*(.*)")


def run(arguments, sources, modes):
    """Runs kernels given as {name: text}. Returns the runner's exit code and output."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in sources.items():
            Path(folder, f"{name}.cl").write_text(text)
        result = subprocess.run(
            [*os.environ.get("HARNESS_EMULATOR", "").split(), arguments.runner, *modes],
            env=os.environ | {"KERNELS": f"{folder}/*.cl"},
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
        )
    return result.returncode, result.stdout


def end_of_statement(lines, first):
    depth = 0
    for index in range(first, len(lines)):
        depth += lines[index].count("{") - lines[index].count("}")
        if depth <= 0:
            return index
    return first


def smaller_versions(lines, first):
    last = end_of_statement(lines, first)
    opening = lines[first].strip()
    if opening.startswith("}"):
        return
    yield lines[:first] + lines[last + 1 :]
    if last > first and opening.startswith("if"):
        indent = lines[last].removesuffix("}")
        inner = [line for line in lines[first + 1 : last] if line != indent + "} else {"]
        yield lines[:first] + inner + lines[last + 1 :]


def shrink(arguments, text, mode):
    """Removes statements for as long as the kernel still fails in that mode."""
    lines = text.splitlines()
    index = lines.index(BODY_BEGINS) + 1
    while lines[index] != BODY_ENDS:
        versions = dict(enumerate(smaller_versions(lines, index)))
        sources = {name: "\n".join(version) + "\n" for name, version in versions.items()}
        failures = FAILURE.findall(run(arguments, sources, [mode])[1]) if sources else []
        if failures:
            lines = versions[int(failures[0][0])]
        else:
            index += 1
    return "\n".join(lines) + "\n"


def run_batch(arguments, seeds, modes):
    """Returns how many of the kernels failed."""
    sources = {f"seed_{seed}": generate(seed) for seed in seeds}
    code, output = run(arguments, sources, modes)
    failures = {}
    for name, mode, status, message in FAILURE.findall(output):
        failures.setdefault(name, []).append((mode, status, message))
    for name, found in failures.items():
        mode, status, message = found[0]
        path = arguments.keep / f"{name}.cl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            shrink(arguments, sources[name], mode) if arguments.shrink else sources[name]
        )
        modes = " ".join(mode for mode, _, _ in found)
        print(f"{path} fails in {modes}: status {status}: {message}", flush=True)
    if code and (not failures or "plain C" in output):
        print(output)
        return len(seeds)
    return len(failures)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modes", nargs="*", help="tests of the runner (default: all)")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--in-turn", action="store_true", help="give the named modes a batch each")
    parser.add_argument("--shrink", action="store_true", help="shrink each failing kernel")
    parser.add_argument("--keep", type=Path, default=BUILD / "failures", help="where they go")
    parser.add_argument("--runner", default=BUILD / "tests/test_kernels")
    parser.add_argument("--print", action="store_true", help="only print the first kernel")
    arguments = parser.parse_args()
    if arguments.print:
        print(generate(arguments.first), end="")
        return 0
    seeds = range(arguments.first, arguments.first + arguments.count)
    turns = [[mode] for mode in arguments.modes] if arguments.in_turn else []
    failed = sum(
        run_batch(arguments, seeds[start : start + BATCH], modes)
        for start, modes in zip(range(0, len(seeds), BATCH), cycle(turns or [arguments.modes]))
    )
    print(f"{len(seeds) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
