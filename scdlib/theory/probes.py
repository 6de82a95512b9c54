"""Tests of a reader's own function. They can expose a fault, but cannot prove there is none."""

from collections.abc import Iterator

import numpy as np

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import Function, replaced
from scdlib.problems.objective import Objective
from scdlib.problems.quadratic import Quadratic
from scdlib.problems.rounding import rounding_between


def scatter(centre: Array, box: Box, count: int = 120, radius: Array | None = None) -> Array:
    """Fixed points in the box, from very near the centre to ten times the radius away."""
    radius = np.maximum(abs(centre), 1.0) if radius is None else radius
    radii = np.geomspace(1e-4, 10, count)[:, None] * np.minimum(box.upper - box.lower, radius)
    lower, upper = box.project(centre - radii), box.project(centre + radii)
    return box.project(np.random.default_rng(0).uniform(lower, upper))


def chords(points: Array, size: int) -> Iterator[tuple[Array, Array, np.ndarray]]:
    """Pairs of points that differ in `size` coordinates, and which coordinates those are."""
    for k, (x, y) in enumerate(zip(points[::2], points[1::2], strict=True)):
        moving = np.arange(k, k + size) % len(x)
        yield x, replaced(x, moving, y[moving]), moving


def sags_outside(f: Function, x: Array, y: Array, least: float, most: float) -> bool:
    """Whether the depth of f below the middle of its chord is clearly out of this range."""
    depth = (f.value(x) + f.value(y)) / 2 - f.value((x + y) / 2)
    excess = max(least - depth, depth - most)
    return excess > 0 and excess > 2 * rounding_between(f, x, y)


def is_convex(f: Function, points: Array) -> bool:
    """Whether f stays below its chords. For a quadratic that is tested exactly."""
    if isinstance(f, Quadratic):
        return f.least_curvature >= 0
    pairs = chords(points, points.shape[1]) if isinstance(f, Objective) else ()
    return not any(sags_outside(f, x, y, 0, np.inf) for x, y, _ in pairs)


def require_true_gradient(f: Function, points: Array) -> None:
    """A convex f lies above each tangent. If it does not, the reader's formula is wrong."""
    if not isinstance(f, Objective) or any(f.gradient_error(x).any() for x in points[::4]):
        return  # the slopes are ours, or come from the values
    for first, second, moving in [*chords(points, 1), *chords(points[:20], points.shape[1])]:
        for x, y in (first, second), (second, first):
            slopes = f.gradient(x)[moving] if len(moving) > 1 else [f.partial(x, int(moving[0]))]
            rise, promise = f.value(y) - f.value(x), slopes @ (y - x)[moving]
            excess = promise - rise - 1e-4 * abs(rise)
            if rise and excess > 0 and excess > 2 * rounding_between(f, x, y):
                raise ValueError(
                    f"The gradient of f is wrong: from {x} to {y} it predicts a change of "
                    f"{promise:.4g}, but f changes by {rise:.4g}."
                )
