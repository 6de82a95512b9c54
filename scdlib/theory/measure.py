"""The left side of Theorem 3.9, measured from many runs of the real solver."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices, Seed
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.noise import Estimator, Noisy, as_noisy
from scdlib.problems.objective import feasible_box
from scdlib.solvers.scd import stochastic_coordinate_descent
from scdlib.theory.minimiser import verified_minimiser


@dataclass(frozen=True, eq=False)
class Measurement:
    """E f(ᾱ) − f* at each T in ``steps``: its ``mean``, and a band from ``low`` to ``high``.

    ``last`` is the mean of f(α_{T+1}) − f*, the same error without the averaging.
    """

    steps: Indices
    mean: Array
    low: Array
    high: Array
    last: Array


def measure_gap(
    noisy: Noisy | Estimator | Function,
    x0: ArrayLike,
    step: float,
    steps: ArrayLike = 1000,
    box: Box | None = None,
    *,
    runs: int = 1000,
    rng: Seed = 0,
    confidence: float = 0.95,
    minimiser: ArrayLike | None = None,
) -> Measurement:
    """Measure E f(ᾱ) − f* at every T in `steps`, from one batch of runs.

    The arguments are those of ``theorem_bound``, but the theorem's assumptions need not hold.
    `steps` is one T or a list, which is sorted and loses its repeats. The band is a normal
    confidence interval for each T by itself. Once the runs diverge, the error is infinite.
    """
    noisy, start = as_noisy(noisy, x0)
    if noisy.f is None:
        raise ValueError("noisy must have its f: use Estimator(estimate, f).")
    box, times = feasible_box(start, box), np.unique(checks.counts("steps", steps)).astype(np.intp)
    runs = checks.count("runs", runs, least=2, most=checks.MAX_RUNS)
    confidence, T = checks.fraction("confidence", confidence), int(times[-1])
    f = noisy.f.within(box)
    minimum = f.value(verified_minimiser(f, start, box, minimiser))

    result = stochastic_coordinate_descent(noisy, start, step, T, box, runs, rng, record=times)
    mean, margin, last = np.full(len(times), np.inf), np.zeros(len(times)), np.zeros(len(times))
    last[len(result.times) :] = np.inf
    for k in range(len(result.times)):
        gaps = f.values(result.average_path[:, k]) - minimum
        mean[k], margin[k] = gaps.mean(), margin_of_error(gaps, confidence)
        last[k] = f.values(result.path[:, k]).mean() - minimum
    return Measurement(times, mean, mean - margin, mean + margin, last)


def margin_of_error(samples: Array, confidence: float) -> float:
    """Half the width of the normal confidence interval for the samples' mean."""
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    return float(z * samples.std(ddof=1) / np.sqrt(len(samples)))
