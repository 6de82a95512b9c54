"""Ready-made problems: some break one assumption each, and some nearly attain the bound."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array, Indices
from scdlib.problems.box import Box
from scdlib.problems.gallery import least_squares
from scdlib.problems.noise import Noisy
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.scd import scd_update
from scdlib.theory.setting import Setting

SQUARE = Box(0, 1)
BOWL = Quadratic([[2, 1], [1, 3]], [3, -1])
SADDLE = Quadratic([[2, 1], [1, -3]], [3, -1])
ROWS = [[2, 2], [2, 0], [0, 2], [0, 2]], [2.25, 1.75, -0.25, 0]  # the bowl's A, and α* = (1, 0)
SLOPE = Quadratic(np.zeros((2, 2)), [-40, -40])


class DiscSetting(Setting):
    """The bowl on the disc inside the unit square. A coordinate moves along its chord."""

    centre, radius = np.array([0.5, 0.5]), 0.5

    def locate_minimiser(self, given: ArrayLike | None) -> Array:
        return lowest_point_of_disc()

    @classmethod
    def project(cls, points: Array) -> Array:
        offsets = points - cls.centre
        lengths = np.linalg.norm(offsets, axis=-1, keepdims=True)
        return cls.centre + offsets * (cls.radius / np.maximum(lengths, cls.radius))

    def update(self, points: Array, estimates: Array, i: Indices) -> Array:
        rows = np.arange(len(points))
        across = (points - self.centre)[rows, 1 - i]
        half = np.sqrt(np.maximum(self.radius**2 - across**2, 0))
        chords = Box(self.centre[i] - half, self.centre[i] + half)
        return scd_update(points[rows, i], estimates, self.step, chords, rows)


@cache
def lowest_point_of_disc() -> Array:
    """Each step of projected gradient descent takes over a third off the distance to it."""
    x = DiscSetting.centre
    for _ in range(100):
        x = DiscSetting.project(x - BOWL.gradient(x) / BOWL.L)
    return x


class RowSetting(Setting):
    """Least squares with no walls. Each estimate reads one row: gᵢ = Xₖᵢ(Xₖα − yₖ).

    Its variance grows with the distance from α*, so no `sigma` is true everywhere.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, sigma: ArrayLike, *args: Any, **options: Any):
        self.X, self.y = checks.examples(X, y)
        self.loss = least_squares(X, y)
        super().__init__(Noisy(self.loss, sigma), *args, **options)

    def noise_values(self) -> tuple[Any, Array]:
        return np.arange(len(self.y)), np.full(len(self.y), 1 / len(self.y))

    def errors(self, points: Array, i: Indices, draws: Any) -> Array:
        residuals = np.vecdot(self.X[draws], points) - self.y[draws]
        return self.X[draws, i] * residuals - self.loss.partials(points, i)


class Case(NamedTuple):
    """The worked example with one thing changed, and the first step that then fails."""

    fails_at: str | None
    f: Quadratic = BOWL
    minimiser: tuple[float, float] | None = (1, 0)
    point: tuple[float, float] = (0.5, 0.5)
    step: float = 0.25
    box: Box = SQUARE
    outcomes: tuple[float, float] = (-1, 1)
    probabilities: tuple[float, float] | None = None
    coordinate_L: tuple[float, float] | None = None
    sampling: tuple[float, float] | None = None
    kind: type[Setting] = Setting


CASES = {
    "intact": Case(None),
    "non-convex": Case("convexity", f=SADDLE),
    "long-step": Case("step-size", f=Quadratic(3 * BOWL.A, 3 * BOWL.b)),
    "understated-L": Case("smoothness", coordinate_L=(0.5, 0.75)),
    "biased": Case("noise-cross", probabilities=(0.1, 0.9)),
    "understated-sigma": Case("noise-variance", outcomes=(-2, 2)),
    "unbounded-variance": Case("noise-variance", f=least_squares(*ROWS), box=Box()),
    "non-uniform": Case("sample-distance", sampling=(0.8, 0.2)),
    "disc": Case("virtual-step", minimiser=None, kind=DiscSetting),
    # Only a steep slope makes f outside the box low enough to use up the other steps' slack.
    "start-outside": Case("telescope", f=SLOPE, minimiser=(0.75, 0.75), box=Box(0.75, 1.75)),
}


def case(
    name: str = "intact",
    point: ArrayLike | None = None,
    step: float | None = None,
    sigma: ArrayLike = (1.0, 0.5),
    steps: int = 3,
) -> Setting:
    """One of ``CASES``: a problem on the unit square with one assumption broken, or none.

    With its own point and step, a case first fails at its ``fails_at``. Elsewhere the broken
    assumption may do no harm. The point is moved into Ω, except in ``"start-outside"``.
    """
    chosen = CASES[checks.option("name", name, CASES)]
    x0 = checks.vector("point", chosen.point if point is None else point, 2)
    step = chosen.step if step is None else step
    if name == "unbounded-variance":
        return RowSetting(*ROWS, sigma, x0, step, steps, minimiser=chosen.minimiser)
    if name != "start-outside":
        x0 = DiscSetting.project(x0) if name == "disc" else SQUARE.project(x0)
    return chosen.kind(
        Noisy(chosen.f, sigma, chosen.outcomes, chosen.probabilities),
        x0,
        step,
        steps,
        chosen.box,
        coordinate_L=chosen.coordinate_L,
        sampling=chosen.sampling,
        minimiser=chosen.minimiser,
    )


class Problem(NamedTuple):
    """The first five arguments of ``theorem_bound``, ``measure_gap`` and the solver."""

    noisy: Noisy
    x0: Array
    step: float
    steps: int
    box: Box


# For each term: n, the slope, the start, η, σᵢ and T.
TIGHT: dict[str, Any] = {
    "start": (4, 1.0, 1.0, 1000.0, 0.0, 40),
    "distance": (4, 1.0, 1.0, 0.01, 0.0, 800),
    "noise": (2, 0.1, 0.0, 0.1, 1.0, 20_000),
}


def tight_problem(term: str) -> Problem:
    """A linear f on [0, ∞)ⁿ whose error comes close to the "start", "distance" or "noise" term."""
    n, slope, start, step, sigma, steps = TIGHT[checks.option("term", term, TIGHT)]
    f = Quadratic(np.zeros((n, n)), -slope)
    return Problem(Noisy(f, sigma), np.full(n, start), step, steps, Box(0, np.inf))
