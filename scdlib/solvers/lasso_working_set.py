"""Solve the lasso in rounds: sweep over a few columns, then measure the result on the data."""

import itertools
from typing import NamedTuple

import numpy as np

from scdlib.checks import Array, Indices
from scdlib.progress import progress
from scdlib.solvers.lasso_steps import ROUNDING, is_level, jump, objective_and_gap, sweep
from scdlib.solvers.status import Status

FEWEST_NEW, MOST_NEW = 40, 500  # columns that may join the working set at once
MOST_STALLS = 5  # rounds in a row that fail to lower the objective


class Point(NamedTuple):
    """Coefficients, and what the data say of them."""

    coef: Array
    residual: Array  # y − X coef
    theta: Array  # the same, carried from round to round, so it has the steps that coef rounds away
    correlation: Array  # Xᵀtheta / m
    error: Array  # the rounding error in each correlation


class WorkingSet:
    """A lasso problem and its current point. Only the `members` may have non-zero coefficients.

    y is centred, and so is X − means. `sizes` are the root mean squares of X's columns.
    """

    def __init__(self, X: Array, y: Array, means: Array, sizes: Array) -> None:
        self.X, self.y, self.means, self.sizes = X, y, means, sizes
        self.point = self.measure(np.zeros(len(means)), y, y)
        self.members: Indices = np.empty(0, np.intp)
        self.columns = np.empty(X.T.shape)  # The members' centred columns fill its first rows.
        self.gram = np.empty((0, 0))

    def measure(self, coef: Array, residual: Array, theta: Array) -> Point:
        correlation = (theta @ self.X - theta.sum() * self.means) / len(theta)
        error = ROUNDING * (theta @ theta / len(theta)) ** 0.5 * self.sizes
        return Point(coef, residual, theta, correlation, error)

    @np.errstate(over="ignore", invalid="ignore")
    def solve(self, alpha: float, tol: float, max_iter: int) -> tuple[Status, int]:
        """Minimise from the current point. Return how that ended, and the number of sweeps."""
        nit = stalls = 0
        largest = np.abs(self.point.correlation).max()
        if len(self.means) > len(self.y) and largest > 25 * alpha:
            # So sudden a fall would let in more columns than rows, which must then leave again.
            nit = self.solve(max(5 * alpha, 1e-30 * largest), 0.1, max_iter)[1]
        objective, gap = objective_and_gap(*self.point, alpha)
        for _ in progress(itertools.count(), "rounds of the lasso"):
            if gap <= tol * objective:
                break
            if nit == max_iter or stalls == MOST_STALLS:
                return Status.MAX_ITER if nit == max_iter else Status.STUCK, nit
            others_wait = self.choose_members(alpha)  # Then a rough answer will do.
            aim = gap / objective if others_wait else tol
            trial, sweeps = self.descend(alpha, aim / 4, max_iter - nit)
            nit += sweeps
            trial_objective, trial_gap = objective_and_gap(*trial, alpha)
            stalls = 0 if trial_objective < objective else stalls + 1
            if trial_objective <= 1.001 * objective:  # Any higher, and the Gram matrix has misled.
                self.point, objective, gap = trial, trial_objective, trial_gap
        return Status.CONVERGED, nit

    def choose_members(self, alpha: float) -> bool:
        """Let in the columns that most want to move. Return whether others are left waiting."""
        pull = (np.abs(self.point.correlation) - alpha) / self.sizes
        pull[self.members] = -np.inf
        if (waiting := int(np.count_nonzero(pull > 0))) == 0:
            return False
        used = self.point.coef.nonzero()[0]
        wanted = max(min(len(used) // 2, 2 * waiting), FEWEST_NEW)
        room = min(wanted, MOST_NEW, len(pull) - len(self.members))
        new = np.sort(np.argpartition(-pull, room - 1)[:room])
        if len(self.members) > 2 * len(used) + room:  # Idle members slow every sweep.
            self.members, self.gram, new = used[:0], np.empty((0, 0)), np.append(used, new)
        self.add(new)
        return waiting > room

    def add(self, new: Indices) -> None:
        """Let some columns join, computing only the new part of the Gram matrix."""
        m, k = len(self.y), len(self.members)
        added = self.columns[k : k + len(new)]
        np.subtract(self.X.take(new, axis=1, mode="clip").T, self.means[new, None], out=added)
        gram = np.empty((k + len(new), k + len(new)))
        gram[:k, :k], gram[k:, k:] = self.gram, added @ added.T / m
        gram[k:, :k] = added @ self.columns[:k].T / m
        gram[:k, k:] = gram[k:, :k].T
        self.members, self.gram = np.append(self.members, new), gram

    def descend(self, alpha: float, tol: float, most: int) -> tuple[Point, int]:
        """Minimise over the members, in at most `most` sweeps. Return the point and the sweeps."""
        members, gram, nit = self.members, self.gram, 0
        coef, correlation = self.point.coef[members], self.point.correlation[members]
        allowed, change = tol * alpha + self.point.error[members] / 2, np.zeros(len(members))
        patience = 20 + len(members) // 10  # A jump costs more sweeps as the set grows.
        for _ in range(10):
            before = coef.copy()
            nit += sweep(coef, correlation, gram, alpha, allowed, min(patience, most - nit))
            change += coef - before
            if nit == most or is_level(coef, correlation, alpha, allowed):
                break
            step = jump(coef, correlation, gram, alpha)
            coef, change, correlation = coef + step, change + step, correlation - gram @ step
            if is_level(coef, correlation, alpha, allowed):
                break
        everyone = np.zeros(len(self.means))
        everyone[members] = coef
        columns = self.columns[: len(members)]
        theta = self.point.theta - change @ columns
        return self.measure(everyone, self.y - coef @ columns, theta), nit
