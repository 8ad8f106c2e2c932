import re
import statistics

from conformance.applications.measuring import output_of


def rates(output: str) -> dict[str, float]:
    return {name: float(rate) for name, rate in re.findall(r"(float\d*) +: ([\d.]+)", output)}


def check() -> None:
    output = output_of("clpeak")
    assert "Kernel launch latency" in output
    assert "Tests skipped" not in output and "Build Log" not in output
    assert len(rates(output)) == 5 and min(rates(output).values()) > 0


def measure() -> dict[str, float]:
    """Seconds for 10^12 single-precision operations."""
    found = rates(output_of("clpeak", "--compute-sp"))
    seconds = {f"clpeak_{name}": 1000 / rate for name, rate in found.items()}
    return seconds | {"clpeak": statistics.geometric_mean(seconds.values())}
