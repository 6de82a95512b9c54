"""Search again from beside a supposed minimum, to expose what its slopes are too faint to show.

The search comes back to a true minimum, and slides off a flat saddle. If it stays where it is put,
f is level there, and it follows that valley outwards. The valley may be a true floor, as of
max(1 − x, 0)², or a tail that only rounds to one, as exp(−x) does.
"""

from functools import partial
from itertools import pairwise

import numpy as np

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import Function, replaced
from scdlib.problems.rounding import crossing, rounding_at, rounding_in

MAX_SURROUNDED = 100  # with more coordinates, it costs too much to look along each of them


def search_again(f: Function, start: Array, x: Array, box: Box, reach: Array) -> Array | None:
    """A move from x to a lower point beyond `reach`, or along a tail. None if it finds neither."""
    rng, here, n = np.random.default_rng(0), f.value(x), len(x)
    slight = abs(rise(f, box, x, here, start - x, 1e-6))
    height = slight + 10 * rounding_at(f, x, start, box) + 1e-200  # a change that is just visible
    units = np.full(n, abs(x - start).max() or 1.0)
    if n <= MAX_SURROUNDED:
        units = distances_to_change(f, x, box, height)
    aside, other = units * rng.choice([-1, 1], (2, n)) * rng.uniform(1, 2, (2, n))

    def settle(leg: Array, climb: float, held: int | None) -> tuple[Array, Array]:
        """Go along the leg until f has changed by `climb`, and search from there."""
        leg = leg * crossing(partial(rise, f, box, x, here, leg), climb, 100, halvings=12)
        size = abs(leg / units).max() * units
        lower, upper, enough = x - 100 * size, x + 100 * size, -np.inf
        if held is not None:  # or a bent valley would lead back past x, into its other arm
            (lower if leg[held] > 0 else upper)[held], enough = x[held] + leg[held] / 2, height
        near = Box(box.project(lower), box.project(upper))
        return search(f, x, near, size, 10 * climb, leg, 1e-5 * height / climb, enough), size

    legs: list = [(leg, None) for leg in (1e-6 * (x - start), aside, -aside, other) if leg.any()]
    for leg, held in legs:
        last = x
        for climb in height * 100.0 ** np.arange(1, 10):  # go on outwards while f stays level
            end, size = settle(leg, climb, held)
            leg, fall = end - x, here - f.value(end)
            if (abs(end - last) < size / 200).all() or not fall > -10 * height:
                break
            blur = height + rounding_in(f.value, end, x)  # far out, f may lose more digits
            is_lower = fall > 10 * blur and (abs(leg) > 2 * reach).any()
            if is_lower or is_on_a_tail(f, box, start, last, end, max(height, fall)):
                return leg
            if held is None:  # a valley: hold the coordinate that leads it
                held = np.argmax(abs(leg) * (10 * abs(leg / units) > abs(leg / units).max()))
                legs[4:] = [(-leg, held)]  # one more leg takes the latest valley the other way
            last = end
    return None


def search(
    f: Function,
    x: Array,
    box: Box,
    units: Array,
    height: float,
    leg: Array,
    tol: float,
    enough: float = -np.inf,
) -> Array:
    """Where SciPy's L-BFGS-B gets from x + leg, if f changes by `height` over the units.

    It stops early at a point that is at most `enough` above x.
    """
    from scipy.optimize import Bounds, minimize

    def scaled(z: Array) -> tuple[float, Array]:
        y = box.project(x + units * z)
        change = f.change(x, y, slopes)
        gradient = 0 * z if change <= enough else f.gradient(y) * units / height
        is_defined = np.isfinite([change / height, *gradient]).all()
        return (change / height, gradient) if is_defined else (1e3, 0 * z)

    slopes, limits = f.gradient(x), Bounds((box.lower - x) / units, (box.upper - x) / units)
    options = {"ftol": tol, "gtol": 1e-12, "maxcor": 30, "maxiter": 500 + 10 * len(x)}
    z = minimize(scaled, leg / units, jac=True, bounds=limits, options=options).x
    walls = [z <= limits.lb, z >= limits.ub]
    return box.project(np.select(walls, [box.lower, box.upper], x + units * z))


def is_on_a_tail(f: Function, box: Box, start: Array, x: Array, y: Array, height: float) -> bool:
    """Whether f is level from x to y only because its fall has sunk below rounding.

    Walk back until f rises. Near a true floor, each further digit takes a shorter walk.
    The ratio of two walks is 8^(−1/p) at the bottom of xᵖ, and about 1 or more on a tail.
    """

    def behind(t: float) -> float:
        return max(rise(f, box, x, here, -onwards, back) for back in {t, min(t, abreast) or t})

    here = f.value(x)
    for onwards in y - x, x - y:
        # A non-convex f may fall again behind the start, so look abreast of that too.
        abreast = max(float((x - start) @ onwards / (onwards @ onwards)), 0.0)
        if box.open_part(onwards).any() and behind(1e6) > 2e5 * height:
            ends = (crossing(behind, 30 * height * 8**k, 1e6) for k in range(5))
            walks = (far - near for near, far in pairwise(ends))
            if all(walk > 0.835 * following > 0 for walk, following in pairwise(walks)):
                return True
    return False


def rise(f: Function, box: Box, x: Array, level: float, direction: Array, t: float) -> float:
    """The height of f above a level, t of the way along a direction from x."""
    return f.value(box.project(x + t * direction)) - level


def distances_to_change(f: Function, x: Array, box: Box, amount: float) -> Array:
    """Roughly how far each coordinate must move from x for f to change by this amount."""
    level, distances = f.value(x), np.ones(len(x))
    for i in range(len(x)):
        low, high = -200, 200  # bisect on the power of 2
        while high - low > 1:
            power = (low + high) // 2
            sides = (replaced(x, i, box.clip(x[i] + way * 2.0**power, i)) for way in (-1, 1))
            too_near = all(abs(f.value(y) - level) < amount for y in sides)
            low, high = (power, high) if too_near else (low, power)
        distances[i] = 2.0**high if high < 200 else min(box.upper[i] - box.lower[i], 1.0) or 1.0
    return distances
