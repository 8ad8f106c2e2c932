"""Writes weft(7) from docs/settings.md and weftc(1) from `weftc --help`, so neither goes stale.

usage: manual_pages.py WEFTC FOLDER
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SETTINGS = Path(__file__).resolve().parent.parent / "docs/settings.md"

DESCRIPTION = """\
Weft runs OpenCL kernels on the CPU, with work-items in SIMD lanes. An application finds it through
the ICD loader, as the platform named Weft, and needs no change. To offer only Weft, set
OCL_ICD_VENDORS to a folder that holds only weft.icd.
.PP
A kernel that faults fails its command and the buffers that it may write, and the process goes on.
The cause goes to the context's callback, or else to standard error."""


def roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-")
    text = re.sub(r"\[([^]]+)\]\([^)]+\)", r"\1", text)
    return r"\&" + re.sub(r"`([^`]+)`", r"\\fB\1\\fR", text)


def table_entries(section: str) -> Iterator[str]:
    text = SETTINGS.read_text().split(f"## {section}\n")[1].split("\n## ")[0]
    for row in re.findall(r"^\| (`.*) \|$", text, re.MULTILINE):
        name, values, default, effect = map(roff, row.split(" | "))
        yield f".TP\n{name}\n{effect}.\n.br\nValues: {values}. Default: {default}."


def driver_page() -> Iterator[str]:
    yield ".TH WEFT 7\n.SH NAME\nweft \\- OpenCL driver for CPUs\n.SH DESCRIPTION"
    yield DESCRIPTION
    yield ".SH ENVIRONMENT"
    yield from table_entries("Environment settings")
    yield ".SH BUILD OPTIONS"
    yield from table_entries("Build options")
    yield ".SH SEE ALSO\n.BR weftc (1),\nand the pages in share/doc/weft/docs."


def compiler_page(weftc: str) -> Iterator[str]:
    usage, *lines = subprocess.check_output([weftc, "--help"], text=True).splitlines()
    yield ".TH WEFTC 1\n.SH NAME\nweftc \\- compile and inspect OpenCL kernels for Weft"
    yield f".SH SYNOPSIS\n{roff(usage.removeprefix('usage: '))}\n.SH DESCRIPTION"
    for line in filter(None, lines):
        if re.fullmatch(r"\S.*:", line):
            yield f".SS {line.removesuffix(':')}"
        elif flag := re.fullmatch(r" {1,6}(-.*?)(?: {2,}(.*))?", line):
            yield f".TP\n\\fB{roff(flag[1])}\\fR\n{roff(flag[2] or '')}"
        else:
            yield roff(line.strip())
    yield ".SH SEE ALSO\n.BR weft (7)"


if __name__ == "__main__":
    weftc, folder = sys.argv[1:]
    Path(folder, "weft.7").write_text("\n".join(driver_page()) + "\n")
    Path(folder, "weftc.1").write_text("\n".join(compiler_page(weftc)) + "\n")
