"""Gradient descent: move every coordinate at once, against the gradient."""

from array import array
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import FAR, Function
from scdlib.problems.objective import as_problem
from scdlib.problems.quadratic import Quadratic
from scdlib.progress import progress
from scdlib.solvers.run import Run
from scdlib.solvers.stopping import StoppingRule

StepRule = Callable[[Function, Array, Array, float, Box], float]


def gradient_steps(f: Function, x: Array, step: float, adjust: StepRule, box: Box) -> Iterator:
    """Yield each point of gradient descent, with the gradient there."""
    while True:
        gradient = f.gradient(x)
        yield x, gradient
        step = adjust(f, x, gradient, step, box)
        x = box.project(x - step * gradient)


def fixed(f: Function, x: Array, gradient: Array, step: float, box: Box) -> float:
    """Keep the step as it is."""
    return step


def backtracking(f: Function, x: Array, gradient: Array, step: float, box: Box) -> float:
    """Try twice the last step, and halve it until f falls by a quarter of what its slope says."""
    step *= 2
    while step < FAR and (x - step * gradient == x).all():  # so short that rounding swallows it
        step *= 2
    while step > 0:
        new = box.project(x - step * gradient)
        if f.change(x, new, gradient) <= gradient @ (new - x) / 4:
            break
        step /= 2
    return step


def exact(f: Function, x: Array, gradient: Array, step: float, box: Box) -> float:
    """The step to the lowest point on the line, shortened if a wall makes that a poor one."""
    assert isinstance(f, Quadratic)
    direction = box.projected_gradient(x, gradient)
    curvature = direction @ f.A @ direction
    if curvature > 0:
        step = float(direction @ direction / curvature) / 2  # backtracking begins by doubling it
    return backtracking(f, x, gradient, step, box)


@np.errstate(all="ignore")  # the status reports an overflow
def gradient_descent(
    f: Function | Callable[[Array], float],
    x0: ArrayLike,
    step: float | str | None = None,
    box: Box | None = None,
    tol: float | None = None,
    max_iter: int | None = None,
) -> Run:
    """Minimise f by repeating x ← Π(x − step·∇f(x)), where Π projects on the box.

    Parameters
    ----------
    f
        A ``Quadratic``, an ``Objective`` or a function of one vector.
    x0
        The start, inside the box.
    step
        A number, ``"backtracking"``, or ``"exact"`` (line search, for a ``Quadratic``).
        None means 1/L where L is known, and backtracking otherwise.
    box
        The limits on x, or None for no limits.
    tol
        Stop once the projected gradient is at most this long. None stops once there is evidence
        of a minimum, in a way that does not depend on units.
    max_iter
        The most steps to take. None means 100,000, or as many as the path has room for.
    """
    f, x, box = as_problem(f, x0, box)
    length, adjust = choose_step(f, step)
    if max_iter is None:
        max_iter = min(100_000, checks.MAX_STORED_NUMBERS // len(x))
    max_iter = checks.count("max_iter", max_iter, least=0)
    checks.fits_in_memory("The path", max_iter * len(x), "Lower max_iter.")
    end = StoppingRule(f, x, box, tol, adjust is fixed and f.overshoots(length, together=True))

    steps = enumerate(progress(gradient_steps(f, x, length, adjust, box), "steps", max_iter))
    path, verdict = array("d"), None
    while not verdict:
        nit, (point, gradient) = next(steps)
        path.frombytes(point.tobytes())
        verdict = end.verdict(nit, point, gradient, max_iter)
    rows = np.frombuffer(path).reshape(-1, len(x))[: end.nit + 1]
    return Run(*verdict, end.x, end.value, end.nit, f, rows)


def choose_step(f: Function, step: float | str | None) -> tuple[float, StepRule]:
    """The first step length, and the rule that adjusts it."""
    if step is None:
        return (1 / f.L, fixed) if f.L else (0.5, backtracking)
    if not isinstance(step, str):
        return checks.positive("step", step), fixed
    rules = {"backtracking": backtracking, "exact": exact}
    checks.option("step", step, rules, also="a positive number or None")
    if step == "exact" and not isinstance(f, Quadratic):
        raise ValueError('step="exact" needs a Quadratic. Use "backtracking" for other functions.')
    return 0.5, rules[step]
