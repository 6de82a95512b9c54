"""A reader's own function, called with care so that a mistake in it gets a clear error."""

import copy
import math
import reprlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box, as_box
from scdlib.problems.differences import Fit, best_fit
from scdlib.problems.function import Function, replaced


class Objective(Function):
    """Your own function. The solvers also take a bare callable, and wrap it in this class.

    Parameters
    ----------
    value
        ``value(x)`` returns f at the vector x. Outside its domain it may return +inf or
        NaN, or raise as ``math.log`` does.
    gradient
        ``gradient(x)`` returns the vector of partial derivatives.
    partial
        ``partial(x, i)`` returns one partial derivative. Give it when one is much cheaper than
        all. With neither `gradient` nor `partial`, differences of values stand in.
    L
        A bound on the curvature in every direction. Gradient descent then steps by 1/L.
    coordinate_L
        The bounds Lᵢ on the curvature along each coordinate. Theorem 3.9 needs them.
    """

    def __init__(
        self,
        value: Callable[[Array], Any],
        gradient: Callable[[Array], Any] | None = None,
        *,
        partial: Callable[[Array, int], Any] | None = None,
        L: float | None = None,
        coordinate_L: ArrayLike | None = None,
    ) -> None:
        self._value = checks.function("value", value, "value(x)")
        self._gradient = None if gradient is None else checks.function("gradient", gradient, "of x")
        self._partial = None if partial is None else checks.function("partial", partial, "of x, i")
        self._box: Box | None = None
        self._start: Array | None = None
        if L is not None:
            self.L = checks.positive("L", L, or_zero=True)
        if coordinate_L is not None:
            self.coordinate_L = checks.per_coordinate("coordinate_L", coordinate_L, None)
            self.n = len(self.coordinate_L) if self.coordinate_L.ndim else None

    def __call__(self, x: ArrayLike) -> float:
        return float(call("objective", self._value, (), checks.vector("x", x, self.n)))

    def within(self, box: Box, start: Array | None = None) -> Objective:
        confined = copy.copy(self)
        confined._box, confined._start = box, copy.copy(start)
        return confined

    def value(self, x: Array) -> float:
        value = float(self._call("objective", self._value, (), x))
        return math.inf if math.isnan(value) else value

    def values(self, points: Array) -> Array:
        return np.apply_along_axis(self.value, -1, points)

    def gradient(self, x: Array) -> Array:
        if self._gradient is not None:
            return self._call("gradient", self._gradient, (len(x),), x)
        if self._partial is not None:
            return np.array([self.partial(x, i) for i in range(len(x))])
        return np.array([fit.slope for fit in self._fits(x, range(len(x)))])

    def partial(self, x: Array, i: int) -> float:
        if self._partial is not None:
            return float(self._call("partial", self._partial, (), x, i))
        if self._gradient is not None:
            return float(self.gradient(x)[i])
        return next(self._fits(x, [i])).slope

    def gradient_error(self, x: Array) -> Array:
        if self._gradient or self._partial:
            return np.zeros(len(x))
        return np.array([fit.error for fit in self._fits(x, range(len(x)))])

    def change(self, x: Array, new: Array, gradient: Array | None = None) -> float:
        # x·log(x) has a value at the wall x = 0 but no slope, so no step could leave it again.
        box = self._box
        if box and box.has_walls and (self._gradient or self._partial):
            new_wall = (new != x) & ((new == box.lower) | (new == box.upper))
            if new_wall.any() and not np.isfinite(self.gradient(new)).all():
                return math.inf
        return super().change(x, new, gradient)

    def _fits(self, x: Array, coordinates: Iterable[int]) -> Iterator[Fit]:
        def height(t: float) -> float:
            return self.value(replaced(x, i, t)) if lower <= t <= upper else math.inf

        box, here = self._box, self.value(x)
        for i in coordinates:
            lower, upper = (-math.inf, math.inf) if box is None else (box.lower[i], box.upper[i])
            yield best_fit(height, float(x[i]), here) if lower < upper else Fit(0.0, 0.0)

    def _call(self, role: str, function: Callable, shape: tuple, x: Array, *more: Any) -> Any:
        """NaN outside the domain, except at the start. The function may write to its copy of x."""
        try:
            return call(role, function, shape, np.array(x, dtype=float), *more)
        except OutsideDomain:
            if self._start is not None and np.array_equal(x, self._start):
                raise
            return np.full(shape, np.nan)


class OutsideDomain(ValueError):
    """A reader's function has no real value at a point."""


def call(role: str, function: Callable[..., Any], shape: tuple, x: Array, *more: Any) -> Any:
    """`function(x, *more)` as floats of the given shape, or an error that names it and x."""

    def complaint(what: str, undefined: bool = False) -> ValueError:
        name = getattr(function, "__name__", type(function).__name__)
        point = np.array2string(np.asarray(x), precision=6, threshold=12, separator=", ")
        kind = OutsideDomain if undefined else ValueError
        return kind(f"The {role} {name} {what} at x = {point}.")

    try:
        returned = function(x, *more)
    except OverflowError:
        return np.full(shape, np.inf)
    except Exception as error:
        undefined = isinstance(error, ValueError | ArithmeticError)
        raise complaint(f"raised {type(error).__name__} ({error})", undefined) from error
    if isinstance(returned, float) and shape == () and not math.isnan(returned):
        return returned
    result = checks.floats(returned)
    if result is None or (result.shape != shape and not result.size == math.prod(shape) == 1):
        wanted = f"an array of shape {shape}" if shape else "one number"
        given = reprlib.repr(returned) if result is None else f"shape {result.shape}"
        raise complaint(
            f"must return {wanted}, but returned {given}", isinstance(returned, complex)
        )
    if np.isnan(result).any():
        raise complaint("returned NaN", undefined=True)
    return result.reshape(shape)


def as_function(f: Any) -> Function:
    """f itself, or a bare callable wrapped in an Objective."""
    if isinstance(f, Function):
        return f
    return Objective(checks.function("f", f, "f(x), a Quadratic or an Objective"))


def as_problem(f: Any, x0: ArrayLike, box: Box | None) -> tuple[Function, Array, Box]:
    """Check a solver's first arguments, and return the function, the start and the box."""
    function = as_function(f)
    x = checks.vector("x0", x0, function.n)
    box = feasible_box(x, box)
    return function.within(box, x), x, box


def feasible_box(x0: Array, box: Box | None) -> Box:
    """The box at full size, if the start is in it."""
    box = as_box(box, len(x0))
    for i in np.flatnonzero(box.project(x0) != x0):
        raise ValueError(
            f"x0 must be inside the box, but x0[{i}] = {x0[i]} is outside "
            f"[{box.lower[i]}, {box.upper[i]}]."
        )
    return box
