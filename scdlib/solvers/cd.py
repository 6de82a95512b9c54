"""Coordinate descent: move one coordinate at a time, and hold the others still."""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Seed
from scdlib.problems.box import Box
from scdlib.problems.function import FAR, Function
from scdlib.problems.objective import as_problem
from scdlib.problems.quadratic import Quadratic
from scdlib.progress import progress
from scdlib.solvers.rules import Rule, as_rule, coordinates
from scdlib.solvers.run import CoordinatePath, Run
from scdlib.solvers.stopping import StoppingRule


def coordinate_steps(
    f: Function, x: Array, order: Iterable, step: Array | None, box: Box
) -> Iterator:
    """Update x in place, one coordinate at a time, and yield each coordinate's index."""
    for i in order:
        if step is not None:  # a step against the slope
            x[i] = box.clip(x[i] - step[i] * f.partial(x, i), i)
        elif isinstance(f, Quadratic) and f.A[i, i] > 0:  # the bottom of a parabola
            x[i] = box.clip(x[i] - f.partial(x, i) / f.A[i, i], i)
        else:  # a search of the slice
            x[i] = f.minimise_along(x, i, box)
        yield i


@np.errstate(all="ignore")  # the status reports an overflow
def coordinate_descent(
    f: Function | Callable[[Array], float],
    x0: ArrayLike,
    rule: str | Rule = "cyclic",
    step: ArrayLike | None = None,
    box: Box | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
    rng: Seed = None,
) -> Run:
    """Minimise f one coordinate at a time.

    Parameters
    ----------
    f, x0, box, tol
        As for ``gradient_descent``. The stopping test is made every n updates.
    rule
        ``"cyclic"``, ``"shuffled"``, ``"uniform"``, ``"lipschitz"``, ``"greedy"``, or your own
        ``rule(f, x, box, rng)``, which returns the next coordinate or the next few.
    step
        None minimises f along the coordinate: in closed form on a ``Quadratic``, and from
        function values alone otherwise. A number, or one for each coordinate, takes the step
        xᵢ ← Πᵢ(xᵢ − step·∇ᵢf(x)).
    max_iter
        The most updates to make. None means 100,000 or 1,000n, whichever is more.
    rng
        A seed or a NumPy generator, for the random rules.
    """
    f, x, box = as_problem(f, x0, box)
    n = len(x)
    steps = None if step is None else checks.per_coordinate("step", step, n, or_zero=False)
    if max_iter is None:
        max_iter = min(max(100_000, 1000 * n), checks.MAX_STEPS)
    max_iter = checks.count("max_iter", max_iter, least=0)
    too_long = steps is not None and f.overshoots(steps, together=False)

    def sweep(point: Array) -> Array:
        trial = point.copy()
        list(coordinate_steps(f, trial, range(n), steps, box))
        return trial

    order = coordinates(as_rule(rule, f), f, x, box, checks.generator(rng))
    updates = progress(coordinate_steps(f, x, order, steps, box), "updates", max_iter)
    end, moved, positions = StoppingRule(f, x, box, tol, too_long, sweep), array("q"), array("d")
    # Testing once in n updates costs no more than the updates do.
    while not (verdict := end.verdict(len(moved), x.copy(), f.gradient(x), max_iter)):
        for i in islice(updates, min(n, max_iter - len(moved))):
            moved.append(i)
            positions.append(x[i])
            if not abs(x[i]) < FAR:
                break
    path = CoordinatePath(end.start, np.array(moved)[: end.nit], np.array(positions)[: end.nit])
    return Run(*verdict, end.x, end.value, end.nit, f, path)
