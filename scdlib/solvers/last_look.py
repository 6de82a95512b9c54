"""The evidence that a run asks for before it calls its last point a minimum.

Each look returns None if a minimum lies within reach of x, and otherwise a direction to doubt.
"""

import numpy as np

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import EPSILON, FAR, Function, replaced
from scdlib.problems.quadratic import Quadratic
from scdlib.problems.rounding import rounding
from scdlib.solvers.second_search import MAX_SURROUNDED, search_again


def last_look(f: Function, start: Array, x: Array, box: Box, reach: Array) -> Array | None:
    """Look for a minimum within `reach[i]` of each x[i], or as near as rounding allows."""
    if isinstance(f, Quadratic):
        return newton_look(f, x, box, reach)
    visible = visible_reach(f, x, box, reach, 100)
    # However wide a region rounding blurs, x must be near the minimum that the slopes point to.
    near = np.maximum(10 * reach, 1e-6 * np.maximum(abs(x), 1.0))
    reaches = [np.minimum(visible, near)]
    change, grain = variation(f, x, box, visible)
    fall = f.value(start) - f.value(x)
    is_blurred = variation(f, x, box, reaches[0])[0] <= 8 * grain and fall <= 1e6 * grain
    if is_blurred and (f.gradient_error(x).any() or not reach.any()):
        return np.zeros(len(x))  # the values show nothing, and no formula's slopes led here
    # At a smooth minimum the factor is 900. Close to a kink rounding spoils the slopes, and from
    # far off a crease can look like a cup, so look at every scale between.
    if variation(f, x, box, 30 * visible)[0] < 200 * change:
        reaches += [visible_reach(f, x, box, visible, 10**power) for power in (3, 5, 7, 9, 11)]
    for widths in reaches:
        if (doubt := look_around(f, x, box, widths)) is not None:
            return doubt
    if len(x) > MAX_SURROUNDED and (move := valley_look(f, x, box, reaches[0], change)) is not None:
        return move
    return search_again(f, start, x, box, reach)


def newton_look(f: Quadratic, x: Array, box: Box, reach: Array) -> Array | None:
    """A quadratic must bend up along the free coordinates, and its bottom is one solve away."""
    from scipy.linalg import cho_factor, cho_solve

    gradient = f.gradient(x)
    free = (box.projected_gradient(x, gradient) == gradient) & (box.lower < box.upper)
    if not free.any():
        return None
    size = np.sqrt(np.where(f.coordinate_L > 0, f.coordinate_L, EPSILON**4))[free]
    A = (f.A if free.all() else f.A[free][:, free]) / size / size[:, None]
    A.flat[:: len(A) + 1] += 10 * len(A) * EPSILON  # a flat direction must not pass for a saddle
    move = np.zeros(len(x))
    try:
        factor = cho_factor(A.T, check_finite=False)
    except np.linalg.LinAlgError:
        move[free] = np.linalg.eigh(A).eigenvectors[:, 0] / size
        return move
    move[free] = -cho_solve(factor, gradient[free] / size, check_finite=False) / size
    if (abs(move) <= np.maximum(reach, 1000 * np.spacing(abs(x)))).all():
        return None
    only_rounding = abs(gradient) <= 8 * EPSILON * (abs(f.A) @ abs(x) + abs(f.b))
    return None if only_rounding[free].all() else move


def look_around(f: Function, x: Array, box: Box, reach: Array) -> Array | None:
    """Take the gradients at points round x. If a weighted mean of them is zero, their tangent
    planes form a cup that holds x, and no direction leads down and out. Kinks obey this too.
    """
    n, here, rng = len(x), f.value(x), np.random.default_rng(0)
    walls = np.array([x - reach <= box.lower, x + reach >= box.upper])
    is_small = n <= MAX_SURROUNDED
    moves, values, slopes, centre = [], [], [], x

    def visit(direction: Array) -> None:
        move = reach * direction / abs(direction).max()
        point = box.project(np.where(box.project(x + move) == x + move, x + move, x - move))
        moves.append(point - x)
        values.append(f.value(point))
        slopes.append(f.gradient(point))

    axes = np.linalg.qr(rng.normal(size=(n, n if is_small else 1))).Q.T
    *others, direction = [*axes, *-axes]
    for other in others:
        visit(other)
    for _ in range(10 + 4 * n * is_small):
        visit(direction)
        # No point may be lower than x, or higher than its slope can explain.
        rises, promises = np.array(values) - here, np.vecdot(slopes, moves)
        slack = 8 * rounding([here, *values]) + 1e-5 * max(rises.max(), 0)
        is_sound = np.isfinite(rises + promises) & (-slack <= rises)
        for k in np.flatnonzero(~is_sound | (rises > 3 * promises.clip(0) + slack)):
            return moves[k]
        # With many coordinates, settle for a gradient at x that is tiny beside those round it.
        # With few, add the one at the last mean of the points: it lies on a bent floor, if any.
        size, points, evidence = abs(np.array(slopes)).max(axis=0) + 1e-300, moves, slopes
        is_due = not is_small or (centre is not x and all(f.gradient_error(centre) < size / 1000))
        if is_due and np.isfinite(inner := f.gradient(centre)).all():
            points, evidence = [*moves, centre - x], [*slopes, inner]
        mean, weights = shortest_mean(evidence / size, *walls)
        centre = box.project(x + weights @ points) if is_small else x
        if abs(mean).max() <= (1e-10 if is_small else 1e-4):
            return None
        direction = -mean / size / reach
        direction += 0.01 * (abs(direction).max() or 1) * rng.normal(size=n)  # to keep off kinks
    return reach * direction


def valley_look(f: Function, x: Array, box: Box, reach: Array, height: float) -> Array | None:
    """A few points cannot find a valley's floor among many coordinates, but Newton's step can.

    Conjugate gradients work it out, in units of the reach, over which f changes by `height`.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    units = reach * (box.lower < x - reach) * (x + reach < box.upper)

    def curvature_times(v: Array) -> Array:
        size = abs(v).max() or 1.0
        ahead, behind = (f.gradient(x + side * units * v / size) for side in (1, -1))
        return size * units * (ahead - behind) / 2 + 1e-10 * height * v  # a level floor holds x

    curvature = LinearOperator((len(x), len(x)), curvature_times, dtype=float)
    move = units * cg(curvature, -units * f.gradient(x), rtol=1e-8, maxiter=100)[0]
    return move if (abs(move) > reach).any() and f.change(x, box.project(x + move)) < 0 else None


def shortest_mean(slopes: Array, at_lower: Array, at_upper: Array) -> tuple[Array, Array]:
    """The shortest mean of the slopes, less whatever a wall can push back, and its weights."""
    from scipy.optimize import nnls

    held = np.logical_or(at_lower * (slopes >= 0).all(axis=0), at_upper * (slopes <= 0).all(axis=0))
    slopes, n = np.where(held, 0.0, slopes), slopes.shape[1]
    pushes = [
        replaced(np.zeros(n), i, push)
        for push, at_wall in [(-1, at_lower), (1, at_upper)]
        for i in np.flatnonzero(at_wall * ~held)
    ]
    rows = np.array([*slopes, *pushes])
    is_slope = np.arange(len(rows)) < len(slopes)  # the last equation makes their weights add to 1
    weights, _ = nnls(
        np.vstack([rows.T, is_slope]), np.eye(1, n + 1, n)[0], maxiter=100 * len(rows)
    )
    weights /= weights @ is_slope
    return weights @ rows, weights[is_slope]


def visible_reach(f: Function, x: Array, box: Box, reach: Array, margin: float) -> Array:
    """The reach, widened until it changes x and f by `margin` times their rounding."""
    reach = np.where(reach > 0, reach, reach[reach > 0].min() if reach.any() else 1e-30)
    while True:
        widths = np.maximum(reach, margin * np.spacing(abs(x)))
        change, grain = variation(f, x, box, widths)
        if change > margin * grain or reach.max() > FAR:
            return widths
        reach = 3 * reach


def variation(f: Function, x: Array, box: Box, widths: Array) -> tuple[float, float]:
    """How much f changes over those widths, in no special direction, and its rounding there."""
    move = widths * np.sin(1 + np.arange(len(x)))
    here, *sides = values = [f.value(box.project(x + side * move)) for side in (0, -1, 1)]
    return max(abs(value - here) for value in sides), rounding(values)
