"""The lasso by coordinate descent: minimise ‖y − X coef − intercept‖² / (2m) + alpha ‖coef‖₁.

The coordinate step is in lasso_steps.py, and the loop around it in lasso_working_set.py.
"""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.progress import progress
from scdlib.solvers.lasso_steps import coordinate_step, objective_and_gap
from scdlib.solvers.lasso_working_set import WorkingSet
from scdlib.solvers.status import Result, Status

LARGEST = 1e100  # for the data, so that squares and products cannot overflow
MAX_COLUMNS = 2_500_000  # A fit holds some fifteen vectors with an entry for each column.
ADVICE = {
    Status.MAX_ITER: "Raise max_iter, tol or alpha, or drop nearly dependent columns.",
    Status.STUCK: "Rounding error stopped progress. Drop nearly dependent columns, or raise tol.",
}


@dataclass(eq=False)
class LassoFit(Result):
    """What `lasso` returns."""

    coef: Array  #: One coefficient for each column of X.
    intercept: float  #: Predictions are ``X @ coef + intercept``.
    fun: float  #: The objective.
    gap: float  #: The duality gap: ``fun`` is at most this far above the minimum.
    nit: int  #: The number of sweeps over the working set.

    @property
    def x(self) -> Array:
        """`coef`, under the name that every solver uses."""
        return self.coef


@dataclass(eq=False)
class LassoPath(Result):
    """What `lasso_path` returns. Each array has a row for each penalty.

    The status is that of the first fit that failed, if one did.
    """

    alphas: Array  #: The penalties.
    coefs: Array  #: ``coefs[k]`` holds the coefficients at ``alphas[k]``.
    intercepts: Array  #: The intercepts.
    funs: Array  #: The objectives.
    gaps: Array  #: The duality gaps.
    nits: Indices  #: The numbers of sweeps.


def lasso(
    X: ArrayLike, y: ArrayLike, alpha: float = 0.1, *, tol: float = 1e-10, max_iter: int = 10_000
) -> LassoFit:
    """Minimise ‖y − X coef − intercept‖² / (2m) + alpha ‖coef‖₁, as scikit-learn's Lasso does.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (m, n)
        The features. The penalty applies to them as given: they are not rescaled.
    y : array of shape (m,)
        The targets.
    alpha : float
        The penalty. Zero gives least squares.
    tol : float
        Stop when the duality gap is at most this fraction of the objective.
    max_iter : int
        The most sweeps to make. A fit that needs more warns, and has ``success=False``.
    """
    alpha = checks.positive("alpha", alpha, or_zero=True)
    path = _fit_each(*_prepare(X, y), np.array([alpha]), tol, max_iter)
    numbers = path.intercepts.item(), path.funs.item(), path.gaps.item(), path.nits.item()
    return LassoFit(path.status, path.message, path.coefs[0], *numbers)


def lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    alphas: int | ArrayLike = 100,
    *,
    eps: float = 1e-3,
    tol: float = 1e-10,
    max_iter: int = 10_000,
) -> LassoPath:
    """Fit the lasso at many penalties, starting each fit from the one before.

    Parameters
    ----------
    X, y, tol, max_iter
        As in `lasso`. The limits apply to each fit.
    alphas : int or array
        The penalties, in any order, or how many to choose. Chosen ones fall geometrically from
        the smallest penalty at which every coefficient is zero.
    eps : float
        The last chosen penalty as a fraction of the first.
    """
    eps = checks.fraction("eps", eps)
    state, x_means, y_mean = _prepare(X, y)
    grid = checks.array("alphas", alphas)
    if grid.ndim == 0:
        fractions = np.geomspace(1, eps, checks.count("alphas", alphas, most=checks.MAX_RUNS))
        grid = fractions * (np.abs(state.point.correlation).max() or 1.0)
    elif grid.ndim > 1 or grid.min() < 0:
        raise checks.refuse("alphas", "a count, or a vector of non-negative numbers", alphas)
    checks.fits_in_memory("The path", len(grid) * len(x_means), "Use fewer alphas.")
    return _fit_each(state, x_means, y_mean, grid, tol, max_iter)


def lasso_updates(X: ArrayLike, y: ArrayLike, alpha: float, start: ArrayLike, steps: int) -> Array:
    """Run plain cyclic coordinate descent on the lasso, and record every single update.

    Returns `start`, then the coefficients after each of the `steps` updates, one to a row.
    """
    data = _prepare(X, y)[0]
    m, n = data.X.shape
    alpha = checks.positive("alpha", alpha, or_zero=True)
    coef, steps = checks.vector("start", start, n), checks.count("steps", steps, least=0)
    checks.fits_in_memory("The record", max(steps + 1, n) * n, "Use fewer steps or columns of X.")
    X = data.X - data.means
    gram, correlation = X.T @ X / m, X.T @ (data.y - X @ coef) / m
    path = np.tile(coef, (steps + 1, 1))
    for t in progress(range(steps), "updates", steps):
        coordinate_step(t % n, coef, correlation, gram, alpha)
        path[t + 1] = coef
    return path


@np.errstate(over="ignore", invalid="ignore")
def _prepare(given: Any, y: Any) -> tuple[WorkingSet, Array, float]:
    """Check the data, and return the problem at zero with the means of X and y."""
    checks.fits_in_memory("X", int(np.prod(getattr(given, "shape", 0))), "Use less of it.")
    # Copying or even scanning a clean matrix is a good part of a fit. A NaN shows in `squares`.
    X = given if checks.is_float_matrix(given) else checks.matrix("X", given)
    X, y, m = np.ascontiguousarray(X), checks.array("y", y), len(X)
    checks.count("The number of columns in X", X.shape[1], most=MAX_COLUMNS)
    if y.shape not in [(m,), (m, 1)]:
        raise ValueError(f"y must have a number for each of X's {m} rows, but has shape {y.shape}.")
    y, y_mean = _centred(y.ravel())
    x_means = means = np.ones(m) @ X / m
    squares = np.einsum("ij,ij->j", X, X) / m
    if not (means**2 <= 0.8 * squares).all():  # A column far from the origin would lose digits.
        X, x_means = _centred(X)
        means, squares = 0 * means, np.einsum("ij,ij->j", X, X) / m
    for name, variance in ("X", squares.max()), ("y", y @ y / m):
        if not variance < LARGEST**2:
            checks.matrix("X", given)  # names a NaN or an infinity, if that is the cause
            raise ValueError(f"{name} must vary by less than {LARGEST:g}. Rescale it.")
    if y @ y / m < LARGEST**-2 and y.any():
        raise ValueError(f"y must vary by more than {1 / LARGEST:g}, or not at all.")
    return WorkingSet(X, y, means, np.sqrt(squares) + 1 / LARGEST), x_means, y_mean


def _centred(values: Array) -> tuple[Array, Any]:
    """The values less their mean, and the mean. Starting from the first makes a constant zero."""
    result = values - values[0]
    result -= (shift := result.sum(axis=0) / len(values))
    return result, values[0] + shift


def _fit_each(
    state: WorkingSet, x_means: Array, y_mean: float, alphas: Array, tol: float, max_iter: int
) -> LassoPath:
    """Solve from the largest penalty to the smallest, and report in the order given."""
    tol, max_iter = checks.positive("tol", tol), checks.count("max_iter", max_iter)
    (m, n), count = state.X.shape, len(alphas)
    if m > 2 * n and count > 10 + n / 30 and alphas.all():  # Each fit reads the whole table.
        state = _with_fewer_rows(state)
    coefs, funs, gaps = np.empty((count, n)), np.empty(count), np.zeros(count)
    nits = np.zeros(count, np.intp)
    status, message = Status.CONVERGED, f"The duality gap is at most {tol:g} of the objective."
    for k in progress(np.argsort(-alphas), "penalties", count):
        if (alpha := alphas[k]) == 0:
            coefs[k], funs[k] = _least_squares(state)
            continue
        ending, nits[k] = state.solve(alpha, tol, max_iter)
        coefs[k], (funs[k], gaps[k]) = state.point.coef, objective_and_gap(*state.point, alpha)
        if ending in ADVICE and status is Status.CONVERGED:
            status, gap = ending, f"the duality gap is still {gaps[k]:.2g}"
            message = f"At alpha = {alpha:g}, {gap} after {nits[k]:,} sweeps. {ADVICE[status]}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
    return LassoPath(status, message, alphas, coefs, y_mean - coefs @ x_means, funs, gaps, nits)


def _with_fewer_rows(state: WorkingSet) -> WorkingSet:
    """The same objective on n + 1 rows: [X y] = QR, and Q changes no length."""
    (m, n), table = state.X.shape, np.column_stack([state.X, state.y])
    table[:, :n] -= state.means
    try:  # far quicker than QR, and as good if the table is well conditioned
        R: Any = np.linalg.cholesky(table.T @ table).T
        is_accurate = lapack.dtrcon(R / np.linalg.norm(R, axis=0))[0] > 1e-4
    except np.linalg.LinAlgError:
        is_accurate = False
    R = R if is_accurate else np.linalg.qr(table, mode="r")
    R *= np.sqrt((n + 1) / m)
    return WorkingSet(R[:, :n].copy(), R[:, n].copy(), np.zeros(n), state.sizes)


def _least_squares(state: WorkingSet) -> tuple[Array, float]:
    """Solve for alpha = 0 directly, as no shrunken residual is then a useful dual point."""
    X = np.subtract(state.X, state.means, out=state.columns.T)  # No fit comes after this one.
    scale = np.maximum(X.max(axis=0), -X.min(axis=0))
    scale[scale == 0] = np.inf
    X /= scale
    coef = np.linalg.lstsq(X, state.y)[0]  # SciPy's takes more memory
    return coef / scale, np.mean((state.y - X @ coef) ** 2) / 2
