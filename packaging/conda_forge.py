"""Installs a package from conda-forge, on a machine that may have no conda.

usage: conda_forge.py PREFIX NAME=VERSION
"""

import asyncio
import sys
from pathlib import Path

import rattler


def install(prefix: Path, wanted: str) -> None:
    stamp = prefix / wanted
    if not stamp.exists():
        machine = rattler.VirtualPackage.detect()
        packages = asyncio.run(rattler.solve(["conda-forge"], [wanted], virtual_packages=machine))
        asyncio.run(rattler.install(packages, prefix, show_progress=False))
        stamp.touch()


if __name__ == "__main__":
    install(Path(sys.argv[1]), sys.argv[2])
