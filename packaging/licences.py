"""Collects the licences of what Weft's programs hold, from the Debian packages that supplied it.

usage: licences.py FOLDER
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

# What is linked or embedded, and a package that has its licence. The Debian package itself loads
# hwloc, zlib and zstd from the system.
SUPPLIERS = {
    "clang": "libclang-22-dev",
    "glibc": "libc6-dev",  # its start-up code
    "hwloc": "libhwloc-dev",
    "libclc": "libclc-22",
    "libgcc": "libgcc-{gcc}-dev",
    "libstdc++": "libstdc++-{gcc}-dev",
    "lld": "liblld-22-dev",
    "llvm": "llvm-22-dev",
    "opencl-headers": "opencl-c-headers",
    "spirv-headers": "spirv-headers",
    "spirv-tools": "spirv-tools",
    "xxhash": "libxxhash-dev",
    "zlib": "zlib1g-dev",
    "zstd": "libzstd-dev",
}


def collect(folder: Path) -> None:
    gcc = subprocess.check_output(["gcc", "-dumpversion"], text=True).strip()
    (folder / "common-licenses").mkdir(parents=True, exist_ok=True)
    for name, package in SUPPLIERS.items():
        notice = Path("/usr/share/doc", package.format(gcc=gcc), "copyright")
        shutil.copyfile(notice, folder / name)
        # A notice only points to a well-known licence, which other systems do not have.
        for common in re.findall(r"/usr/share/(common-licenses/[\w.-]*\w)", notice.read_text()):
            shutil.copyfile(Path("/usr/share", common), folder / common)


if __name__ == "__main__":
    collect(Path(sys.argv[1]))
