"""Every way that one step of SCD can turn out, and every way that T steps can."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.objective import Objective
from scdlib.problems.rounding import rounding_between
from scdlib.progress import progress
from scdlib.theory.bound import Bound
from scdlib.theory.setting import Setting

MAX_PATHS = 100_000
MAX_SAMPLED_WORK = 2_000_000_000  # runs × steps × n
ROUNDING = 1e-14  # the share of a term's size that is put down to rounding


class Tolerance(NamedTuple):
    """The rounding error in some terms, and their size, whatever the origin of α and of f."""

    error: Any
    size: float

    def sum(self) -> Tolerance:
        """The tolerance for the terms of all coordinates together."""
        return Tolerance(self.error.sum(), self.size)


class Rounding(NamedTuple):
    """The tolerance for each kind of term. The first five run over the coordinates."""

    positions: Tolerance
    squares: Tolerance
    variances: Tolerance
    products: Tolerance
    distances: Tolerance
    values: Tolerance
    sums: Tolerance


class Outcomes:
    """One step from the point a = α₁, in the proof's symbols.

    An array has one row for each outcome, if it is random, and one column for each coordinate.
    In g, the coordinates that stay share a draw of the noise with one that moves. The proof takes
    expectations one coordinate at a time, so independent draws would give the same numbers.

    Attributes
    ----------
    a, star, n, eta, L, sigma, T
        The point, α*, n, η (a vector, if each coordinate has its own), the Lᵢ, the σᵢ and T.
    p, block
        Each coordinate's chance of moving, and how many move at once.
    probabilities, j
        Each outcome's chance, and the coordinate that it samples (for blocks, a row of them).
    G, g
        The gradient ∇f(a), and its estimate.
    virtual, next
        ã = Π(a − ηg), which steps on all coordinates at once, and the real next point a⁺.
    move_j, G_j, L_j
        a⁺ⱼ − aⱼ, Gⱼ and Lⱼ, for the sampled coordinate.
    gap, next_gap
        Δ(a) and Δ(a⁺), where Δ = f − f*.
    S
        Sᵢ = nGᵢ(a⁺ᵢ − α*ᵢ) − (n − 1)Gᵢ(aᵢ − α*ᵢ).
    P, M, N, Q
        Progress n/(2η)·(‖a − α*‖² − E‖a⁺ − α*‖²), movement n/(2η)·E‖a − a⁺‖², noise ηΣσᵢ², and
        the cost of curvature E Σ(nLᵢ/2)(a⁺ᵢ − aᵢ)². In a variant, 1/pᵢ takes the place of n.
    """

    def __init__(self, setting: Setting) -> None:
        self.setting, self.L, self.sigma = setting, setting.L, setting.sigma
        self.a, self.star = a, star = setting.x0, setting.minimiser
        self.n, self.eta = n, eta = setting.n, setting.step
        self.p, self.block, self.T = setting.p, setting.block, setting.steps
        self.probabilities, moving = setting.probabilities, setting.coordinates
        rows, here = np.arange(len(moving)), np.tile(a, (len(moving), 1))
        draws = setting.draws[:, :1].repeat(n, axis=1)
        draws[rows[:, None], moving] = setting.draws

        self.G = G = setting.f.gradient(a)
        self.g = G + setting.errors(a, np.arange(n), draws)
        self.virtual = setting.project(a - eta * self.g)
        self.next = here.copy()
        for j in moving.T:
            self.next[rows, j] = setting.update(here, self.g[rows, j], j)
        self.j = j = moving[:, 0] if self.block == 1 else moving
        self.move_j, self.G_j, self.L_j = (self.next - a)[rows, j.T].T, G[j], self.L[j]
        self.gap, self.next_gap = setting.f.value(a) - setting.minimum, setting.gaps(self.next)

        weights, squared_moves = 1 / (2 * eta * self.p), self.E((self.next - a) ** 2)
        self.S = n * G * (self.next - star) - (n - 1) * G * (a - star)
        self.P = weights @ ((a - star) ** 2 - self.E((self.next - star) ** 2))
        self.M = weights @ squared_moves
        self.N = (eta * self.sigma**2).sum()
        self.Q = self.L / (2 * self.p) @ squared_moves

    def E(self, quantity: Array) -> Any:
        """The expectation: an exact sum over the outcomes."""
        return self.probabilities @ quantity

    def R(self, v: Array) -> Array:
        """Rᵢ(v) = [(aᵢ − α*ᵢ)² − (v − α*ᵢ)² − (aᵢ − v)²]/(2η)."""
        a, star = self.a, self.star
        return ((a - star) ** 2 - (v - star) ** 2 - (a - v) ** 2) / (2 * self.eta)

    def each_coordinate_alone(self) -> Array:
        """Πᵢ(aᵢ − ηgᵢ): the solver's update, asked of every coordinate in turn."""
        here = np.broadcast_to(self.a, self.g.shape)
        everywhere = [np.full(len(here), i) for i in range(self.n)]
        return np.column_stack([self.setting.update(here, self.g[:, i[0]], i) for i in everywhere])

    @cached_property
    def bound(self) -> Bound:
        """The theorem's right side, whether or not its assumptions hold."""
        problem = self.star, self.setting.minimum, self.gap, self.a - self.star, self.L, self.sigma
        return Bound(*problem, self.p, self.eta, self.T, per_coordinate=np.ndim(self.eta) > 0)

    @cached_property
    def paths(self) -> Paths:
        """The outcomes of all T steps."""
        return Paths(self.setting)

    @cached_property
    def rounding(self) -> Rounding:
        """How much of a difference between two sides can be put down to rounding."""
        reach = abs(self.a - self.star) + abs(self.virtual - self.a).max(axis=0)
        length, slope = abs(self.a) + reach, abs(self.G) + abs(self.g).max(axis=0)
        squares, products = self.n * length * (reach + ROUNDING * length), self.n * slope * length
        variances = self.eta * slope * (self.sigma + abs(self.g - self.G).max(axis=0))
        distances = squares / self.eta + products + variances
        f, ahead = self.setting.f, self.virtual[abs(self.virtual - self.a).sum(axis=1).argmax()]
        values: Any = abs(self.setting.minimum) + abs(self.gap) + abs(self.next_gap).max()
        if isinstance(f, Objective):  # a reader's own f may round in any way, so measure it
            measured = rounding_between(f, self.a, self.star) + rounding_between(f, self.a, ahead)
            values += (measured + f.gradient_error(self.a) @ reach) / ROUNDING
        else:
            values += (np.sqrt(self.L) @ length) ** 2
        values = self.n * values + products.sum()
        width, height = reach.sum(), slope @ reach + abs(self.gap)
        errors = length, squares, variances, products, distances, values, values + distances.sum()
        sizes: Any = width, width**2, *[height] * 5
        return Rounding(*map(Tolerance, (ROUNDING * error for error in errors), sizes, strict=True))


class Paths:
    """Runs of T steps: all of them if there are few enough, and otherwise a random sample.

    Attributes
    ----------
    exact
        Whether every possible run is here.
    probabilities
        Each run's chance, or equal weights in a sample.
    gaps
        EΔ(α₁), …, EΔ(α_{T+1}).
    squared_distances
        E‖α₁ − α*‖², …, E‖α_{T+1} − α*‖².
    mean_gap, gap_of_mean
        For each run, (1/T) ΣΔ(α_{t+1}) and Δ(ᾱ).
    error
        EΔ(ᾱ), the left side of the theorem.
    """

    def __init__(self, setting: Setting) -> None:
        chances, T, n = setting.probabilities, setting.steps, setting.n
        count = len(chances) ** min(T, 20)
        self.exact = count <= MAX_PATHS and 6 * count * n <= checks.MAX_STORED_NUMBERS
        runs = 1 if self.exact else setting.runs
        checks.fits_in_memory("The sampled runs", 6 * runs * n, "Lower runs.")
        if runs * T * n > MAX_SAMPLED_WORK:
            raise checks.refuse("runs × steps × n", f"at most {MAX_SAMPLED_WORK:,}", runs * T * n)

        points, weights = np.tile(setting.x0, (runs, 1)), np.full(runs, 1 / runs)
        point_sums, gap_sums = np.zeros((runs, n)), np.zeros(runs)
        self.gaps = np.full(T + 1, setting.f.value(setting.x0) - setting.minimum)
        self.squared_distances = np.full(T + 1, np.sum((setting.x0 - setting.minimiser) ** 2))
        for t in progress(range(1, T + 1), "steps", T):
            if self.exact:  # each run branches into one run for each outcome
                parents, outcomes = np.divmod(np.arange(len(points) * len(chances)), len(chances))
                points, point_sums = points[parents], point_sums[parents]
                weights, gap_sums = weights[parents] * chances[outcomes], gap_sums[parents]
            else:
                outcomes = setting.rng.choice(len(chances), size=runs, p=chances)
            points = setting.advance(points, outcomes)
            gaps, offsets = setting.gaps(points), points - setting.minimiser
            point_sums += points
            gap_sums += gaps
            self.gaps[t] = weights @ gaps
            self.squared_distances[t] = weights @ np.vecdot(offsets, offsets)
            if not np.isfinite(self.gaps[t]):  # the runs have diverged
                self.gaps[t:] = self.squared_distances[t:] = gap_sums[:] = np.inf
                break
        self.probabilities = weights
        self.mean_gap, self.gap_of_mean = gap_sums / T, setting.gaps(point_sums / T)
        self.error = weights @ self.gap_of_mean
