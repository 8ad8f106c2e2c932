"""The tests of the `cl` profile of Debian's piglit."""

import ast
import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from conformance.testing import Finished, Test
from tools.drivers import install_packages

# The quick set takes every such generated test, and all of the others.
QUICK_STEP = 8

# These write past the end of a buffer, which fails the launch. With such writes dropped, what they
# do check is still checked.
OVERRUNS = {
    "program.execute.bswap",  # 24 work-items for 8 elements
    "program.execute.clz-optimizations",  # 34 work-items for 18 elements
    "program.execute.pyrit-wpa-psk",  # a struct of 40 bytes into a buffer of 32
}


def judge(finished: Finished) -> str:
    verdicts = re.findall(r'^PIGLIT: \{"result": "(\w+)"', finished.output, re.MULTILINE)
    return verdicts[-1] if not finished.code and verdicts[-1:] in (["pass"], ["skip"]) else "fail"


def tests(quick: bool) -> Iterator[Test]:
    install_packages("piglit")
    root = next(Path("/usr/lib").glob("*/piglit"))
    profile = ElementTree.fromstring(gzip.decompress((root / "tests/cl.xml.gz").read_bytes()))
    for index, entry in enumerate(sorted(profile, key=lambda entry: entry.attrib["name"])):
        options = {item.attrib["name"]: ast.literal_eval(item.attrib["value"]) for item in entry}
        file = options.get("filename", "")
        if quick and file.startswith("generated_tests") and index % QUICK_STEP:
            continue
        program, *arguments = options.get("command", ["cl-program-tester", str(root / file)])
        name = entry.attrib["name"].replace("@", ".").replace(" ", "_")
        command = [str(root / "bin" / program), *arguments]
        settings = {"WEFT_BOUNDS": "drop"} if name in OVERRUNS else {}
        yield Test("piglit", name, command, judge, root, settings)
