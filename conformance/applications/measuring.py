"""Running and timing the work of an application."""

import subprocess
import time
from collections.abc import Callable


def output_of(*command: str) -> str:
    result = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    print(result.stdout)
    result.check_returncode()
    return result.stdout


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def warm_seconds_of(work: Callable[[], object], warm_up: float = 2) -> float:
    """The best of five, after a first run and `warm_up` more seconds."""
    work()
    spent = 0.0
    while spent < warm_up:
        spent += seconds_of(work)
    return min(seconds_of(work) for _ in range(5))
