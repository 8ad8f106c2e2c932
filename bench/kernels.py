"""Times the cases of `measure`, with one process for each driver, taking turns."""

import select
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass

from bench.report import Line
from tools.drivers import BUILD, Driver

MEASURE = BUILD / "bench/measure"
SPIRV_FOLDER = BUILD / "bench/spirv"
ANSWER_SECONDS = 60
# Lets the last driver's workers stop spinning.
PAUSE_SECONDS = 0.003


@dataclass
class Effort:
    rounds: int
    seconds: float
    warm_up: float


def case_names(kind: str) -> list[str]:
    listing = subprocess.run([MEASURE, "--list"], check=True, capture_output=True, text=True)
    rows = map(str.split, listing.stdout.splitlines())
    return sorted(name for name, its_kind in rows if its_kind == kind)


class Server:
    """A `measure --serve` process, started again if it dies or hangs."""

    def __init__(self, driver: Driver, effort: Effort) -> None:
        self.label = driver.label
        self.environment = driver.environment()
        self.command = [str(MEASURE), "--serve", f"--seconds={effort.seconds}"]
        self.command.append(f"--warm-up={effort.warm_up}")
        if driver.settings.get("input") == "spirv":
            self.command.append(f"--spirv={SPIRV_FOLDER}")
        if driver.settings.get("finish") == "each":
            self.command.append("--finish-each")
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, request: str) -> str:
        pipe = subprocess.PIPE
        self.process = self.process or subprocess.Popen(
            self.command, env=self.environment, stdin=pipe, stdout=pipe, bufsize=0
        )
        assert self.process.stdin and self.process.stdout
        answer = ""
        if self.process.poll() is None:
            self.process.stdin.write(f"{request}\n".encode())
            if select.select([self.process.stdout], [], [], ANSWER_SECONDS)[0]:
                answer = self.process.stdout.readline().decode().strip()
        if not answer:
            self.stop()
        return answer or "failed"

    def stop(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None


def measure_case(line: Line, servers: list[Server], rounds: int) -> Line:
    opened = []
    for server in servers:
        answer = server.ask(f"open {line.name}")
        if answer in ("right", "wrong"):
            opened.append(server)
        if answer != "right":
            line.reject(server.label, answer)
        elif server.ask("warm") == "failed":
            line.reject(server.label, "failed")
    for _ in range(rounds):
        for server in (s for s in opened if s.label not in line.problems):
            time.sleep(PAUSE_SECONDS)
            if (answer := server.ask("time")) == "failed":
                line.reject(server.label, answer)
            else:
                line.record(server.label, float(answer))
    for server in opened:
        if server.process and (answer := server.ask("close")) != "right":
            line.reject(server.label, answer)
    return line


def measure_cases(lines: list[Line], drivers: list[Driver], effort: Effort) -> Iterator[Line]:
    servers = [Server(driver, effort) for driver in drivers]
    try:
        for line in lines:
            yield measure_case(line, servers, effort.rounds)
    finally:
        for server in servers:
            server.stop()
