"""The tests of a Khronos OpenCL CTS that the user has built."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path

from conformance.testing import Finished, Test

COMMAND_BUFFER = "extensions/cl_khr_command_buffer"
TYPES = ["uchar", "char", "ushort", "short", "uint", "int", "ulong", "long"]
LONGEST_SUITES = ("conversions", "math_brute_force")
REAL_TYPES = ["half", "float", "double"]


@dataclass
class Suite:
    folder: str
    # What the quick set passes beside the switch for fewer inputs, and what it leaves out.
    quick_arguments: tuple[str, ...] = ()
    slow_tests: tuple[str, ...] = ()
    # The full set runs each test again with each of these.
    variants: tuple[str, ...] = ()
    # Like quick_arguments, for a program that looks for them after the test's name.
    quick_suffix: tuple[str, ...] = ()
    # In place of quick_arguments, for single tests.
    quick_exceptions: dict[str, tuple[str, ...]] = field(default_factory=dict)


def image_suite(name: str, *variants: str) -> Suite:
    return Suite(f"images/{name}", ("small_images",), variants=variants)


PLAIN_SUITES = """computeinfo api basic compiler buffers events profiling printf atomics
    commonfns geometrics relationals select vectors contractions mem_host_flags device_partition
    multiple_device_context device_timer generic_address_space non_uniform_work_group workgroups
    spirv_new subgroups SVM"""

SUITES = {name: Suite(name) for name in PLAIN_SUITES.split()} | {
    "integer_ops": Suite("integer_ops", slow_tests=("*_math", "*_logic", "*_shift", "*_compare")),
    "c11_atomics": Suite(
        "c11_atomics", quick_suffix=("-internalIterations", "20", "-maxDeviceThreads", "256")
    ),
    "conversions": Suite("conversions", ("-[4096]",)),
    "half": Suite("half", ("-[4096]",)),
    "math_brute_force": Suite("math_brute_force", ("-[1024]",)),
    "thread_dimensions": Suite("thread_dimensions", slow_tests=("full_*",)),
    "allocations": Suite("allocations", ("single", "5%"), variants=("multiple",)),
    "image_info": image_suite("clGetInfo"),
    "image_methods": Suite("images/kernel_image_methods"),
    "image_kernels": Suite(
        "images/kernel_read_write",
        ("small_images",),
        variants=("use_pitches", "max_images"),
        quick_exceptions=dict.fromkeys(["2Darray", "3D"], ("small_images", "CL_RGBA")),
    ),
    "image_samplerless": image_suite("samplerlessReads", "use_pitches", "max_images"),
    "image_transfers": image_suite("clReadWriteImage", "use_pitches", "max_images"),
    "image_copies": image_suite("clCopyImage", "use_pitches", "max_images"),
    "image_fills": image_suite("clFillImage", "use_pitches", "max_images"),
    "command_buffer": Suite(COMMAND_BUFFER),
    "mutable_dispatch": Suite(f"{COMMAND_BUFFER}/cl_khr_command_buffer_mutable_dispatch"),
    "device_address": Suite("extensions/cl_ext_buffer_device_address"),
    "cxx_for_opencl": Suite("extensions/cl_ext_cxx_for_opencl"),
}


def judge(finished: Finished) -> str:
    report = finished.scratch / "results.json"
    if finished.code or not report.exists():
        return "fail"
    outcomes = set(json.loads(report.read_text())["results"].values())
    return "fail" if "fail" in outcomes or not outcomes else min(outcomes)


def conversions() -> Iterator[tuple[str, list[str]]]:
    """That suite is a single test, so it is split by pair of types."""
    for to, source in product(TYPES + REAL_TYPES, repeat=2):
        modes = product(["", "_sat"] if to in TYPES else [""], ["", "_rte", "_rtp", "_rtn", "_rtz"])
        yield f"{to}_{source}", [f"{to}{sat}{rounding}_{source}" for sat, rounding in modes]


def selections(program: Path, suite: Suite, quick: bool) -> Iterator[tuple[str, list[str]]]:
    if suite.folder == "conversions":
        yield from conversions()
        return
    listing = subprocess.check_output([program, "--list"], text=True)
    for name in (line.strip() for line in listing.splitlines() if line.startswith("\t")):
        is_slow = any(fnmatchcase(name, slow) for slow in suite.slow_tests)
        if not quick or not is_slow or name.startswith("quick_"):
            yield name, [name]
        for variant in () if quick else suite.variants:
            yield f"{name}+{variant}", [variant, name]


def tests(build: Path, quick: bool, reduction: int | None = None) -> Iterator[Test]:
    root = build / "test_conformance" if (build / "test_conformance").is_dir() else build
    settings = {"CL_CONFORMANCE_RESULTS_FILENAME": "{scratch}/results.json"}
    for title, suite in SUITES.items():
        reduced = (f"-[{reduction}]",) if reduction and title in LONGEST_SUITES else ()
        mode = {"CL_WIMPY_MODE": "1"} if quick or reduced else {}
        folder = (root / suite.folder).resolve()
        program = next((p for p in folder.glob("test_*") if p.is_file() and not p.suffix), None)
        if not program:
            sys.exit(f"{folder} has no test program: expected the folder of a built CTS")
        for name, arguments in selections(program, suite, quick):
            reductions = suite.quick_exceptions.get(name, suite.quick_arguments) if quick else ()
            command = [str(program), *(reduced or reductions), *arguments]
            command += suite.quick_suffix if quick else ()
            yield Test(title, name, command, judge, folder, settings | mode)
