"""Plants races and unset values in clean kernels, and sees that WEFT_CHECK finds just those.

An even seed gives a clean kernel, and an odd one a kernel with one fault. With --oclgrind, the
same kernels also run there, and the verdicts that differ are counted by their motif and fault.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random
from textwrap import dedent, indent

from motifs import MOTIFS, RACE, UNSET
from planted_host import MARK, MOST_MOTIFS

CLEAN = "clean"
CRASH = "crash"
HOST = [sys.executable, "-B", str(Path(__file__).with_name("planted_host.py"))]
WIDTHS = ["", "4", "", "16", "", "1"]  # batches take turns; "" is the compiler's choice

HEADER = """\
#undef L
#undef N
#define L {group}
#define N {size}
kernel void {name}(global uint *out, global const uint *in, global uint *work, global uint *fresh)
{{
    uint l = get_local_id(0), g = get_global_id(0), v = in[g];"""


@dataclass(frozen=True)
class Kernel:
    name: str
    launch: str
    source: str
    verdict: str
    label: str  # its fault, or else its motifs


def generate(seed: int) -> Kernel:
    random = Random(seed)
    name, group = f"seed_{seed}", random.choice([4, 8, 16, 32])
    size = group * random.choice([2, 3])
    names = random.sample(sorted(MOTIFS), random.choice([1, 2, 2, MOST_MOTIFS]))
    faulty = random.randrange(len(names)) if seed % 2 else None
    source = HEADER.format(name=name, group=group, size=size)
    verdict, label = CLEAN, " + ".join(sorted(names))
    for index, motif in enumerate(names):
        text, faults = MOTIFS[motif](random)
        if index == faulty:
            fault = random.choice(faults)
            before, found, after = text.rpartition(fault.old)
            assert found, fault
            text, verdict, label = (
                before + fault.new + after,
                fault.verdict,
                f"{motif}: {fault.name}",
            )
        text = text.replace("$work", f"(work + {4 * index} * N)")
        text = text.replace("$fresh", f"(fresh + {index} * N)")
        source += indent(dedent(re.sub(r"\$(\w+)", rf"\g<1>{index}", text)), "    ")
    return Kernel(
        name, f"{name}:{size}:{group}", f"{source}\n    out[g] = v;\n}}\n", verdict, label
    )


@dataclass(frozen=True)
class Checker:
    command: list[str]
    options: str
    settings: dict[str, str]

    def outputs(self, kernels: list[Kernel]) -> list[str]:
        """What it says of each. If one ends the process, the rest run in another."""
        outputs: list[str] = []
        with tempfile.NamedTemporaryFile("w", suffix=".cl") as file:
            file.write("".join(kernel.source for kernel in kernels))
            file.flush()
            while rest := kernels[len(outputs) :]:
                result = subprocess.run(
                    [*self.command, *HOST, file.name, self.options, *(one.launch for one in rest)],
                    env=os.environ | self.settings,
                    stderr=subprocess.PIPE,
                    text=True,
                    errors="replace",
                    timeout=3600,
                    check=False,
                )
                parts = re.split(f"{MARK}.*\n", result.stderr)[1:]
                if not parts:
                    sys.exit(f"{self.command[0]} ran no kernel:\n{result.stderr}")
                parts[-1] += f"\n{CRASH}: status {result.returncode}" if result.returncode else ""
                outputs += parts
        return outputs


# Its optimiser would take an unset value for any that suits it.
OCLGRIND = Checker(
    ["oclgrind", "--data-races", "--uninitialized", "--max-errors", "1000000"],
    "-cl-opt-disable",
    {},
)


def verdict_of(output: str) -> str:
    """A race may let a value be read before it is set, so it takes that finding in."""
    headings = "\n".join(re.findall(r"^\S.*", output, re.MULTILINE))
    if CRASH in headings or "FATAL ERROR" in headings:
        return CRASH
    if re.search("stray access|divergent barrier|Invalid (read|write)|divergence", headings):
        return "other"
    if RACE in headings:
        return RACE
    if re.search("uninitiali[sz]ed", headings, re.IGNORECASE):
        return UNSET
    return "other" if headings else CLEAN


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--batch", type=int, default=25, help="kernels to a program")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--oclgrind", action="store_true", help="compare with Oclgrind")
    parser.add_argument("--print", action="store_true", help="print the first seed's kernel")
    return parser.parse_args()


def judge(arguments: argparse.Namespace, first: int) -> list[tuple[Kernel, str, str | None]]:
    """A batch's kernels, with the verdicts of Weft and of Oclgrind."""
    end = min(first + arguments.batch, arguments.first + arguments.count)
    kernels = [generate(seed) for seed in range(first, end)]
    width = WIDTHS[first // arguments.batch % len(WIDTHS)]
    settings = {"WEFT_CHECK": "1", "WEFT_CACHE_SIZE": "0", "WEFT_WIDTH": width}
    outputs = Checker([str(arguments.build / "weft"), "run"], "", settings).outputs(kernels)
    for kernel, output in zip(kernels, outputs, strict=True):
        if verdict_of(output) != kernel.verdict:
            path = arguments.build / "failures" / f"planted_{kernel.name}.cl"
            path.parent.mkdir(exist_ok=True)
            notes = (
                f"{kernel.verdict} ({kernel.label})\n{kernel.launch} WEFT_WIDTH={width}\n{output}"
            )
            path.write_text(f"{kernel.source}\n{indent(notes, '// ')}")
            print(f"{path}: {kernel.label}: {verdict_of(output)}, not {kernel.verdict}", flush=True)
    theirs: list[str | None] = [None] * len(kernels)
    if arguments.oclgrind:
        theirs = [*map(verdict_of, OCLGRIND.outputs(kernels))]
    return [*zip(kernels, map(verdict_of, outputs), theirs, strict=True)]


def print_differences(results: list[tuple[Kernel, str, str | None]]) -> None:
    """A clean kernel is put down to the motif that differs most often by itself."""
    differing = [(kernel, theirs) for kernel, _, theirs in results if theirs != kernel.verdict]
    alone = Counter(kernel.label for kernel, _ in differing)
    groups: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for kernel, theirs in differing:
        label = max(kernel.label.split(" + "), key=alone.__getitem__)
        if verdict_of(OCLGRIND.outputs([kernel])[0]) == kernel.verdict:
            label = "it is right when no other kernel has run before"
        groups[kernel.verdict, str(theirs), label].append(kernel.name)
    for (verdict, theirs, label), names in sorted(groups.items()):
        print(f"{len(names):5}  {verdict}, but {theirs} to Oclgrind: {label}, as in {names[0]}")
    agreeing = sum(ours == theirs for _, ours, theirs in results)
    print(f"Oclgrind is right on {len(results) - len(differing)}, and agrees on {agreeing}")


def main() -> int:
    arguments = parse_arguments()
    if arguments.print:
        print(generate(arguments.first).source)
        return 0
    firsts = range(arguments.first, arguments.first + arguments.count, arguments.batch)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = [
            one for batch in pool.map(lambda at: judge(arguments, at), firsts) for one in batch
        ]
    if arguments.oclgrind:
        print_differences(results)
    right = sum(kernel.verdict == ours for kernel, ours, _ in results)
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(k.verdict for k, *_ in results).items())
    print(f"Weft is right on {right} of {len(results)} kernels: {kinds}")
    return int(right != len(results))


if __name__ == "__main__":
    sys.exit(main())
