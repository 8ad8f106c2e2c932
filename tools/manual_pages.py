"""Writes weft(7) from docs/settings.md and each command's page from its --help, so none goes stale.

usage: manual_pages.py BUILD FOLDER
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SETTINGS = Path(__file__).resolve().parent.parent / "docs/settings.md"

COMMANDS = {
    "weft": "offer the OpenCL driver Weft to programs",
    "weftc": "compile and inspect OpenCL kernels for Weft",
}

DESCRIPTION = """\
Weft runs OpenCL kernels on the CPU, with work-items in SIMD lanes. An application finds it through
the ICD loader, as the platform named Weft, and needs no change. To offer only Weft, start it
with weft run.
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
    yield ".SH SEE ALSO\n.BR weft (1),\n.BR weftc (1),\nand the pages in share/doc/weft/docs."


def command_page(command: Path, purpose: str) -> Iterator[str]:
    usage, *lines = subprocess.check_output([command, "--help"], text=True).splitlines()
    yield f".TH {command.name.upper()} 1\n.SH NAME\n{command.name} \\- {purpose}"
    yield f".SH SYNOPSIS\n{roff(usage.removeprefix('usage: '))}\n.SH DESCRIPTION"
    for line in filter(None, lines):
        if re.fullmatch(r"\S.*:", line):
            yield f".SS {line.removesuffix(':')}"
        elif entry := re.fullmatch(r" {1,6}(\S.*?)(?: {2,}(.*))?", line):
            yield f".TP\n\\fB{roff(entry[1])}\\fR\n{roff(entry[2] or '')}"
        else:
            yield roff(line.strip())
    yield ".SH SEE ALSO\n.BR weft (7)"


if __name__ == "__main__":
    build, folder = sys.argv[1:]
    Path(folder, "weft.7").write_text("\n".join(driver_page()) + "\n")
    for name, purpose in COMMANDS.items():
        page = command_page(Path(build, name), purpose)
        Path(folder, f"{name}.1").write_text("\n".join(page) + "\n")
