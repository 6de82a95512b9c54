"""A trained support vector machine."""

import warnings
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.solvers.status import Result, Status
from scdlib.solvers.svm.dual import measure
from scdlib.solvers.svm.kernels import OVERFLOW
from scdlib.solvers.svm.trace import Trace
from scdlib.solvers.svm.training import Training


class ConvergenceWarning(UserWarning):
    """SMO stopped without reaching an optimum."""


class Model(Result):
    """What `smo` returns. The decision function is Σ αₖyₖK(xₖ, x) + bias.

    Attributes
    ----------
    alpha, y : arrays
        Each training point's multiplier, and its label as −1 or +1.
    classes : array
        The two labels as given, the smaller first.
    support : array
        The indices of the points with α > 0.
    bias, dual_objective : float
        The constant term, and W(α).
    kkt_gap : float
        The steepest slope along which any pair can still climb.
    duality_gap : float
        The primal objective minus W(α). No α has a W higher by more than this.
    x, fun, nit : array, float, int
        α and W(α), under the names that every solver uses, and the number of pair steps.
    success, status, message : bool, Status, str
        Whether α is optimal to within `tol`, and why the run ended, for code and for people.
    C, gamma : float
        The values used. `gamma` is None for a kernel that has none.
    trace : Trace or None
        Every step, if ``trace=True``.
    """

    def __init__(self, training: Training, classes: np.ndarray, columns: Any) -> None:
        kernel, beta = training.kernel, training.beta
        self.y, self.classes, self.C, self.gamma = training.y, classes, training.C, kernel.gamma
        self.alpha, self.support, self.nit = np.abs(beta), np.flatnonzero(beta), training.nit
        measures = map(float, measure(beta, training.slope, self.y, self.C))
        self._offset, self.dual_objective, self.kkt_gap, self.duality_gap = measures
        self.bias = self._offset + float(kernel.bias_shift(beta))
        self.x, self.fun = self.alpha, self.dual_objective
        self.trace = Trace(training.records, kernel, self.y, self.C) if training.trace else None
        self.status, self.message = training.verdict(self.kkt_gap)
        self._kernel, self._columns = kernel, list(columns)
        kernel.points, self._weights = kernel.points[self.support], beta[self.support]
        if not self.success and (training.max_iter is None or self.status is Status.STUCK):
            warnings.warn(self.message, ConvergenceWarning, stacklevel=3)

    def decision_function(self, X: Any) -> Array:
        """A score for each row of X: positive for the larger label, and ±1 on the margins."""
        kernel, names = self._kernel, list(getattr(X, "columns", []))
        X = kernel.checked("X", X)
        if names and self._columns and names != self._columns:
            raise checks.refuse("The columns of X", f"{self._columns}, as in training", names)
        rows = max(1, 2**20 // X.shape[1])
        with np.errstate(over="ignore", invalid="ignore"):
            parts = (kernel.prepare(X[k : k + rows]) for k in range(0, len(X), rows))
            scores = np.concatenate([kernel.times(A, kernel.points, self._weights) for A in parts])
        if not np.isfinite(scores).all():
            raise ValueError(OVERFLOW)
        return scores + self._offset

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row of X."""
        return self.classes[(self.decision_function(X) > 0).astype(np.intp)]

    def __repr__(self) -> str:
        return f"<SVM with {len(self.support):,} support vectors. {self.message}>"
