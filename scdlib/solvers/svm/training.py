"""Drive the SMO loop in rounds, and say how it ended.

A round picks a working set, climbs on those points alone, and then corrects the slopes of all the
others at once. So large data never needs its whole kernel matrix.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.solvers.status import Status, Verdict
from scdlib.solvers.svm.dual import Dual, box, movable_slopes
from scdlib.solvers.svm.kernels import LARGEST, Kernel
from scdlib.solvers.svm.working_set import FEW_POINTS, Chooser, Rows

MAX_TRACED_STEPS = 1_000_000
DEFAULT_STEPS, DEFAULT_STEPS_FOR_OWN_RULE = 30_000_000, 100_000
ROUND_WORK = 200_000  # slopes updated before it pays to look for a smaller set
PATIENCE = 1e9  # slopes updated: a few seconds, but counted so that every machine stops alike
LONGEST_ROUND = 50_000  # steps, as compiled code cannot be interrupted
REVIEW_EVERY = 5_000  # steps
EPSILON = float(np.finfo(float).eps)
SCALE_HINT = "Scale the features (with StandardScaler, say) or lower C."


@dataclass
class Training:
    """The arguments of `smo`, and β with its slopes so far. `loop` is `smo_loop` with its rule."""

    kernel: Kernel
    y: Array
    loop: Callable[..., Any]
    C: float
    tol: float
    rule: Any
    working_sets: bool
    max_iter: int | None
    trace: bool

    def __post_init__(self) -> None:
        m = len(self.y)
        self.C, self.tol = checks.positive("C", self.C), checks.positive("tol", self.tol)
        if self.C > LARGEST:
            raise checks.refuse("C", f"a positive number up to {LARGEST:g}", self.C)
        self.is_compiled = self.rule == "second-order"
        self.working_sets = checks.flag("working_sets", self.working_sets) and self.is_compiled
        name, most = "max_iter", 100 * checks.MAX_STEPS
        if checks.flag("trace", self.trace):
            name = "With trace=True, max_iter"
            most = min(MAX_TRACED_STEPS, checks.MAX_STORED_NUMBERS // m - 1)
        self.limit = min(most, DEFAULT_STEPS_FOR_OWN_RULE if callable(self.rule) else DEFAULT_STEPS)
        if self.max_iter is not None:
            self.limit = checks.count(name, self.max_iter, least=0, most=most)
        self.lower, self.upper = box(self.y, self.C)
        self.beta, self.slope, self.aim = np.zeros(m), self.y.copy(), max(self.tol, EPSILON)
        self.nit, self.work, self.gave_up, self.records = 0, 0, False, [np.empty((0, 6))]

    def rounds(self) -> Iterator[None]:
        """Climb until the KKT gap, recomputed from β, is at most tol, or the run has to stop."""
        rows, chooser = Rows(self.kernel, whole=not self.working_sets), Chooser(self.kernel)
        for _ in range(5):  # Later attempts are for when rounding has misled an earlier one.
            while self.nit < self.limit and self.climb(rows, chooser):
                yield
            self.recompute_slopes(rows)
            if self.nit == self.limit or self.kkt_gap() <= self.tol:
                return

    def climb(self, rows: Rows, chooser: Chooser) -> bool:
        """One round. Return whether another is worth a try."""
        rising, falling = movable_slopes(self.beta, self.slope, self.lower, self.upper)
        highest, lowest, m = rising.max(), falling.min(), len(self.y)
        if not highest - lowest > self.aim:
            return False
        # Leave out the points at a bound that no partner could pull off it.
        chosen: Indices = ((rising >= lowest) | (falling <= highest)).nonzero()[0]
        if not self.working_sets:
            chosen, goal, most = np.arange(m), 0.0, REVIEW_EVERY
        elif len(chosen) <= max(FEW_POINTS, 2 * chooser.newcomers):
            goal, most = 0, (ROUND_WORK + 50 * m) // len(chosen) + 2 * len(chosen)
        else:
            chosen = chooser.choose(rising, falling, self.nit)
            goal, most = (highest - lowest) / 7, 20 * len(chosen)

        K, old = rows.among(chosen), self.beta[chosen]
        lower, upper = self.lower[chosen], self.upper[chosen]
        dual = Dual(K, old.copy(), self.slope[chosen], lower, upper, old < upper, old > lower)
        most = min(most, LONGEST_ROUND, self.limit - self.nit)
        steps = self.loop(dual, tol=max(goal, self.aim), max_steps=most)
        self.beta[chosen], moved = dual.beta, (dual.beta != old).nonzero()[0]
        self.slope -= rows.times(chosen[moved], (dual.beta - old)[moved])
        self.nit += len(steps)
        self.work += len(steps) * (len(chosen) + (100 if self.is_compiled else 5_000))
        if self.trace:
            self.records.append(record := np.reshape(steps, (-1, 6)))
            record[:, :2] = chosen[record[:, :2].astype(np.intp)]
        if self.nit % REVIEW_EVERY < len(steps):
            self.review()
        return len(steps) > 0

    def recompute_slopes(self, rows: Rows) -> None:
        """Work out the slopes afresh, from β.

        If kernel rows are missing, skip those too far from both extremes for rounding to matter.
        """
        kernel, support = self.kernel, self.beta.nonzero()[0]
        if len(rows.stored) and (rows.slot[support] < 0).any():
            rising, falling = movable_slopes(self.beta, self.slope, self.lower, self.upper)
            low, high = sorted([rising.max(), falling.min()])
            margin = self.aim + 1e-11 * self.nit * self.C * np.abs(kernel.diagonal).max()
            near = (rising >= low - margin) | (falling <= high + margin)
            if 4 * near.sum() < len(near):
                points, weights = kernel.points[support], self.beta[support]
                self.slope[near] = self.y[near] - kernel.times(kernel.points[near], points, weights)
                return
        self.slope = self.y - rows.times(support, self.beta[support])

    def review(self) -> None:
        """Aim no lower than the rounding error in a slope, and give up on a run that is stalled."""
        sizes = np.sqrt(np.abs(self.kernel.diagonal)) * (self.beta != 0)
        self.aim = max(self.tol, EPSILON * (1 + sizes.max() * np.hypot.reduce(sizes * self.beta)))
        tried_long = self.max_iter is None and self.work > PATIENCE and self.nit > 1000 * len(sizes)
        if tried_long and self.kkt_gap() > 1:  # It is 2 at the start.
            self.limit, self.gave_up = self.nit, True

    def kkt_gap(self) -> float:
        rising, falling = movable_slopes(self.beta, self.slope, self.lower, self.upper)
        return float(rising.max() - falling.min())

    def verdict(self, gap: float) -> Verdict:
        if not self.kernel.seems_valid(self.beta.nonzero()[0]):
            return Status.STUCK, (
                "The kernel is not positive semi-definite on these points, "
                "so a small KKT gap does not mark an optimum."
            )
        if gap <= self.tol:
            return Status.CONVERGED, f"The KKT gap is at most tol = {self.tol:g}."
        left, steps = (
            f"with a KKT gap of {gap:.2g}, above tol = {self.tol:g}.",
            f"{self.nit:,} steps",
        )
        if self.nit < self.limit:
            return (
                Status.STUCK,
                f"Rounding error stopped progress {left} {SCALE_HINT} Or raise tol.",
            )
        if self.gave_up:
            return Status.MAX_ITER, f"Gave up after {steps} {left} {SCALE_HINT} Or set max_iter."
        hint = "Check that rule picks pairs that can move." if callable(self.rule) else SCALE_HINT
        return Status.MAX_ITER, f"Stopped at the limit of {steps} (max_iter) {left} {hint}"
