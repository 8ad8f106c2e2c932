"""Cuts a failing kernel down to the statements that matter."""

from collections.abc import Iterator

from generator import BODY_BEGINS, BODY_ENDS
from runner import Runner, Setup


def end_of_statement(lines: list[str], first: int) -> int:
    depth = 0
    for index in range(first, len(lines)):
        depth += lines[index].count("{") - lines[index].count("}")
        if depth <= 0:
            return index
    return first


def smaller_versions(lines: list[str], first: int) -> Iterator[list[str]]:
    last = end_of_statement(lines, first)
    opening = lines[first].strip()
    if opening.startswith("}"):
        return
    yield lines[:first] + lines[last + 1 :]
    if last > first and opening.startswith("if"):
        indent = lines[last].removesuffix("}")
        inner = [line for line in lines[first + 1 : last] if line != indent + "} else {"]
        yield lines[:first] + inner + lines[last + 1 :]


def shrink(runner: Runner, text: str, setup: Setup) -> str:
    """Removes statements for as long as the kernel still fails on the driver."""
    lines = text.splitlines()
    index = lines.index(BODY_BEGINS) + 1
    while lines[index] != BODY_ENDS:
        versions = {str(i): version for i, version in enumerate(smaller_versions(lines, index))}
        sources = {name: "\n".join(version) + "\n" for name, version in versions.items()}
        failures = runner.run(sources, setup).failures if sources else {}
        # Without its label, for one, a version fails only because it is no longer C.
        failing = [name for name, why in failures.items() if why.startswith("fails in")]
        if failing:
            lines = versions[failing[0]]
        else:
            index += 1
    return "\n".join(lines) + "\n"
