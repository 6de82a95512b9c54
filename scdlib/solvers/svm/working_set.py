"""What SMO needs on large data: a few promising points at a time, and stored kernel rows."""

import numpy as np

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.solvers.compiled import compiled
from scdlib.solvers.svm.kernels import Kernel

FEW_POINTS = 256  # So few need no choosing.
MANY_FEATURES = 50  # With fewer, a kernel value is as quick to work out as to look up.
MOST_KEPT = 768  # free points carried from one working set to the next
CACHE = 25_000_000  # kernel values stored
CHUNK = 1_500_000  # kernel values worked out in one call


class Chooser:
    """Chooses working sets: the most violating pair, the newest free points, and some newcomers.

    Without the free points, each round would undo the balance that the last one found. With few
    features the worst violators are neighbours that all pull one way, so the newcomers are an even
    sample. With many features that is rare, and taking the worst needs fewer kernel rows.
    """

    def __init__(self, kernel: Kernel) -> None:
        (m, features), linear = kernel.points.shape, kernel.kind == "linear"
        self.takes_worst = features >= MANY_FEATURES and not linear
        # Rounds are cheap with a linear kernel, so each takes fewer.
        self.newcomers = max(48, 3 * int(m**0.5)) if linear else max(120, 4 * int(m**0.5))
        self.joined = np.zeros(m)  # the step at which each point last came in

    def choose(self, rising: Array, falling: Array, now: int) -> Indices:
        """The next set, given the `movable_slopes`, which it overwrites, and the steps so far."""
        marked, half = np.zeros(len(rising), bool), self.newcomers // 2
        i, j, free = rising.argmax(), falling.argmin(), (rising == falling).nonzero()[0]
        bias = rising[free].sum() / len(free) if len(free) else (rising[i] + falling[j]) / 2
        # A large set repays its cost only in a long round, and with many features most are short.
        last_round = now - int(self.joined.max())
        kept = min(MOST_KEPT, half + last_round) if self.takes_worst else MOST_KEPT
        if len(free) > kept:
            free = free[np.argpartition(-self.joined[free], kept)[:kept]]
        rising[free], falling[free] = -np.inf, np.inf
        for violation in (rising - bias, bias - falling):
            violators = (violation > 0).nonzero()[0]
            if len(violators) > half and self.takes_worst:
                violators = violators[violation[violators].argpartition(-half)[-half:]]
            elif len(violators) > half:
                violators = violators[np.arange(half) * len(violators) // half]
            marked[violators] = True
        marked[i] = marked[j] = True
        self.joined[marked] = now
        marked[free] = True
        return marked.nonzero()[0]


class Rows:
    """The kernel matrix of the training points. Its rows are stored while memory allows."""

    def __init__(self, kernel: Kernel, whole: bool) -> None:
        self.kernel, m = kernel, len(kernel.points)
        if whole or m <= FEW_POINTS:
            remedy = "Use fewer rows of X, or the default rule with working_sets=True."
            checks.fits_in_memory("The kernel matrix", m * m, remedy)
            self.stored, self.slot, self.used = kernel.square(kernel.points), np.arange(m), m
        else:  # A linear kernel's products go through w = Σβx, which is cheaper than reading rows.
            self.stored = np.empty((0 if kernel.kind == "linear" else min(m, CACHE // m), m))
            self.slot, self.used = np.full(m, -1), 0

    def among(self, chosen: Indices) -> Array:
        """K[chosen][:, chosen]."""
        if len(chosen) == len(self.slot) == self.used and (self.slot == chosen).all():
            return self.stored
        points, slots = self.kernel.points[chosen], self.slot[chosen]
        missing = slots < 0
        if points.shape[1] < MANY_FEATURES or 2 * np.count_nonzero(missing) > len(chosen):
            return self.kernel.square(points)
        K = _gather(self.stored, slots, chosen)
        if missing.any():
            K[missing] = self.kernel.block(points[missing], points)
        return K

    def times(self, chosen: Indices, weights: Array) -> Array:
        """K[:, chosen] @ weights."""
        points = self.kernel.points
        total = np.zeros(len(points))
        if len(self.stored):
            self._store(chosen[self.slot[chosen] < 0][: len(self.stored) - self.used])
            found = self.slot[chosen] >= 0
            _add_rows(total, self.stored, self.slot[chosen[found]], weights[found])
            chosen, weights = chosen[~found], weights[~found]
        return total + self.kernel.times(points, points[chosen], weights) if len(chosen) else total

    def _store(self, new: Indices) -> None:
        points = self.kernel.points
        height = max(1, CHUNK // len(points))
        for k in range(0, len(new), height):
            part = new[k : k + height]
            end = self.used + len(part)
            self.kernel.block(points[part], points, out=self.stored[self.used : end])
            self.slot[part], self.used = np.arange(self.used, end), end


@compiled
def _add_rows(total: Array, rows: Array, slots: Indices, weights: Array) -> None:
    """total += weights @ rows[slots], without the copy."""
    for n in range(len(slots)):
        row, weight = rows[slots[n]], weights[n]
        for k in range(len(total)):
            total[k] += weight * row[k]


@compiled
def _gather(rows: Array, slots: Indices, columns: Indices) -> Array:
    """rows[slots][:, columns], without the copy. A row whose slot is −1 is left unfilled."""
    K = np.empty((len(slots), len(columns)))
    for a in range(len(slots)):
        if slots[a] >= 0:
            for b in range(len(columns)):
                K[a, b] = rows[slots[a], np.uint64(columns[b])]  # unsigned: no test for b < 0
    return K
