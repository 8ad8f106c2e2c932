"""The application set: what each needs installed, and how to start it."""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from conformance.testing import Finished, Test
from tools.drivers import ROOT, install_from_conda, install_packages, work_folder

SUITE = "applications"
NUMPY = "numpy>=2"
PYOPENCL = "pyopencl==2026.1.4"
DPCPP = work_folder() / "dpcpp"
# DPC++ hides all but Intel's drivers.
SYCL = {"SYCL_DEVICE_ALLOWLIST": "BackendName:opencl"}


@dataclass
class Application:
    """A module of this folder, with a function that raises if a result is wrong."""

    module: str
    function: str = "check"
    debian: tuple[str, ...] = ()
    pypi: tuple[str, ...] = ()
    quick: bool = False
    settings: dict[str, str] = field(default_factory=dict)


def clblast(routine: str) -> Application:
    return Application("with_clblast", routine, ("clblast-tests",), (PYOPENCL,), routine == "xdot")


def pyopencl(function: str) -> Application:
    return Application("with_pyopencl", function, pypi=(PYOPENCL, "mako"), quick=True)


def sycl(function: str) -> Application:
    return Application("with_sycl", function, settings=SYCL | {"DPCPP_PREFIX": str(DPCPP)})


APPLICATIONS = {
    "clinfo": Application("with_clinfo", debian=("clinfo",), quick=True),
    "clpeak": Application("with_clpeak", debian=("clpeak",)),
    **{f"clblast_{name}": clblast(name) for name in ("xaxpy", "xdot", "xgemv", "xgemm")},
    **{f"pyopencl_{name}": pyopencl(name) for name in ("arrays", "reductions", "scans", "sort")},
    "pyopencl_fault": pyopencl("fault"),
    "clfft": Application("with_clfft", debian=("libclfft2",), pypi=(PYOPENCL,)),
    "loopy": Application("with_loopy", pypi=(PYOPENCL, "loopy==2025.2", "islpy==2025.2.5")),
    "tinygrad": Application("with_tinygrad", pypi=("tinygrad==0.14.0",)),
    "opencv": Application("with_opencv", pypi=("opencv-python-headless==5.0.0.93",)),
    "openmm": Application("with_openmm", pypi=("openmm==8.6.1",)),
    "ffmpeg": Application("with_ffmpeg", debian=("ffmpeg",)),
    "darktable": Application("with_darktable", debian=("darktable",), pypi=("tifffile",)),
    "sycl": sycl("check"),
    "sycl_unoptimised": sycl("check_unoptimised"),
    "dpnp": Application(
        "with_dpnp",
        pypi=("dpnp==0.20.0",),
        settings=SYCL | {"LD_LIBRARY_PATH": str(work_folder() / "python/lib")},
    ),
}


def python() -> str:
    return str(work_folder() / "python/bin/python")


def install(names: list[str]) -> None:
    if not names:
        return
    chosen = [APPLICATIONS[name] for name in names]
    install_packages(*(package for one in chosen for package in one.debian))
    install_from_pypi(*(package for one in chosen for package in one.pypi))
    if any(one.module == "with_sycl" for one in chosen) and not (DPCPP / "bin/icpx").exists():
        install_from_conda(DPCPP, "dpcpp_linux-64=2025.3", "gxx_linux-64=14", "intel-sycl-rt")


def install_from_pypi(*requirements: str) -> None:
    install_packages("python3-venv")
    record = work_folder() / "python/installed.txt"
    if not record.exists():
        subprocess.run([sys.executable, "-m", "venv", record.parent], check=True)
        record.touch()
    installed = set(record.read_text().split())
    if missing := {NUMPY, *requirements} - installed:
        pip = [python(), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
        subprocess.run([*pip, *sorted(missing)], check=True)
        record.write_text("\n".join(sorted(installed | missing)))


# Applications keep caches and settings of their own, which must not outlive a build of the driver.
SETTINGS = {
    "PYTHONPATH": str(ROOT),
    "XDG_CACHE_HOME": "{scratch}/cache",
    "XDG_CONFIG_HOME": "{scratch}/config",
    "PYOPENCL_CTX": "0",
}


def command(module: str, function: str) -> list[str]:
    return [python(), "-m", "conformance.applications", module, function]


def tests(quick: bool) -> Iterator[Test]:
    for name, one in APPLICATIONS.items():
        if one.quick or not quick:
            settings = SETTINGS | one.settings
            yield Test(SUITE, name, command(one.module, one.function), settings=settings)


def judge_pytest(finished: Finished) -> str:
    return "fail" if finished.code else "pass" if " passed" in finished.output else "skip"


def pyopencl_tests(folder: Path) -> Iterator[Test]:
    """One test for each function, with all of its parameters."""
    install_from_pypi(PYOPENCL, "mako", "pytest", "scipy")
    pytest = [python(), "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    settings = SETTINGS | {"PYOPENCL_TEST": "0"}
    for file in sorted(folder.resolve().glob("test_*.py")):
        for name in re.findall(r"^def test_(\w+)", file.read_text(), re.MULTILINE):
            title = f"{file.stem.removeprefix('test_')}.{name}"
            command = [*pytest, f"{file}::test_{name}"]
            yield Test("pyopencl", title, command, judge_pytest, file.parent, settings)
