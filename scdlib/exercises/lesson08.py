"""Exercises on the support vector machine and SMO."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from scdlib import checks
from scdlib.checks import Array
from scdlib.exercises import draws
from scdlib.exercises.kinds import Find, Implement, Predict
from scdlib.figures.explorers.street import twelve_points
from scdlib.figures.explorers.svm import stepper
from scdlib.solvers.smo import smo

Pair = tuple[float, float]


def pair_step(K: Array, y: Array, alpha: Array, C: float, i: int, j: int) -> Pair:
    slope = y - K @ (y * alpha)
    rise, q = slope[i] - slope[j], K[i, i] + K[j, j] - 2 * K[i, j]
    delta = rise / q if q > 0 else np.copysign(np.inf, rise)
    low = alpha[j] + alpha[i] - C if y[i] == y[j] else alpha[j] - alpha[i]
    new_j = np.clip(alpha[j] - y[j] * delta, max(low, 0), min(low + C, C))
    return alpha[i] + y[i] * y[j] * (alpha[j] - new_j), new_j


def sum_limits(alpha_i: float, alpha_j: float, C: float) -> Pair:
    return max(0, alpha_i + alpha_j - C), min(C, alpha_i + alpha_j)


def lead_limits(alpha_i: float, alpha_j: float, C: float) -> Pair:
    return max(0, alpha_j - alpha_i), min(C, C + alpha_j - alpha_i)


def mistaken(
    message: str,
    alike: Callable[..., Pair] = sum_limits,
    unlike: Callable[..., Pair] = lead_limits,
    cross: float = -2,
    follow: Callable[..., float] = lambda alpha_i, y_i, delta, taken, C: alpha_i + y_i * taken,
) -> Callable[..., Pair]:
    """A pair step with one part replaced, and the message for a reader who wrote it so."""

    def step(K: Array, y: Array, alpha: Array, C: float, i: int, j: int) -> Pair:
        slope = y - K @ (y * alpha)
        delta = (slope[i] - slope[j]) / (K[i, i] + K[j, j] + cross * K[i, j])
        low, high = (alike if y[i] == y[j] else unlike)(alpha[i], alpha[j], C)
        new_j = min(max(alpha[j] - y[j] * delta, low), high)
        return follow(alpha[i], y[i], delta, y[j] * (alpha[j] - new_j), C), new_j

    step.__doc__ = message
    return step


def no_limits(*_: float) -> Pair:
    return -np.inf, np.inf


def own_limits(alpha_i: float, alpha_j: float, C: float) -> Pair:
    return 0, C


def forwards_only(K: Array, y: Array, alpha: Array, C: float, i: int, j: int) -> Pair:
    """You clip δ from above only. It can be negative too, and then it meets the other walls."""
    beta = y * alpha
    slope, lower, upper = y - K @ beta, np.minimum(y * C, 0), np.maximum(y * C, 0)
    delta = (slope[i] - slope[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
    delta = min(delta, upper[i] - beta[i], beta[j] - lower[j])
    return alpha[i] + y[i] * delta, alpha[j] - y[j] * delta


def returns_beta(K: Array, y: Array, alpha: Array, C: float, i: int, j: int) -> Pair:
    """Those are the new βs. Multiply each by its label to get α."""
    new_i, new_j = pair_step(K, y, alpha, C, i, j)
    return y[i] * new_i, y[j] * new_j


SWAPPED = "When the labels differ, αⱼ − αᵢ stays fixed; when they agree, αᵢ + αⱼ does."
STEP_MISTAKES = [
    mistaken(f"The two cases of the limits are swapped. {SWAPPED}", lead_limits, sum_limits),
    mistaken(f"You use the limits for equal labels every time. {SWAPPED}", unlike=sum_limits),
    mistaken(f"You use the limits for different labels every time. {SWAPPED}", alike=lead_limits),
    mistaken(
        "When the labels differ, your limits have i and j swapped. Those on αⱼ use αⱼ − αᵢ.",
        unlike=lambda alpha_i, alpha_j, C: lead_limits(alpha_j, alpha_i, C),
    ),
    forwards_only,
    returns_beta,
    mistaken("The step is never clipped, so it can leave the box.", no_limits, no_limits),
    mistaken("You keep αⱼ in [0, C], but αᵢ must stay there too.", own_limits, own_limits),
    mistaken(
        "Clipping each α by itself leaves the line Σαy = 0. When one stops, so must the other.",
        own_limits,
        own_limits,
        follow=lambda alpha_i, y_i, delta, taken, C: min(max(alpha_i + y_i * delta, 0), C),
    ),
    mistaken("The curvature lacks its term −2 K[i, j].", cross=0),
    mistaken("In the curvature, 2 K[i, j] is subtracted, not added.", cross=2),
]


def step_cases() -> list[tuple]:
    """Feasible states in which each wall stops a step, with both kinds of pair in both orders."""
    two = np.array([[0.0, 0], [0, 4]]), np.array([-1.0, 1]), np.zeros(2)
    K, y = np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 3]]), np.array([1.0, 1, -1])
    orders = [(0, 2), (2, 0), (0, 1), (1, 0), (1, 2), (2, 1)]
    states = [((0.1, 0.2, 0.3), 0.4), ((0.2, 0.1, 0.3), 2.0), ((3, 0.5, 3.5), 4.0)]
    cases: list[tuple] = [(*two, C, 1, 0) for C in (1.0, 0.25)]
    cases += [(K, y, np.array(alpha), C, *order) for alpha, C in states for order in orders]
    return cases + [(K, -y, np.array([0.1, 0.2, 0.3]), 0.4, *order) for order in orders]


def random_multipliers(rng: Generator, m: int) -> tuple[Array, Array, float]:
    """Labels, and multipliers with Σαy = 0, many of them on a wall. Also returns C."""
    y, C, alpha = draws.labels(rng, m), float(rng.choice([0.25, 1, 2, 64])), np.zeros(m)
    for _ in range(rng.integers(2 * m)):
        pair = [rng.choice(np.flatnonzero(y == label)) for label in (1, -1)]
        alpha[pair] += min(C * rng.choice([0.125, 0.25, 1]), C - alpha[pair].max())
    return y, alpha, C


def random_pair(rng: Generator) -> tuple:
    m = draws.size(rng, 2)
    X, (i, j) = rng.integers(-2, 3, (m, 2)).astype(float), rng.permutation(m)[:2].tolist()
    if rng.random() < 0.1:
        X[j] = X[i]
    return X @ X.T, *random_multipliers(rng, m), i, j


def on_a_level_line(new: Pair, K: Array, y: Array, alpha: Array, C: float, i: int, j: int) -> bool:
    """For equal points with equal labels W is level, so every feasible pair is as good."""
    level = y[i] == y[j] and np.array_equal(K[i], K[j])
    return level and 0 <= min(new) <= max(new) <= C and np.isclose(sum(new), alpha[i] + alpha[j])


def random_slopes(rng: Generator) -> tuple:
    m = draws.size(rng, 2)
    return draws.signed(rng, m), *random_multipliers(rng, m)


def kkt_gap(slope: Array, y: Array, alpha: Array, C: float) -> float:
    can_rise = np.where(y > 0, alpha < C, alpha > 0)
    can_fall = np.where(y > 0, alpha > 0, alpha < C)
    return max(slope[can_rise].max() - slope[can_fall].min(), 0.0)


def labels_ignored(slope: Array, y: Array, alpha: Array, C: float) -> float:
    return max(slope[alpha < C].max() - slope[alpha > 0].min(), 0.0)


def walls_ignored(slope: Array, y: Array, alpha: Array, C: float) -> float:
    """Every point counts in your gap, even one that is against a wall and cannot move."""
    return slope.max() - slope.min()


def directions_swapped(slope: Array, y: Array, alpha: Array, C: float) -> float:
    """Rising and falling are swapped. With y = +1, β is α, and it can rise while α < C."""
    return kkt_gap(slope, -y, alpha, C)


def one_interval(lowest: float) -> Callable[..., float]:
    def gap(slope: Array, y: Array, alpha: Array, C: float) -> float:
        """The limits of β depend on the label: [0, C] for +1, and [−C, 0] for −1."""
        return max(slope[y * alpha < C].max() - slope[y * alpha > lowest * C].min(), 0.0)

    return gap


def judge_extra_point(answer: Any) -> str | None:
    point = checks.vector("point", answer, 2)
    X, y = twelve_points()
    if abs(point).max() > 10:
        return "Keep both coordinates between −10 and 10."
    before = smo(X, y, 1.0, "linear", tol=1e-8)
    if (score := before.decision_function(point[None])[0]) <= 1e-6:
        return f"Its score is {score:.2f}, so it is not on the right side of the boundary."
    after = smo(np.vstack([X, point]), np.append(y, 1), 1.0, "linear", tol=1e-8)
    if after.dual_objective < before.dual_objective + 1e-9:
        return f"Its score is {score:.2f}, so it pays no loss, and the street stays where it was."
    return None


EXERCISES = [
    Predict(
        hint="The constraint makes the two multipliers equal. Write $W$ as a function of that one "
        "number, find its top, and remember the box.",
        explanation="With both multipliers equal to $a$, $w = (2a, 0)$ and $W = 2a - 2a^2$. "
        "The top is at $a = 1/2$, which $C = 10$ allows. With $C = 0.2$ the wall comes first.",
        solution=(0.5, 0.2),
        mistakes=[
            ((0.5, 0.5), "The first is right. But no α may be larger than C."),
            ((10, 0.2), "The second is right. With C = 10, W has its top well before the wall."),
            ((0.25, 0.2), "The second is right. Both multipliers count in Σα, which is 2α."),
            ((1, 0.2), "The second is right. The points are 2 apart, so ‖w‖ = 2α."),
        ],
    ),
    Find(
        hint="Which points pay a hinge loss? It is not only those that are classified wrongly.",
        explanation="Any point with a score between 0 and 1 will do. It is classified correctly, "
        "but it stands in the street and pays a loss, so the street shifts. "
        "Only a point with a score of at least 1 changes nothing.",
        solution=(0.2, 0.2),
        judge=judge_extra_point,
        mistakes=[((3, 3), "pays no loss"), ((-1, -1), "not on the right side")],
    ),
    Implement(
        hint="The slopes are `y - K @ (y * alpha)`, and the unclipped value is "
        "`alpha[j] - y[j] * delta`. Different labels fix $D = \\alpha_j - \\alpha_i$. For which "
        "$\\alpha_j$ is $\\alpha_j - D$ in $[0, C]$? If $q = 0$, `delta` is `np.inf` or `-np.inf`.",
        explanation="This is the step as Platt wrote it, with one pair of limits for each diagonal "
        "of the square. Working with $\\beta$, as `move_pair` does, makes the two cases one.",
        solution=pair_step,
        random_case=random_pair,
        allows=on_a_level_line,
        cases=step_cases(),
        mistakes=STEP_MISTAKES,
        figure=lambda step: stepper(*twelve_points(), own_step=step).set(frame=4),
    ),
    Implement(
        hint="The slopes belong to $\\beta = y\\alpha$. If $y_k = -1$ and $\\alpha_k = 0$, "
        "can $\\beta_k$ rise?",
        explanation="When $y_k = -1$, raising $\\beta_k$ lowers $\\alpha_k$, so the two tests "
        "trade places. The faulty version can report a large gap at the optimum.",
        solution=kkt_gap,
        random_case=random_slopes,
        bug=labels_ignored,
        cases=[
            (np.array(slope), np.array([1.0, 1, -1, -1]), np.array(alpha), C)
            for slope, alpha, C in [
                ([0.5, -1, 0.5, 2], [0.5, 0, 0.5, 0], 1.0),
                ([1.0, 3, -2, 0.5], [0.0, 2, 2, 0], 2.0),
                ([-1.0, 0.5, 2, 4], [1.0, 0.5, 0.5, 1], 1.0),
                ([2.0, 1, -1, -3], [1.0, 1, 1, 1], 1.0),
            ]
        ],
        mistakes=[walls_ignored, directions_swapped, one_interval(0), one_interval(-1)],
    ),
]
