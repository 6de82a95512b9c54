"""Exercises on gradient descent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from scdlib import checks
from scdlib.checks import Array
from scdlib.exercises import draws
from scdlib.exercises.kinds import Find, Implement, Predict
from scdlib.figures.explorers.own_code import against_library
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import GD
from scdlib.problems.gallery import valley
from scdlib.solvers.gd import gradient_descent

Partial = Callable[[Array, int], float]


def gd_step(partial: Partial, x: Array, step: float) -> Array:
    gradient = np.array([partial(x, i) for i in range(len(x))])
    return x - step * gradient


def one_after_another(partial: Partial, x: Array, step: float) -> Array:
    """You updated the coordinates one after another, so later slopes saw a changed x.
    GD measures every slope at the same point first."""
    for i in range(len(x)):
        x[i] -= step * partial(x, i)
    return x


def uphill(partial: Partial, x: Array, step: float) -> Array:
    """The gradient points uphill, so subtract it."""
    return gd_step(partial, x, -step)


def no_step(partial: Partial, x: Array, step: float) -> Array:
    """Multiply the gradient by `step`."""
    return gd_step(partial, x, 1)


def coupled(x: Array, i: int) -> float:
    """the partial derivatives of (Σxᵢ² + (Σxᵢ)²)/2"""
    return x[i] + sum(x)


def quartic(x: Array, i: int) -> float:
    """the partial derivatives of (Σxᵢ)⁴/4"""
    return sum(x) ** 3


def projected_step(x: Array, gradient: Array, step: float, lower: float, upper: float) -> Array:
    return np.clip(x - step * gradient, lower, upper)


def projected_too_soon(x: Array, gradient: Array, step: float, lower: float, upper: float) -> Array:
    return np.clip(x, lower, upper) - step * gradient


def projected_move(x: Array, gradient: Array, step: float, lower: float, upper: float) -> Array:
    """The box limits the new point, not the move."""
    return x - np.clip(step * gradient, lower, upper)


def one_wall(x: Array, gradient: Array, step: float, lower: float, upper: float) -> Array:
    """The box has an upper wall too."""
    return np.maximum(x - step * gradient, lower)


def judge_start(answer: Any) -> str | None:
    start = checks.vector("start", answer, 2)
    if not start.any():
        return "That start is the minimum itself. Find another."
    across = (start / 2).sum()
    if abs(across) <= 1e-12 * abs(start).max():
        return None
    return f"That start has {across:.3g} times (1, 1) in it, and each step multiplies that by −1.4."


def random_slopes(rng: Generator) -> tuple:
    return (
        (coupled, quartic)[rng.integers(2)],
        draws.signed(rng, draws.size(rng)),
        draws.positive(rng),
    )


def random_box(rng: Generator) -> tuple:
    (lower,), (upper,), _ = draws.box_and_point(rng, 1)
    x, gradient = draws.signed(rng, 2, draws.size(rng))
    return np.clip(x, lower, upper), gradient, draws.positive(rng), lower, upper


def own_step(gd_step: Callable[..., Any]) -> LiveFigure:
    """A reader's GD step, drawn over the library's."""
    f = valley(4, 30)
    return against_library(
        f,
        GD,
        library=lambda start: gradient_descent(f, start, 0.4, max_iter=12).path,
        advance=lambda x, _: gd_step(f.partial, x, 0.4),
        steps=12,
    )


EXERCISES = [
    Predict(
        hint="Write $f$ as $\\frac12 x^\\top A x$. Mind the $\\frac12$. What is $L$?",
        explanation="Here $A = \\mathrm{diag}(2, 10)$, so $L = 10$ and the limit is $2/L = 0.2$.",
        solution=0.2,
        mistakes=[
            (0.4, "The curvature of 5x₂² is its second derivative, 10."),
            (0.1, "That is 1/L, the safe step. GD survives longer ones."),
            (1.0, "That is 2/μ. The stiffest direction blows up first."),
        ],
    ),
    Implement(
        hint="First collect `partial(x, i)` for every `i` in an array. Only then change `x`.",
        explanation="All the slopes are measured at the old point, and then all the coordinates "
        "move together.",
        solution=gd_step,
        random_case=random_slopes,
        cases=[
            (coupled, np.array([1.0, 1.0]), 0.25),
            (coupled, np.array([2.0, -3.0]), 0.1),
            (quartic, np.array([1.0, 0.5, -0.25]), 0.3),
        ],
        mistakes=[one_after_another, uphill, no_step],
        figure=own_step,
    ),
    Implement(
        hint="Which point has to be in the box: the old one or the new one?",
        explanation="The old point is in the box already, so clipping it does nothing. Step first, "
        "then project.",
        solution=projected_step,
        random_case=random_box,
        cases=[
            (np.array([0.5, 0.5]), np.array([2.0, -0.5]), 0.5, 0.0, 1.0),
            (np.array([1.0, 0.0, -1.0]), np.array([-9.0, 1.0, -1.0]), 0.25, -2.0, 2.0),
        ],
        bug=projected_too_soon,
        mistakes=[projected_move, one_wall],
    ),
    Find(
        hint="The eigenvectors of $A$ are $(1, 1)$ and $(1, -1)$. Work out $1 - \\eta\\lambda$ "
        "for each.",
        explanation="The factors are $-1.4$ along $(1, 1)$ and $0.2$ along $(1, -1)$. A start "
        "with no part along $(1, 1)$ has nothing that can grow. It is a knife-edge: the smallest "
        "nudge off that line, even a rounding error, grows until GD diverges.",
        solution=(1, -1),
        judge=judge_start,
        mistakes=[((0, 0), "minimum itself"), ((1, 0), "multiplies that by")],
    ),
]
