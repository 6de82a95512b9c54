"""Exercises on coordinate descent."""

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
from scdlib.figures.style import CD
from scdlib.problems.gallery import valley
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.cd import coordinate_descent
from scdlib.solvers.gd import gradient_descent


def cd_sweep(A: Array, b: Array, x: Array) -> Array:
    x = x.copy()
    for i in range(len(x)):
        x[i] -= (A[i] @ x - b[i]) / A[i, i]
    return x


def stale_slopes(A: Array, b: Array, x: Array) -> Array:
    """Every coordinate used the old x. In CD, each update must see the ones before it."""
    return x - (A @ x - b) / A.diagonal()


def no_curvature(A: Array, b: Array, x: Array) -> Array:
    """Divide each slope by the curvature A[i, i], to land on the bottom of the parabola."""
    for i in range(len(x)):
        x[i] -= A[i] @ x - b[i]
    return x


def own_term_kept(A: Array, b: Array, x: Array) -> Array:
    """(b[i] - A[i] @ x) / A[i, i] is the move, not the new value. Add it to x[i]."""
    for i in range(len(x)):
        x[i] = (b[i] - A[i] @ x) / A[i, i]
    return x


def first_coordinate_only(A: Array, b: Array, x: Array) -> Array:
    """Only the first coordinate moved. Is your `return` inside the loop?"""
    x[0] -= (A[0] @ x - b[0]) / A[0, 0]
    return x


def judge_start(answer: Any) -> str | None:
    start = checks.vector("start", answer, 2)
    f = Quadratic([[2, 1], [1, 2]])
    if not start.any():
        return "That start is the minimum, so neither method has anything to do."
    start /= abs(start).max()  # the race is the same at every scale
    gd = gradient_descent(f, start, tol=0, max_iter=1).fun / f(start)
    cd = coordinate_descent(f, start, tol=0, max_iter=2).fun / f(start)
    if gd < cd - 1e-12:
        return None
    return f"From there GD leaves {gd:.1%} of f and CD leaves {cd:.1%}, so GD is not ahead."


def random_quadratic(rng: Generator) -> tuple:
    n = draws.size(rng)
    return draws.positive_definite(rng, n), draws.signed(rng, n), draws.signed(rng, n)


def own_sweep(sweep: Callable[..., Any]) -> LiveFigure:
    """A reader's CD sweep, drawn over the library's."""
    f = valley(10, 30, centre=(1, 0.5))
    return against_library(
        f,
        CD,
        library=lambda start: coordinate_descent(f, start, max_iter=20).path,
        advance=lambda x, _: sweep(f.A.copy(), f.b.copy(), x),
        steps=10,
    )


EXERCISES = [
    Predict(
        hint="Set $\\nabla_1 f = 2x_1 + x_2$ to zero. Then do the same for $\\nabla_2 f$, "
        "using the new $x_1$.",
        explanation="The first update solves $2x_1 + 4 = 0$, so $x_1 = -2$. "
        "The second solves $-2 + 2x_2 = 0$, so $x_2 = 1$.",
        solution=(-2, 1),
        mistakes=[
            ((-2, -2), "Your second update used the old x₁ = 4. It must use the new one."),
            ((-2, 4), "That is the point after one update. A sweep has two."),
            ((1, -2), "You moved x₂ first. The sweep starts with x₁."),
        ],
    ),
    Implement(
        hint="Loop over `i`. The slope is `A[i] @ x - b[i]` and the curvature is `A[i, i]`. "
        "Write each new value into `x` before you go on.",
        explanation="Each update is Newton's step on one parabola. It is written into `x` at "
        "once, so the next slope is measured at the new point.",
        solution=cd_sweep,
        random_case=random_quadratic,
        cases=[
            (np.array([[2.0, 1], [1, 2]]), np.zeros(2), np.array([4.0, 4])),
            (np.array([[2.0, 1], [1, 3]]), np.array([3.0, -1]), np.array([0.5, 0.5])),
            (np.eye(3) * [3, 4, 5] + 1, np.array([1.0, 2, 3]), np.array([1.0, -1, 2])),
        ],
        mistakes=[stale_slopes, no_curvature, own_term_kept, first_coordinate_only],
        figure=own_sweep,
    ),
    Find(
        hint="GD's step is $1/L = 1/3$. Along which direction is the curvature exactly 3?",
        explanation="The vector $(1, 1)$ is an eigenvector of $A$ with eigenvalue $L = 3$. From "
        "any multiple of it the gradient points straight away from the minimum, and the step "
        "$1/L$ has just the right length. CD has to go round by the stairs. "
        "Starts near that line work too.",
        solution=(1, 1),
        judge=judge_start,
        mistakes=[((0, 0), "is the minimum"), ((1, -1), "GD is not ahead")],
    ),
]
