"""The quadratic, on which every step has a closed form."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.problems.box import Box
from scdlib.problems.function import EPSILON, FAR, Function


class Quadratic(Function):
    """f(x) = ½ xᵀAx − bᵀx + constant.

    Parameters
    ----------
    A
        A symmetric matrix. It may be singular, zero or indefinite.
    b
        A vector, or one number for all coordinates.
    constant
        Added to every value.
    """

    n: int
    coordinate_L: Array

    def __init__(self, A: ArrayLike, b: ArrayLike = 0.0, constant: float = 0.0) -> None:
        A, b = checks.array("A", A, ndim=2), checks.array("b", b)
        if A.shape[0] != A.shape[1]:
            raise ValueError(f"A must be a square matrix, but has shape {A.shape}.")
        size = np.sqrt(abs(A.diagonal()))
        for i, j in np.argwhere(abs(A - A.T) > 1e-6 * (np.outer(size, size) + abs(A))):
            raise ValueError(
                f"A must be symmetric, but A[{i}, {j}] = {A[i, j]} and A[{j}, {i}] = {A[j, i]}."
            )
        self.n = len(A)
        self.A = (A + A.T) / 2
        self.b = checks.one_each("b", b, self.n)
        self.constant = checks.number("constant", constant)
        self.coordinate_L = abs(self.A.diagonal())

    def __repr__(self) -> str:
        return f"Quadratic(n={self.n})"

    @cached_property
    def eigenvalues(self) -> Array:
        """The eigenvalues of A, smallest first."""
        return np.asarray(np.linalg.eigvalsh(self.A), float)

    @cached_property
    def L(self) -> float:  # type: ignore[override]
        """The largest curvature in any direction."""
        return float(abs(self.eigenvalues).max())

    @cached_property
    def units(self) -> Array:
        """The length along each coordinate that puts ±1 or 0 on the diagonal of A."""
        return 1 / np.sqrt(np.where(self.coordinate_L > 0, self.coordinate_L, 1.0))

    @cached_property
    def least_curvature(self) -> float:
        """The smallest eigenvalue in those units, or exactly 0 if it is only rounding error."""
        curvatures = np.linalg.eigvalsh(self.A * np.outer(self.units, self.units))
        least, size = curvatures[0], abs(curvatures).max()
        return 0.0 if -1e-12 * size <= least <= 10 * self.n * EPSILON * size else float(least)

    def values(self, points: Array) -> Array:
        return np.vecdot(points @ self.A / 2 - self.b, points) + self.constant

    def value_given(self, x: Array, gradient: Array) -> float:
        return float((gradient - self.b) @ x) / 2 + self.constant

    def gradient(self, x: Array) -> Array:
        return self.A @ x - self.b

    def partial(self, x: Array, i: int) -> float:
        return float(self.A[i] @ x - self.b[i])

    def partials(self, points: Array, i: Indices) -> Array:
        return np.vecdot(self.A.take(i, axis=0), points) - self.b[i]

    def change(self, x: Array, new: Array, gradient: Array | None = None) -> float:
        return float(self.gradient((x + new) / 2) @ (new - x))

    def gradient_after(self, x: Array, gradient: Array, i: int, move: float) -> Array:
        return gradient + move * self.A[i]

    def overshoots(self, step: Any, together: bool) -> bool:
        if not together:
            return bool((step * self.A.diagonal()).max() > 2)
        if np.isscalar(step):
            return bool(self.eigenvalues[-1] * step > 2)
        return Quadratic(np.sqrt(np.outer(step, step)) * self.A).overshoots(1.0, together)

    def falls_for_ever(self, x: Array, direction: Array) -> bool:
        bending = direction @ self.A @ direction
        rounding = self.n * EPSILON * (self.coordinate_L @ direction**2)
        if abs(bending) > rounding:
            return bool(bending < 0)
        # Rounding can hide a slight bend, but then the slope is slight too.
        pull = abs(self.b) + abs(self.A @ x)
        return bool(self.gradient(x) @ direction < -1e-6 * pull @ abs(direction))

    def minimise_along(self, x: Array, i: int, box: Box) -> float:
        if self.A[i, i] != 0:
            return super().minimise_along(x, i, box)
        slope = self.partial(x, i)  # f is a straight line, so go to its lower end
        return box.clip(-np.sign(slope) * 2 * FAR, i) if slope else x[i]
