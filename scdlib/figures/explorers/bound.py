"""Lesson 07: the measured error beside the bound of Theorem 3.9."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import BOUND, OFF_THE_CHART, SCD, SGD, Look
from scdlib.problems.box import Box
from scdlib.problems.noise import Noisy
from scdlib.problems.quadratic import Quadratic
from scdlib.theory.bound import Bound, theorem_bound
from scdlib.theory.measure import Measurement, measure_gap

MEASURED = Look("measured", SCD.colour, SCD.marker)
TERMS = [
    Look("start", style.ORANGE, line="-."),
    Look("distance", style.SKY),
    Look("noise", style.PURPLE, line=":"),
]
TIMES = [1, 2, 3, 5, *range(10, 151, 10)]
RUNS = 100


def log_log(ax: Axes, x: Sequence[float], y: Sequence[float], names: Sequence[str]) -> None:
    style.log_axis(ax, "x", x[0], x[1], names[0])
    style.log_axis(ax, "y", y[0], y[1], names[1])


def with_band(ax: Axes, measured: Measurement, look: Look = MEASURED) -> None:
    """The mean error against T, inside its confidence band."""
    T = measured.steps
    low, mean, high = np.maximum([measured.low, measured.mean, measured.high], OFF_THE_CHART)
    style.band(ax, T, low, high, look)
    style.curve(ax, T, mean, look, markers=5, lw=1)


def terms_of(bound: Bound) -> list[Any]:
    return [bound.start, bound.distance, bound.noise]


def explorer() -> LiveFigure:
    """The error of 100 runs against the bound and its terms, live in T, η, σ and n."""
    live = LiveFigure(
        "The measured error and its band against T, with the bound and its three terms. "
        "A second panel shows each as a share of the bound at one T.",
        [1.9, 1],
        height=2.7,
    )
    curves, shares = live.axes
    log_log(curves, (1, 1.1 * TIMES[-1]), (1e-3, 2e4), ("steps T", "error"))
    shares.set(xlim=(-0.6, 1.6), ylim=(0, 1.4), ylabel="share of the bound at T")
    shares.set_xticks([0, 1], ["bound", "measured"])
    shares.axhline(1, **BOUND.style(lw=1))
    style.legend(live.figure, MEASURED, BOUND, *TERMS)
    live.choice("problem", "problem", ["ramp", "bowl"])
    live.slider("T", "steps T", 10, TIMES[-1], 100, step=10)
    live.slider("step", "step η", 0.01, 100, 0.1, log=True)
    live.slider("sigma", "noise σᵢ", 0.0, 3.0, 1.0, step=0.1)
    live.slider("n", "coordinates n", 2, 10, 4)

    @live.computed
    def both(problem: str, step: float, sigma: float, n: int) -> tuple[Measurement, Bound]:
        if problem == "ramp":
            f, box = Quadratic(np.zeros((n, n)), -1), Box(0)
        else:
            f, box, step = Quadratic(np.eye(n)), Box(), min(step, 1.0)
        given, best = (Noisy(f, sigma), np.ones(n), step), np.zeros(n)
        measured = measure_gap(*given, TIMES, box, runs=RUNS, minimiser=best)
        return measured, theorem_bound(*given, box=box, minimiser=best).at(TIMES)

    @live.layer
    def against_T(both: tuple[Measurement, Bound]) -> None:
        measured, bound = both
        for term, look in zip([*terms_of(bound), bound.total], [*TERMS, BOUND], strict=True):
            style.curve(curves, TIMES, np.maximum(term, OFF_THE_CHART), look)
        with_band(curves, measured)

    @live.layer
    def at_T(both: tuple[Measurement, Bound], T: int, step: float) -> str:
        (measured, bound), k = both, TIMES.index(T)
        terms, total = [term[k] for term in terms_of(bound)], bound.total[k]
        low, mean, high = measured.low[k], measured.mean[k], measured.high[k]
        style.curve(curves, [T, T], curves.get_ylim(), Look("T", style.GREY), lw=0.8)
        edges = np.cumsum([0, *terms]) / total
        bar: dict[str, Any] = {"lw": 44, "solid_capstyle": "butt", "ls": "-"}
        for j, look in enumerate(TERMS):
            style.curve(shares, [0, 0], edges[j : j + 2], look, **bar)
        style.curve(shares, [1, 1], [0, mean / total], MEASURED, marker="", **bar)
        style.curve(shares, [1, 1], [low / total, high / total], Look("band", style.INK, "_"), ms=9)
        capped = " (η is held at 1/L̄ = 1)" if bound.step < step else ""
        return (
            "Bound: start {:.3g} + distance {:.3g} + noise {:.3g}".format(*terms)
            + f" = {total:.3g}{capped}\n"
            + f"Measured: {mean:.3g} ± {high - mean:.2g}, which is {mean / total:.0%} of the bound"
        )

    return live


def side_by_side(results: Mapping[str, tuple[Measurement, Bound]]) -> LiveFigure:
    """For each named problem, the measured error and the bound against T."""
    live = LiveFigure("The measured error and the bound against T, on each problem.", len(results))
    for ax, (name, (measured, bound)) in zip(live.axes, results.items(), strict=True):
        T = measured.steps
        log_log(ax, (1, T[-1] * 1.2), (1e-3, 2e3), ("steps T", "error" * (ax is live.axes[0])))
        ax.set_title(name, fontsize=10)
        ax.plot(T, bound.at(T).total, **BOUND.style())
        with_band(ax, measured)
    style.legend(live.figure, MEASURED, BOUND)
    return live


def many_bands(batches: Sequence[Measurement], bound: float) -> LiveFigure:
    """Repeated measurements of one expectation, each with its band."""
    live = LiveFigure("Many measured means, with their bands, scattered either side of the bound.")
    (ax,), numbers = live.axes, np.arange(1, len(batches) + 1)
    low, mean, high = np.array([(m.low[-1], m.mean[-1], m.high[-1]) for m in batches]).T
    ax.set(xlabel="experiment", ylabel="error", xticks=numbers[4::5])
    ax.vlines(numbers, low, high, color=MEASURED.colour, alpha=0.4, lw=4)
    ax.plot(numbers, mean, **MEASURED.style(ls="", ms=6))
    ax.axhline(bound, **BOUND.style())
    style.legend(live.figure, Look("mean, in its 95% band", SCD.colour, SCD.marker, ""), BOUND)
    return live


def rates(steps: Array, results: Mapping[str, tuple[Array, Array]]) -> LiveFigure:
    """Measured errors and their bounds, on axes where a power of T is a straight line."""
    live = LiveFigure("Errors fall along straight lines on logarithmic axes.", len(results))
    heights = np.array(list(results.values()))
    for ax, (name, (errors, bound)) in zip(live.axes, results.items(), strict=True):
        limits = (heights.min() / 2, heights.max() * 2)
        log_log(ax, (steps[0] / 1.3, steps[-1] * 1.3), limits, ("steps T", "error"))
        ax.set_title(name, fontsize=10)
        ax.plot(steps, bound, **BOUND.style())
        ax.plot(steps, errors, **MEASURED.style(ms=5))
    style.legend(live.figure, MEASURED, BOUND)
    return live


def race(results: Mapping[str, tuple[Array, Array]]) -> LiveFigure:
    """SGD and SCD by three measures of cost. Each gives its errors and one iteration's costs."""
    live = LiveFigure(
        "SCD needs more iterations than SGD, but about as many partial derivatives.", 3
    )
    for k, label in enumerate(["iterations", "partial derivatives", "milliseconds"]):
        ax = live.axes[k]
        ax.set(xlabel=label, ylabel="" if k else "mean error")
        ax.locator_params(nbins=3)
        for look in (SGD, SCD):
            errors, costs = results[look.name]
            spent = costs[k] * np.arange(1, len(errors) + 1)
            ax.plot(spent, errors, **look.style(markevery=len(errors) // (7 if look is SGD else 5)))
        ax.set_ylim(bottom=0)
    style.legend(live.figure, SGD, SCD)
    return live


def thresholds(path: Array, average_path: Array, known: Array) -> LiveFigure:
    """One run's coordinates and their averages, against the known minimiser."""
    live = LiveFigure("Each group's threshold climbs to its known value and jitters round it.")
    (ax,), steps = live.axes, np.arange(len(path))
    looks = (
        Look("last point", SCD.colour),
        Look("average", style.INK),
        Look("known", style.VERMILION, line="--"),
    )
    ax.set(xlabel="steps", ylabel="threshold", xlim=(0, 1.12 * steps[-1]))
    for i, value in enumerate(known):
        ax.plot(steps[::10], path[::10, i], **looks[0].style(lw=0.8))
        ax.plot(steps[::10], average_path[::10, i], **looks[1].style())
        ax.plot([0, steps[-1]], [value, value], **looks[2].style())
        ax.text(1.01 * steps[-1], value, f"group {i + 1}", va="center")
    style.legend(live.figure, *looks)
    return live
