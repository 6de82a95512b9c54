"""Lesson 7b: the worst share of a loss, its threshold, and the race to lower it."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.patches import Polygon, Rectangle

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import GD, GREY, INK, SCD, Look

TRUTH = Look("worst share of all", INK, line="--")
GUESS = Look("mean guess", style.PURPLE)
RACERS = {
    "SCD": SCD,
    "every group": Look("every group", style.ORANGE, "v"),
    "no thresholds": Look("no thresholds", style.PURPLE, "x"),
    "full gradient": Look("full gradient", GD.colour, GD.marker),
}


def small_batches(losses: Array, worst_share: Callable[[Array], Array]) -> LiveFigure:
    """Some batches of the losses with the guess that each gives, and the mean guess by size."""
    alt = "Most small batches miss the large losses, so their worst share is too low on average."
    live, sizes, rows = LiveFigure(alt, [1.7, 1], height=3.0), np.arange(1, 61), 12
    strips, means = live.axes
    drawn = np.random.default_rng(0).choice(losses, (4000, sizes[-1]))
    guesses = np.array([worst_share(drawn[:, :size]) for size in sizes])
    truth, top = float(worst_share(losses)), 1.03 * losses.max()
    one_guess = Look("a batch's guess", GUESS.colour, "D", "")
    style.legend(live.figure, Look("a loss", GREY, "o", ""), one_guess, GUESS, TRUTH)

    counts, edges = np.histogram(losses, 40)
    strips.stairs(rows + 4 * counts / counts.max(), edges, baseline=rows, fill=True, color=GREY)
    strips.set(xlim=(-0.1, top), ylim=(-0.8, rows + 4.2), xlabel="loss")
    strips.set_yticks([rows / 2, rows + 2], [f"{rows}\nbatches", "all\nlosses"])
    strips.tick_params(axis="y", length=0)
    strips.hlines(range(rows), 0, top, color=GREY, lw=0.3, alpha=0.5)
    strips.axvline(truth, **TRUTH.style(lw=1.2))
    means.set(xlim=(0, sizes[-1] + 2), ylim=(0, 1.15 * truth), xlabel="batch size", ylabel="guess")
    means.axhline(truth, **TRUTH.style(lw=1.2))
    means.plot(sizes, guesses.mean(axis=1), **GUESS.style())
    live.slider("size", "batch size", 1, int(sizes[-1]), 4)

    @live.layer
    def batches(size: int) -> str:
        guess, mean = guesses[size - 1, :rows], guesses[size - 1].mean()
        dots = np.column_stack([drawn[:rows, :size].ravel(), np.repeat(range(rows), size)])
        style.trail(strips, dots, Look("", GREY, "o", ""), mew=0, ms=4, alpha=0.8)
        style.trail(strips, np.column_stack([guess, range(rows)]), one_guess, ms=5, mew=0)
        style.curve(strips, [mean, mean], strips.get_ylim(), GUESS)
        style.curve(means, [size], [mean], one_guess, ms=7)
        return f"Batches of {size} guess {mean:.1f} on average. The truth is {truth:.1f}."

    return live


def threshold(losses: Array, p: float, ceiling: Callable[[Array, float], Array]) -> LiveFigure:
    """The ceiling ν + E(ℓ − ν)₊/p as an area, and as a function of the threshold ν."""
    alt = "A rectangle and the losses above it cover the worst share, exactly so at the best ν."
    live, ranked = LiveFigure(alt, [1.3, 1], height=3.0), np.sort(losses)[::-1]
    areas, graph = live.axes
    shares = 100 * (np.arange(len(ranked)) + 0.5) / len(ranked)
    outline = np.unique(np.geomspace(1, len(ranked), 70).astype(int)) - 1
    shares, heights = np.r_[0, shares[outline]], np.r_[ranked[0], ranked[outline]]
    levels = np.linspace(1.5, 6, 46)
    ceilings = np.array([ceiling(losses, nu) for nu in levels])
    fours = np.random.default_rng(0).choice(losses, (20_000, 4))
    box, above = Look("p·ν", style.SKY, "s", ""), Look("E(ℓ − ν)₊", style.ORANGE, "s", "")
    sampled = Look("mean over batches of 4", SCD.colour, SCD.marker, "")
    style.legend(live.figure, box, above, sampled, TRUTH, columnspacing=1)

    areas.set(xlim=(0, 500 * p), ylim=(0, ranked[0]), xlabel="losses, worst first (%)")
    areas.set_ylabel("loss")
    graph.set(xlim=(1.3, 6.2), ylim=(3.5, 6.5), xlabel="threshold ν", ylabel="h(ν)")
    graph.axhline(ceilings.min(), **TRUTH.style(lw=1.2))
    graph.plot(levels, ceilings, color=INK, lw=1.5)
    graph.plot(
        levels[::5], [ceiling(fours, nu).mean() for nu in levels[::5]], **sampled.style(ms=6)
    )
    live.slider("nu", "threshold ν", 1.5, 6.0, 2.0, step=0.1)

    @live.layer
    def covered(nu: float) -> str:
        over = np.column_stack([shares, np.maximum(heights, nu)])
        areas.add_artist(Rectangle((0, 0), 100 * p, nu, fc=box.colour, lw=0))
        areas.add_artist(Polygon([(0, nu), *over], fc=above.colour, lw=0))
        style.curve(areas, shares, heights, Look("", INK))
        style.curve(areas, [100 * p] * 2, [0, ranked[0]], Look("", GREY), lw=0.8)
        height = float(ceiling(losses, nu))
        style.curve(graph, [nu], [height], Look("", INK, "o"), ms=8, mfc="white")
        return f"h({nu:.1f}) = {height:.2f}, and {np.mean(losses > nu):.0%} of the losses exceed ν"

    return live


def digits(rows: Mapping[str, Array]) -> LiveFigure:
    """Rows of 8 × 8 pictures, each with its name."""
    live = LiveFigure("Handwritten eights, and the other digits that look most like them.", 1, 1.7)
    (ax,) = live.axes
    framed = [np.pad(row.reshape(-1, 8, 8), [(0, 0), (1, 1), (1, 1)]) for row in rows.values()]
    ax.imshow(np.vstack([np.hstack(list(row)) for row in framed]), cmap="Greys")
    ax.set_yticks(4.5 + 10 * np.arange(len(rows)), rows)
    ax.set_xticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return live


def race(results: Mapping[str, tuple[Array, Array]], rows_per_loss: Mapping) -> LiveFigure:
    """Each method's errors, one row a seed, against the losses that it had read by then."""
    live = LiveFigure("The errors of four ways to train the model, against the data read.", 1, 3.0)
    (ax,) = live.axes
    style.log_axis(ax, "x", 1e3, 2e7, "data read")
    style.log_axis(ax, "y", 2e-3, 0.5, "error of the averaged w")
    style.legend(live.figure, *RACERS.values())
    live.choice("unit", "count the data in", ["losses", "pictures"])

    @live.layer
    def curves(unit: str) -> str:
        reached = []
        for name, (losses, errors) in results.items():
            read, look = losses * (rows_per_loss[name] if unit == "pictures" else 1), RACERS[name]
            style.band(ax, read, errors.min(axis=0), errors.max(axis=0), look)
            style.curve(ax, read, errors.mean(axis=0), look, ms=5)
            enough = read[errors.mean(axis=0) < 0.02]
            reached.append(f"{name} " + (f"{enough[0] / 1000:,.0f}" if len(enough) else "never"))
        return f"Thousands of {unit} read when the error is first below 0.02:\n{', '.join(reached)}"

    return live
