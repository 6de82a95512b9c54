"""Lesson 03: the rules that choose the next coordinate."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import BOUND, GD, OFF_THE_CHART, Look
from scdlib.problems.hard_cases import all_coupled, contest
from scdlib.solvers.cd import coordinate_descent
from scdlib.solvers.gd import gradient_descent
from scdlib.solvers.run import Run

N = 20
RULES = {
    "cyclic": Look("cyclic", style.CD.colour, style.CD.marker),
    "shuffled": Look("shuffled", style.ORANGE, "v", "--"),
    "uniform": Look("uniform", style.GREEN, "^"),
    "lipschitz": Look("lipschitz", style.SKY, "P", "-."),
    "greedy": Look("greedy", style.INK, "x", ":"),
}
LOOKS = RULES | {"GD": GD}
Results = dict[str, dict[str, Array]]  # by problem and method: one row of errors for each seed


def error_axes(ax: Axes, end: int, lowest: float, label: str = f"work (sweeps of {N})") -> None:
    ax.set(xlim=(0, end), xlabel=label)
    ax.locator_params(axis="x", nbins=4, integer=True)
    style.log_axis(ax, "y", lowest, 2, "error / first error")


def draw_errors(ax: Axes, errors: Array, spacing: float, look: Look, **changes: Any) -> None:
    """Draw errors that are `spacing` apart, as fractions of the first."""
    along = spacing * np.arange(len(errors))
    shown = along <= ax.get_xlim()[1] + spacing
    changes.setdefault("ms", 4.5)
    along, heights = with_plain_drop(along[shown], errors[shown] / errors[0]).T
    style.curve(ax, along, heights, look, **changes)


def with_plain_drop(along: Any, errors: Array) -> Array:
    """The curve's points. A line straight down to zero would seem to drop one update early."""
    points = np.column_stack([along, np.maximum(errors, OFF_THE_CHART)])
    end = np.argmax(errors <= OFF_THE_CHART)
    return np.insert(points, end, (along[end], errors[end - 1]), axis=0) if end else points


def separate(x: Any, y: Any) -> Array:
    """Rows of x and y as one path with breaks in it, which is quicker to draw than many."""
    points = np.stack(np.broadcast_arrays(x, y), axis=-1)
    return np.insert(points.astype(float), points.shape[1], np.nan, axis=1).reshape(-1, 2)


def watch(updates: int = 3 * N) -> LiveFigure:
    """The coordinates that one rule picks, the slopes that it faces, and its error."""
    alt = "A chart of the coordinate picked at each update, the twenty slopes, and five errors."
    live, problems = LiveFigure(alt, [1.5, 0.75, 1.15]), contest(N)
    picks, slopes, errors = live.axes
    live.choice("rule", "rule", RULES, "shuffled")
    live.choice("problem", "problem", problems, "all coupled")
    live.slider("seed", "seed", 0, 20, 0)
    live.animate(updates, "update", pace=4)
    rows = {"ylim": (0.2, N + 0.8), "yticks": [1, 5, 10, 15, 20]}
    picks.set(xlim=(0, updates + 1), xlabel="updates", ylabel="coordinate picked", **rows)
    picks.set_xticks(range(0, updates + 1, N))
    picks.vlines(np.arange(N, updates, N) + 0.5, 0, N + 1, color=style.GREY, lw=0.5)
    slopes.set(xlim=(-1.1, 1.1), xticks=[0], xlabel="slope (zoomed)", yticklabels=[], **rows)
    slopes.axvline(0, color=style.GREY, lw=0.5)
    error_axes(errors, updates, 1e-4, "updates")
    errors.set_xticks(range(0, updates + 1, N))
    style.legend(live.figure, *RULES.values())

    @live.computed
    def runs(problem: str, seed: int) -> dict[str, Run]:
        f, x0 = problems[problem]
        return {r: coordinate_descent(f, x0, r, max_iter=updates, rng=seed) for r in RULES}

    @live.layer
    def rivals(runs: dict[str, Run]) -> None:
        for name, run in runs.items():
            draw_errors(errors, run.values, 1, RULES[name], alpha=0.4, lw=1, markers=3)

    @live.layer
    def so_far(runs: dict[str, Run], rule: str, frame: int) -> str:
        run, look = runs[rule], RULES[rule]
        done = min(frame, run.nit)
        picked = run.coordinates[:done]
        recent = np.array([run.f.gradient(x) for x in run.path[max(done - N, 0) : done + 1]])
        gradient = recent[-1] / abs(recent).max()  # zoom in as the slopes shrink
        bars = separate(np.outer(gradient, [0, 1]), np.arange(1, N + 1)[:, None])
        style.trail(slopes, bars, Look("", style.GREY), lw=4, solid_capstyle="butt")
        style.trail(picks, np.column_stack([np.arange(done), picked]) + 1, look, ls="", ms=4.5)
        style.curve(slopes, gradient[picked[-1:]], picked[-1:] + 1, look, ms=7)
        draw_errors(errors, run.values[: done + 1], 1, look, lw=2.2, marker="", ls="-")
        error = style.small(run.values[done] / run.values[0])
        return f"After {done} updates: {len(set(picked))} of {N} coordinates visited, error {error}"

    return live


def race(results: Results, sweeps: int = 40) -> LiveFigure:
    """Each method's median error on each problem, at a price for greedy that the reader sets."""
    alt = "Error against work for five rules and gradient descent, on each of three problems."
    live = LiveFigure(alt, len(results), height=3.0)
    live.slider("price", "greedy's price", 1, N, N)
    style.legend(live.figure, *LOOKS.values(), columnspacing=1.2)
    greedy = []
    for ax, (problem, methods) in zip(live.axes, results.items(), strict=True):
        error_axes(ax, sweeps, 1e-6)
        ax.set_title(problem, fontsize=11)
        ax.label_outer()
        for name, errors in methods.items():
            if name != "greedy":
                spacing = sweeps / (errors.shape[1] - 1)
                draw_errors(ax, np.median(errors, axis=0), spacing, LOOKS[name])
        greedy.append(methods["greedy"][0])

    @live.layer
    def greedy_at(price: int) -> str:
        for ax, errors in zip(live.axes, greedy, strict=True):
            draw_errors(ax, errors, price / N, RULES["greedy"], lw=2)
        needed = ", ".join(f"{np.argmax(errors < 1e-3) * price / N:.1f}" for errors in greedy)
        return f"At {price} for each update, greedy reaches 0.001 in {needed} sweeps of work"

    return live


def promises(results: Results, promised: Callable[[str], dict[str, float]]) -> LiveFigure:
    """A method's runs and their mean, under the factor that theory promises for each sweep."""
    live = LiveFigure("The errors of a method's runs, their mean, and the promised bound above.")
    (ax,), sweeps = live.axes, 40
    live.choice("method", "method", LOOKS, "uniform")
    live.choice("problem", "problem", results, "all coupled")
    error_axes(ax, sweeps, 1e-10, f"sweeps of {N} updates, or steps of GD")
    single, mean = Look("single runs", style.GREY), Look("their mean", style.PURPLE)
    style.legend(live.figure, single, mean, Look("promise", BOUND.colour, line=BOUND.line))

    @live.layer
    def curves(method: str, problem: str) -> str:
        errors, factor = results[problem][method], promised(problem)[method]
        errors = errors[:, :: (errors.shape[1] - 1) // sweeps]
        runs = [with_plain_drop(np.arange(sweeps + 1), run) for run in errors]
        style.trail(
            ax,
            np.vstack([part for run in runs for part in (run, [np.nan] * 2)]),
            single,
            lw=0.6,
            alpha=0.6,
        )
        draw_errors(ax, errors.mean(axis=0), 1, mean, lw=2.2)
        draw_errors(ax, np.geomspace(1, factor**sweeps, sweeps + 1), 1, BOUND)
        measured = style.small(errors[:, 10].mean())
        return f"After 10 sweeps: mean error {measured}, promised at most {factor**10:.2g}"

    return live


def pace(run: Run, per_sweep: int) -> str:
    """The sweeps that a run took, or the share of its error that each of the last ten removed."""
    if run.success:
        return f"ends after sweep {run.nit // per_sweep}"
    return f"removes {1 - (run.fun / run.values[-1 - 10 * per_sweep]) ** 0.1:.1%} a sweep"


def advantage(x0: Array, measured: dict[float, float]) -> LiveFigure:
    """L/L̄ and the measured gain of uniform CD over GD, with the race at one δ."""
    alt = "The gain of coordinate descent over gradient descent follows L over the largest Lᵢ."
    live, n = LiveFigure(alt, 2), len(x0)
    gains, errors = live.axes
    live.slider("delta", "δ", 0.05, 1.0, 0.5, step=0.05)
    theory, seen = Look("L / L̄", style.INK, line="--"), Look("measured", style.GREEN, "^", "")
    gains.set(xlim=(0, 1.03), ylim=(0, n + 1), xlabel="δ", ylabel="GD's work / uniform's work")
    gains.locator_params(nbins=5, steps=[1, 2, 5, 10])
    style.curve(gains, [0, 1], [n, 1], theory)
    style.trail(gains, np.array(list(measured.items())), seen, ms=7)
    style.legend(gains, theory, seen)
    error_axes(errors, 20, 1e-8)
    style.legend(live.figure, GD, RULES["cyclic"], RULES["uniform"], loc="outside upper right")

    @live.layer
    def one_race(delta: float) -> str:
        f = all_coupled(n, delta)
        ratio = f.L / f.coordinate_L.max()
        style.curve(gains, [delta], [ratio], Look("", style.INK, "o"), ms=8, mfc="white")
        gd = gradient_descent(f, x0, max_iter=20)
        draw_errors(errors, gd.values, 1, GD, lw=3)  # wide, as cyclic can lie on top of it
        shares = [f"GD {pace(gd, 1)}"]
        for rule in ("cyclic", "uniform"):
            run = coordinate_descent(f, x0, rule, max_iter=20 * n, rng=0)
            draw_errors(errors, run.values, 1 / n, RULES[rule])
            shares.append(f"{rule} {pace(run, n)}")
        return f"L / L̄ = {ratio:.2f}. {', '.join(shares)}"

    return live
