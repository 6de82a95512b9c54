"""Problems that tell the rules of coordinate descent apart, and one that defeats it."""

from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.quadratic import Quadratic


def all_coupled(n: int, delta: float) -> Quadratic:
    """Lee and Wright's A = δI + (1 − δ)11ᵀ: ones on the diagonal, and 1 − δ everywhere else."""
    n = checks.count("n", n, most=5000)
    if not 0 < checks.number("delta", delta) <= 1:
        raise checks.refuse("delta", "above 0 and at most 1", delta)
    return Quadratic(delta * np.eye(n) + (1 - delta))


def contest(n: int = 20) -> dict[str, tuple[Quadratic, Array]]:
    """Three quadratics with their starts. Each has its minimum, 0, at the origin."""
    n = checks.count("n", n, least=2, most=5000)
    curvatures = np.geomspace(1, 100, n)
    pair = np.eye(n)
    pair[:2, :2] = [[20, 19], [19, 20]]
    signs = (-1.0) ** np.arange(n)
    return {
        "uncoupled": (Quadratic(np.diag(curvatures)), signs / np.sqrt(curvatures)),
        "all coupled": (all_coupled(n, 0.5), np.random.default_rng(0).normal(size=n)),
        "stiff pair": (Quadratic(pair), signs * np.linspace(2, 0.5, n)),
    }


class Powell(Function):
    """Powell's f(x) = −x₁x₂ − x₂x₃ − x₃x₁ + Σ max(|xᵢ| − 1, 0)², which is unbounded below.

    `values` and `minimise_along` are exact if x holds fractions.
    """

    n = 3

    def values(self, points: Array) -> Array:
        overhang = np.maximum(abs(points) - 1, 0)
        return (overhang**2 - points * np.roll(points, 1, axis=-1)).sum(axis=-1)

    def gradient(self, x: Array) -> Array:
        return x - x.sum() + 2 * (x - np.clip(x, -1, 1))

    def minimise_along(self, x: Array, i: int, box: Box) -> Any:
        others = x[i - 1] + x[i - 2]
        if others == 0:  # all of [−1, 1] is equally low, so move as little as possible
            return box.clip(np.clip(x[i], -1, 1), i)
        return box.clip(np.sign(others) + others / 2, i)
