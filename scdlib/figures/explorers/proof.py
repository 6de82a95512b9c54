"""Lesson 06: a picture for each main idea of the proof."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import BLUE, GREY, INK, ORANGE, SCD, SKY, Look
from scdlib.theory.cases import BOWL, SQUARE, case
from scdlib.theory.outcomes import Outcomes, Paths
from scdlib.theory.setting import Setting

REAL = Look("real updates", SCD.colour, SCD.marker)
VIRTUAL = Look("virtual update", BLUE, "o", "--")
MEAN = Look("mean of the real updates", INK, "X", "none")
LEFT, RIGHT = Look("left side", BLUE), Look("right side", INK, line="--")
BEFORE, AFTER = Look("before", "#F5DDB0", "s", "none"), Look("after", SKY, "s", "none")
MOVE = Look("move", SCD.colour, "s", "none")
COORDINATES = ("coordinate 1", "coordinate 2")


def block(ax: Axes, x: float, bottom: float, top: float, colour: str, **options: Any) -> None:
    """An upright bar, centred on x."""
    ax.add_artist(Rectangle((x - 0.3, bottom), 0.6, top - bottom, fc=colour, **options))


def virtual_step() -> LiveFigure:
    """The update of both coordinates at once, beside the two that SCD may really make."""
    alt = "Two real updates are the sides of a rectangle, and the virtual one is its diagonal."
    live = LiveFigure(alt, [1, 1.15], height=3.0)
    plane, bars = live.axes
    style.plane(plane, (-0.3, 1.3), (-0.3, 1.1), names=COORDINATES)
    style.contours(plane, BOWL)
    style.outline(plane, SQUARE)
    style.mark_minimum(plane, (1, 0))
    style.legend(live.figure, REAL, MEAN, VIRTUAL)
    bars.set(xlim=(-0.6, 3.6), ylim=(0, 1.9), ylabel="fall in squared distance to ★")
    bars.set_xticks(range(4), ["real,\nacross", "real,\ndown", "their\nmean", "virtual"])
    live.slider("step", "η", 0.02, 0.33, 0.15, step=0.01)
    live.point("point", "the point", plane, (0.2, 0.8), SQUARE)

    @live.layer
    def updates(point: Array, step: float) -> str:
        s = Outcomes(case("intact", point, step, sigma=0))
        virtual = s.virtual[0]
        style.trail(plane, np.array([point - step * s.G, virtual]), VIRTUAL, marker="", ls=":")
        style.trail(plane, np.array([s.next[0], virtual, s.next[1]]), Look("", GREY), lw=0.8)
        style.trail(plane, np.array([point, virtual]), VIRTUAL, ms=7, markevery=[1])
        style.trail(plane, np.array([s.next[0], point, s.next[1]]), REAL, ms=7, markevery=2)
        style.trail(plane, s.E(s.next)[None], MEAN, ms=7)

        squares = ((np.vstack([point, s.next, virtual]) - s.star) ** 2).sum(axis=1)
        across, down, both = squares[0] - squares[1:]
        falls = [across, down, (across + down) / 2, both]
        for k, look in enumerate([REAL, REAL, MEAN, VIRTUAL]):
            block(bars, k, 0, falls[k], look.colour)
        return f"The squared distance falls by {falls[2]:.3f} on average, and {both:.3f} virtually."

    return live


def three_points() -> LiveFigure:
    """One clipped update on [0, 1], its three squared distances, and the lemma's two sides."""
    alt = "Three squared distances are drawn as squares. Beside them are the lemma's two sides."
    live = LiveFigure(alt, [1.7, 1], height=3.3)
    line, sides = live.axes
    a, eta = 0.5, 0.25
    line.set(xlim=(-0.65, 1.65), ylim=(-0.3, 1.25), aspect="equal", xticks=[0, 0.5, 1], yticks=[])
    line.set_xlabel("position (the interval is grey)")
    line.spines["left"].set_visible(False)
    line.axhline(0, color=INK, lw=0.8)
    sides.set(xlim=(-0.3, 1.3), ylim=(-5.2, 2.2), xticks=[0, 0.5, 1], xlabel="u", ylabel="value")
    for ax in live.axes:
        ax.axvspan(0, 1, color="#f0f0f2", lw=0)
    style.legend(live.figure, BEFORE, AFTER, MOVE, LEFT, RIGHT)
    live.slider("g", "estimate g", -4.0, 4.0, -1.2, step=0.2)
    live.slider("u", "point u", -0.2, 1.2, 1.0, step=0.05)

    @live.layer
    def squares(g: float, u: float) -> None:
        aim = a - eta * g
        v = np.clip(aim, 0, 1)
        # Lifted, the move's square meets the other corner to corner, and two rectangles show.
        lift = abs(v - u) if (a - v) * (v - u) > 0 else 0
        for look, p, q, bottom in (BEFORE, a, u, 0), (AFTER, v, u, 0), (MOVE, a, v, lift):
            corner, side = (min(p, q), bottom), abs(p - q)
            paint: Any = {"fc": look.colour, "ec": INK, "lw": 0.8, "zorder": 1.5 - side}
            line.add_artist(Rectangle(corner, side, side, **paint))  # the smallest lies on top
        style.curve(line, [a, aim], [0, 0], REAL, marker="x", ms=6, markevery=[1], lw=2.5)
        style.curve(line, [a, v, u], [0, 0, 0], Look("", INK, "o", "none"), ms=4)
        for name, x, y in ("a", a, -0.12), ("u", u, -0.12), ("v", v, -0.24):
            line.text(x, y, name, ha="center")
        if v != aim:
            line.text(aim, 0.07, "a − ηg", ha="center", fontsize=9)

    @live.layer
    def inequality(g: float, u: float) -> str:
        v, us = np.clip(a - eta * g, 0, 1), np.array([-0.2, u, 1.2])
        left, right = g * (v - us), ((a - us) ** 2 - (v - us) ** 2 - (a - v) ** 2) / (2 * eta)
        style.curve(sides, [u, u], [left[1], right[1]], Look("", ORANGE), lw=4)
        style.curve(sides, us, left, LEFT, marker="o", ms=5, markevery=[1])
        style.curve(sides, us, right, RIGHT, marker="o", ms=5, markevery=[1])
        numbers = [left[1], (a - u) ** 2, (v - u) ** 2, (a - v) ** 2, right[1], right[1] - left[1]]
        words = "Left side {:g}. Right side ({:g} − {:g} − {:g}) / 0.5 = {:g}. Slack {:g}."
        return words.format(*np.round(numbers, 9) + 0.0)

    return live


def parabola() -> LiveFigure:
    """A slice whose curvature is at most 1, between its tangent and a parabola."""
    alt = "A convex slice of f lies above its tangent line and below a parabola that touches it."
    live = LiveFigure(alt)
    (ax,) = live.axes
    cut, roof = Look("slice of f", BLUE), Look("parabola", INK, line="--")
    tangent, under = Look("tangent", GREY, line=":"), Look("parabola too low", ORANGE, "v", "none")
    x = np.linspace(-3, 3, 121)
    heights = np.log(np.cosh(x))
    ax.set(xlim=(-3, 3), ylim=(-0.6, 2.4), xlabel="coordinate j", ylabel="f")
    ax.plot(x, heights, **cut.style(lw=2))
    style.legend(live.figure, cut, roof, tangent, under)
    live.slider("a", "point", -2.5, 2.5, 0.8, step=0.05)
    live.slider("L", "claimed Lⱼ", 0.1, 2.0, 1.0, step=0.05)

    @live.layer
    def sandwich(a: float, L: float) -> str:
        line = np.log(np.cosh(a)) + np.tanh(a) * (x - a)
        above = line + L / 2 * (x - a) ** 2
        low = above < heights - 1e-12
        style.curve(ax, x, line, tangent)
        style.curve(ax, x, above, roof)
        style.curve(ax, x[low], above[low], under, markers=20, ms=5)
        style.curve(ax, [a], [np.log(np.cosh(a))], roof, marker="o", ms=6)
        return f"The parabola {'dips below' if low.any() else 'stays above'} the slice."

    return live


def telescope(setting: Setting | None = None) -> LiveFigure:
    """The falls of the potential over six updates, which slide together into one column."""
    T = 6
    setting = (setting or case()).but(steps=T)
    paths, n, step = Paths(setting), setting.n, setting.step
    V = (n - 1) * paths.gaps + n / (2 * step) * paths.squared_distances
    allowed = V[:-1] - V[1:] + step * setting.sigma @ setting.sigma

    alt = "The falls of the potential slide into one column, which is no taller than V₁."
    live = LiveFigure(alt, [1.3, 1])
    stairs, errors = live.axes
    times = np.arange(1, T + 1)
    stairs.set(xlim=(-0.6, T + 1.4), ylim=(0, 1.1 * V.max()), xlabel="t", ylabel="potential Vₜ")
    stairs.set_xticks(range(T + 2), ["sum", *map(str, range(1, T + 2))])
    stairs.step(np.r_[-0.6, times, T + 1.4], np.r_[V, V[-1]], where="post", color=INK, lw=1)
    stairs.text(0.35, 1.02 * V[0], "V₁")
    error, limit = Look("error after update t", SCD.colour, "^"), Look("fall + N", INK, "o", "--")
    errors.plot(times, paths.gaps[1:], **error.style(ms=5))
    errors.plot(times, allowed, **limit.style())
    errors.set(ylim=(0, 1.3 * allowed.max()), xticks=times, xlabel="t", ylabel="mean error")
    style.legend(errors, limit, error)
    for t in range(1, T + 1):
        block(stairs, t, V[t], V[t - 1], "#dcdde0")
    live.animate(T, "falls added", pace=1)

    @live.layer
    def sliding(moment: float) -> str:
        for t in times:
            x = t * np.clip(t - moment, 0, 1)
            shades = (BLUE, SKY) if V[t] <= V[t - 1] else (style.VERMILION, ORANGE)
            block(stairs, x, V[t], V[t - 1], shades[t % 2], zorder=3)
        done = int(moment)
        return f"{done} of {T} falls add up to {V[0] - V[done]:.3f}, and V₁ = {V[0]:.3f}."

    return live


def own_check(noise_check: Callable[..., Any]) -> LiveFigure:
    """A reader's check of step 4, at each point of [0, 1], for f = ½(α − ½)²."""
    alt = "The two sides of step 4, by your code, at each point of the interval."
    live = LiveFigure(alt, height=2.2)
    (ax,) = live.axes
    failing = Look("fails", ORANGE, "v", "none")
    ax.set(xlim=(0, 1), ylim=(-0.1, 0.9), xlabel="the point a", ylabel="value")
    style.legend(live.figure, LEFT, RIGHT, failing)
    live.slider("step", "η", 0.05, 0.4, 0.25, step=0.01)
    live.slider("bias", "bias of g", -0.8, 0.8, 0.0, step=0.05)
    points = np.linspace(0, 1, 41)

    @live.layer
    def both_sides(step: float, bias: float) -> str:
        errors = np.array([bias - 1, bias + 1])
        found = [noise_check(a, 0.5, a - 0.5, a - 0.5 + errors, step, 0.0, 1.0) for a in points]
        left, right = np.array(found, dtype=float).T
        fails = ~(left <= right + 1e-12)
        style.curve(ax, points, left, LEFT)
        style.curve(ax, points, right, RIGHT)
        style.curve(ax, points[fails], left[fails], failing, markers=41, ms=5)
        return f"By your check, step 4 fails at {fails.sum()} of {len(points)} points."

    return live
