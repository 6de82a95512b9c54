"""Everything that the proof takes as given. Nothing here insists on the theorem's assumptions."""

import copy
import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices, Seed
from scdlib.problems.box import Box, as_box
from scdlib.problems.function import Function
from scdlib.problems.noise import Noisy, as_noisy
from scdlib.solvers.scd import chances_of_moving, scd_update, step_along
from scdlib.theory.assumptions import constant_step, smoothness_constants
from scdlib.theory.minimiser import verified_minimiser


class Setting:
    """A problem, a start and a step: the arguments of ``check_proof``, and the solver's variants.

    `sampling` changes the odds behind the proof's back. `chances` changes them and tells it.

    Attributes
    ----------
    f, box, x0, step, steps, L, sigma, p, minimiser, minimum
        f, Ω, α₁, η or the ηᵢ, T, the Lᵢ, the σᵢ, the pᵢ, α* and f*.
    coordinates, draws, probabilities
        A row for each outcome of one step: the coordinates that move, the value of the noise for
        each of them, and the chance of all that.
    """

    def __init__(
        self,
        noisy: Noisy | Function,
        x0: ArrayLike,
        step: float | None = None,
        steps: int = 3,
        box: Box | None = None,
        *,
        block: int = 1,
        coordinate_step: ArrayLike | None = None,
        chances: ArrayLike | None = None,
        coordinate_L: ArrayLike | None = None,
        sampling: ArrayLike | None = None,
        minimiser: ArrayLike | None = None,
        runs: int = 2000,
        rng: Seed = 0,
    ) -> None:
        noise, self.x0 = as_noisy(noisy, x0)
        if not isinstance(noise, Noisy):
            accepts = "Noisy(f, sigma) or a function, whose outcomes can be listed"
            raise checks.refuse("noisy", accepts, noisy)
        self.noisy, self.n = noise, len(self.x0)
        self.step = constant_step(step, coordinate_step, self.n)
        self.steps = checks.count("steps", steps)
        self.runs = checks.count("runs", runs, least=30, most=checks.MAX_RUNS)
        self.rng, self.box = checks.generator(rng), as_box(box, self.n)
        self.sigma = checks.one_each("sigma", noise.sigma, self.n)
        self.p, self.block = chances_of_moving(self.n, block, chances), int(block)
        if sampling is not None and self.block > 1:
            raise checks.refuse("sampling", "None if block is above 1", sampling)
        odds = chances if sampling is None else sampling
        self.sampling = checks.distribution("sampling", odds, self.n)
        if coordinate_L is None:
            self.L = smoothness_constants(noise.f, self.n, self.block)
        else:
            self.L = checks.per_coordinate("coordinate_L", coordinate_L, self.n)
        self._prepare()
        self.minimiser = self.locate_minimiser(minimiser)
        self.minimum = self.f.value(self.minimiser)

    def but(
        self, *, x0: Any = None, step: Any = None, sigma: Any = None, steps: int | None = None
    ) -> Setting:
        """The same problem with another start, step, size of noise or T."""
        new = copy.copy(self)
        if x0 is not None:
            new.x0 = checks.vector("x0", x0, self.n)
        if step is not None:
            lengths = checks.per_coordinate("step", step, self.n, or_zero=False)
            new.step = lengths if np.ndim(step) else float(step)
        if sigma is not None:
            new.sigma = checks.per_coordinate("sigma", sigma, self.n)
        if steps is not None:
            new.steps = checks.count("steps", steps)
        new._prepare()
        return new

    def _prepare(self) -> None:
        """Let f be evaluated wherever a run can go, and list the outcomes of one step."""
        lower, upper = np.minimum(self.box.lower, self.x0), np.maximum(self.box.upper, self.x0)
        self.f = self.noisy.f.within(self.box if self.box.contains(self.x0) else Box(lower, upper))
        if not np.isfinite(self.f(self.x0)):
            raise ValueError(f"f must be finite at x0, but is not at {self.x0}.")
        n, B, (values, odds) = self.n, self.block, self.noise_values()
        remedy = "Give x0 fewer coordinates, or noisy fewer outcomes."
        size = 6 * n * math.comb(n, B) * len(values) ** B
        checks.fits_in_memory("One step's outcomes", size, remedy)
        blocks = np.array(list(itertools.combinations(range(n), B)))
        tosses = np.array(list(itertools.product(range(len(values)), repeat=B)))
        block_odds = self.sampling if B == 1 else np.full(len(blocks), 1 / len(blocks))
        probabilities = np.outer(block_odds, odds[tosses].prod(axis=1))
        block, toss = np.nonzero(probabilities)
        self.coordinates, self.draws = blocks[block], values[tosses[toss]]
        self.probabilities = probabilities[block, toss]

    def noise_values(self) -> tuple[Array, Array]:
        """What one estimate can draw, and with what chances."""
        if self.sigma.any():
            return self.noisy.outcomes, self.noisy.probabilities
        return np.zeros(1), np.ones(1)

    def errors(self, points: Array, i: Indices, draws: Array) -> Array:
        """gᵢ − Gᵢ at these points, for these draws."""
        return self.sigma[i] * draws

    def locate_minimiser(self, given: ArrayLike | None) -> Array:
        """α*."""
        return verified_minimiser(self.f.within(self.box), self.x0, self.box, given)

    def project(self, points: Array) -> Array:
        """Π, the projection onto Ω."""
        return self.box.project(points)

    def update(self, points: Array, estimates: Array, i: Indices) -> Array:
        """For each row r, the value that the solver gives to coordinate ``i[r]``."""
        old = points[np.arange(len(points)), i]
        return scd_update(old, estimates, step_along(self.step, i), self.box, i)

    def advance(self, points: Array, outcomes: Indices) -> Array:
        """Each row after one step of SCD with the given outcome."""
        moved = points.copy()
        for j, draws in zip(self.coordinates[outcomes].T, self.draws[outcomes].T, strict=True):
            estimates = self.f.partials(points, j) + self.errors(points, j, draws)
            moved[np.arange(len(points)), j] = self.update(points, estimates, j)
        return moved

    def gaps(self, points: Array) -> Array:
        """Δ = f − f* at each row."""
        return self.f.values(points) - self.minimum
