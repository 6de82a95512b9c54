"""Lesson 05: stochastic coordinate descent."""

import numpy as np
from matplotlib.axes import Axes

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import BOUND, OFF_THE_CHART, SCD, Look
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.noise import Noisy
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.runs import Runs
from scdlib.solvers.scd import stochastic_coordinate_descent

BOWL, BOX, START = Quadratic([[2, 1], [1, 2]]), Box([-1, -1.5], [2.5, 1]), (2.0, -1.0)
STEPS = 150
LAST = Look("last point", SCD.colour, SCD.marker)
AVERAGE = Look("average", style.INK, "P")


def stage(ax: Axes) -> None:
    style.plane(ax, (-1.3, 2.8), (-1.9, 1.5), names=("coordinate 1", "coordinate 2"))
    style.contours(ax, BOWL)
    style.outline(ax, BOX)
    style.mark_minimum(ax, (0, 0))


def noisy_figure(alt: str) -> LiveFigure:
    """The box and the error panel, with the controls that both explorers have."""
    live = LiveFigure(alt, [1.1, 1])
    plane, errors = live.axes
    live.slider("step", "step η", 0.02, 0.5, 0.25, step=0.01)
    live.slider("sigma", "noise σ", 0.0, 3.0, 1.0, step=0.1)
    stage(plane)
    errors.set(xlim=(0, STEPS), xlabel="steps")
    style.legend(errors, LAST, AVERAGE, ncols=2, columnspacing=0.8)
    live.point("start", "the start", plane, START, BOX)
    live.animate(STEPS, pace=15)
    return live


def one_run() -> LiveFigure:
    """One noisy path in a box, and its running average."""
    live = noisy_figure("One run of SCD jitters round the minimum while its average settles.")
    plane, errors = live.axes
    style.log_axis(errors, "y", 1e-4, 100, "error f − f*")
    live.slider("seed", "run number", 0, 20, 0)

    @live.computed
    def run(start: Array, step: float, sigma: float, seed: int) -> tuple[Array, Array]:
        noisy = Noisy(BOWL, sigma)
        runs = stochastic_coordinate_descent(noisy, start, step, STEPS, BOX, rng=seed, record=True)
        return runs.path[0], runs.average_path[0]

    @live.layer
    def paths(run: tuple[Array, Array], moment: float) -> str:
        reached = []
        for path, look in zip(run, (LAST, AVERAGE), strict=True):
            error = np.maximum(BOWL.values(path[: int(moment) + 1]), OFF_THE_CHART)
            style.trail(plane, path, look, moment, marker="", lw=1)
            style.trail(plane, style.so_far(path, moment)[-1:], look, ms=8, mec="white", mew=0.7)
            style.curve(errors, np.arange(len(error)), error, look, markevery=15, lw=1)
            reached.append(f"{look.name} {style.small(error[-1])}")
        return f"Error after {int(moment)} steps: {', '.join(reached)}"

    return live


def cloud(runs: int = 200) -> LiveFigure:
    """Many runs at once: the last points stay spread out, and the averages gather."""
    live = noisy_figure(f"The last points and the averages of {runs} runs, with their mean errors.")
    plane, errors = live.axes
    style.log_axis(errors, "y", 1e-4, 100, "mean error")

    @live.computed
    def batch(start: Array, step: float, sigma: float) -> list[tuple[Array, Array]]:
        noisy = Noisy(BOWL, sigma)
        many = stochastic_coordinate_descent(noisy, start, step, STEPS, BOX, runs, 0, record=True)
        return [(p.swapaxes(0, 1), BOWL.values(p).mean(0)) for p in (many.path, many.average_path)]

    @live.layer
    def points(batch: list[tuple[Array, Array]], moment: float) -> str:
        t, reached = int(moment), []
        for (clouds, error), look in zip(batch, (LAST, AVERAGE), strict=True):
            now = clouds[t] + moment % 1 * (clouds[min(t + 1, STEPS)] - clouds[t])
            style.trail(plane, now, look, ls="", mew=0, ms=4, alpha=0.7)
            so_far = np.maximum(error[: t + 1], OFF_THE_CHART)
            style.curve(errors, np.arange(t + 1), so_far, look, markevery=15)
            reached.append(f"{look.name} {style.small(error[t])}")
        return f"Mean error after {t} steps: {', '.join(reached)}"

    return live


def settled(f: Function, best: float, runs: Runs) -> LiveFigure:
    """A function of one coordinate, over the places where the runs and their averages ended."""
    live = LiveFigure("The points pile up on the gentle side, so the averages miss the minimum.")
    (ax,), last = live.axes, runs.x[:, 0]
    places = np.linspace(last.min() - 1, last.max() + 1, 100)
    ax.set(xlim=places[[0, -1]], ylim=(-0.25, 0.7), xlabel="α", ylabel="error f − f*")
    ax.set_yticks([0, 0.25, 0.5])
    ax.plot(places, f.values(places[:, None]) - f([best]), color=style.GREY)
    ax.axvline(best, color=style.GREY, lw=0.8)
    style.mark_minimum(ax, (best, 0))
    rows = np.linspace(-0.22, -0.04, len(last))
    for points, look in [(runs.x, LAST), (runs.average, AVERAGE)]:
        ax.plot(points[:, 0], rows, **look.style(ls="", mew=0, ms=4, alpha=0.7))
    style.legend(live.figure, LAST, AVERAGE)
    return live


def under_the_bound(steps: Array, measured: Array, bound: Array) -> LiveFigure:
    """Measured error and the theorem's bound, against T."""
    live = LiveFigure("The measured error of the average lies under the bound at every T.")
    (ax,), mean = live.axes, Look("measured E f(ᾱ) − f*", AVERAGE.colour, AVERAGE.marker)
    style.log_axis(ax, "x", steps[0] / 1.2, steps[-1] * 1.2, "steps T")
    style.log_axis(ax, "y", measured.min() / 3, bound.max() * 3, "error")
    ax.plot(steps, bound, **BOUND.style())
    ax.plot(steps, measured, **mean.style(ms=5))
    style.legend(ax, BOUND, mean, loc="lower left")
    return live
