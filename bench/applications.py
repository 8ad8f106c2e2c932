"""Times applications from the application set, each starting with an empty cache."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.kernels import Effort
from bench.report import Line
from conformance.applications import catalogue
from conformance.applications.array_operations import OPERATIONS
from conformance.testing import Test, run_test
from tools.drivers import Driver

TIME_LIMIT_SECONDS = 1800
CLPEAK_LINES = [f"clpeak_float{width}" for width in ("", 2, 4, 8, 16)]
# Each line, and the application whose `measure` gives it.
APPLICATION_LINES = {
    "clpeak": "clpeak",
    "clblast_gemm": "clblast_xgemm",
    **{name: name for name in ("ffmpeg", "darktable", "openmm", "tinygrad")},
}
COLD_LINES = {"cold_darktable": "darktable"}
SYCL_KERNELS = "triad black_scholes nbody collatz gemm_naive gemm_tiled stencil dot scan histogram"
SYCL_LINES = {f"sycl_{name}": "sycl" for name in SYCL_KERNELS.split()}
DPNP_LINES = {f"dpnp_{name}": "dpnp" for name in OPERATIONS}
ALL_LINES = APPLICATION_LINES | COLD_LINES | SYCL_LINES | DPNP_LINES

measured: dict[tuple[str, str], dict[str, float]] = {}


def measure_once(application: str, driver: Driver) -> dict[str, float]:
    one = catalogue.APPLICATIONS[application]
    command = catalogue.command(one.module, "measure")
    test = Test(catalogue.SUITE, application, command, settings=catalogue.SETTINGS | one.settings)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log = Path(folder, "log")
        environment = driver.environment(Path(folder, "cache"))
        if run_test(test, environment, log, TIME_LIMIT_SECONDS).outcome != "pass":
            return {}
        lines = log.read_text(errors="replace").splitlines()
    return dict(json.loads([line for line in lines if line.startswith('{"')][-1]))


def measure_applications(lines: list[Line], drivers: list[Driver], _: Effort) -> Iterator[Line]:
    for line in lines:
        application = ALL_LINES.get(line.name, "clpeak")
        line.unit = "seconds a TFLOP" if application == "clpeak" else "seconds"
        catalogue.install([application])
        for driver in drivers:
            key = application, driver.label
            if key not in measured:
                measured[key] = measure_once(application, driver)
            if line.name in measured[key]:
                line.record(driver.label, measured[key][line.name])
            else:
                line.reject(driver.label, "failed")
        yield line
