"""The live figure: plain matplotlib, redrawn in layers as a reader moves its controls."""

import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.figures import export, style
from scdlib.figures.controls import Choice, Control, Points, Slider, Toggle
from scdlib.figures.defaults import drawing
from scdlib.figures.scene import CLOCKS, Scene
from scdlib.figures.view import View
from scdlib.problems.box import Box, as_box


class LiveFigure:
    """A matplotlib figure with controls. Make it the last line of a cell to show it.

    Whatever you draw on ``axes`` directly is drawn once, at the back. Whatever a ``layer``
    draws follows the controls. With no controls, it is a plain picture with alt text.

    Parameters
    ----------
    alt
        What the figure shows, for a reader who cannot see it.
    panels
        The number of panels side by side, or a list of their relative widths.
    height
        In inches. The width is 7.6.

    Attributes
    ----------
    figure, axes
        The matplotlib figure, and the list of its panels.
    """

    @drawing()
    def __init__(self, alt: str, panels: int | list[float] = 1, height: float = 2.8) -> None:
        if not (isinstance(alt, str) and alt):
            raise checks.refuse("alt", "a sentence that describes the figure", alt)
        if np.isscalar(panels):
            panels = [1] * checks.count("panels", panels, most=8)
        widths = [checks.positive("panels", w) for w in checks.array("panels", panels, ndim=1)]
        if checks.positive("height", height) > 30:
            raise checks.refuse("height", "at most 30 inches", height)
        self.alt = alt
        self.scene = Scene(height)
        self.figure, self.controls = self.scene.figure, self.scene.controls
        self.axes = list(
            self.figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
        )
        for ax in self.axes:
            style.quiet(ax)
        self.view: View | None = None

    def slider(
        self,
        name: str,
        label: str,
        low: float,
        high: float,
        value: float,
        step: float | None = None,
        log: bool = False,
        also: Iterable[float] = (),
    ) -> None:
        """Add a slider. It gives whole numbers if low, high and step are all of type int.

        It stops every `step` from `low`, or with no step at round values. On a log scale `step`
        is in powers of ten. It stops at `value` and at each of `also` too, and a reader can type
        a number in between.
        """
        if not checks.number("low", low) < checks.number("high", high):
            raise checks.refuse("high", f"above low = {low}", high)
        if checks.flag("log", log):
            checks.positive("low", low)
        if step is not None:
            checks.positive("step", step)
        slider = Slider(label, low, high, step, log, also=[])
        slider.also = [slider.accept("value", value), *(slider.accept("also", v) for v in also)]
        self._add(name, slider, value)

    def choice(self, name: str, label: str, options: Iterable[Any], value: Any = None) -> None:
        """Add a menu. It starts at `value`, or at its first option."""
        listed = list(options) if isinstance(options, Iterable) else []
        if not listed or isinstance(options, str):
            raise checks.refuse("options", "a list with at least one entry", options)
        self._add(name, Choice(label, listed), listed[0] if value is None else value)

    def toggle(self, name: str, label: str, value: bool = False) -> None:
        """Add a tick box."""
        self._add(name, Toggle(label), value)

    def point(
        self,
        name: str,
        label: str,
        ax: Axes,
        value: ArrayLike,
        box: Box | None = None,
        snap: ArrayLike | None = None,
        ring: str | None = None,
    ) -> None:
        """Add a point (x, y) that the reader drags in the panel `ax`, or a list of such points.

        It stays in `box`. When it comes near one of the places in `snap`, it lands exactly there.
        `ring` names a ``computed`` function, whose result is ringed in place of the point.
        """
        start = checks.array("value", value)
        if start.ndim > 2 or start.shape[-1:] != (2,):
            raise checks.refuse("value", "a point (x, y) or a list of points", value)
        if not any(ax is panel for panel in self.figure.axes):
            raise checks.refuse("ax", "one of this figure's axes", ax)
        walls = as_box(box, 2)
        places = np.empty((0, 2)) if snap is None else checks.array("snap", snap)
        if places.shape[-1:] != (2,) or not walls.contains(places):
            raise checks.refuse("snap", f"a list of points (x, y) inside {walls}", snap)
        self._add(name, Points(label, ax, start, walls, places.reshape(-1, 2)), start)
        self.scene.add_handle(name, ax, shown=start.ndim == 1, place=ring or name)

    def animate(self, frames: int, label: str = "step", pace: float = 4.0) -> None:
        """Add play, pause, single step and scrub, from frame 0 to `frames`, at `pace` a second.

        Layers may then ask for ``frame``, a whole number, or ``moment``, which also takes the
        values in between during play. A ``computed`` function may call this to change the count.
        """
        self.scene.frames = checks.count("frames", frames, least=0)
        self.scene.pace, self.scene.frame_label = checks.positive("pace", pace), str(label)

    def computed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Decorate a calculation. Later functions get its result by naming it as a parameter."""
        self.scene.add_computed(function, self._inputs(function))
        return function

    def layer(self, function: Callable[..., str | None]) -> Callable[..., str | None]:
        """Decorate a function that draws. Its parameters name the controls that it follows.

        Later layers lie on top. Text that it returns is shown under the figure. Axis limits
        stay as they were in the first picture, unless a layer sets them, which is slower.
        """
        self.scene.add_layer(function, self._inputs(function))
        return function

    @drawing()
    def set(self, **values: Any) -> Self:
        """Move controls, or the ``frame``, by name. Returns the figure."""
        self.scene.values.update(self.accept(values))
        if self.view is not None:
            self.view.follow_python()
        return self

    def accept(self, values: dict[str, Any]) -> dict[str, Any]:
        """The values as the controls would hold them. Raises if one is out of bounds."""
        names = [*self.controls, *(["frame"] if self.scene.animated else [])]
        return {
            name: checks.count(name, value, least=0)
            if checks.option("A control's name", name, names) == "frame"
            else self.controls[name].accept(name, value)
            for name, value in values.items()
        }

    @property
    def values(self) -> dict[str, Any]:
        """The present value of each control, and the frame on show, as ``set`` takes them."""
        clock = {"frame": int(self.scene.moment)} if self.scene.animated else {}
        return {name: self.scene.values[name] for name in self.controls} | clock

    @property
    @drawing()
    def readout(self) -> str:
        """The text under the figure."""
        self.scene.draw()
        return self.scene.readout

    def save(self, path: str | os.PathLike) -> None:
        """Export the figure as it stands to .pdf, .png or .svg, or its animation to .gif.

        The controls' values and the readout are written under it.
        """
        export.save(self.scene, path)

    def _add(self, name: str, control: Control, value: Any) -> None:
        if not (isinstance(name, str) and name.isidentifier()) or name in CLOCKS:
            raise checks.refuse("name", "a Python name other than frame and moment", name)
        if not (isinstance(control.label, str) and control.label):
            raise checks.refuse("label", "some text", control.label)
        self.scene.values[name] = control.accept("value", value)
        self.controls[name] = control
        if self.view is not None:
            self.view.close()  # the next display builds widgets that include this one

    def _inputs(self, function: Callable[..., Any]) -> list[str]:
        names = inspect.signature(checks.function("function", function, "of controls")).parameters
        known = [*self.controls, *self.scene.computed, *CLOCKS]
        return [checks.option(f"Each parameter of {function.__name__}", n, known) for n in names]

    def _ipython_display_(self) -> None:
        if self.view is None or self.view.closed:
            self.view = View(self.scene, self.alt)
        self.view.show()
