"""Twenty array operations. Each takes a module like numpy, and its own form of the inputs."""

from collections.abc import Callable
from typing import Any

# `a` and `b` are square tables of floats, and `keys` is a list of places in one.
OPERATIONS: dict[str, Callable[[Any, Any, Any, Any], Any]] = {
    "add": lambda xp, a, b, keys: a + b,
    "broadcast": lambda xp, a, b, keys: a * b[0],
    "strided": lambda xp, a, b, keys: a[::2, ::2] - b[1::2, 1::2],
    "polynomial": lambda xp, a, b, keys: (a * 3 + 2) * a + b,
    "exp": lambda xp, a, b, keys: xp.exp(a),
    "hypot": lambda xp, a, b, keys: xp.hypot(a, b),
    "where": lambda xp, a, b, keys: xp.where(a > b, a, b),
    "clip": lambda xp, a, b, keys: xp.clip(a, 0.25, 0.75),
    "astype": lambda xp, a, b, keys: a.astype(xp.float64),
    "transpose": lambda xp, a, b, keys: xp.ascontiguousarray(a.T),
    "concatenate": lambda xp, a, b, keys: xp.concatenate([a, b], axis=1),
    "sum": lambda xp, a, b, keys: xp.sum(a),
    "column_sums": lambda xp, a, b, keys: xp.sum(a, axis=0),
    "row_maxima": lambda xp, a, b, keys: xp.max(a, axis=1),
    "argmax": lambda xp, a, b, keys: xp.argmax(a),
    "std": lambda xp, a, b, keys: xp.std(a),
    "cumsum": lambda xp, a, b, keys: xp.cumsum(keys),
    "sort": lambda xp, a, b, keys: xp.sort(keys),
    "take": lambda xp, a, b, keys: xp.take(a.ravel(), keys),
    "mask": lambda xp, a, b, keys: a[a > 0.5],
}
