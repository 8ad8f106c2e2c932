"""Installs a wheel in fresh virtual environments outside the checkout, and tries it there.

usage: try_wheel.py WHEEL, with a Python that has auditwheel
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
WHEEL = Path(sys.argv[1]).resolve()
PYOPENCL = "pyopencl==2026.1.5"
PLATFORMS = "import pyopencl; print([each.name for each in pyopencl.get_platforms()])"


def run(*command: str | Path, **settings: str) -> str:
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("OCL_", "WEFT_"))}
    return subprocess.check_output(command, env=environment | settings, cwd="/", text=True)


class Environment:
    """A virtual environment with spaces in its path, into which each package goes in turn."""

    def __init__(self, *packages: str | Path) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="weft wheel ")
        self.prefix = Path(self.scratch.name).resolve()
        venv.create(self.prefix, symlinks=True)
        self.python = self.prefix / "bin/python"
        for package in packages:
            self.pip("install", "--no-compile", package)
        (self.programs,) = self.prefix.glob("lib/*/site-packages/weft_opencl")

    def pip(self, *words: str | Path) -> None:
        flags = ("--quiet", "--disable-pip-version-check")
        run(sys.executable, "-m", "pip", "--python", self.python, *flags, *words)


class Wheel(unittest.TestCase):
    installed: Environment

    @classmethod
    def setUpClass(cls) -> None:
        cls.installed = Environment(PYOPENCL, WHEEL)
        cls.addClassCleanup(cls.installed.scratch.cleanup)

    def test_it_is_under_45_mb(self) -> None:
        self.assertLess(WHEEL.stat().st_size, 45e6)

    def test_auditwheel_confirms_its_tag(self) -> None:
        verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", WHEEL).split())
        (needed,) = re.findall(r'following platform tag: "manylinux_2_(\d+)_', verdict)
        self.assertIn("manylinux_2_28_", WHEEL.name)
        self.assertLessEqual(int(needed), 28)

    def test_it_has_the_licences(self) -> None:
        with zipfile.ZipFile(WHEEL) as wheel:
            names = {name.partition(".dist-info/licenses/")[2] for name in wheel.namelist()}
        self.assertLessEqual({"weft", "llvm", "hwloc", "zstd", "common-licenses/GPL-3"}, names)

    def test_its_libraries_are_its_own(self) -> None:
        for name in ("libweft.so", "weftc"):
            tables = run("readelf", "--wide", "-d", "--dyn-syms", self.installed.programs / name)
            self.assertIn("libc.so.6", tables)
            self.assertNotRegex(tables, r"hwloc|udev|libz|ZSTD_decompress|inflate|libstdc|libgcc")

    def test_glibc_2_28_itself_loads_the_driver_and_runs_the_compiler(self) -> None:
        (old,) = BUILD.glob("sysroot/*/sysroot/lib64")
        programs = self.installed.programs
        kernel = self.installed.prefix / "old.cl"
        kernel.write_text("kernel void old(global float *x) { *x = sin(*x); }")
        loader = (old / "ld-2.28.so", "--library-path", f"{old}:{programs}")
        command = (*loader, programs / "weftc", "--report", kernel)
        self.assertIn("old", run(*command, LD_PRELOAD="libweft.so", LD_BIND_NOW="1"))

    def test_pyopencl_finds_it_with_no_setting(self) -> None:
        run(self.installed.python, HERE / "kernel.py", self.installed.programs)

    def test_it_may_come_before_pyopencl_and_leaves_that_whole(self) -> None:
        other = Environment(WHEEL, PYOPENCL)
        self.addCleanup(other.scratch.cleanup)
        run(other.python, HERE / "kernel.py", other.programs)
        other.pip("uninstall", "--yes", "weft-opencl")
        self.assertEqual([path for path in other.prefix.rglob("weft*") if path.is_file()], [])
        run(other.python, "-c", "import pyopencl.array")

    def test_weft_run_hides_the_drivers_of_other_wheels(self) -> None:
        installed = self.installed
        driver = shutil.copy(installed.programs / "libweft.so", installed.prefix / "other.so")
        entry = installed.programs.parent / "pyopencl/.libs/other.icd"
        entry.write_text(f"{driver}\n")
        self.addCleanup(entry.unlink)
        listing = (installed.python, "-c", PLATFORMS)
        self.assertGreaterEqual(run(*listing).count("Weft"), 2)
        self.assertEqual(run(installed.prefix / "bin/weft", "run", *listing), "['Weft']\n")

    def test_the_commands_and_their_manuals_are_installed(self) -> None:
        prefix = self.installed.prefix
        for name in ("weft", "weftc"):
            self.assertRegex(run(prefix / "bin" / name, "--version"), rf"^{name} \d")
            self.assertIn(".SH SYNOPSIS", (prefix / f"share/man/man1/{name}.1").read_text())
        ignored = ("grep", "SigIgn", "/proc/self/status")
        self.assertEqual(run(prefix / "bin/weft", "run", *ignored), run(*ignored))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1], verbosity=2)
