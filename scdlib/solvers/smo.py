"""Sequential minimal optimisation (SMO): train a support vector machine two multipliers at a time.

With labels yₖ = ±1 and βₖ = yₖαₖ, the dual problem is

    maximise  W = yᵀβ − ½ βᵀKβ   subject to   Σβₖ = 0   and   lowerₖ ≤ βₖ ≤ upperₖ,

where the box is [0, C] if yₖ = 1 and [−C, 0] if not. The sum must stay zero, so a step raises one
βᵢ and lowers another βⱼ by the same amount. That climbs whenever slopeᵢ > slopeⱼ, where
slope = y − Kβ is the gradient of W. SMO chooses such a pair, moves it, and repeats.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array, Seed
from scdlib.progress import progress
from scdlib.solvers.compiled import TIE, Mask, argmax, compilable, compiled
from scdlib.solvers.svm import inputs
from scdlib.solvers.svm.dual import Dual
from scdlib.solvers.svm.inputs import Pair, Rule
from scdlib.solvers.svm.kernels import Kernel
from scdlib.solvers.svm.model import Model
from scdlib.solvers.svm.training import Training


@compilable
def smo_loop(dual: Dual, rule: Rule, tol: float, max_steps: int) -> list[Any]:
    """Choose a pair and move it, until no pair can climb. Return a record of the steps."""
    K, beta, slope, _, _, can_rise, can_fall = dual
    steps: list[Any] = []
    while len(steps) < max_steps and can_climb(slope, can_rise, can_fall, tol):
        i, j = rule(slope, can_rise, can_fall, K)
        unclipped, step = move_pair(dual, i, j)
        steps.append((i, j, unclipped, step, beta[i], beta[j]))
    return steps


@compiled
def move_pair(dual: Dual, i: int, j: int) -> tuple[float, float]:
    """Raise βᵢ and lower βⱼ to the top of W's parabola, or as far as the box allows."""
    K, beta, slope, lower, upper, can_rise, can_fall = dual
    unclipped = (slope[i] - slope[j]) / curvature(K, i, j)
    room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
    step = min(unclipped, room_i, room_j)
    beta[i] = upper[i] if reaches(step, room_i) else beta[i] + step
    beta[j] = lower[j] if reaches(step, room_j) else beta[j] - step
    for k in (i, j):
        can_rise[k], can_fall[k] = beta[k] < upper[k], beta[k] > lower[k]
    for k in range(len(slope)):
        slope[k] -= step * (K[i, k] - K[j, k])
    return unclipped, step


@compiled
def curvature(K: Array, i: int, j: int) -> float:
    """How sharply W bends along the pair's line. The floor sends equal points to a wall."""
    floor = 1e-14 * abs(K[i, i]) + 1e-150
    return max(K[i, i] + K[j, j] - 2 * K[i, j], floor)


@compiled
def reaches(step: float, room: float) -> bool:
    """Whether a step ends on a wall, or would but for rounding."""
    return step >= room * (1 - 1e-14)


@compiled
def can_climb(slope: Array, can_rise: Mask, can_fall: Mask, tol: float) -> bool:
    """Whether the KKT gap is above tol. The first few points usually show that it is."""
    highest, lowest = -np.inf, np.inf
    for k in range(len(slope)):
        if can_rise[k]:
            highest = max(highest, slope[k])
        if can_fall[k]:
            lowest = min(lowest, slope[k])
        if highest - lowest > max(tol, TIE * abs(highest)):
            return True
    return False


def max_violating(slope: Array, can_rise: Mask, can_fall: Mask, K: Array) -> Pair:
    """The highest slope that can rise, and the lowest that can fall."""
    return argmax(slope, among=can_rise), argmax(-slope, among=can_fall)


@compilable
def second_order(slope: Array, can_rise: Mask, can_fall: Mask, K: Array) -> Pair:
    """The highest slope that can rise, and the partner whose unclipped step gains most."""
    i = argmax(slope, among=can_rise)
    gain = np.empty(len(slope))
    for j in range(len(slope)):
        gain[j] = max(slope[i] - slope[j], 0) ** 2 / (2 * curvature(K, i, j))
    return i, argmax(gain, among=can_fall)


def random_pair(slope: Array, can_rise: Mask, can_fall: Mask, K: Array, rng: Any) -> Pair:
    """A random point that can rise with profit, then a random partner that makes it so."""
    i = rng.choice(np.flatnonzero(can_rise & (slope > slope[can_fall].min())))
    return i, rng.choice(np.flatnonzero(can_fall & (slope < slope[i])))


RULES = {"second-order": second_order, "max-violating": max_violating, "random": random_pair}


@compiled
def default_loop(dual: Dual, tol: float, max_steps: int) -> Array:
    """The loop with the default rule, as machine code. With other rules it runs in Python."""
    steps = smo_loop(dual, second_order, tol, max_steps)
    return np.array(steps) if steps else np.empty((0, 6))


def smo(
    X: Any,
    y: Any,
    C: float = 1.0,
    kernel: str | Callable[[Array, Array], Any] = "rbf",
    gamma: float | str = "scale",
    tol: float = 1e-3,
    *,
    degree: int = 3,
    coef0: float = 0.0,
    rule: str | Rule = "second-order",
    working_sets: bool = True,
    max_iter: int | None = None,
    trace: bool = False,
    rng: Seed = None,
) -> Model:
    """Train a two-class support vector machine by sequential minimal optimisation.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix
        One row for each point.
    y : array
        One label for each point, with two distinct values. The larger counts as +1.
    C : float
        The price of a unit of hinge loss, and so the upper limit on each α.
    kernel : "rbf", "linear", "poly" or function
        exp(−γ‖a − b‖²), a·b, (γ a·b + coef0)^degree, or ``kernel(A, B)``, which returns the
        matrix of values between the rows of A and the rows of B.
    gamma : float, "scale" or "auto"
        "scale" is 1 / (features × variance of X), and "auto" is 1 / features.
    tol : float
        Stop when the KKT gap is at most this.
    degree, coef0 : int, float
        The polynomial kernel's power and constant.
    rule : "second-order", "max-violating", "random" or function
        How to choose a pair. ``rule(slope, can_rise, can_fall, K)`` returns two different
        indices, in either order. It is given read-only arrays.
    working_sets : bool
        Whether the second-order rule may search a few promising points at a time, on large data.
        Use False to compare its step count with those of other rules, which see every point.
    max_iter : int, optional
        The most pair steps to take. Reaching a limit that you set gives no warning. By
        default, a run that is getting nowhere gives up after a few seconds, and warns.
    trace : bool
        Whether to record every step in ``model.trace``. The steps stay the same.
    rng : int or Generator, optional
        The seed of the "random" rule.

    Returns
    -------
    Model
        ``success`` is True only if the KKT gap, recomputed from α, is at most `tol`.
    """
    points = checks.matrix("X", X)
    y, classes = inputs.signs_and_classes(y, len(points))
    choose: Callable[..., Pair]
    if callable(rule):
        choose = inputs.checked_rule(rule)
    else:
        choose = RULES[checks.option("rule", rule, RULES, also=inputs.RULE_SIGNATURE)]
    if rng is not None:
        rng = checks.generator(rng)
    if choose is random_pair:
        choose = partial(random_pair, rng=np.random.default_rng(rng))
    loop = default_loop if choose is second_order else partial(smo_loop, rule=choose)
    K = Kernel(points, kernel, gamma, degree, coef0)
    training = Training(K, y, loop, C, tol, rule, working_sets, max_iter, trace)
    for _ in progress(training.rounds(), "rounds of SMO"):
        pass
    return Model(training, classes, getattr(X, "columns", []))
