"""Costs that only a new process shows: starting a driver, and compiling with an empty cache."""

import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.kernels import MEASURE, Effort, case_names
from bench.report import Line
from tools.drivers import BUILD, Driver

SMALL_PROGRAM = [str(BUILD / "bench/small_program")]
# Two need extensions, and PoCL fails on the last.
NOT_FOR_EVERY_DRIVER = {"gemm_half", "reduce_sub_group", "ray_spheres"}


def output_of(command: list[str], environment: dict[str, str]) -> str:
    return subprocess.check_output(command, env=environment, text=True)


def cold_output_of(command: list[str], driver: Driver) -> str:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        return output_of(command, driver.environment(Path(cache)))


def cold_first_result(driver: Driver) -> float:
    return float(cold_output_of(SMALL_PROGRAM, driver).split()[0])


def cold_all_kernels(driver: Driver) -> float:
    names = sorted(set(case_names("kernel")) - NOT_FOR_EVERY_DRIVER)
    output = cold_output_of([str(MEASURE), "--check", *names], driver)
    return sum(map(float, re.findall(r"first +([\d.]+) ms", output))) / 1e3


def warm_process(driver: Driver) -> float:
    environment = driver.environment()
    output_of(SMALL_PROGRAM, environment)
    start = time.perf_counter()
    output_of(SMALL_PROGRAM, environment)
    return time.perf_counter() - start


def warm_memory(driver: Driver) -> float:
    output_of(SMALL_PROGRAM, driver.environment())
    return float(output_of(SMALL_PROGRAM, driver.environment()).split()[1])


MEASURES: dict[str, Callable[[Driver], float]] = {
    measure.__name__: measure
    for measure in (cold_first_result, cold_all_kernels, warm_process, warm_memory)
}


def measure_startup(lines: list[Line], drivers: list[Driver], effort: Effort) -> Iterator[Line]:
    for line in lines:
        measure = MEASURES[line.name]
        line.unit = "bytes" if measure is warm_memory else "seconds"
        rounds = 1 if measure is warm_memory else effort.rounds
        for driver in drivers * rounds:
            try:
                line.record(driver.label, measure(driver))
            except subprocess.CalledProcessError:
                line.reject(driver.label, "failed")
        yield line
