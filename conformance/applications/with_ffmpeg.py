"""ffmpeg's OpenCL filters against its filters for the host."""

import subprocess

import numpy as np

from conformance.applications.measuring import seconds_of

SIDE = 480
KERNEL = "0m='0 -1 0 -1 5 -1 0 -1 0'"
FILTERS = {
    "avgblur_opencl=3": "avgblur=3",
    "boxblur_opencl=2:1": "boxblur=2:1",
    f"convolution_opencl={KERNEL}": f"convolution={KERNEL}",
    "dilation_opencl": "dilation",
    "erosion_opencl": "erosion",
    "sobel_opencl": "sobel",
    "transpose_opencl=clock": "transpose=clock",
}
# These weigh their neighbours differently on the device, so they can only be close.
SIMILAR_FILTERS = {
    "unsharp_opencl": "unsharp",
    "nlmeans_opencl=s=8:p=5:r=5": "nlmeans=s=8:p=5:r=5",
}


def render(filters: str, frames: int, output: str = "rawvideo") -> bytes:
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", f"testsrc2=size={SIDE}x{SIDE}"]
    if "_opencl" in filters:
        command += ["-init_hw_device", "opencl=device:0.0", "-filter_hw_device", "device"]
        filters = f"hwupload,{filters},hwdownload,format=yuv420p"
    command += ["-vf", f"format=yuv420p,{filters}", "-frames", str(frames), "-f", output, "-"]
    return subprocess.check_output(command)


def brightness(filters: str) -> np.ndarray:
    """The first frame without its edges, which the two kinds of filter treat differently."""
    plane = np.frombuffer(render(filters, 1), np.uint8, SIDE * SIDE).reshape(SIDE, SIDE)
    return plane[8:-8, 8:-8].astype(float)


def check() -> None:
    for on_device, on_host in FILTERS.items():
        differing = (abs(brightness(on_device) - brightness(on_host)) > 2).mean()
        assert differing < 0.002, f"{on_device}: {differing:.2%} of the pixels differ"
    for on_device, on_host in SIMILAR_FILTERS.items():
        expected = brightness(on_host)
        effect = abs(expected - brightness("null")).mean()
        assert abs(brightness(on_device) - expected).mean() < effect / 3, on_device


def measure() -> dict[str, float]:
    """Seconds for each frame through all of the filters, with the process's start taken out."""
    chain = ",".join(FILTERS | SIMILAR_FILTERS)

    def seconds(frames: int) -> float:
        return seconds_of(lambda: render(chain, frames, "null"))

    seconds(10)
    return {"ffmpeg": (seconds(25) - seconds(5)) / 20}
