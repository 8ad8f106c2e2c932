"""Array operations in dpnp, against numpy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import dpnp
import numpy as np

from conformance.applications.array_operations import OPERATIONS
from conformance.applications.measuring import warm_seconds_of

SIDE = 1536


def checked_operations() -> Iterator[tuple[str, Callable[[], Any]]]:
    random = np.random.default_rng(1)
    tables = [random.random((SIDE, SIDE), np.float32) for _ in range(2)]
    inputs = [*tables, random.integers(0, SIDE * SIDE, 1 << 19, np.int32)]
    on_device = [dpnp.asarray(array) for array in inputs]
    print(on_device[0].sycl_device.name)
    for name, operation in OPERATIONS.items():
        work = partial(operation, dpnp, *on_device)
        found, expected = dpnp.asnumpy(work()), operation(np, *inputs)
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-6, err_msg=name)
        yield name, work


def check() -> None:
    assert len(list(checked_operations())) == len(OPERATIONS)


def finish(work: Callable[[], Any]) -> None:
    work().sycl_queue.wait()


def measure() -> dict[str, float]:
    timed = checked_operations()
    return {f"dpnp_{name}": warm_seconds_of(partial(finish, work), 0.4) for name, work in timed}
