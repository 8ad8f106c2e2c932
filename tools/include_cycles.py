"""Fails if the modules of the compiler or the backend include each other in a cycle.

A module is NAME.c with NAME.h. The build enforces the direction between folders.
"""

import graphlib
import re
import sys
from pathlib import Path


def main() -> int:
    includes: dict[str, set[str]] = {}
    for folder in sys.argv[1:]:
        for path in Path(folder).rglob("*"):
            if path.suffix in (".c", ".h", ".cpp"):
                module = str(path.with_suffix(""))
                named = re.findall(r'^#include "(.*)\.h"', path.read_text(), re.MULTILINE)
                includes.setdefault(module, set()).update(set(named) - {module})
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as error:
        print("include cycle:", " includes ".join(reversed(error.args[1])), file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
