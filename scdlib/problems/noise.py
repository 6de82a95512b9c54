"""Estimates of one partial derivative, which are all that SCD sees of a function."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.problems.function import Function, batches
from scdlib.problems.objective import as_function, call


class Noisy:
    """A function whose partial derivative i comes with the error ``sigma[i] * outcome``.

    Parameters
    ----------
    f
        The function.
    sigma
        The size of the error: one number for all coordinates, or one for each.
    outcomes, probabilities
        What each estimate draws afresh. The default is a fair coin, −1 or +1. Theorem 3.9 needs
        outcomes with mean 0 and mean square at most 1.
    """

    def __init__(
        self,
        f: Function | Callable[[Array], float],
        sigma: ArrayLike,
        outcomes: ArrayLike = (-1.0, 1.0),
        probabilities: ArrayLike | None = None,
    ) -> None:
        self.f = as_function(f)
        self.sigma = checks.per_coordinate("sigma", sigma, self.f.n)
        self.outcomes = checks.array("outcomes", outcomes, ndim=1)
        size = len(self.outcomes)
        self.probabilities = checks.distribution("probabilities", probabilities, size)
        self._thresholds = np.cumsum(self.probabilities)[:-1]

    def estimate(self, points: Array, i: Indices, rng: np.random.Generator) -> Array:
        """For each row r, an estimate of partial derivative ``i[r]`` at ``points[r]``."""
        drawn = self.outcomes[self._thresholds.searchsorted(rng.random(len(i)), side="right")]
        sigma = self.sigma[i] if self.sigma.ndim else self.sigma
        return self.f.partials(points, i) + sigma * drawn


class Estimator:
    """Your own estimate of one partial derivative, from a sample of data for instance.

    Parameters
    ----------
    estimate
        ``estimate(x, i, rng)`` returns an unbiased estimate of partial derivative i at x.
    f, sigma
        The function, and a bound on each estimate's standard deviation. SCD needs neither;
        ``theorem_bound`` needs both.
    batched
        If true, `estimate` serves all runs in one call: x has a row for each run and is
        read-only, i is a vector, and so is the result. That is much faster.
    """

    def __init__(
        self,
        estimate: Callable[[Array, Any, np.random.Generator], Any],
        f: Function | Callable[[Array], float] | None = None,
        sigma: ArrayLike | None = None,
        *,
        batched: bool = False,
    ) -> None:
        self._estimate = checks.function("estimate", estimate, "estimate(x, i, rng)")
        self.f = None if f is None else as_function(f)
        n = None if self.f is None else self.f.n
        self.sigma = None if sigma is None else checks.per_coordinate("sigma", sigma, n)
        self.batched = checks.flag("batched", batched)

    def estimate(self, points: Array, i: Indices, rng: np.random.Generator) -> Array:
        """For each row r, an estimate of partial derivative ``i[r]`` at ``points[r]``."""
        if self.batched:
            return call("estimator", self._estimate, i.shape, read_only(points), read_only(i), rng)
        pairs = zip(points, i.tolist(), strict=True)
        return np.array([call("estimator", self._estimate, (), x.copy(), j, rng) for x, j in pairs])


def estimates(
    noisy: Noisy | Estimator, points: Array, i: Indices, rng: np.random.Generator
) -> Array:
    """Estimates for one coordinate of each point or, if i has several rows, for a block of each."""
    if i.ndim == 1:
        return noisy.estimate(points, i, rng)
    results = []
    for rows in batches(i, points.size):  # each estimate gets its own row of x
        repeated = np.broadcast_to(points, (len(rows), *points.shape)).reshape(rows.size, -1)
        results.append(noisy.estimate(repeated, rows.ravel(), rng))
    return np.concatenate(results).reshape(i.shape)


def read_only(values: np.ndarray) -> np.ndarray:
    """A view that follows `values` but cannot change them."""
    view = values.view()
    view.flags.writeable = False
    return view


def as_noisy(noisy: Any, x0: ArrayLike) -> tuple[Noisy | Estimator, Array]:
    """The estimates and the start, with one number of coordinates. A function has no noise."""
    noisy = Noisy(noisy, 0.0) if callable(noisy) else noisy
    if not isinstance(noisy, Noisy | Estimator):
        accepts = "Noisy(f, sigma), Estimator(estimate), or a function f(x)"
        raise checks.refuse("noisy", accepts, noisy)
    start = checks.vector("x0", x0, None if noisy.f is None else noisy.f.n)
    if noisy.sigma is not None:
        checks.one_each("sigma", noisy.sigma, len(start))
    return noisy, start
