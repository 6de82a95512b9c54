"""Exercises on kinks and the lasso."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from scdlib import checks
from scdlib.checks import Array
from scdlib.exercises import draws
from scdlib.exercises.kinds import Find, Implement, Predict
from scdlib.figures import style
from scdlib.figures.explorers.lasso import UPDATES, draw_landscape, pair, threshold_axes
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import CD, Look
from scdlib.solvers import lasso_steps


# The solution is shown for pasting, so it cannot be the library's compiled function.
def soft_threshold(z: float, threshold: float) -> float:
    if z > threshold:
        return z - threshold
    if z < -threshold:
        return z + threshold
    return 0.0


def hard(z: float, threshold: float) -> float:
    """That is hard thresholding. A z that survives must also move towards zero."""
    return z if abs(z) > threshold else 0.0


def positive_only(z: float, threshold: float) -> float:
    """A z below −threshold survives too, and stays negative."""
    return max(z - threshold, 0.0)


def sign_lost(z: float, threshold: float) -> float:
    """The size is right, but the result must have the sign of z."""
    return max(abs(z) - threshold, 0.0)


def overshoots(z: float, threshold: float) -> float:
    """A small z went through zero and out on the other side. It must stop at zero."""
    return z - np.sign(z) * threshold


def always_subtracts(z: float, threshold: float) -> float:
    """A negative z moves up towards zero, so the threshold is added to it."""
    return z - threshold if abs(z) > threshold else 0.0


def judge_point(answer: Any) -> str | None:
    x = checks.vector("point", answer, 2)
    if np.allclose(x, (1, -1), rtol=0, atol=1e-9):
        return "That is the minimum. Find a point where CD stops too soon."
    if abs(x.sum()) <= 1e-12:
        return None
    return f"Moving x₁ to {0 - x[1]:g}, where the first term is zero, lowers f."


def lasso_update(X: Array, y: Array, w: Array, j: int, penalty: float) -> float:
    curvature = X[:, j] @ X[:, j] / len(y)
    z = X[:, j] @ (y - X @ w) / len(y) + curvature * w[j]
    return np.sign(z) * max(abs(z) - penalty, 0) / curvature


def divides_first(X: Array, y: Array, w: Array, j: int, penalty: float) -> float:
    return lasso_update(X, y, w, j, penalty * np.mean(X[:, j] ** 2))


def never_divides(X: Array, y: Array, w: Array, j: int, penalty: float) -> float:
    """The threshold is right now. The result must still be divided by the curvature."""
    return lasso_update(X, y, w, j, penalty) * np.mean(X[:, j] ** 2)


def divides_twice(X: Array, y: Array, w: Array, j: int, penalty: float) -> float:
    """You now divide by the curvature both before and after. Once is enough."""
    return divides_first(X, y, w, j, penalty) / np.mean(X[:, j] ** 2)


def random_pull(rng: Generator) -> tuple:
    z, threshold = draws.signed(rng, 2) * draws.positive(rng)
    return float(z), float(abs(threshold))


def random_table(rng: Generator) -> tuple:
    m, n = draws.size(rng), draws.size(rng)
    X, j = draws.signed(rng, m, n), int(rng.integers(n))
    X[0, j] = draws.positive(rng)  # the column is not all zeros
    return X, draws.signed(rng, m), draws.signed(rng, n), j, abs(draws.signed(rng))


TABLE, TARGETS = np.array([[2.0, 0.5], [0, -1], [-2, 0.5]]), np.array([3.0, 1, -4])


def own_threshold(threshold: Callable[[float, float], float]) -> LiveFigure:
    """A reader's soft threshold: its graph, and the lasso path that it drives."""
    live = LiveFigure("A lasso path driven by your soft threshold, and that function's graph.", 2)
    (plane, graph), pulls = live.axes, np.linspace(-3, 3, 121)
    X = np.array([[1, 1.4], [1, -0.2], [-1, 0.2], [-1, -1.4]])
    y, gram = X @ [2, 0.5], X.T @ X / len(X)
    theirs, yours = Look("scdlib", CD.colour), Look("yours", style.INK, "x", "--")
    draw_landscape(live, X, y)
    threshold_axes(graph, "S(z, λ)")
    style.legend(live.figure, theirs, yours)

    @live.layer
    def both(penalty: float, path: Array) -> str:
        points = np.tile(path[0], (len(path), 1))
        for t in range(UPDATES):
            j, w = t % 2, points[t]
            pull = X[:, j] @ (y - X @ w) / len(X) + gram[j, j] * w[j]
            points[t + 1 :, j] = threshold(float(pull), penalty) / gram[j, j]
        style.trail(plane, path, theirs, lw=3)
        style.trail(plane, points, yours, ms=6, lw=1)
        style.curve(
            graph, pulls, [lasso_steps.soft_threshold(z, penalty) for z in pulls], theirs, lw=3
        )
        style.curve(graph, pulls, [threshold(z, penalty) for z in pulls.tolist()], yours, lw=1)
        return f"After {UPDATES} updates yours is at {pair(points[-1])}, scdlib at {pair(path[-1])}"

    return live


EXERCISES = [
    Predict(
        hint="Match each with $\\tfrac12 L u^2 - zu + \\lambda|u|$. Is $|z|$ above $\\lambda$?",
        explanation="Both have $L = 2$ and $\\lambda = 3$. The first has $z = 7$, so "
        "$u = (7 - 3)/2 = 2$. The second has $z = -2$, too weak a pull to leave the kink.",
        solution=(2, 0),
        mistakes=[
            ((4, 0), "The curvature of u² is 2. Divide by it."),
            ((0.5, 0), "You divided z by the curvature first. Threshold it, then divide."),
            ((3.5, -1), "Those are the bottoms without the kink."),
            ((2, 0.5), "The second went past zero. The kink stops it there."),
        ],
    ),
    Implement(
        hint="There are three cases: `z > threshold`, `z < -threshold`, and in between.",
        explanation="The penalty cancels up to `threshold` of the pull, from either side. In one "
        "line it is `np.sign(z) * max(abs(z) - threshold, 0)`.",
        solution=soft_threshold,
        random_case=random_pull,
        cases=[
            (3.0, 1.0),
            (-3.0, 1.0),
            (0.5, 1.0),
            (-0.2, 0.5),
            (2.0, 2.0),
            (-1.5, 0.0),
            (0.0, 1.0),
        ],
        mistakes=[hard, positive_only, sign_lost, overshoots, always_subtracts],
        figure=own_threshold,
    ),
    Find(
        hint="There are two creases. On which one does every move along an axis cost more than "
        "the other term can give back?",
        explanation="On the line $x_1 + x_2 = 0$, moving one coordinate by $t$ adds $2|t|$ to the "
        "first term and takes at most $|t|$ from the second. So CD sticks anywhere on that line, "
        "though only $(1, -1)$ is the minimum.",
        solution=(0, 0),
        judge=judge_point,
        mistakes=[((1, -1), "is the minimum"), ((2, 0), "Moving x₁ to 0, where")],
    ),
    Implement(
        hint="Compare the last line with $S(z, \\lambda)/L_j$. When are the two the same?",
        explanation="The code thresholded $z/L_j$ by $\\lambda$, which is right only if $L_j = 1$, "
        "as it is for standardised columns. Threshold first and then divide, or divide the "
        "threshold too. Test numerical code on data whose scales are not 1.",
        solution=lasso_update,
        random_case=random_table,
        cases=[
            (np.array([[2.0], [-2]]), np.array([4.0, -4]), np.zeros(1), 0, 1.0),
            (TABLE, TARGETS, np.array([0.5, 1]), 0, 0.5),
            (TABLE, TARGETS, np.array([0.5, 1]), 1, 0.2),
            (TABLE, TARGETS, np.array([0.5, 1]), 1, 0.8),
        ],
        mistakes=[never_divides, divides_twice],
        bug=divides_first,
    ),
]
