"""The playground on a reader's own function."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.figures.explorers.landscapes import Landscape
from scdlib.figures.explorers.playground import add_controls, add_race, blank_map
from scdlib.figures.live import LiveFigure
from scdlib.problems.box import Box, as_box
from scdlib.problems.function import Function
from scdlib.problems.objective import as_function
from scdlib.problems.quadratic import Quadratic

USUAL_VIEW, USUAL_START = Box([-3.2, -2.0], [3.2, 2.0]), (-2.2, 0.7)


def explore(
    f: Function | Callable[..., float],
    start: ArrayLike | None = None,
    xlim: ArrayLike | None = None,
    ylim: ArrayLike | None = None,
    box: Box | None = None,
    names: tuple[str, str] = ("x₁", "x₂"),
) -> LiveFigure:
    """Race GD, CD, SCD and SGD on your own function of two variables, from a start that you drag.

    The star is the lowest point that a search of the map, or any of the runs, has found. If f
    seems to have no lowest point, there is no star, and the chart shows f in place of the error.

    Parameters
    ----------
    f
        A function of the vector x or of two numbers, a ``Quadratic`` or an ``Objective``.
        The map is blank where it is not defined.
    start
        Where the start is at first. None picks a place on the map where f is defined.
    xlim, ylim
        The part of the plane to show. ylim is the same as xlim unless you give it. With neither,
        the map holds the start and the star.
    box
        The limits on x, or None for no limits.
    names
        The labels of the two axes.
    """
    try:
        landscape, first = survey(f, start, xlim, ylim, as_box(box, 2), names)
        live = race_on(landscape, first)
        live.scene.draw()
    except ValueError as error:
        raise checks.Mistake(error) from error
    return live


def race_on(landscape: Landscape, first: Array) -> LiveFigure:
    live = blank_map(landscape.view)
    add_controls(live, first, landscape.box)
    # One fixed step suits a quadratic everywhere, and other functions seldom.
    live.toggle("search", "line search for GD and CD", not isinstance(landscape.f, Quadratic))

    @live.computed
    def land() -> Landscape:
        return landscape

    @live.computed
    def fixed_step(step: float, search: bool) -> float | None:
        return None if search else step

    add_race(live, 48, "coordinate moves")  # a shorter race, since each move may be a search
    return live


def survey(
    f: Any, start: Any, xlim: Any, ylim: Any, box: Box, names: Any
) -> tuple[Landscape, Array]:
    """Check the arguments, and choose the map and the start where they are not given."""
    if not (isinstance(names, tuple | list) and len(names) == 2):
        raise checks.refuse("names", "a pair of labels", names)
    function = as_function(of_one_vector(f)).within(box)
    if function.n not in (None, 2):
        raise ValueError(f"f must have two variables, but has {function.n}.")
    given = [] if start is None else [checks.vector("start", start, 2)]
    if given and not box.contains(given[0]):
        raise checks.refuse("start", "inside the box", start)

    def surveyed(view: Box) -> Landscape:
        landscape = Landscape(function, view, box, (str(names[0]), str(names[1])))
        if not landscape.levels.size:
            with np.errstate(all="ignore"):
                function(landscape.grid[-1, -1])  # if f itself objects, that says most
            raise ValueError("f is not finite anywhere on the map. Give other xlim and ylim.")
        return landscape

    if xlim is None and ylim is None:
        rough = surveyed(view_of([*box.project([USUAL_VIEW.lower, USUAL_VIEW.upper]), *given]))
        domain = USUAL_VIEW.project(rough.grid[np.isfinite(rough.heights)])
        held = [*box.project(domain), *given]
        if rough.lowest is not None:  # then the map should also hold the dip that the runs go to
            dip = rough.descend(given[0] if given else choose_start(rough))
            is_near = (abs(dip - rough.view.project(dip)) < rough.span / 2).all()
            held += [rough.lowest, dip] if is_near else [rough.lowest]
        landscape = surveyed(view_of(held))
    else:
        across = interval("xlim", (-3, 3) if xlim is None else xlim)
        view = Box(*np.transpose([across, across if ylim is None else interval("ylim", ylim)]))
        if not view.contains(box.project(view.lower)):
            raise checks.refuse("box", "at least partly inside xlim and ylim", box)
        if given and not view.contains(given[0]):
            raise checks.refuse("start", "inside xlim and ylim", start)
        landscape = surveyed(view)
    return landscape, given[0] if given else choose_start(landscape)


def of_one_vector(f: Any) -> Any:
    """f itself, unless it takes the two coordinates as two arguments."""
    if not inspect.isfunction(f) or f.__code__.co_argcount - len(f.__defaults__ or ()) != 2:
        return f

    def spread(x: Array) -> Any:
        return f(*x)

    spread.__name__ = f.__name__
    return spread


def interval(name: str, value: ArrayLike) -> Array:
    ends = checks.array(name, value, ndim=1)
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise checks.refuse(name, "a pair (low, high)", value)
    return ends


def view_of(points: list[Array]) -> Box:
    """A wide map with these points on it, and a margin."""
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    half = np.array([1.6, 1.0]) * 0.58 * (((high - low) / [1.6, 1.0]).max() or 1.0)
    return Box((low + high) / 2 - half, (low + high) / 2 + half)


def choose_start(landscape: Landscape) -> Array:
    """The usual start if it will do, or else a place on high ground, well inside the map."""
    usual = np.array(USUAL_START)
    if landscape.view.contains(usual) and landscape.box.contains(usual):
        star = landscape.lowest
        is_clear = star is None or abs((star - usual) / landscape.span).max() > 0.1
        if is_clear and landscape.is_defined(usual):
            return usual
    inner = np.full(landscape.heights.shape, -np.inf)
    inner[5:-5, 5:-5] = landscape.heights[5:-5, 5:-5]
    ranks = np.where(np.isfinite(landscape.heights), np.nan_to_num(inner), -np.inf)
    return landscape.grid.reshape(-1, 2)[ranks.argmax()]
