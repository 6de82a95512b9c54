"""What Theorem 3.9 assumes, with an error that names the assumption when it is broken."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.function import Function
from scdlib.problems.noise import Estimator, Noisy
from scdlib.problems.objective import Objective
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.scd import step_schedule
from scdlib.theory import probes

DRAWS = 400
UNBIASED, NARROW = "an unbiased estimate", "a variance of at most sigma²"


def broken(assumption: str, fault: str) -> ValueError:
    """The error for an assumption that does not hold."""
    return ValueError(f"Theorem 3.9 assumes {assumption}, but {fault}.")


def smoothness_constants(f: Function, n: int, block: int = 1, constants: str = "proof") -> Array:
    """The Lᵢ that the proof needs, or the source's larger ones. For blocks, each is L_B."""
    if checks.option("constants", constants, ["proof", "source"]) == "source":
        if not isinstance(f, Quadratic):
            raise checks.refuse("constants", "'proof' unless f is a Quadratic", constants)
        L = np.linalg.norm(f.A, axis=0)
    elif f.coordinate_L is None:
        remedy = "f has none. Give them as Objective(value, gradient, coordinate_L=...)"
        raise broken("a smoothness constant Lᵢ for each coordinate", remedy)
    else:
        L = checks.one_each("coordinate_L", f.coordinate_L, n)
    if block == 1:
        return L
    return np.full(n, min(np.sort(L)[-block:].sum(), np.inf if f.L is None else f.L))


def constant_step(step: Any, coordinate_step: ArrayLike | None, n: int) -> Any:
    """The number η, or the vector of the ηᵢ."""
    step = None if step is None else checks.positive("step", step)
    return next(iter(step_schedule(step, coordinate_step, 1, n)))


def require_short_step(step: Any, L: Array, block: int) -> None:
    """ηᵢ ≤ 1/Lᵢ, give or take the rounding of that division."""
    i = int(np.argmax(step * L))
    if (step * L)[i] > 1 + 1e-12:
        name, length = (f"coordinate_step[{i}]", step[i]) if np.ndim(step) else ("step", step)
        limit = "1/L_B" if block > 1 else "1/Lᵢ" if np.ndim(step) else "1/L̄"
        raise broken(f"a step η ≤ {limit}", f"{name} = {length:.12g} and {limit} = {1 / L[i]:.12g}")


def require_convex_and_smooth(f: Function, L: Array, block: int, points: Array) -> None:
    """Among these points f bends up, by no more than L allows, and agrees with its gradient."""
    if not probes.is_convex(f, points):
        raise broken("that f is convex", "f is not convex: it rises above one of its chords")
    if not isinstance(f, Objective):  # the others work out their own L and gradient
        return
    for x, y, moving in probes.chords(points, block):
        if probes.sags_outside(f, x, y, -np.inf, (1 + 1e-6) * sum(L * (x - y) ** 2) / 8):
            name = f"coordinate_L[{moving[0]}]" if block == 1 else "L_B"
            fault = f"{name} = {L[moving[0]]:g} and f bends more than that from {x} to {y}"
            raise broken("that f is Lᵢ-smooth", fault)
    probes.require_true_gradient(f, points)


def require_fair_noise(noisy: Noisy) -> None:
    """The noise has mean 0 and mean square at most 1."""
    mean, square = (noisy.probabilities @ noisy.outcomes**power for power in (1, 2))
    if noisy.sigma.any() and abs(mean) > 1e-9:
        raise broken(UNBIASED, f"the noise is biased: its outcomes have mean {mean:.4g}")
    if noisy.sigma.any() and square > 1 + 1e-9:
        raise broken(NARROW, f"the noise's outcomes have mean square {square:.4g}, above 1")


def require_fair_estimates(noisy: Estimator, f: Function, sigma: Array, points: list) -> None:
    """The estimates are unbiased, with variance at most σᵢ², at x0 and at each later point."""
    rng, first_slopes = np.random.default_rng(0), abs(f.gradient(points[0]))
    doubt = 6 / np.sqrt(DRAWS)  # six standard errors, so that chance alone raises no alarm
    for k, x in enumerate(points):
        where = f"at {x}, where the runs go" if k else "at x0"
        for i in rng.permutation(len(x))[:10]:
            slope = f.partial(x, int(i))
            errors = noisy.estimate(np.tile(x, (DRAWS, 1)), np.full(DRAWS, i), rng) - slope
            rounding = 1e-5 * (abs(slope) + first_slopes.max()) + 1e-9 * sigma[i]
            if not abs(errors.mean()) <= doubt * max(errors.std(), sigma[i]) + rounding:
                raise broken(
                    UNBIASED, f"estimate {i} is biased by about {errors.mean():.3g} {where}"
                )
            if np.mean(errors**2) - doubt * np.std(errors**2) > (sigma[i] + rounding) ** 2:
                found = f"estimate {i} has standard deviation about {errors.std():.3g} {where}"
                growth = ": its variance grows with α" if k else ""
                raise broken(NARROW, f"sigma[{i}] = {sigma[i]:g} and {found}{growth}")
