"""Lesson 04: three ways for coordinate descent to fail."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import CD, SMO, Look
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.hard_cases import Powell
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.cd import coordinate_descent
from scdlib.solvers.run import Run

ALONG = Look("along x₁", CD.colour), Look("along x₂", style.SKY, line="--")


class Crease(Function):
    """f(x) = |aᵀx| + 0.1‖x‖², with a kink along the line `angle` degrees from the first axis.

    At 45 degrees it is |x₁ − x₂| + 0.1‖x‖². The minimum is 0, at the origin.
    """

    n = 2

    def __init__(self, angle: float) -> None:
        turn = np.radians(angle)
        self.along = np.array([np.cos(turn), np.sin(turn)])
        self.a = (np.sqrt(2) * self.along[::-1] * [1, -1]).round(15)  # exactly 0 on an axis

    def values(self, points: Array) -> Array:
        return abs(points @ self.a) + 0.1 * np.vecdot(points, points)

    def gradient(self, x: Array) -> Array:
        return np.sign(x @ self.a) * self.a + 0.2 * x

    def minimise_along(self, x: Array, i: int, box: Box) -> float:
        """Stop on the kink, unless the bowl's slope there is steeper than the kink's."""
        kink = -self.a[1 - i] * x[1 - i] / self.a[i] if self.a[i] else 0.0
        reach = abs(self.a[i]) / 0.2
        return box.clip(min(max(kink, -reach), reach), i)

    @property
    def trap(self) -> float:
        """How far from the origin the kink can hold coordinate descent."""
        return float(abs(self.a).min() / (0.2 * abs(self.along).max()))


def kinked_contours(
    ax: Axes, values: Callable[[Array], Array], bottom: Array, turn: float = 0.0
) -> None:
    """Shade the level sets of a convex function, by bisection on rays from its lowest point.

    A grid would blur their corners. The first ray is at the angle `turn`, to meet a corner.
    """
    corners = np.array(list(product(ax.get_xlim(), ax.get_ylim())))
    spacing = (np.arange(style.LEVELS, 0, -1) / (style.LEVELS + 0.5)) ** 2
    heights = values(bottom) + spacing[:, None] * (values(corners).max() - values(bottom))
    angles = turn + np.linspace(0, 2 * np.pi, 120, endpoint=False)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    radii = np.zeros((style.LEVELS, len(rays), 1))
    for stride in 0.5 ** np.arange(-3, 9):
        radii[values(bottom + (radii + stride) * rays) < heights] += stride
    shades = {"facecolors": style.SHADES[-2::-1], "edgecolors": style.CONTOUR["colors"]}
    ax.add_collection(PolyCollection(list(bottom + radii * rays), lw=0.5, **shades), autolim=False)


def crease() -> LiveFigure:
    """CD on a bowl with a crease that the reader turns, and the slices through CD's point."""
    alt = "Coordinate descent stops on a crease, where f rises along both axes but falls along it."
    live, moves = LiveFigure(alt, [1, 1.3]), np.linspace(-1, 1, 81)
    plane, slices = live.axes
    trap, floor = Look("CD sticks here", style.PURPLE), Look("along the crease", style.INK, "", ":")
    style.plane(plane)
    slices.set(xlim=(-1, 1), ylim=(-0.8, 1.2), xlabel="move from CD's point", ylabel="change in f")
    slices.locator_params(nbins=4)
    slices.axhline(0, color=style.GREY, lw=0.5)
    style.legend(live.figure, trap, *ALONG, floor)
    level_with_star = [(x, 0) for x in np.linspace(-2.8, 2.8, 57)]
    live.slider("angle", "crease (degrees)", 0, 90, 45)
    live.point("start", "the start", plane, (-1.5, 2.2), snap=level_with_star)
    live.animate(4, "update", pace=1)

    @live.computed
    def f(angle: float) -> Crease:
        return Crease(angle)

    @live.computed
    def run(f: Crease, start: Array) -> Run:
        return coordinate_descent(f, start, max_iter=40)

    @live.layer
    def landscape(f: Crease, angle: float) -> None:
        kinked_contours(plane, f.values, np.zeros(2), np.radians(angle))
        style.trail(plane, np.outer([-1, 1], f.trap * f.along), trap, lw=3, alpha=0.7)
        style.mark_minimum(plane, (0, 0))

    @live.layer
    def path(f: Crease, run: Run, moment: float) -> str:
        here = style.so_far(run.path, moment)[-1]
        style.trail(plane, run.path, CD, moment, ms=5)
        for direction, look in zip([*np.eye(2), f.along], [*ALONG, floor], strict=True):
            style.curve(slices, moves, f.values(here + np.outer(moves, direction)) - f(here), look)
        style.curve(slices, [0], [0], CD, ms=6)
        x1, x2 = run.x.round(2) + 0
        verdict = "the minimum" if run.fun < 1e-12 else f"where f = {run.fun:.2g}; the minimum is 0"
        return f"CD ends at ({x1:g}, {x2:g}), {verdict}"

    return live


def powell(paths: dict[str, Array]) -> LiveFigure:
    """Paths on Powell's function, drawn round the cube [−1, 1]³."""
    alt = "Coordinate descent goes round six corners of a cube, while f settles at 1."
    live = LiveFigure(alt, [1, 1.2])
    space, heights = live.axes
    updates = len(next(iter(paths.values()))) - 1
    live.choice("run", "run", paths)
    live.animate(updates, "update", pace=3)
    view = np.array([(1, 0), (0, 1), (-0.45, -0.35)])  # x₃ points out of the page
    space.set(xlim=(-2.1, 3.0), ylim=(-1.9, 2.1), aspect="equal")
    space.set_axis_off()
    for ends in combinations(np.array(list(product([-1, 1], repeat=3))), 2):
        if abs(ends[0] - ends[1]).sum() == 2:
            style.trail(space, np.array(ends) @ view, Look("edge", style.GREY), lw=0.7)
    space.text(-2.1, 1.85, "the cube [−1, 1]³")
    origin = (2.15, -1.45)  # of the key to the axes
    for name, axis in zip(("x₁", "x₂", "x₃"), 0.5 * view, strict=True):
        style.trail(space, origin + np.outer([0, 1], axis), Look("", style.INK), lw=0.8)
        tip = origin + axis + 0.2 * axis / np.linalg.norm(axis)
        space.text(*tip, name, ha="center", va="center")
    heights.set(xlim=(0, updates), ylim=(-2, 6), xlabel="updates", ylabel="value")
    heights.axhline(0, color=style.GREY, lw=0.5)
    height, steepness = Look("f", CD.colour), Look("gradient's length", style.INK, line="--")
    style.legend(heights, height, steepness, loc="lower center", ncols=2)

    @live.computed
    def points(run: str) -> Array:
        return paths[run].astype(float)

    @live.computed
    def curves(points: Array) -> list[Array]:
        lengths = [np.linalg.norm(Powell().gradient(x)) for x in points]
        return [np.column_stack([range(len(y)), y]) for y in (Powell().values(points), lengths)]

    @live.layer
    def path(points: Array, curves: list[Array], moment: float) -> str:
        style.trail(space, points @ view, CD, moment, lw=1, ms=2.5, alpha=0.6)
        style.trail(space, style.so_far(points, moment)[-1:] @ view, CD, ms=8)
        style.trail(heights, curves[0], height, moment, lw=2)
        style.trail(heights, curves[1], steepness, moment)
        place = ", ".join(f"{coordinate:.3f}" for coordinate in points[int(moment)])
        value, length = (curve[int(moment), 1] for curve in curves)
        return f"x = ({place}), f = {value:.3f}, gradient's length {length:.2f}"

    return live


def tied(f: Quadratic, pair_step: Callable[[Array], Array]) -> LiveFigure:
    """On the line x₁ + x₂ = 1, two single moves are refused, and then a pair move works."""
    alt = "Moves along either axis leave the allowed line. A move of both coordinates stays on it."
    live = LiveFigure(alt, [1, 1.3])
    plane, cut = live.axes
    allowed = Look("allowed: x₁ + x₂ = 1", style.INK)
    single, pair = Look("one coordinate", CD.colour, "x", ":"), Look("a pair", SMO.colour, "D")
    line = np.column_stack([across := np.linspace(-2, 3, 60), 1 - across])
    style.plane(plane)
    style.contours(plane, f)
    style.trail(plane, line, allowed)
    cut.plot(across, f.values(line), **allowed.style())
    cut.set(xlabel="x₁, with x₂ = 1 − x₁", ylabel="f on the allowed line", ylim=(0, None))
    style.legend(live.figure, allowed, single, pair)
    live.slider("first", "start's x₁", -1.8, 2.8, -1.5, step=0.1)
    live.animate(3, "try", pace=0.7)

    @live.layer
    def tries(first: float, moment: float) -> str:
        start = np.array([first, 1 - first])
        ends = [coordinate_descent(f, start, lambda *_, i=i: i, max_iter=1).x for i in range(2)]
        ends.append(pair_step(start))
        for k, (end, look) in enumerate(zip(ends, [single, single, pair], strict=True)):
            if moment > k:
                style.trail(plane, np.array([start, end]), look, moment - k, ms=7, lw=2.5, mew=2)
        here = style.so_far(np.array([start, ends[2]]), max(moment - 2, 0))[-1]
        for ax, point in [(plane, start), (cut, (first, f(start)))]:
            style.trail(ax, np.array([point]), CD, ms=7)
        if moment > 2:
            style.curve(cut, here[:1], [f(here)], pair, ms=7)
        sums = [f"{end.sum().round(2) + 0:g}" for end in ends]
        return [
            f"At the start, x₁ + x₂ = 1 and f = {f(start):.2f}",
            f"Moving x₁ alone makes x₁ + x₂ = {sums[0]}",
            f"Moving x₂ alone makes x₁ + x₂ = {sums[1]}",
            f"Moving both keeps x₁ + x₂ = {sums[2]}, and takes f to {f(ends[2]):.2f}",
        ][int(np.ceil(moment))]

    return live
