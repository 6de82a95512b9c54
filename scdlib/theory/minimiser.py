"""The point α* that the theorem compares with. SciPy finds it, and then it is put to the test."""

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box, as_box
from scdlib.problems.function import EPSILON, FAR, Function, replaced
from scdlib.problems.logistic import Logistic
from scdlib.problems.objective import Objective, as_function
from scdlib.problems.quadratic import Quadratic
from scdlib.problems.rounding import crossing, rounding_at
from scdlib.solvers.second_search import distances_to_change, search, search_again
from scdlib.theory.probes import is_convex, require_true_gradient, scatter

MAX_COORDINATES = 2000
NO_MINIMISER = (
    "f has no minimiser: it keeps falling as x grows. "
    "Add a ridge penalty, or give it a box with walls."
)
UNVERIFIED = (
    "No minimiser of f could be verified: the search ended at {}, where f still slopes. "
    "Check that f is smooth and bounded below, and that its gradient is right."
)


@np.errstate(all="ignore")
def find_minimiser(
    f: Function | Callable[[Array], float], x0: ArrayLike, box: Box | None = None
) -> Array:
    """A lowest point of the smooth function f in the box. If there are many, one near x0.

    A ``ValueError`` says so if f has none, or if the point found fails the test of optimality.
    """
    f = as_function(f)
    x0 = checks.vector("x0", x0, f.n)
    box = as_box(box, checks.count("The length of x0", len(x0), most=MAX_COORDINATES))
    f, start = f.within(box), box.project(x0)
    if not np.isfinite(f(start)):
        raise ValueError(f"f must be finite at x0, but is {f(start)} at {start}.")
    if isinstance(f, Logistic) and f.ridge == 0 and is_separable(f, box):
        raise ValueError(f"The data are separable, so {NO_MINIMISER}")

    probes = scatter(start, box)
    if is_convex(f, probes):
        if isinstance(f, Quadratic):
            return lowest_point(f, start, box)
        require_true_gradient(f, probes)
        x = descend(f, start, box)
    elif isinstance(f, Quadratic) and f.n <= 8 and np.isfinite(box.upper - box.lower).all():
        return min(face_points(f, box), key=f.value)
    else:
        starts = [start, *(x for x in probes[-40::2] if np.isfinite(f.value(x)))]
        x = min((descend(f, x, box) for x in starts), key=f.value)
    reach = abs(x - start) / 500  # `descend` can stop this far short of a very flat bottom
    doubt = search_again(f, start, x, box, reach) if isinstance(f, Objective) else None
    if doubt is not None and f(x) - f(box.project(x + doubt)) <= 1e-7 * (f(start) - f(x)):
        raise ValueError(NO_MINIMISER)  # x is only so far down a tail that f looks level
    if doubt is not None or not is_level(f, x, start, box):
        raise ValueError(UNVERIFIED.format(x))
    if isinstance(f, Objective):  # on a flat floor, go back to where the way first reaches it
        share = crossing(lambda t: f.value(start + t * (x - start)) <= f.value(x), 0, 1.0)
        return start + share * (x - start) if share < 0.9 else x
    return x


@np.errstate(all="ignore")
def verified_minimiser(f: Function, start: Array, box: Box, given: ArrayLike | None) -> Array:
    """The given minimiser, if no search finds a lower point, or else ``find_minimiser``'s."""
    if given is None:
        return find_minimiser(f, start, box)
    x, start = checks.vector("minimiser", given, len(start)), box.project(start)
    if box.contains(x) and np.isfinite(f.value(x)):
        if isinstance(f, Quadratic) and is_bottom(f, x, start, box):
            return x
        best = descend(f, x, box)
        allowed = 1e-9 * abs(f.change(x, start)) + rounding_at(f, x, start, box)
        if f.change(best, x) <= allowed and is_level(f, best, start, box):
            return x
    raise checks.refuse("minimiser", "a lowest point of f in the box, or None", given)


def is_bottom(f: Quadratic, x: Array, start: Array, box: Box) -> bool:
    """Whether each slope that no wall blocks is rounding error, or next to nothing of the first."""
    slopes, first = (f.units * abs(box.projected_gradient(y, f.gradient(y))) for y in (x, start))
    rounding = 100 * EPSILON * f.units * (abs(f.A) @ abs(x) + abs(f.b))
    return bool((slopes <= rounding + 1e-11 * first.max() * (f.coordinate_L > 0)).all())


def lowest_point(f: Quadratic, start: Array, box: Box) -> Array:
    """The minimiser of a convex quadratic, by bounded least squares."""
    from scipy.optimize import lsq_linear

    # A coordinate with no curvature has no coupling either, and goes straight to its wall.
    x = np.where((f.coordinate_L == 0) & (f.b != 0), np.where(f.b > 0, box.upper, box.lower), start)
    free = (f.coordinate_L > 0) & (box.lower < box.upper)
    units = f.units[free]
    # A weak spring to the last point makes A definite, and picks a minimiser near the start.
    # With one any weaker, x could slide so far down a flat that rounding would hide the slope.
    for spring in (f.least_curvature == 0) * np.geomspace(1e-8, 1e-13 * f.n, 16):
        if np.isinf(x).any():
            raise ValueError(NO_MINIMISER)
        if is_bottom(f, x, start, box):
            return x
        springs = np.diag(spring * np.minimum((units / units.min()) ** 2, 1000))
        R = np.linalg.cholesky(f.A[free][:, free] * np.outer(units, units) + springs, upper=True)
        target = np.linalg.solve(R.T, -units * f.gradient(x)[free])
        limits, size = np.array([box.lower - x, box.upper - x])[:, free], abs(target).max()
        fit = lsq_linear(R, target / size, limits / units / size, "bvls", tol=1e-300)
        walls = np.where(fit.active_mask > 0, box.upper[free], box.lower[free])
        x[free] = box.clip(np.where(fit.active_mask, walls, x[free] + units * size * fit.x), free)
    endless = f.falls_for_ever(start, box.open_part(x - start))
    raise ValueError(NO_MINIMISER if endless else UNVERIFIED.format(x))


def face_points(f: Quadratic, box: Box) -> Iterator[Array]:
    """The stationary point of each of the box's 3ⁿ faces. One of them is lowest, convex or not."""
    for choice in itertools.product(*zip(box.lower, box.upper, [np.nan] * f.n, strict=True)):
        free = np.isnan(choice)
        x = np.where(free, box.lower, choice)
        x[free] -= np.linalg.lstsq(f.A[free][:, free], f.gradient(x)[free])[0]
        yield box.project(x)


def descend(f: Function, x: Array, box: Box) -> Array:
    """L-BFGS-B, in units that suit f, restarted until it gains nothing more."""
    first_fall = None
    for _ in range(10):
        ends = [replaced(x, i, f.minimise_along(x, i, box)) for i in range(len(x))]
        if np.abs(ends).max() > FAR or min(map(f.value, ends)) == -np.inf:
            raise ValueError(NO_MINIMISER)
        fall = f.value(x) - min(map(f.value, ends))  # the most that one coordinate can gain
        first_fall = first_fall or fall
        if fall <= 1e-24 * first_fall + 2 * EPSILON * abs(f.value(x)):
            break
        units = distances_to_change(f, x, box, fall)
        units = np.minimum(32 * units, units.max())  # equal where they can be, to end near x
        end = search(f, x, box, units, fall, 0 * x, EPSILON)
        if f.falls_for_ever(x, box.open_part(end - x)):
            raise ValueError(NO_MINIMISER)
        x = min([end, *ends], key=f.value)
    return x


def is_level(f: Function, x: Array, start: Array, box: Box) -> bool:
    """Whether no slope leads down from x. For a convex f, that proves it best."""
    # Measure each slope over the distance in which f changes by a little, but visibly.
    little = 1e-7 * abs(f.change(x, start)) + 100 * rounding_at(f, x, start, box)
    gradient, on_wall = f.gradient(x), (x == box.lower) | (x == box.upper)
    slopes = abs(gradient) - on_wall * f.gradient_error(x)  # a one-sided difference is rough
    room = np.where(gradient > 0, x - box.lower, box.upper - x)
    return all(slopes * np.minimum(distances_to_change(f, x, box, little), room) <= little / 2)


def is_separable(f: Logistic, box: Box) -> bool:
    """Whether some open direction raises one example's margin, and lowers none."""
    from scipy.optimize import linprog

    rows = f.signed_rows / (abs(f.signed_rows).max(axis=0) + 1e-300)
    limits = np.column_stack([box.open_part(np.full(f.n, way)) for way in (-1, 1)])
    best = linprog(-rows.sum(axis=0), A_ub=-rows, b_ub=np.zeros(len(rows)), bounds=limits)
    return bool(-best.fun > 1e-6)
