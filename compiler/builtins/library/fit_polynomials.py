#!/usr/bin/env python3
"""Fits the library's polynomials, and prints polynomials.h. Needs numpy and mpmath."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mpmath import mp

mp.dps = 50

Function = Callable[[Any], Any]
SAMPLES = 300
REWEIGHTINGS = 60
LONGEST_CHAIN = 9


@dataclass
class Fit:
    """A polynomial for `target`, whose error times `weight` is the error that matters."""

    name: str
    formula: str
    target: Function
    weight: Function
    interval: tuple[float, float]
    terms: dict[str, int]


def sine(square: Any) -> Any:
    return mp.sinc(mp.sqrt(square))


def cosine(square: Any) -> Any:
    return mp.cos(mp.sqrt(square))


def over_root(function: Function) -> Function:
    return lambda square: function(mp.sqrt(square)) / mp.sqrt(square)


def after_one(name: str, formula: str, whole: Function, *rest: Any) -> Fit:
    """Fits P in whole(x) = 1 + x P(x), for the least relative error of the whole."""
    return Fit(name, formula, lambda x: (whole(x) - 1) / x, lambda x: x / whole(x), *rest)


def relative(name: str, formula: str, whole: Function, *rest: Any) -> Fit:
    return Fit(name, formula, whole, lambda x: 1 / whole(x), *rest)


def scaled_erfc(x: Any) -> Any:
    return mp.erfc(2 / x - 2) * mp.exp((2 / x - 2) ** 2) / x


LOG_RANGE = (-0.2929, 0.4143)
QUARTER = (0, 0.63)
FITS = [
    after_one(
        "exp",
        "exp(x) = 1 + x + x^2 P(x)",
        lambda x: mp.expm1(x) / x,
        (-0.3466, 0.3466),
        {"float": 5, "double": 11},
    ),
    after_one(
        "log",
        "log(1 + x) = x + x^2 P(x)",
        lambda x: mp.log1p(x) / x,
        LOG_RANGE,
        {"float": 8, "double": 20},
    ),
    after_one("sin", "sin(x) = x + x^3 P(x^2)", sine, QUARTER, {"float": 3, "double": 6}),
    after_one("cos", "cos(x) = 1 + x^2 P(x^2)", cosine, QUARTER, {"float": 4, "double": 7}),
    after_one(
        "sinh", "sinh(x) = x + x^3 P(x^2)", over_root(mp.sinh), (0, 1), {"float": 3, "double": 7}
    ),
    after_one(
        "asin",
        "asin(x) = x + x^3 P(x^2)",
        over_root(mp.asin),
        (0, 0.25),
        {"float": 5, "double": 12},
    ),
    after_one(
        "atan", "atan(x) = x + x^3 P(x^2)", over_root(mp.atan), (0, 1), {"float": 8, "double": 20}
    ),
    Fit(
        "log2_ratio",
        "log2((1 + x) / (1 - x)) = 2 x / log(2) + x^3 P(x^2)",
        lambda x: (over_root(mp.atanh)(x) - 1) / x * 2 / mp.ln2,
        lambda x: x * mp.ln2 / 2,
        (0, 0.02944),
        {"float": 3},
    ),
    Fit(
        "log2_ratio",
        "log2((1 + x) / (1 - x)) = 2 (x + x^3 / 3) / log(2) + x^5 P(x^2)",
        lambda x: (over_root(mp.atanh)(x) - 1 - x / 3) / x**2 * 2 / mp.ln2,
        lambda x: x**2 * mp.ln2 / 2,
        (0, 0.02944),
        {"double": 7},
    ),
    relative("erf", "erf(x) = x P(x^2)", over_root(mp.erf), (0, 1), {"double": 12}),
    Fit(
        "erf",
        "erf(x) = 1 - exp(-x P(x))",
        lambda x: -mp.log(mp.erfc(x)) / x,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        (0, 4),
        {"float": 9},
    ),
    relative(
        "erfc",
        "erfc(x) = exp(-x^2) u P(u - 1/2), where u = 2 / (2 + x)",
        lambda x: scaled_erfc(x + 0.5),
        (-0.34, 0.5),
        {"float": 9},
    ),
    relative(
        "erfc",
        "erfc(x) = exp(-x^2) u P(u - 1/2), where u = 2 / (2 + x)",
        lambda x: scaled_erfc(x + 0.5),
        (-0.433, 0.5),
        {"double": 26},
    ),
    after_one(
        "gamma", "1 / gamma(1 + x) = 1 + x P(x)", lambda x: mp.rgamma(1 + x), (0, 1), {"double": 16}
    ),
    relative(
        "rsqrt", "1 / sqrt(x) = P(x)", lambda x: x**-0.5, (0.75, 0.84375), {"float": 3, "double": 3}
    ),
    after_one("native_exp2", "2^x = 1 + x P(x)", lambda x: 2**x, (-0.5, 0.5), {"float": 5}),
    relative(
        "native_log2",
        "log2(1 + x) = x P(x)",
        lambda x: mp.log1p(x) / x / mp.ln2,
        LOG_RANGE,
        {"float": 7},
    ),
    relative("native_sin", "sin(pi x) = x P(x^2)", over_root(mp.sinpi), (0, 0.25), {"float": 5}),
    Fit(
        "native_cos",
        "cos(pi x) = 1 + x^2 P(x^2)",
        lambda x: (mp.cospi(mp.sqrt(x)) - 1) / x,
        lambda x: x,
        (0, 0.25),
        {"float": 4},
    ),
]


def least_maximum(basis: Any, errors: Any) -> Any:
    """Lawson's method: least squares, reweighted towards the points that are worst."""
    scales = np.abs(basis).max(axis=0)
    emphasis = np.ones(len(errors))
    for _ in range(REWEIGHTINGS):
        roots = np.sqrt(emphasis)
        solution = np.linalg.lstsq(basis / scales * roots[:, None], errors * roots, rcond=1e-15)[0]
        emphasis *= np.abs(basis / scales @ solution - errors) + 1e-300
        emphasis /= emphasis.max()
    return solution / scales


def solve(fit: Fit, type_name: str) -> tuple[list[float], float]:
    """Rounds one coefficient at a time, and lets the higher ones make up for it."""
    low, high = (mp.mpf(end) for end in fit.interval)
    points = [low + (high - low) * (1 - mp.cospi((i + 0.5) / SAMPLES)) / 2 for i in range(SAMPLES)]
    rows = [(x, fit.target(x), fit.weight(x)) for x in points]
    count = fit.terms[type_name]
    basis = np.array(
        [[float(x**power * weight) for power in range(count)] for x, _, weight in rows]
    )
    coefficients = [mp.mpf(0)] * count

    def errors() -> Any:
        falling = coefficients[::-1]
        return np.array([float((y - mp.polyval(falling, x)) * weight) for x, y, weight in rows])

    for first in [-1, -1, *range(count)]:
        free = max(first, 0)
        for power, change in enumerate(least_maximum(basis[:, free:], errors()), free):
            coefficients[power] += change
        if first >= 0:
            rounded = np.float32 if type_name == "float" else np.float64
            coefficients[first] = mp.mpf(float(rounded(float(coefficients[first]))))
    return [float(value) for value in coefficients], float(np.abs(errors()).max())


def literal(value: float, type_name: str) -> str:
    digits, exponent = value.hex().split("p")
    return f"{digits.rstrip('0')}p{exponent}{'f' if type_name == 'float' else ''}"


def horner(name: str, variable: str, literals: list[str], type_name: str) -> list[str]:
    steps = [f"{name} = mad({name}, {variable}, {text});" for text in literals[-2::-1]]
    return [f"{type_name} {name} = {literals[-1]};", *steps]


def statements(literals: list[str], type_name: str) -> list[str]:
    """A long polynomial is two chains, which halves its latency."""
    if len(literals) <= LONGEST_CHAIN:
        return [*horner("sum", "value", literals, type_name), "return sum;"]
    return [
        f"{type_name} square = value * value;",
        *horner("odd", "square", literals[1::2], type_name),
        *horner("even", "square", literals[2::2], type_name),
        f"return mad(mad(even, value, odd), value, {literals[0]});",
    ]


def main() -> None:
    print("// Written by fit_polynomials.py.\n#pragma once\n")
    print('#include "compiler/builtins/library/library.h"')
    for fit in FITS:
        for type_name in fit.terms:
            coefficients, error = solve(fit, type_name)
            print(f"\n// {fit.formula}, within {error:.1e}.")
            print(f"HELPER {type_name} {fit.name}_polynomial({type_name} value)\n{{")
            for line in statements(
                [literal(value, type_name) for value in coefficients], type_name
            ):
                print(f"    {line}")
            print("}")


if __name__ == "__main__":
    main()
