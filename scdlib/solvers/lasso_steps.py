"""Coordinate descent on the lasso. Start with `soft_threshold` and `coordinate_step`.

With X and y centred and m rows, the steps work on

    gram = XᵀX / m    and    correlation = Xᵀ(y − X coef) / m,

so that one update costs one row of `gram`, however many rows X has. They check nothing.
"""

import numpy as np
from scipy.linalg import lapack

from scdlib.checks import Array
from scdlib.solvers.compiled import compiled

ROUNDING = 8 * np.finfo(float).eps
MOST_DROPPED = 50  # in one jump; each costs a factorisation


@compiled
def soft_threshold(z: float, threshold: float) -> float:
    """Move z towards zero by `threshold`, and stop at zero."""
    if z > threshold:
        return z - threshold
    if z < -threshold:
        return z + threshold
    return 0.0


@compiled
def coordinate_step(j: int, coef: Array, correlation: Array, gram: Array, alpha: float) -> None:
    """Minimise over coef[j] alone, and keep the correlations up to date."""
    curvature = gram[j, j]
    z = correlation[j] + curvature * coef[j]
    best = soft_threshold(z, alpha) / curvature if curvature > 0 else 0.0
    change = best - coef[j]
    coef[j] = best
    if change != 0:
        for k in range(len(coef)):
            correlation[k] -= change * gram[j, k]


@compiled
def sweep(
    coef: Array, correlation: Array, gram: Array, alpha: float, allowed: Array, most: int
) -> int:
    """Update each coordinate in turn, until all are level or `most` times. Return how many."""
    for done in range(1, most + 1):
        for j in range(len(coef)):
            coordinate_step(j, coef, correlation, gram, alpha)
        if is_level(coef, correlation, alpha, allowed):
            return done
    return most


@compiled
def is_level(coef: Array, correlation: Array, alpha: float, allowed: Array) -> bool:
    """Whether no coordinate j has a downhill slope steeper than allowed[j]."""
    for j in range(len(coef)):
        slope = abs(correlation[j] - alpha * np.sign(coef[j])) - (alpha if coef[j] == 0 else 0)
        if slope > allowed[j]:
            return False
    return True


def jump(coef: Array, correlation: Array, gram: Array, alpha: float) -> Array:
    """A step along a narrow valley, where sweeps crawl.

    While no sign changes the lasso is a quadratic, so head for its minimum. A coefficient that
    reaches zero on the way stays there, and the others go on without it.
    """
    step, downhill = np.zeros(len(coef)), correlation - alpha * np.sign(coef)
    for _ in range(min(int(np.count_nonzero(coef)), MOST_DROPPED)):
        free = (coef + step).nonzero()[0]
        hessian = gram.take(free, axis=0).take(free, axis=1)
        hessian.flat[:: len(free) + 1] *= 1 + ROUNDING * len(free)  # in case it is singular
        try:  # NumPy's Cholesky, as SciPy's would wake a second pool of threads to fight the first
            factor = np.linalg.cholesky(hessian)
        except np.linalg.LinAlgError:
            break
        newton = lapack.dpotrs(factor.T, downhill[free])[0]
        crossing = -newton / (coef + step)[free]  # above 1 where the step would cross zero
        first = crossing.argmax()
        step[free] += newton / max(crossing[first], 1)
        if crossing[first] <= 1:
            break
        step[free[first]] = -coef[free[first]]
        downhill *= 1 - 1 / crossing[first]
    return step


@compiled
def objective_and_gap(
    coef: Array, residual: Array, theta: Array, correlation: Array, error: Array, alpha: float
) -> tuple[float, float]:
    """The objective, and its height above the floor that a dual point puts under it.

    That point is `theta`, shrunk until none of its correlations with the columns exceeds alpha.
    Each is forgiven its rounding `error`, or a huge column's would keep the gap open.
    """
    largest, penalty, overlap = alpha, 0.0, 0.0
    for j in range(len(coef)):
        ideal = alpha * np.sign(coef[j])
        value = ideal + soft_threshold(correlation[j] - ideal, error[j])
        largest = max(largest, abs(value))
        penalty, overlap = penalty + coef[j] * ideal, overlap + coef[j] * value
    m, shrink, loss, miss = len(theta), alpha / largest, 0.0, 0.0
    for k in range(m):
        loss, miss = loss + residual[k] ** 2, miss + (residual[k] - shrink * theta[k]) ** 2
    return loss / (2 * m) + penalty, miss / (2 * m) + max(penalty - shrink * overlap, 0)
