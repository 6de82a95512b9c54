"""How much of a reader's function is rounding error, measured from its values."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import EPSILON, Function


def rounding(values: Iterable[float]) -> float:
    """The last binary digit that the values use. It is large after float32 or a cancellation."""
    parts = [math.frexp(value) for value in values if value and math.isfinite(value)]
    digits = [(int(fraction * 2**53), exponent - 53) for fraction, exponent in parts]
    return min((math.ldexp(whole & -whole, exponent) for whole, exponent in digits), default=0.0)


def rounding_in(function: Callable[[Array], float], x: Array, towards: Array) -> float:
    """A generous estimate of the rounding error in function(x), from points on the way to another.

    Over a short stretch a smooth function is a cubic, so what the cubic misses is rounding.
    Where the function stands still, the first jump that it makes is its last digit.
    """

    def rise(t: float) -> float:
        return function(x + t * (towards - x)) - here

    here, places = function(x), np.sqrt(np.arange(9) / 8)  # uneven, so that errors form no pattern
    rises = np.array([rise(1e-6 * t) for t in places])
    if not np.isfinite(rises).all():
        return np.inf
    if rises.any():
        error = 8 * abs(rises - np.polyval(np.polyfit(places, rises, 3), places)).max()
    elif rise(1):
        error = 2 * abs(rise(crossing(lambda t: abs(rise(t)), 0, 1.0)))
    else:
        error = np.spacing(np.float32(abs(here))) * (float(np.float32(here)) == here != 0)
    return float(error + 2 * EPSILON * abs(here))


def rounding_at(f: Function, x: Array, start: Array, box: Box) -> float:
    """The rounding error in f(x), seen from the start or, if x is the start, from near by."""
    sides = (box.project(x + way * np.maximum(abs(x), 1.0)) for way in (0.1, -0.1))
    return rounding_in(f.value, x, next((y for y in [start, *sides] if (y != x).any()), x))


def rounding_between(f: Function, x: Array, y: Array) -> float:
    """The rounding error in f(y) − f(x)."""
    return rounding_in(f.value, x, y) + rounding_in(f.value, y, x)


def crossing(
    rise: Callable[[float], float], height: float, most: float, halvings: int = 45
) -> float:
    """The t from 0 to `most` at which `rise(t)` passes the height, or `most` if it never does."""
    low, high = 1e-15, most
    for _ in range(halvings):
        middle = (low * high) ** 0.5
        low, high = (low, middle) if rise(middle) > height else (middle, high)
    return high
