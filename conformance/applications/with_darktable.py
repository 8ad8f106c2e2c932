"""darktable develops a raw picture with OpenCL and without."""

import re
import struct
from pathlib import Path

import numpy as np
import tifffile

from conformance.applications.measuring import output_of, seconds_of

HEIGHT, WIDTH = 800, 1200
# Beside the modules that every raw picture gets: (name, version, parameters).
HISTORY = [
    ("sharpen", 1, struct.pack("3f", 2, 0.5, 0.5)),
    ("bilat", 3, struct.pack("i4f", 1, 0.5, 0.5, 0.25, 0.5)),
    ("nlmeans", 2, struct.pack("4f", 2, 50, 0.5, 1)),
]
ON_DEVICE = {"demosaic", "astrophoto denoise", "sharpen", "filmic rgb", "local contrast"}


def write_picture() -> None:
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    colour = rows % 2 + columns % 2
    waves = np.sin(columns / (23 + 9 * colour)) * np.cos(rows / (41 - 7 * colour))
    noise = np.random.default_rng(1).normal(0, 60, waves.shape)
    identity = [part for i in range(9) for part in (int(i % 4 == 0), 1)]
    tags = [
        (271, "s", 0, "Test"),
        (272, "s", 0, "Pattern"),
        (33421, "H", 2, (2, 2)),  # CFARepeatPatternDim
        (33422, "B", 4, (0, 1, 1, 2)),  # CFAPattern
        (50706, "B", 4, (1, 4, 0, 0)),  # DNGVersion
        (50717, "H", 1, 16383),  # WhiteLevel
        (50721, "2i", 9, identity),  # ColorMatrix1
        (50728, "2I", 3, (1, 1) * 3),  # AsShotNeutral
        (50778, "H", 1, 21),  # CalibrationIlluminant1: D65
    ]
    sensor = (3000 + 2000 * waves + noise).astype(np.uint16)
    tifffile.imwrite("raw.dng", sensor, photometric="cfa", subfiletype=0, extratags=tags)


def write_history() -> None:
    steps = "".join(
        f'<rdf:li darktable:num="{index}" darktable:operation="{name}" darktable:enabled="1" '
        f'darktable:modversion="{version}" darktable:params="{parameters.hex()}" '
        'darktable:multi_name="" darktable:multi_priority="0"/>'
        for index, (name, version, parameters) in enumerate(HISTORY)
    )
    Path("history.xmp").write_text(
        '<?xml version="1.0" encoding="UTF-8"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" '
        'darktable:xmp_version="4" darktable:auto_presets_applied="0" '
        f'darktable:history_end="{len(HISTORY)}" darktable:iop_order_version="2">'
        f"<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>"
        "</rdf:Description></rdf:RDF></x:xmpmeta>"
    )


def develop(output: str) -> str:
    Path(output).unlink(missing_ok=True)
    options = ["--configdir", "config", "--cachedir", "cache", "-d", "opencl", "-d", "perf"]
    options += ["--conf", "plugins/imageio/format/tiff/compress=0"]
    # It would otherwise turn OpenCL off whenever its own short benchmark finds the device slow.
    options += ["--conf", "opencl_checksum=OFF"]
    return output_of("darktable-cli", "raw.dng", "history.xmp", output, "--core", *options)


def develop_on_host() -> None:
    """darktable lists a CPU device as disabled on its first run. This then enables it."""
    write_picture()
    write_history()
    assert "on GPU" not in develop("host.tif")
    settings = Path("config/darktablerc")
    text, count = re.subn(r"(?m)^(cldevice_v4_\w+=(?:\S+ ){7})1", r"\g<1>0", settings.read_text())
    assert count == 1
    settings.write_text(re.sub(r"(?m)^opencl=.*", "opencl=TRUE", text))


def develop_on_device() -> float:
    log = develop("device.tif")
    assert set(re.findall(r"processed `([^']+)' on GPU", log)) >= ON_DEVICE
    assert not re.search(r"couldn't enqueue|falling back|could not run", log)
    difference = abs(tifffile.imread("device.tif").astype(float) - tifffile.imread("host.tif"))
    assert difference.mean() < 0.5 and np.percentile(difference, 99.9) <= 4
    return float(re.findall(r"pixel pipeline processing took ([\d.]+) secs", log)[-1])


def check() -> None:
    develop_on_host()
    develop_on_device()


def measure() -> dict[str, float]:
    """The first picture also waits for every program to be built, unless the driver has a cache."""
    develop_on_host()
    return {
        "cold_darktable": seconds_of(lambda: develop("first.tif")),
        "darktable": min(develop_on_device() for _ in range(2)),
    }
