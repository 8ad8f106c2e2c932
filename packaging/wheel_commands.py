"""The commands weft and weftc as pip installs them: each becomes the program beside this file."""

import os
import signal
import sys
from pathlib import Path


def _become(name: str) -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).with_name(name), [name, *sys.argv[1:]])


def weft() -> None:
    _become("weft")


def weftc() -> None:
    _become("weftc")
