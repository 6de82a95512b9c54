"""The course's look, and the drawing that explorers share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from scdlib.checks import Array
from scdlib.problems.box import Box
from scdlib.problems.objective import as_function
from scdlib.problems.quadratic import Quadratic


@dataclass(frozen=True)
class Look:
    """A name, a colour and a marker, so that lines differ without colour too."""

    name: str
    colour: str
    marker: str = ""
    line: str = "-"

    def style(self, **changes: Any) -> dict[str, Any]:
        """Keyword arguments for ``ax.plot``."""
        plain = {"color": self.colour, "marker": self.marker, "ls": self.line, "ms": 3.5, "lw": 1.5}
        return plain | changes


# Okabe and Ito's colours, which most colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, INK, GREY = "#E69F00", "#56B4E9", "#222222", "#8a8f98"
QUIET = "#5f6672"
GD = Look("GD", BLUE, "o")
CD = Look("CD", VERMILION, "s")
SCD = Look("SCD", GREEN, "^")
SMO = Look("SMO", PURPLE, "D")
SGD = Look("SGD", "#7B52AB", "v")
BOUND = Look("bound", INK, line="--")

OFF_THE_CHART = 1e-30  # stands in for zero on a logarithmic axis
LEVELS = 13
SLATE = LinearSegmentedColormap.from_list("slate", ["#b9c5d6", "#dde3ec", "#f3f5f9"])
SHADES = SLATE(np.linspace(0, 1, LEVELS + 1))  # darkest at the bottom
CONTOUR: dict[str, Any] = {"colors": "white", "linewidths": 0.6, "linestyles": "solid"}
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plane(ax: Axes, xlim: Any = (-3, 3), ylim: Any = None, names: Any = ("x₁", "x₂")) -> None:
    """Set up a panel with equal scales, so that right angles look right."""
    ax.set(xlim=xlim, ylim=xlim if ylim is None else ylim, aspect="equal")
    ax.set_xlabel(names[0], labelpad=1, parse_math=False)
    ax.set_ylabel(names[1], labelpad=1, parse_math=False)
    ax.locator_params(nbins=4)


def quiet(ax: Axes) -> None:
    """Let the axes step back, so that the eye goes to the data."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[:].set_color(GREY)
    ax.tick_params(length=2.5, pad=2, color=GREY, labelcolor=QUIET, labelsize=9)
    for axis in (ax.xaxis, ax.yaxis):
        axis.label.set_color("#3c424b")


def log_axis(ax: Axes, which: str, low: float, high: float, label: str) -> None:
    """Make axis "x" or "y" logarithmic. Plain-text ticks are far quicker than mathtext."""
    ax.set(**{f"{which}scale": "log", f"{which}lim": (low, high), f"{which}label": label})
    axis = ax.xaxis if which == "x" else ax.yaxis
    axis.set_major_locator(LogLocator(numticks=6))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: power_of_ten(value)))


def error_axis(ax: Axes, low: float, high: float) -> None:
    """Make the y axis show errors, down to `low`, where a run counts as arrived."""
    log_axis(ax, "y", low / (high / low) ** 0.04, high, "error f − f*")


def power_of_ten(value: float) -> str:
    exponent = round(np.log10(value))
    return f"{value:g}" if -1 <= exponent <= 2 else "10" + str(exponent).translate(SUPERSCRIPTS)


def legend(where: Axes | Figure, *looks: Look, **options: Any) -> None:
    """A fixed key. On a figure it goes in one row above the panels."""
    placing: dict[str, Any] = {"loc": "upper right", "fontsize": 9, "framealpha": 0.85}
    if isinstance(where, Figure):
        placing = {
            "loc": "outside upper center",
            "ncols": len(looks),
            "frameon": False,
            "borderpad": 0,
        }
    handles = [Line2D([], [], **look.style(ms=5)) for look in looks]
    key = where.legend(handles, [look.name for look in looks], **placing | options)
    for text in key.get_texts():
        text.set_parse_math(False)


def contours(ax: Axes, f: Callable, box: Box | None = None, points: int = 90) -> None:
    """Shade the level sets of f over the panel, or its part in `box`. Darker is lower."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    spacing = (np.arange(1, LEVELS + 1) / (LEVELS + 0.5)) ** 2  # even rings on a round bowl
    if isinstance(f, Quadratic) and f.eigenvalues[0] > 1e-5 * f.eigenvalues[1] > 0:
        corners = np.array([(left, bottom), (left, top), (right, bottom), (right, top)])
        return ellipses(ax, f, spacing, corners)
    if box is not None:
        (left, bottom), (right, top) = box.project([(left, bottom), (right, top)])
    x, y = np.meshgrid(np.linspace(left, right, points), np.linspace(bottom, top, points))
    with np.errstate(all="ignore"):
        heights = np.ma.masked_invalid(as_function(f).values(np.stack([x, y], axis=-1)))
    if heights.count() and np.ptp(heights) > 0:
        levels = np.unique(np.quantile(heights.compressed(), [0, *spacing, 1]))
        bands = ax.contourf(x, y, heights, levels, colors=SHADES[: len(levels) - 1])
        bands.set(edgecolor="white", linewidth=0.6, antialiased=True)


def ellipses(ax: Axes, f: Quadratic, spacing: Array, corners: Array) -> None:
    """The level sets of a bowl. Exact curves are smaller and quicker than traced ones."""
    centre, circle = np.linalg.solve(f.A, f.b), Path.unit_circle()
    curvatures, directions = np.linalg.eigh(f.A)
    unit_level = np.asarray(circle.vertices) * np.sqrt(2 / curvatures) @ directions.T
    # They crowd towards the bottom, or the highest corner would leave a valley's floor bare.
    heights = spacing[::-1] ** 1.35 * (f.values(corners).max() - f(centre))
    rings = [Path(centre + np.sqrt(height) * unit_level, circle.codes) for height in heights]
    rings.insert(0, Path(corners[[0, 1, 3, 2, 0]], closed=True))
    shaded = PathCollection(rings, facecolors=SHADES[::-1], edgecolors="white", lw=0.6)
    shaded.set_transform(ax.transData)
    ax.add_collection(shaded, autolim=False)


def mark_minimum(ax: Axes, x: Any) -> None:
    add_line(
        ax,
        [x[0]],
        [x[1]],
        {"marker": "*", "color": INK, "ms": 12, "mec": "white", "mew": 0.6, "zorder": 4},
    )


def outline(ax: Axes, box: Box) -> None:
    """Draw the walls of a two-dimensional box."""
    far = 1e3 * abs(ax.viewLim.get_points()).max(initial=1)  # stands in for a wall at infinity
    lower, upper = (np.clip(np.full(2, limit), -far, far) for limit in (box.lower, box.upper))
    ax.add_artist(Rectangle(tuple(lower), *(upper - lower), fill=False, ec=QUIET, lw=1.2))


def veil(ax: Axes, box: Box) -> None:
    """Fade what lies outside the box."""
    view = ax.viewLim.corners()[[0, 1, 3, 2, 0]]
    ax.fill(*np.vstack([view, box.project(view)[::-1]]).T, color="white", alpha=0.5, lw=0)


def so_far(path: Array, moment: float) -> Array:
    """The rows of a path up to `moment`. Between two rows, the last one is part of the way."""
    whole, part = int(moment), moment % 1
    if not part or whole + 1 >= len(path):
        return path[: whole + 1]
    return np.vstack([path[: whole + 1], (1 - part) * path[whole] + part * path[whole + 1]])


def trail(ax: Axes, path: Array, look: Look, moment: float | None = None, **style: Any) -> None:
    """Draw a path of points (x, y), all of it or up to `moment`."""
    shown = path if moment is None else so_far(path, moment)
    add_line(ax, shown[:, 0], shown[:, 1], look.style(**style))


def curve(ax: Axes, x: Any, y: Any, look: Look, markers: int = 8, **style: Any) -> None:
    """Draw a long curve, with a marker now and then."""
    every = len(x) // markers
    add_line(ax, x, y, look.style(**({"markevery": every} if every > 1 else {}) | style))


def band(ax: Axes, x: Any, low: Array, high: Array, look: Look) -> None:
    """Shade the range of a curve, in its colour."""
    outline = np.column_stack([np.r_[x, x[::-1]], np.r_[low, high[::-1]]])
    ax.add_artist(Polygon(outline, fc=look.colour, alpha=0.3, lw=0))


def add_line(ax: Axes, x: Any, y: Any, style: dict[str, Any]) -> None:
    """A quicker ``ax.plot``, with no parsing and no autoscaling."""
    ax.add_artist(Line2D(x, y, **style)).set_clip_box(ax.bbox)  # one box for all is quicker too


def small(value: float, floor: float = 1e-10) -> str:
    """An error to two digits. What is below the floor is rounding, and differs between machines."""
    return f"< {floor:g}" if abs(value) < floor else f"{value:.2g}"
