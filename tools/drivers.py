"""Selects an OpenCL driver for a child process: this build of Weft, or a peer."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PEER_PACKAGES = {"intel": "intel-opencl-rt", "pocl": "pocl-cpu"}


def work_folder() -> Path:
    """Where peers, applications and their caches go, outside the repository."""
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("WEFT_TOOLS_DIR") or cache_home / "weft-tools").resolve()


def install_packages(*names: str) -> None:
    command = [str(ROOT / "tools/install-packages"), "-"]
    if subprocess.run(command, input="\n".join(names), text=True).returncode:
        sys.exit(1)


def install_from_conda(prefix: Path, *packages: str) -> None:
    names = " ".join(packages)
    if not shutil.which("micromamba"):
        sys.exit(f"micromamba is needed to install {names} from conda-forge into {prefix}")
    print(f"installing {names} into {prefix}", file=sys.stderr)
    command = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", *packages]
    subprocess.run(command, check=True, stdout=sys.stderr)


def install_peer(name: str) -> Path:
    prefix = work_folder() / name
    if not any(prefix.glob("etc/OpenCL/vendors/*.icd")):
        install_from_conda(prefix, PEER_PACKAGES[name])
    return prefix


@dataclass
class Driver:
    label: str
    name: str
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def is_peer(self) -> bool:
        return self.name != "weft"

    def environment(self, cache: Path | None = None) -> dict[str, str]:
        """The environment in which the loader finds only this driver."""
        cache = cache or work_folder() / "caches"
        cache.mkdir(parents=True, exist_ok=True)
        environment = {k: v for k, v in os.environ.items() if k != "OCL_ICD_FILENAMES"}
        environment["WEFT_CACHE_DIR"] = str(cache / "weft")
        environment["POCL_CACHE_DIR"] = str(cache / "pocl")
        environment["OCL_ICD_VENDORS"] = str(BUILD / "vendors")
        if self.is_peer:
            prefix = install_peer(self.name)
            environment["OCL_ICD_VENDORS"] = str(prefix / "etc/OpenCL/vendors")
            # A C++ host would otherwise bring the system's library, which is too old for a peer.
            environment["LD_PRELOAD"] = str(prefix / "lib/libstdc++.so.6")
        return environment | self.settings


def parse_driver(text: str) -> Driver:
    """Reads NAME[:SETTING=VALUE...], as in `weft:WEFT_WIDTH=8`."""
    name, *settings = text.split(":")
    if name not in ("weft", *PEER_PACKAGES) or not all("=" in item for item in settings):
        sys.exit(f"bad driver {text!r}: expected weft, intel or pocl, then any :SETTING=VALUE")
    return Driver(text.replace("WEFT_", ""), name, dict(item.split("=", 1) for item in settings))


def build(*targets: str) -> None:
    if subprocess.run([ROOT / "tools/build", *targets]).returncode:
        sys.exit("the build failed")
