"""Builds Weft for any Linux with glibc 2.28, and installs it in a folder, to be packed from there.

usage: portable_tree.py FOLDER, which prints the version
"""

import platform
import re
import subprocess
import sys
from pathlib import Path

import conda_forge

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
GLIBC = "2.28"
SYSROOTS = {"x86_64": "sysroot_linux-64", "aarch64": "sysroot_linux-aarch64"}


def version() -> str:
    return str(re.findall(r"project\(Weft VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


def install(folder: Path) -> None:
    conda_forge.install(BUILD / "sysroot", f"{SYSROOTS[platform.machine()]}={GLIBC}")
    # The manual pages are made from what the ordinary commands print.
    subprocess.run([ROOT / "tools/build", "weft", "weftc", "portable"], check=True)
    command = ["cmake", "--install", str(BUILD), "--prefix", str(folder), "--strip", "--component"]
    for component in ("portable", "common", "licences"):
        subprocess.run([*command, component], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
    print(version())
