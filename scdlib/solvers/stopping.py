"""When a run of GD, CD or SCD ends, and what it says about it."""

import math
from collections.abc import Callable

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.function import FAR, Function, replaced
from scdlib.problems.noise import Estimator, Noisy
from scdlib.solvers.last_look import last_look
from scdlib.solvers.status import Status, Verdict

PATIENCE = 100  # tests in a row without a clearly lower value or shorter gradient
CLEARLY = 1e-11  # rounding cannot move f by this share of itself in so many steps

CONVERGED = Status.CONVERGED, "Converged: the slopes all round x show that it is a minimum."
DIVERGED = (
    Status.DIVERGED,
    "The run diverged: the step is too long, so f rises or swings to and fro.",
)
UNBOUNDED = Status.UNBOUNDED, "Unbounded: f keeps falling as x grows, so it has no minimum."
NO_COORDINATE = Status.STUCK, "Stuck: no coordinate improves f. This point need not be a minimum."
NO_STEP = Status.STUCK, "Stuck: the steps no longer lower f. This point need not be a minimum."


class StoppingRule:
    """Watches GD or CD. A small fall in f never ends a run, since f can crawl far from a minimum.

    `too_long` says that the step is known to be unstable. CD's `sweep` tries every coordinate,
    since a rule that only neglects one is not stuck.
    """

    def __init__(
        self,
        f: Function,
        start: Array,
        box: Box,
        tol: float | None,
        too_long: bool,
        sweep: Callable[[Array], Array] | None = None,
    ) -> None:
        self.f, self.box, self.too_long, self.sweep = f, box, too_long, sweep
        self.tol = None if tol is None else checks.positive("tol", tol, or_zero=True)
        self.start = self.x = self.previous = self.best = start.copy()
        self.first_value = self.value = self.lowest = f.value(start)
        if not math.isfinite(self.value):
            raise ValueError(f"f must be finite at x0, but is {self.value} at {start}.")
        self.travel = np.zeros(len(start))  # each coordinate's own measure of near and far
        self.nit = self.idle = 0
        self.value_to_beat = self.length_to_beat = self.look_below = math.inf

    def verdict(self, nit: int, x: Array, gradient: Array, max_iter: int) -> Verdict | None:
        """Why the run ends at x, or None if it goes on."""
        value = self.f.value_given(x, gradient)
        if not (x @ x < FAR**2 and math.isfinite(value)):  # the run ends one visit earlier
            return UNBOUNDED if self.first_value > value <= self.lowest else DIVERGED
        slopes = self.box.projected_gradient(x, gradient)
        length = math.sqrt(slopes @ slopes)
        self.remember(nit, x, value, length)

        if self.tol is not None:
            if length <= self.tol:
                message = f"Converged: the gradient's length is at most tol = {self.tol:g}."
                return Status.CONVERGED, message
        elif length < self.look_below:
            if last_look(self.f, self.start, x, self.box, 1e-6 * self.travel) is None:
                return CONVERGED
            self.look_below = length / 10
        if length == 0 or self.is_at_standstill():
            doubt = last_look(self.f, self.start, x, self.box, 1e-4 * self.travel)
            if doubt is None:
                return CONVERGED
            stuck = NO_COORDINATE if self.sweep else NO_STEP
            return self.failure(slopes, doubt, self.best) or stuck
        if nit >= max_iter:
            message = f"Stopped at max_iter = {nit:,}; the gradient's length is {length:.3g}."
            return self.failure(slopes, -slopes, self.start) or (Status.MAX_ITER, message)
        return None

    def remember(self, nit: int, x: Array, value: float, length: float) -> None:
        if nit == 0:
            self.look_below = 1e-8 * length
        self.nit, self.previous, self.x, self.value = nit, self.x, x, value
        self.idle += 1
        if value < self.value_to_beat:
            self.idle, self.value_to_beat = 0, value - CLEARLY * abs(value)
        if length < self.length_to_beat:
            self.idle, self.length_to_beat = 0, length - 1e-9 * length
        self.travel = np.maximum(self.travel, abs(x - self.start))
        if value <= self.lowest:
            self.lowest, self.best = value, x

    def is_at_standstill(self) -> bool:
        """Whether x has stopped moving, or has long moved in vain."""
        if self.idle >= PATIENCE:
            self.idle = 0
            return not (self.sweep and self.f.value(self.sweep(self.x)) < self.value_to_beat)
        unmoved = self.nit > 0 and self.x.tobytes() == self.previous.tobytes()
        return unmoved and (self.sweep is None or np.array_equal(self.sweep(self.x), self.x))

    def failure(self, slopes: Array, doubt: Array, earlier: Array) -> Verdict | None:
        """Whether f has risen since an earlier point, or falls for ever along a likely ray."""
        x, noise = self.x, 1e-9 * (self.first_value - self.lowest) + CLEARLY * abs(self.lowest)
        rose = self.value > self.lowest and self.f.change(earlier, x) > noise
        if self.too_long or (rose and (abs(x - earlier) > 1e-12 * abs(x)).any()):
            return DIVERGED
        axes = [replaced(0 * x, i, -slopes[i]) for i in np.argsort(-abs(slopes))[:3]]
        rays = map(self.box.open_part, [doubt, x - self.previous, x - self.start, *axes])
        return UNBOUNDED if any(self.f.falls_for_ever(x, ray) for ray in rays) else None


class Growth:
    """Watches SCD. Under stable steps its estimates stay about as large as the first ones or the
    noise. Under unstable steps they grow by a factor each time.
    """

    def __init__(self, noisy: Noisy | Estimator, start: Array) -> None:
        self.f, self.start = noisy.f, start
        self.opening = 10 + 5 * len(start)  # steps enough to draw nearly every coordinate
        self.early = self.largest = self.last = 0.0  # the estimates' root mean squares
        self.allowed = 1e6  # an Estimator may have rare, large errors
        if isinstance(noisy, Noisy):
            self.early, self.allowed = noisy.sigma.max() * abs(noisy.outcomes).max(), 100

    def blows_up(self, t: int, estimates: Array) -> bool:
        """Note the estimates of step t."""
        self.last = math.sqrt(float(estimates.dot(estimates)) / len(estimates))
        if self.last > self.largest:
            self.largest = self.last
            self.early = max(self.early, self.last) if t <= self.opening else self.early
        return not self.last < FAR

    def failure(self, alpha: Array, average: Array, box: Box) -> Verdict | None:
        f, start = self.f, self.start
        blown_up = not (self.last < FAR and abs(alpha).max() < FAR)
        if f is None:
            return DIVERGED if blown_up or self.last > self.allowed * self.early > 0 else None
        if not (blown_up or self.largest > self.allowed * self.early):
            return None
        # Slopes also grow on the way down from a hilltop, so ask whether f rose.
        farthest = [points[abs(points - start).max(axis=1).argmax()] for points in (alpha, average)]
        if not all(f.value(point) <= f.value(start) for point in farthest):
            return DIVERGED
        ray = box.open_part(farthest[0] - start)
        return UNBOUNDED if blown_up or f.falls_for_ever(farthest[0], ray) else None
