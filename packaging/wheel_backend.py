"""The build backend (PEP 517) of the wheel weft-opencl, which packs the portable tree."""

import base64
import hashlib
import io
import platform
import stat
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import portable_tree
from portable_tree import ROOT

STEM = f"weft_opencl-{portable_tree.version()}"
INFO = f"{STEM}.dist-info"
TAG = f"py3-none-manylinux_{portable_tree.GLIBC.replace('.', '_')}_{platform.machine()}"

# Where each part of the tree goes. The first that fits counts, and bin/ gives way to entry points,
# since a wheel can hold no link.
PLACES = {
    "lib/weft/": "weft_opencl/",
    "share/doc/weft/copyright": f"{INFO}/licenses/weft",
    "share/doc/weft/licences/": f"{INFO}/licenses/",
    "share/": f"{STEM}.data/data/share/",
    "include/": f"{STEM}.data/data/include/",
}

TEXTS = {
    # pyopencl's wheel has a loader of its own, which lies in this folder and reads it.
    "pyopencl/.libs/weft.icd": "$ORIGIN/../../weft_opencl/libweft.so\n",
    "weft_opencl/__init__.py": (ROOT / "packaging/wheel_commands.py").read_text(),
    f"{INFO}/entry_points.txt": (
        "[console_scripts]\nweft = weft_opencl:weft\nweftc = weft_opencl:weftc\n"
    ),
    f"{INFO}/WHEEL": f"Wheel-Version: 1.0\nGenerator: weft\nRoot-Is-Purelib: false\nTag: {TAG}\n",
}


def metadata(licences: list[str]) -> bytes:
    fields = [
        "Metadata-Version: 2.4",
        "Name: weft-opencl",
        f"Version: {portable_tree.version()}",
        "Summary: OpenCL driver for CPUs",
        *(f"License-File: {name}" for name in licences),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", ""]).encode() + (ROOT / "README.md").read_bytes()


def placed_files(tree: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(tree.rglob("*")):
        name = path.relative_to(tree).as_posix()
        if path.is_file() and not name.startswith("bin/"):
            part = next(filter(name.startswith, PLACES))
            yield PLACES[part] + name.removeprefix(part), path


def add(wheel: zipfile.ZipFile, name: str, contents: bytes, mode: int = 0o644) -> str:
    """Adds a file, with a fixed date, and returns its line of the RECORD."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFREG | mode) << 16
    wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(contents)}\n"


def pack(tree: Path, wheel: zipfile.ZipFile) -> None:
    files = dict(placed_files(tree))
    record = [add(wheel, name, p.read_bytes(), p.stat().st_mode) for name, p in files.items()]
    record += [add(wheel, name, text.encode()) for name, text in TEXTS.items()]
    folder = f"{INFO}/licenses/"
    licences = [name.removeprefix(folder) for name in files if name.startswith(folder)]
    record.append(add(wheel, f"{INFO}/METADATA", metadata(licences)))
    add(wheel, f"{INFO}/RECORD", "".join([*record, f"{INFO}/RECORD,,\n"]).encode())


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    name = f"{STEM}-{TAG}.whl"
    with tempfile.TemporaryDirectory() as tree:
        portable_tree.install(Path(tree))
        with zipfile.ZipFile(Path(wheel_directory, name), "w") as wheel:
            pack(Path(tree), wheel)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{STEM}.tar.gz"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path in filter(None, tracked.split("\0")):
            archive.add(ROOT / path, f"{STEM}/{path}")
        contents = metadata(["LICENSE"])
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(contents)
        archive.addfile(entry, io.BytesIO(contents))
    return name
