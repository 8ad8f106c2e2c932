"""OpenCV's OpenCL paths against its own paths for the host."""

import os
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

# Each is named after the OpenCL program that it must build, since OpenCV falls back silently.
OPERATIONS: dict[str, Callable[[cv2.UMat], cv2.UMat]] = {
    "color_rgb": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
    "color_hsv": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2HSV),
    "color_lab": lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2Lab),
    "filterSep": lambda image: cv2.GaussianBlur(image, (7, 7), 1.5),
    "boxFilter": lambda image: cv2.blur(image, (9, 9)),
    "medianFilter": lambda image: cv2.medianBlur(image, 5),
    "morph": lambda image: cv2.erode(image, np.ones((5, 5), np.uint8)),
    "resize": lambda image: cv2.resize(image, (427, 301)),
    "pyr_down": cv2.pyrDown,
    "histogram": lambda image: cv2.equalizeHist(cv2.extractChannel(image, 0)),
    "canny": lambda image: cv2.Canny(cv2.extractChannel(image, 0), 40, 120),
    "transpose": cv2.transpose,
    "arithm": lambda image: cv2.addWeighted(image, 0.3, cv2.flip(image, 1), 0.7, 5),
}


def check() -> None:
    programs = Path("programs").resolve()
    programs.mkdir()
    os.environ["OPENCV_OPENCL_DEVICE"] = ":CPU:"
    os.environ["OPENCV_OPENCL_CACHE_DIR"] = str(programs)
    os.environ["OPENCV_OPENCL_RAISE_ERROR"] = "1"
    assert cv2.ocl.useOpenCL()
    coarse = np.random.default_rng(1).integers(0, 256, (48, 64, 3), np.uint8)
    image = cv2.resize(coarse, (640, 480), interpolation=cv2.INTER_CUBIC)
    for name, operation in OPERATIONS.items():
        found = operation(cv2.UMat(image)).get()
        assert any(programs.rglob(f"*--{name}*.bin")), f"{name} did not use OpenCL"
        differing = (abs(found.astype(int) - operation(image)) > 2).mean()
        assert differing < 0.002, f"{name}: {differing:.2%} of the values differ"
        # These read four bytes of the last three-byte pixel, which a bounds check must not blacken.
        if name.startswith("color_"):
            assert abs(found.astype(int) - operation(image)).max() <= 2, name
