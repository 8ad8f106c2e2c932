"""A small convolutional network in tinygrad, against the same arithmetic in numpy."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tinygrad import Tensor, TinyJit

from conformance.applications.measuring import warm_seconds_of

SHAPES = [(32, 3, 32, 32), (16, 3, 3, 3), (32, 16, 3, 3), (32 * 6 * 6, 10)]
random = np.random.default_rng(1)
IMAGES, *WEIGHTS = (random.normal(0, 0.25, shape).astype(np.float32) for shape in SHAPES)


def in_numpy() -> np.ndarray:
    planes = IMAGES
    for filters in WEIGHTS[:2]:
        windows = sliding_window_view(planes, (3, 3), (2, 3))
        planes = np.einsum("ncyxij,fcij->nfyx", windows, filters, optimize=True).clip(0)
        planes = sliding_window_view(planes, (2, 2), (2, 3))[:, :, ::2, ::2].max((4, 5))
    scores = np.exp((planes.reshape(len(planes), -1) @ WEIGHTS[2]).astype(float))
    return scores / scores.sum(1, keepdims=True)


def in_tinygrad() -> Callable[[], np.ndarray]:
    images, *weights = (Tensor(data, device="CL").realize() for data in (IMAGES, *WEIGHTS))

    def forward(planes: Tensor) -> Tensor:
        for filters in weights[:2]:
            planes = planes.conv2d(filters).relu().max_pool2d()
        return (planes.flatten(1) @ weights[2]).softmax().realize()

    compiled = TinyJit(forward)
    return lambda: compiled(images).numpy()


def check() -> None:
    infer = in_tinygrad()
    for _ in range(3):  # The third run replays what the second captured.
        np.testing.assert_allclose(infer(), in_numpy(), atol=1e-4)


def measure() -> dict[str, float]:
    infer = in_tinygrad()
    seconds = warm_seconds_of(infer)
    np.testing.assert_allclose(infer(), in_numpy(), atol=1e-4)
    return {"tinygrad": seconds}
