"""The test problems that the lessons share."""

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.objective import Objective
from scdlib.problems.quadratic import Quadratic


def valley(kappa: float = 10.0, angle: float = 0.0, centre: ArrayLike = (0, 0)) -> Quadratic:
    """A bowl in two dimensions, with curvature 1 along its floor and `kappa` across it.

    The floor is turned `angle` degrees from the first axis. The minimum is 0, at `centre`.
    """
    turn = np.radians(checks.number("angle", angle))
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    A = rotation * [1.0, checks.positive("kappa", kappa)] @ rotation.T
    bottom = checks.vector("centre", centre, 2)
    return Quadratic(A, A @ bottom, bottom @ A @ bottom / 2)


def rosenbrock(steepness: float = 100.0) -> Objective:
    """f(x) = (1 − x₁)² + steepness·(x₂ − x₁²)², a curved valley with its minimum at (1, 1)."""
    steepness = checks.positive("steepness", steepness)

    def value(x: Array) -> float:
        x1, x2 = x.tolist()
        return (1 - x1) ** 2 + steepness * (x2 - x1**2) ** 2

    def gradient(x: Array) -> list[float]:
        x1, x2 = x.tolist()
        across = 2 * steepness * (x2 - x1**2)
        return [2 * (x1 - 1) - 2 * x1 * across, across]

    f = Objective(value, gradient)
    f.n = 2
    return f


def least_squares(X: ArrayLike, y: ArrayLike) -> Quadratic:
    """f(w) = ‖Xw − y‖² / (2m), half the mean squared error over the m rows of X."""
    X, y = checks.examples(X, y)
    return Quadratic(X.T @ X / len(y), X.T @ y / len(y), float(y @ y) / (2 * len(y)))
