"""Stochastic coordinate descent: a random coordinate, and a noisy estimate of its slope."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices, Seed
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.noise import Estimator, Noisy, as_noisy, estimates
from scdlib.problems.objective import feasible_box
from scdlib.progress import progress
from scdlib.solvers.runs import Runs
from scdlib.solvers.status import Status
from scdlib.solvers.stopping import DIVERGED, Growth


def scd_update(alpha_i: Array, estimate: Array, step: Any, box: Box, i: Any) -> Array:
    """Step coordinate i against the estimate of its slope, and keep it in its interval."""
    return box.clip(alpha_i - step * estimate, i)


def stochastic_steps(
    noisy: Noisy | Estimator, alpha: Array, schedule: Iterable, box: Box, rng: Generator, draw: Any
) -> Iterator:
    """Update alpha, which has one row for each run, in place. Yield the estimates and the lag."""
    runs, n = alpha.shape
    each_run, row, lag = np.arange(runs), n * np.arange(runs), np.zeros(runs * n)
    for t, step in enumerate(schedule):
        i = draw(alpha, rng)
        estimate = estimates(noisy, alpha, i, rng)
        old = alpha[each_run, i]
        alpha[each_run, i] = new = scd_update(old, estimate, step_along(step, i), box, i)
        lag[row + i] += t * (new - old)  # t points of the average missed this move
        yield estimate, lag


def average(alpha: Array, lag: Array, steps: int) -> Array:
    """(α₂ + … + α_{T+1})/T: the last point, less the moves that the earlier points missed."""
    return alpha - lag.reshape(alpha.shape) / steps


def step_along(step: Any, i: Indices) -> Any:
    """The step of coordinate i: one η for all, or its own ηᵢ."""
    return step[i] if isinstance(step, np.ndarray) else step


def chances_of_moving(n: int, block: int, chances: ArrayLike | None) -> Array:
    """The pᵢ: each coordinate's chance of being moved by one step."""
    p = checks.count("block", block, most=n) * checks.distribution("chances", chances, n)
    if chances is not None and (block > 1 or not p.all()):
        raise checks.refuse("chances", "all above 0, and used with block=1", chances)
    return p


def sampling(n: int, block: int, chances: ArrayLike | None) -> Callable:
    """How a step draws i: one coordinate for each run, or `block` rows of them."""
    thresholds, block = np.cumsum(chances_of_moving(n, block, chances))[:-1], int(block)
    if chances is not None:
        return lambda alpha, rng: thresholds.searchsorted(rng.random(len(alpha)), side="right")
    if block > 1:  # every coordinate draws a lot, and the lowest lots win
        return lambda alpha, rng: rng.random(alpha.shape).argpartition(block - 1).T[:block]
    return lambda alpha, rng: rng.integers(n, size=(len(alpha),))


@np.errstate(all="ignore")  # the status reports an overflow
def stochastic_coordinate_descent(
    noisy: Noisy | Estimator | Function | Callable[[Array], float],
    x0: ArrayLike,
    step: ArrayLike | Callable[[int], float] | None = None,
    steps: int = 1000,
    box: Box | None = None,
    runs: int = 1,
    rng: Seed = None,
    record: bool | ArrayLike = False,
    *,
    block: int = 1,
    coordinate_step: ArrayLike | None = None,
    chances: ArrayLike | None = None,
) -> Runs:
    """Run the algorithm of Theorem 3.9, once or many times side by side.

    Parameters
    ----------
    noisy
        ``Noisy(f, sigma)`` or your own ``Estimator``. A plain function has no noise.
    x0
        The start α₁, inside the box.
    step
        A constant η, a list of the T steps, or a function that gives ηₜ for t = 1, …, T.
    steps
        The number of steps, T.
    box
        The limits on α, or None for no limits.
    runs
        The number of independent runs.
    rng
        A seed or a NumPy generator.
    record
        True keeps the whole ``path`` and ``average_path``. A rising list of step counts keeps
        them at those times only. False keeps neither, and memory does not grow with T.
    block
        How many distinct coordinates a step moves, all from the same point. n gives SGD.
    coordinate_step
        A constant step ηᵢ for each coordinate, in place of `step`.
    chances
        Each coordinate's chance of being drawn. None means 1/n.
    """
    noisy, start = as_noisy(noisy, x0)
    box = feasible_box(start, box)
    steps = checks.count("steps", steps)
    runs = checks.count("runs", runs, most=checks.MAX_RUNS)
    schedule = step_schedule(step, coordinate_step, steps, len(start))
    draw = sampling(len(start), block, chances)
    checks.fits_in_memory("The runs", runs * max(len(start), 5 * block), "Lower runs.")
    if isinstance(noisy, Noisy):
        noisy = Noisy(noisy.f.within(box, start), noisy.sigma, noisy.outcomes, noisy.probabilities)

    result = Runs(np.tile(start, (runs, 1)), steps, record)
    updates = stochastic_steps(noisy, result.x, schedule, box, checks.generator(rng), draw)
    growth = Growth(noisy, start)
    for t, (estimate, lag) in enumerate(progress(updates, "steps", steps), 1):
        if growth.blows_up(t, estimate.ravel()):
            break
        if result.is_due(t):
            result.keep(average(result.x, lag, t))
    result.nit, result.average = t, average(result.x, lag, t)

    failure = growth.failure(result.x, result.average, box)
    if noisy.f is not None and (step is None or np.isscalar(step)):
        unwalled = np.isinf(box.lower) & np.isinf(box.upper)  # walls hold a swinging coordinate
        constant = unwalled * np.asarray(coordinate_step if step is None else step)
        failure = DIVERGED if noisy.f.overshoots(constant, block == len(start)) else failure
    result.status, result.message = failure or (Status.FINISHED, f"Took all {t:,} steps.")
    return result


def step_schedule(step: Any, coordinate_step: Any, steps: int, n: int) -> Iterable:
    """η₁, …, η_T. Each is a number, or a vector with a step for each coordinate."""
    if (step is None) == (coordinate_step is None):
        raise ValueError("Either step or coordinate_step must be given, and not both.")
    if coordinate_step is not None:
        return itertools.repeat(
            checks.per_coordinate("coordinate_step", coordinate_step, n, or_zero=False), steps
        )
    if callable(step):
        return (checks.positive(f"step({t})", step(t)) for t in range(1, steps + 1))
    lengths = checks.array("step", step)
    if lengths.shape not in [(), (steps,)] or (lengths <= 0).any():
        accepts = f"a positive number, a list of {steps:,} of them, or a function of t"
        raise checks.refuse("step", f"{accepts} (for one a coordinate, use coordinate_step)", step)
    return lengths if lengths.ndim else itertools.repeat(float(lengths), steps)
