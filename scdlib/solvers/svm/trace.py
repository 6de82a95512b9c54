"""The record of an SMO run, rebuilt from the few numbers that the loop records at each step."""

import numpy as np

from scdlib.checks import Array
from scdlib.solvers.svm.dual import measure
from scdlib.solvers.svm.kernels import Kernel


class Trace:
    """Every step of a run. Step t leads from state t to state t + 1, and state 0 is α = 0.

    A step of length s adds yᵢs to αᵢ and takes yⱼs from αⱼ.

    Attributes
    ----------
    alpha : array of shape (nit + 1, points)
        The multipliers in each state.
    bias, dual_objective, kkt_gap, duality_gap : arrays of shape (nit + 1,)
        What the model would report if it stopped in each state.
    pair : array of shape (nit, 2)
        The indices i and j of each step.
    unclipped, step : arrays of shape (nit,)
        The length of each step before and after clipping to the box.
    """

    def __init__(self, records: list[Array], kernel: Kernel, y: Array, C: float) -> None:
        record = np.concatenate(records)
        self.pair = record[:, :2].astype(np.intp)
        self.unclipped, self.step = record[:, 2], record[:, 3]
        self.alpha = np.zeros((len(record) + 1, len(y)))
        for t, written in enumerate(np.abs(record[:, 4:])):
            self.alpha[t + 1] = self.alpha[t]
            self.alpha[t + 1][self.pair[t]] = written
        moved, measures = np.unique(self.pair), []
        points, states = kernel.points[moved], max(32, 30_000 // len(y))
        for start in range(0, len(self.alpha), states):  # a few at a time, to bound the memory
            beta = self.alpha[start : start + states] * y
            slope = y - kernel.times(kernel.points, points, beta[:, moved].T).T
            bias, *others = measure(beta, slope, y, C)
            measures.append([bias + kernel.bias_shift(beta), *others])
        self.bias, self.dual_objective, self.kkt_gap, self.duality_gap = np.hstack(measures)

    def __repr__(self) -> str:
        return f"<Trace of {len(self.pair):,} pair steps>"
