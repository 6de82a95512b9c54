"""The slope of a function of one number from its values, whatever its units and origin."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from scdlib.problems.rounding import rounding

Height = Callable[[float], float]

USABLE = 0.03  # the largest misfit at which a slope still means something


class Fit(NamedTuple):
    """The polynomial through five evenly spaced values of a function."""

    slope: float = math.nan
    error: float = math.inf  # of the slope, roughly
    misfit: float = math.inf  # that error, as a share of how the function varies over the five
    exact: bool = False  # only rounding is left in the error, so closer points are no better


def best_fit(height: Height, t: float, here: float) -> Fit:
    """The fit round t at the width that suits the function, which is +inf outside its domain."""
    first_width = 1e-4 * max(abs(t), 1.0)
    best = first = last = fit(height, t, here, first_width)
    width, sharpest = first_width, (first.error, first_width)
    while not last.exact and best.misfit > 1e-9 and width > max(64 * math.ulp(t), 1e-40):
        width /= 30  # the function bends too much between the points
        previous, last = last, fit(height, t, here, width)
        if 5 * previous.error < last.error < 1e-8 * abs(here) / width:
            break  # that was no bend, but noise in the last digits
        # From far off f can look smooth and yet have another slope, so the nearer view wins.
        disagrees = last.misfit < USABLE and abs(last.slope - best.slope) > 10 * last.error
        best = last if disagrees or last.misfit < best.misfit else best
        sharpest = (last.error, width) if last.error < sharpest[0] / 2 else sharpest
    if best is not first and best.misfit < USABLE:
        return best

    narrowest, width, last = last, first_width, first
    while best.misfit > 1e-5 and width < 1e20 * first_width:
        width *= 8  # rounding hides how the function varies
        previous, last = last, fit(height, t, here, width)
        if previous.misfit < math.inf and last.error > previous.error / 2:
            break
        best = last if last.misfit < best.misfit else best
    if best.misfit < USABLE:
        return best
    if narrowest.exact and narrowest.misfit == math.inf:  # a flat floor
        return narrowest
    # A kink, or a very flat bottom. The mean of two slopes could be zero, and pass for a minimum.
    error, width = sharpest
    sides = [fit(height, t, here, width, [side]) for side in (0, -4)]
    steeper = max(sides, key=lambda side: (side.error < math.inf, abs(side.slope) - side.error))
    return Fit(steeper.slope, steeper.error + error)


def fit(height: Height, t: float, here: float, width: float, firsts: Iterable = (-2, 0, -4)) -> Fit:
    """Fit five points round t or, where the domain ends, on one side of it."""
    width = (t + width) - t  # so that the points are evenly spaced after rounding too
    for first in firsts:
        values = [height(t + k * width) if k else here for k in range(first, first + 5)]
        a, b, c, d, e = (value - here for value in values)
        fourth = abs(a - 4 * b + 6 * c - 4 * d + e)
        if not math.isfinite(fourth):
            continue
        if not (a or b or c or d or e):
            return Fit(0.0, math.ulp(here) / width, exact=True)
        rise = {
            -2: a - 8 * b + 8 * d - e,
            0: 48 * b - 36 * c + 16 * d - 3 * e,
            -4: 3 * a - 16 * b + 36 * c - 48 * d,
        }[first] / 12
        grain, variation = rounding(values), abs(e - c) + abs(c - a)
        # Where the curvature jumps, as at a squared hinge, only the third difference may show it.
        third = abs(e - 2 * d + 2 * b - a)
        bend = max(fourth, third * (third / (variation + third + grain)))
        error = bend + grain
        return Fit(rise / width, error / width, error / (variation + error), bend <= 16 * grain)
    return Fit()
