"""The functions that make up a live figure. Each runs again only when its inputs change."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes


@dataclass(eq=False)
class Stage:
    """A function whose parameters name controls, or stages before it."""

    function: Callable[..., Any]
    inputs: list[str]
    arguments: list[Any] | None = None
    result: Any = None
    running: bool = False
    seconds: float = 0.0  # what its last run took

    def refresh(self, arguments: list[Any]) -> None:
        if self.arguments is None or not all(map(same, arguments, self.arguments, strict=True)):
            self.arguments = None  # so that a failed call is tried again
            self.run(arguments)
            self.arguments = arguments

    def run(self, arguments: list[Any]) -> None:
        began = time.perf_counter()
        try:
            self.running = True
            self.result = self.function(*arguments)
        finally:
            self.running = False
            self.seconds = time.perf_counter() - began


@dataclass(eq=False)
class Layer(Stage):
    """A stage that draws. It owns the artists that it adds, and replaces them when it runs."""

    axes: list[Axes] = field(default_factory=list)
    depth: int = 0
    artists: list[Artist] = field(default_factory=list)
    svg: str | None = None

    def run(self, arguments: list[Any]) -> None:
        while self.artists:
            self.artists.pop().remove()
        for ax in self.axes:
            ax.containers.clear()
            ax.set_prop_cycle(None)  # or default colours would change with every redraw
        before = {artist for ax in self.axes for artist in ax.get_children()}
        try:
            super().run(arguments)
        finally:
            self.artists = [a for ax in self.axes for a in ax.get_children() if a not in before]
            self.svg = None
        for artist in self.artists:
            artist.set_zorder(artist.get_zorder() + 100 * self.depth)  # exports stack alike


def same(new: Any, old: Any) -> bool:
    """Whether an input is unchanged. A fresh array or object counts as changed."""
    return new is old or (np.isscalar(new) and np.isscalar(old) and bool(new == old))
