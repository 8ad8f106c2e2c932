"""Runs kernels through the kernel tests' runner, and reads what it prints."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

# The runner's failed checks, each numbered and followed by what its child printed.
FAILED_CHECK = re.compile(
    r"/([^/\s]+)\.cl ((?:fails in|is ill-defined|is not plain C).*?)(?=^  +\d+\. \S+/(?:modes|oracle)\.c:|^Run Summary)",  # noqa: E501
    re.DOTALL | re.MULTILINE,
)
NOISE = re.compile(
    r"weft: (started|compiled|a launch of) .*|weft: kernel test got zero .*(\n  (at|line) .*)*"
    r"|\d+\. \S+\.c:\d+ +-"
)
OPTIMISED = re.compile(r"is optimised by:(.*)")
MANY_LAUNCHES = "many_launches"
SPECIALISED = "specialised-when-hot"
# The timeout ends a lock that hangs long before the runner would.
SETTINGS = {"WEFT_LOG": "1", "WEFT_TIMEOUT": "10"}


@dataclass(frozen=True)
class Setup:
    mode: str  # a test of the runner
    isa: str

    def __str__(self) -> str:
        return f"{self.mode} on {self.isa}"


@dataclass(frozen=True)
class Outcome:
    failures: dict[str, str]  # why each kernel failed, by its name
    optimisations: Counter[str]  # how many variants had each, and how many were specialised


@dataclass(frozen=True)
class Runner:
    program: Path
    driver_build: Path | None  # when it is not the one that the program belongs to

    def call(self, word: str, settings: dict[str, str]) -> subprocess.CompletedProcess[str]:
        emulator = os.environ.get("HARNESS_EMULATOR", "").split()
        peer = {"HARNESS_PEER": str(self.driver_build / "vendors")} if self.driver_build else {}
        return subprocess.run(
            [*emulator, self.program, word],
            env=SETTINGS | os.environ | peer | settings,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def modes(self) -> list[str]:
        return self.call("--list", {}).stdout.split()

    def run(self, sources: dict[str, str], setup: Setup) -> Outcome:
        """Runs kernels given as {name: text}."""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in sources.items():
                Path(folder, f"{name}.cl").write_text(text)
            result = self.call(setup.mode, {"KERNELS": f"{folder}/*.cl", "WEFT_ISA": setup.isa})
        output = result.stdout
        failures = {name: summarise(text) for name, text in FAILED_CHECK.findall(output)}
        if result.returncode and (not failures or "start-up fails" in output):
            raise RuntimeError(f"{setup} ended with {result.returncode}:\n{output}")
        counts = Counter(" ".join(OPTIMISED.findall(output)).split())
        if setup.mode == MANY_LAUNCHES:  # elsewhere WEFT_TIER forces it
            counts[SPECIALISED] = output.count("weft: specialised")
        return Outcome(failures, counts)


def summarise(message: str) -> str:
    return " ".join(NOISE.sub("", message).split())
