"""One test of any suite, and running it in a process of its own."""

import contextlib
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BAD = ("fail", "crash", "timeout")


@dataclass
class Finished:
    code: int
    output: str
    scratch: Path


def by_exit_code(finished: Finished) -> str:
    return "fail" if finished.code else "pass"


@dataclass
class Test:
    suite: str
    name: str
    command: list[str]
    # Says "pass", "fail" or "skip" of a process that ended by itself.
    judge: Callable[[Finished], str] = by_exit_code
    folder: Path | None = None
    # In a value, {scratch} stands for a folder that is the test's own.
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def identity(self) -> str:
        return f"{self.suite}/{self.name}"


@dataclass
class Result:
    identity: str
    outcome: str
    seconds: float


running: set[int] = set()


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def stop_tests() -> None:
    """A test has its own process group, so a signal that stops the runner does not reach it."""
    for leader in list(running):
        kill_group(leader)


def wait_for(process: subprocess.Popen[bytes], time_limit: float) -> int:
    """Popen.wait with a limit polls, and so may add 50 ms to a time."""
    with os.fdopen(os.pidfd_open(process.pid), "rb", buffering=0) as ended:
        if not select.select([ended], [], [], time_limit)[0]:
            raise subprocess.TimeoutExpired(process.args, time_limit)
    return process.wait()


def run_test(test: Test, environment: dict[str, str], log: Path, time_limit: float) -> Result:
    start = time.monotonic()
    log.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, log.open("w") as file:
        settings = {k: v.replace("{scratch}", scratch) for k, v in test.settings.items()}
        process = subprocess.Popen(
            test.command,
            cwd=test.folder or scratch,
            env=environment | settings,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            process_group=0,
        )
        running.add(process.pid)
        try:
            code = wait_for(process, time_limit)
            finished = Finished(code, log.read_text(errors="replace"), Path(scratch))
            outcome = "crash" if code < 0 else test.judge(finished)
        except subprocess.TimeoutExpired:
            outcome = "timeout"
        finally:
            running.remove(process.pid)
            kill_group(process.pid)
            process.wait()
    return Result(test.identity, outcome, round(time.monotonic() - start, 2))
