"""The bound of Theorem 3.9, term by term, and its tuned step."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.noise import Estimator, Noisy, as_noisy
from scdlib.problems.objective import Objective, feasible_box
from scdlib.solvers.scd import chances_of_moving, stochastic_coordinate_descent
from scdlib.theory import assumptions
from scdlib.theory.minimiser import verified_minimiser
from scdlib.theory.probes import scatter

MAX_T = 10**15  # The bound takes no steps, so it can speak of more than a solver could take.
TRIAL_STEPS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class Bound:
    """E f(ᾱ) − f* ≤ start + distance + noise.

    Attributes
    ----------
    minimiser, minimum
        α* and f*.
    first_gap
        f(α₁) − f*.
    offset
        α₁ − α*.
    L, sigma, p
        The Lᵢ, the σᵢ, and each coordinate's chance pᵢ of moving in a step.
    step, steps
        η and T.
    per_coordinate, sharp
        Whether ``step`` lists an ηᵢ for each coordinate, and whether ``noise`` is the sharper term.
    """

    minimiser: Array
    minimum: float
    first_gap: float
    offset: Array
    L: Array
    sigma: Array
    p: Array
    step: Any
    steps: Any
    per_coordinate: bool = False
    sharp: bool = False

    def __repr__(self) -> str:
        with np.printoptions(formatter={"all": "{:.6g}".format}):
            names = "start", "distance", "noise", "total"
            terms = [f"{name}={np.array2string(np.asarray(getattr(self, name)))}" for name in names]
        return f"Bound({', '.join(terms)})"

    @property
    def D(self) -> float:
        """‖α₁ − α*‖."""
        return float(np.linalg.norm(self.offset))

    @property
    def start(self) -> Any:
        """(n − 1)(f(α₁) − f*)/T. In a variant, 1/min pᵢ takes the place of n."""
        return (1 / self.p.min() - 1) * self.first_gap / self.steps

    @property
    def distance(self) -> Any:
        """n‖α₁ − α*‖²/(2ηT). In a variant, coordinate i has ηᵢ and 1/pᵢ for η and n."""
        eta = np.where(self.offset == 0, 1.0, self._eta)  # a tuned step can be 0
        return (self.offset**2 / (2 * eta * self.p)).sum(axis=-1) / self.steps

    @property
    def noise(self) -> Any:
        """ηΣσᵢ², or the sharper Σηᵢσᵢ²(1 + ηᵢLᵢ)/2. Uneven chances add to either."""
        eta = np.where(self.sigma == 0, 0.0, self._eta)  # a tuned step can be infinite
        r = self.p / self.p.min()
        # With s the standard deviation of ãᵢ over ηᵢσᵢ, noise costs ηᵢσᵢ²(rs − spare·s²/2).
        spare = r * (2 - (eta * self.L if self.sharp else 1)) - 1
        s = r / np.maximum(spare, r)  # the worst s from 0 to 1
        return (eta * self.sigma**2 * (r * s - spare * s**2 / 2)).sum(axis=-1) + 0.0 * self.steps

    @property
    def total(self) -> Any:
        """The sum of the three terms."""
        return self.start + self.distance + self.noise

    @property
    def tuned_step(self) -> Any:
        """min(D√n/(σ√(2T)), 1/L̄), where σ² = Σσᵢ². It is infinite if σ = L̄ = 0."""
        (distance, noise), L = self._terms_at_step_one(), self.L.max()
        balance = np.sqrt(distance / noise) if np.any(noise) else np.inf + distance
        return np.minimum(balance, 1 / L if L else np.inf)

    @property
    def second_bound(self) -> Any:
        """start + √(2n)·Dσ/√T + L̄nD²/T, which holds for a run with the tuned step."""
        distance, noise = self._terms_at_step_one()
        return self.start + 2 * np.sqrt(distance * noise) + 2 * self.L.max() * distance

    def tuned(self) -> Bound:
        """The same bound at the tuned step."""
        return replace(self, step=self.tuned_step, per_coordinate=False)

    def sharpened(self) -> Bound:
        """The same bound with the sharper noise term."""
        return replace(self, sharp=True)

    def at(self, steps: ArrayLike) -> Bound:
        """The same bound at many T. Each of its terms is then an array."""
        return replace(self, steps=checks.counts("steps", steps, most=MAX_T))

    @property
    def _eta(self) -> Any:
        """The steps, with a last axis that runs over the coordinates."""
        return self.step if self.per_coordinate else np.asarray(self.step)[..., None]

    def _terms_at_step_one(self) -> tuple[Any, Any]:
        unit = replace(self, step=1.0, per_coordinate=False, sharp=False)
        return unit.distance, unit.noise


def theorem_bound(
    noisy: Noisy | Estimator | Function,
    x0: ArrayLike,
    step: float | str | None = None,
    steps: int = 1000,
    box: Box | None = None,
    *,
    block: int = 1,
    coordinate_step: ArrayLike | None = None,
    chances: ArrayLike | None = None,
    sharp: bool = False,
    constants: str = "proof",
    minimiser: ArrayLike | None = None,
) -> Bound:
    """What Theorem 3.9 promises for ``stochastic_coordinate_descent`` with the same arguments.

    If an assumption of the theorem is broken, a ``ValueError`` names it.

    Parameters
    ----------
    noisy, x0, step, steps, box, block, coordinate_step, chances
        As for the solver. An ``Estimator`` needs its f and sigma. `step` is constant, or "tuned".
    sharp
        True gives the sharper noise term Σησᵢ²(1 + ηLᵢ)/2 in place of the book's.
    constants
        ``"proof"`` takes Lᵢ from ``f.coordinate_L``, which is Aᵢᵢ on a quadratic. ``"source"``
        takes the larger ‖Aeᵢ‖ of the book's Assumption 3.7.
    minimiser
        α*, if you know it. It is verified, and saves the search.
    """
    noisy, start = as_noisy(noisy, x0)
    if noisy.f is None or noisy.sigma is None:
        raise ValueError("noisy must have its f and sigma: use Estimator(estimate, f, sigma).")
    box, steps = feasible_box(start, box), checks.count("steps", steps, most=MAX_T)
    f, sigma = noisy.f.within(box), checks.one_each("sigma", noisy.sigma, len(start))
    p = chances_of_moving(len(start), block, chances)
    L = assumptions.smoothness_constants(f, len(start), int(block), constants)
    tune, sharp = isinstance(step, str), checks.flag("sharp", sharp)
    if tune:
        checks.option("step", step, ["tuned"], also="a positive number")
    eta = assumptions.constant_step(1.0 if tune else step, coordinate_step, len(start))
    if not tune:
        assumptions.require_short_step(eta, L, block)
    with np.errstate(all="ignore"):
        assumptions.require_convex_and_smooth(f, L, int(block), scatter(start, box))
        best = verified_minimiser(f, start, box, minimiser)
        if isinstance(f, Objective):  # again, now that the scale of the problem is known
            nearby = scatter(best, box, radius=abs(start - best) + abs(start - best).mean())
            assumptions.require_convex_and_smooth(f, L, int(block), nearby)

    gap = max(f.change(best, start), 0.0)
    bound = Bound(
        best, f.value(best), gap, start - best, L, sigma, p, eta, steps, step is None, sharp
    )
    bound = bound.tuned() if tune else bound
    if isinstance(noisy, Noisy):
        assumptions.require_fair_noise(noisy)
    else:
        visited = trial_runs(noisy, start, box, bound, block=block, chances=chances)
        assumptions.require_fair_estimates(noisy, f, sigma, [start, *visited, best])
    return bound


def trial_runs(noisy: Estimator, start: Array, box: Box, bound: Bound, **variant: Any) -> list:
    """At a few times, the point of some short runs that has strayed farthest from α*."""
    if not np.all((bound.step > 0) & (bound.step < np.inf)):  # a tuned step can be either
        return []
    T = min(bound.steps, TRIAL_STEPS)
    variant |= {"coordinate_step": bound.step, "record": np.unique(np.geomspace(1, T, 5).round())}
    runs = stochastic_coordinate_descent(noisy, start, steps=T, box=box, runs=4, rng=0, **variant)
    distances = np.linalg.norm(runs.path - bound.minimiser, axis=-1)
    return [runs.path[run, t] for t, run in enumerate(distances.argmax(axis=0))]
