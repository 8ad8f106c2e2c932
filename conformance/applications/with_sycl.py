"""The programs in sycl/, built by DPC++."""

import hashlib
import os
import re
import subprocess
from pathlib import Path

from conformance.applications.measuring import output_of

SOURCES = Path(__file__).parent / "sycl"
PREFIX = Path(os.environ["DPCPP_PREFIX"])


def built(name: str, *flags: str) -> str:
    """Programs are kept, since each takes DPC++ a quarter of a minute or more."""
    source = SOURCES / f"{name}.cpp"
    digest = hashlib.sha256(source.read_bytes() + " ".join(flags).encode()).hexdigest()
    program = PREFIX / "programs" / f"{name}-{digest[:16]}"
    if not program.exists():
        program.parent.mkdir(exist_ok=True)
        sysroot = next(PREFIX.glob("*-conda-linux-gnu")) / "sysroot"
        toolchain = [f"--gcc-toolchain={PREFIX}", f"--sysroot={sysroot}"]
        toolchain += ["-target", sysroot.parent.name, f"-Wl,-rpath,{PREFIX}/lib"]
        options = ["-fsycl", "-fp-model=precise", *flags, str(source), "-o", str(program)]
        subprocess.run([str(PREFIX / "bin/icpx"), *toolchain, *options], check=True)
    return str(program)


def check_with(*flags: str) -> None:
    output = output_of(built("checks", *flags))
    assert "stream says 42 1.5" in output and "printf says 7 words" in output
    assert "pass accidents" in output and 'in[i] != 77 && "unlucky"' in output
    output_of(built("image_scope", *flags))


def check() -> None:
    check_with("-O2")


def check_unoptimised() -> None:
    check_with("-O0", "-g")


def measure() -> dict[str, float]:
    lines = re.findall(r"^pass (\w+) (\S+)$", output_of(built("kernels", "-O2")), re.MULTILINE)
    return {f"sycl_{name}": float(seconds) for name, seconds in lines}
