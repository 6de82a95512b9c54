"""The feasible set: one closed interval for each coordinate."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array


class Box:
    """The points with ``lower[i] <= x[i] <= upper[i]`` for every i.

    Parameters
    ----------
    lower, upper
        One number for all coordinates, or one for each. Infinite limits are allowed.
    """

    def __init__(self, lower: ArrayLike = -np.inf, upper: ArrayLike = np.inf) -> None:
        low = checks.array("lower", lower, infinite=True)
        high = checks.array("upper", upper, infinite=True)
        if max(low.ndim, high.ndim) > 1 or (low.ndim == high.ndim == 1 and len(low) != len(high)):
            raise ValueError(
                "lower and upper must be numbers or vectors of one length, "
                f"but have shapes {low.shape} and {high.shape}."
            )
        if (low > high).any():
            raise ValueError(f"lower must not be above upper, but got {low} and {high}.")
        if (low == np.inf).any() or (high == -np.inf).any():
            raise ValueError("lower must be below +inf and upper above -inf, or the box is empty.")
        self.lower, self.upper = (limit.copy() for limit in np.broadcast_arrays(low, high))
        self.has_walls = bool(np.isfinite(low).any() or np.isfinite(high).any())

    def __repr__(self) -> str:
        return f"Box({self.lower.tolist()}, {self.upper.tolist()})"

    def project(self, x: ArrayLike) -> Array:
        """The point of the box that is nearest to x."""
        return np.minimum(np.maximum(x, self.lower), self.upper)

    def clip(self, value: Any, i: Any) -> Any:
        """The number in coordinate i's interval that is nearest to `value`."""
        if isinstance(value, float) and isinstance(i, int):  # NumPy is slow on single numbers
            return min(max(value, self.lower[i]), self.upper[i])
        if not self.has_walls:
            return value
        return np.minimum(np.maximum(value, self.lower[i]), self.upper[i])

    def contains(self, x: ArrayLike) -> bool:
        """Whether x is in the box."""
        return bool(np.all(self.project(x) == x))

    def projected_gradient(self, x: Array, gradient: Array) -> Array:
        """The gradient, with a zero wherever a wall blocks the way downhill."""
        if not self.has_walls:
            return gradient
        blocked = np.where(gradient > 0, x <= self.lower, x >= self.upper)
        return np.where(blocked, 0.0, gradient)

    def open_part(self, direction: Array) -> Array:
        """The direction, with a zero wherever it would meet a wall sooner or later."""
        if not self.has_walls:
            return direction
        return np.where(np.isinf(np.where(direction > 0, self.upper, self.lower)), direction, 0.0)


def as_box(box: Box | None, n: int) -> Box:
    """The box with n limits on each side. None stands for the whole space."""
    if box is None:
        return Box(np.full(n, -np.inf))
    if not isinstance(box, Box):
        raise checks.refuse("box", "a Box(lower, upper) or None", box)
    return Box(checks.one_each("box", box.lower, n), checks.one_each("box", box.upper, n))
