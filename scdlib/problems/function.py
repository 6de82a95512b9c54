"""What every objective offers to the solvers."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.problems.box import Box

EPSILON = float(np.finfo(float).eps)
FAR = 1e60  # no answer lies this far out, and squares and cubes do not overflow yet


class Function(ABC):
    """A function to minimise. Call it as ``f(x)``.

    Attributes
    ----------
    n
        The number of coordinates, or None if any number will do.
    L
        A bound on the curvature in every direction, or None if it is unknown.
    coordinate_L
        The bounds Lᵢ on the curvature along each coordinate, or None if they are unknown.
    """

    n: int | None = None
    L: float | None = None
    coordinate_L: Array | None = None

    def __call__(self, x: ArrayLike) -> float:
        return self.value(checks.vector("x", x, self.n))

    @abstractmethod
    def values(self, points: Array) -> Array:
        """f at many points. The last axis holds the coordinates."""

    @abstractmethod
    def gradient(self, x: Array) -> Array:
        """All the partial derivatives at x."""

    def value(self, x: Array) -> float:
        """f(x)."""
        return float(self.values(x))

    def value_given(self, x: Array, gradient: Array) -> float:
        """f(x), where the gradient at x is at hand."""
        return self.value(x)

    def partial(self, x: Array, i: int) -> float:
        """The partial derivative along coordinate i at x."""
        return float(self.gradient(x)[i])

    def partials(self, points: Array, i: Indices) -> Array:
        """For each row r, the partial derivative along coordinate ``i[r]`` at ``points[r]``."""
        return np.array([self.partial(x, j) for x, j in zip(points, i.tolist(), strict=True)])

    def gradient_error(self, x: Array) -> Array:
        """Roughly how far off each partial derivative is. It is zero where a formula gives it."""
        return np.zeros(len(x))

    def within(self, box: Box, start: Array | None = None) -> Function:
        """The same function, to be evaluated inside the box only, and defined at `start`."""
        return self

    def change(self, x: Array, new: Array, gradient: Array | None = None) -> float:
        """f(new) − f(x), also where the two values are too close to subtract.

        `gradient` is the one at x, if that is at hand.
        """
        before, after = self.value(x), self.value(new)
        if not abs(after - before) <= 100 * EPSILON * abs(before):
            return after - before
        gradient = self.gradient(x) if gradient is None else gradient
        return float((gradient + self.gradient(new)) @ (new - x)) / 2

    def gradient_after(self, x: Array, gradient: Array, i: int, move: float) -> Array:
        """The gradient at x, given what it was before coordinate i moved by `move`."""
        return self.gradient(x)

    def overshoots(self, step: Any, together: bool) -> bool:
        """Whether a step is known to be unstable, on all coordinates together or on one alone."""
        return False

    def falls_for_ever(self, x: Array, direction: Array) -> bool:
        """Whether f falls all the way along the ray from x."""
        level = self.value(x)
        while True:
            direction = 10 * direction
            previous, level = level, self.value(x + direction)
            if not level < previous:
                return False
            if abs(direction).max() >= FAR or level == -np.inf:
                return True

    def minimise_along(self, x: Array, i: int, box: Box) -> float:
        """The best value of coordinate i, found from function values alone.

        It is the bottom of the dip that x lies in, or beyond FAR if f falls for ever.
        """
        from scipy.optimize import minimize_scalar

        def height(move: float) -> float:
            return self.value(replaced(x, i, box.clip(x[i] + move, i)))

        here, stride = self.value(x), 0.01 * max(abs(x[i]), 1.0)
        while (sides := (height(-stride), height(stride))) == (here, here) and stride < 1e20:
            stride *= 8  # rounding hides the slope
        while min(sides) >= here:  # the dip is narrower than the stride
            stride /= 8
            if sides == (here, here) or stride < 1e-40:
                return float(x[i])
            sides = height(-stride), height(stride)

        behind, move, level = 0.0, stride if sides[1] < sides[0] else -stride, min(sides)
        while abs(move) <= FAR and (ahead := height(3 * move)) < level:
            behind, move, level = move, 3 * move, ahead
        # Searching over the move, not the position, keeps small moves accurate.
        bounds = np.sort(box.clip(x[i] + np.array([behind, 3 * move]), i) - x[i])
        dip = minimize_scalar(height, bounds=bounds, options={"xatol": 1e-9 * abs(move)})
        return float(box.clip(x[i] + (dip.x if dip.fun < level else move), i))


def batches(rows: np.ndarray, numbers_per_row: int) -> list[np.ndarray]:
    """The rows in groups, so that the work on one group holds a few million numbers at most."""
    size = max(1, 4_000_000 // numbers_per_row)
    return [rows[k : k + size] for k in range(0, len(rows), size)]


def replaced(x: Array, i: Any, value: float) -> Array:
    """A copy of x with a new coordinate i."""
    copy = np.array(x, dtype=float)
    copy[i] = value
    return copy
