"""The kernels. They work on whole blocks of points, so matrix products do most of the work."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.solvers.compiled import compiled, exp

BLOCK = 256  # A block of 256 × 256 values stays in the processor's cache.
TESTED_TOGETHER = 2_000
LARGEST = 1e100  # for C and for kernel values, so that their products cannot overflow
OVERFLOW = "X must be small enough for its kernel not to overflow. Scale X."
SIGNATURE = "a function kernel(A, B)"


class Kernel:
    """A kernel, and its training `points`. Its methods take points that `prepare` has made.

    Centring saves many digits. It leaves the RBF kernel as it is, and as Σβ = 0, it changes only
    the bias of a linear machine.
    """

    def __init__(self, X: Array, kernel: Any, gamma: Any, degree: Any, coef0: Any) -> None:
        if not callable(kernel):
            checks.option("kernel", kernel, ("rbf", "linear", "poly"), also=SIGNATURE)
        if isinstance(gamma, str):
            checks.option("gamma", gamma, ("scale", "auto"), also="a positive number")
        else:
            gamma = checks.positive("gamma", gamma)
        self.kind, self.degree = kernel, checks.count("degree", degree, most=100)
        self.coef0 = checks.number("coef0", coef0)
        few = np.sort(X[:: 1 + len(X) // 16], axis=0)  # No outlier can drag their median away.
        self.centre = few[len(few) // 2] * (kernel in ("rbf", "linear"))
        with np.errstate(over="ignore", invalid="ignore"):
            self.gamma: Any = _gamma_for(X, gamma) if kernel in ("rbf", "poly") else None
            self.points = self.prepare(X)
            self.diagonal = self._own_values()
        if not np.abs(self.diagonal).max() < LARGEST:
            raise ValueError(OVERFLOW)

    def checked(self, name: str, X: Any) -> Array:
        """New points, with as many features as the training points."""
        X = checks.matrix(name, X)
        if X.shape[1] != len(self.centre):
            raise ValueError(f"{name} must have {len(self.centre)} columns, but has {X.shape[1]}.")
        return X

    def prepare(self, X: Array) -> Array:
        """The centred points. For the RBF kernel, each ends with its squared length."""
        if self.kind != "rbf":
            return X - self.centre
        points = np.empty((len(X), X.shape[1] + 1))
        centred = np.subtract(X, self.centre, out=points[:, :-1])
        points[:, -1] = np.einsum("kd,kd->k", centred, centred)
        return points

    def block(self, A: Array, B: Array, out: Array | None = None) -> Array:
        """K(A, B), written into `out` if that is given."""
        out = np.empty((len(A), len(B))) if out is None else out
        if callable(self.kind):
            return _in_tiles(self.kind, A, B, out)
        if self.kind == "rbf":
            A, a_squared, B, b_squared = A[:, :-1], A[:, -1].copy(), B[:, :-1], B[:, -1].copy()
        np.matmul(A, B.T, out=out)
        if self.kind == "poly":
            base = self.gamma * out + self.coef0
            out[:] = base
            for _ in range(self.degree - 1):  # several times faster than `**`
                out *= base
        elif self.kind == "rbf":
            if any(float(side.max()) * self.gamma < 1e4 for side in (a_squared, b_squared)):
                _products_to_rbf(out, a_squared, b_squared, self.gamma)
            else:  # So far out, ‖a‖² + ‖b‖² − 2a·b would lose too many digits.
                from scipy.spatial.distance import cdist

                np.exp(-self.gamma * cdist(A, B, "sqeuclidean"), out=out)
        return out

    def square(self, A: Array) -> Array:
        """K(A, A). NumPy halves the work of A @ A.T by symmetry, which pays only if A is wide."""
        K = self.block(A, A if A.shape[1] > 64 else A.copy())
        if callable(self.kind) and np.abs(K - K.T).max() > _rounding(K):
            raise ValueError("kernel must be symmetric, but kernel(A, A) is not.")
        return K

    def times(self, A: Array, B: Array, weights: Array) -> Array:
        """K(A, B) @ weights, with one small block in memory at a time."""
        if self.kind == "linear":
            return A @ (B.T @ weights)
        result = np.zeros((len(A), *weights.shape[1:]))
        height = BLOCK * max(1, BLOCK // max(len(B), 16))
        for a in range(0, len(A), height):
            for b in range(0, len(B), BLOCK):
                block = self.block(B[b : b + BLOCK], A[a : a + height])
                result[a : a + height] += block.T @ weights[b : b + BLOCK]
        return result

    def bias_shift(self, beta: Array) -> Any:
        """What to add to the bias to undo the centring."""
        return -(beta @ self.points) @ self.centre if self.kind == "linear" else 0.0

    def _own_values(self) -> Array:
        """K(x, x) for each training point."""
        if self.kind == "linear":
            return np.einsum("kd,kd->k", self.points, self.points)
        if self.kind == "rbf":
            return 1 + 0 * self.points[:, -1]  # NaN where a squared length overflowed
        parts = (self.points[k : k + 64] for k in range(0, len(self.points), 64))
        return np.concatenate([self.square(part).diagonal().copy() for part in parts])

    def seems_valid(self, support: Indices) -> bool:
        """Whether K has no negative eigenvalue, beyond rounding error.

        That costs the cube of the size, so large data is tested in groups, `support` first.
        """
        if not (
            callable(self.kind) or (self.kind == "poly" and self.coef0 < 0 and self.degree > 1)
        ):
            return True
        order = np.append(support, np.setdiff1d(np.arange(len(self.points)), support))
        for start in range(0, len(order), TESTED_TOGETHER):
            K = self.square(self.points[order[start : start + TESTED_TOGETHER]])
            try:
                np.linalg.cholesky(K + _rounding(K) * np.eye(len(K)))
            except np.linalg.LinAlgError:
                return False
        return True


def _gamma_for(X: Array, gamma: float | str) -> float:
    if not isinstance(gamma, str):
        return gamma
    variance = float(X.var()) if gamma == "scale" else 1.0
    return 1 / (X.shape[1] * variance) if variance > 1e-300 else 1.0


def _rounding(K: Array) -> float:
    """How far rounding can move an eigenvalue of K, which a reader may compute in float32."""
    return 1e-7 * (len(K) + 100) * np.abs(K).max() + 1e-300


@compiled
def _products_to_rbf(products: Array, a_squared: Array, b_squared: Array, gamma: float) -> None:
    """Overwrite each a·b with exp(−γ‖a − b‖²)."""
    for a in range(len(a_squared)):
        row, own = products[a], a_squared[a]
        for b in range(len(row)):
            row[b] = exp(gamma * (2 * row[b] - own - b_squared[b]))


def _in_tiles(kernel: Callable[[Array, Array], Any], A: Array, B: Array, out: Array) -> Array:
    """A reader's kernel. One that broadcasts takes memory for every feature of every pair."""
    side = min(2 * BLOCK, 1 + int(2000 / A.shape[1] ** 0.5))
    for a, b in itertools.product(range(0, len(A), side), range(0, len(B), side)):
        tile = out[a : a + side, b : b + side]
        try:
            values = kernel(A[a : a + side].copy(), B[b : b + side].copy())
        except Exception as error:
            raise ValueError(f"kernel must be {SIGNATURE}, but it raised {error!r}.") from error
        values = checks.array("What kernel(A, B) returns", values, ndim=2)
        if values.shape != tile.shape:
            raise ValueError(
                "kernel(A, B) must return a value for each row of A and each row of B, "
                f"in shape {tile.shape}, but returned shape {values.shape}."
            )
        tile[:] = values
    return out


def kernel_matrix(
    X: Any,
    Z: Any = None,
    *,
    kernel: str | Callable[[Array, Array], Any] = "rbf",
    gamma: float | str = "scale",
    degree: int = 3,
    coef0: float = 0.0,
) -> Array:
    """The kernel's value between each row of X and each row of Z, which is X by default.

    The options are those of `smo`, and ``gamma="scale"`` is worked out from X.
    """
    X = checks.matrix("X", X)
    function = Kernel(X, kernel, gamma, degree, coef0)
    Z = X if Z is None else function.checked("Z", Z)
    checks.fits_in_memory("The kernel matrix", len(X) * len(Z), "Use fewer rows of X or Z.")
    return X @ Z.T if kernel == "linear" else function.block(function.points, function.prepare(Z))
