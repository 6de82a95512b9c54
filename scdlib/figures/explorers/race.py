"""Methods that race from one start at equal work: how each ends, and how the race is drawn."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes

from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.explorers.labels import label_paths
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import Look
from scdlib.solvers.run import Run
from scdlib.solvers.status import Status

ENDINGS = {
    Status.CONVERGED: "at rest",  # on level ground, which need not be the lowest
    Status.STUCK: "stuck",
    Status.DIVERGED: "diverges",
    Status.UNBOUNDED: "falls for ever",
}
STANDSTILLS = ("at rest", "stuck")


@dataclass
class Runner:
    """One method's points, f at each, and why it ended. Each of its moves takes `cost` work."""

    look: Look
    path: Array
    values: Array
    status: Status
    cost: int = 1
    is_noisy: bool = False

    @classmethod
    def of(cls, look: Look, run: Run, cost: int = 1) -> Self:
        return cls(look, run.path, run.values, run.status, cost)

    @property
    def moves(self) -> int:
        return len(self.path) - 1


@dataclass
class Race:
    """The runners, the lowest point known and f there, and the error that counts as arrival.

    With no lowest point there are no errors, and the race shows the values of f.
    """

    runners: list[Runner]
    star: Array | None
    lowest: float = 0.0
    close_enough: float = -np.inf

    def heights(self, runner: Runner) -> Array:
        """What the chart shows. Held at its floor, runs that arrive together meet there."""
        return np.clip(runner.values - self.lowest, max(self.close_enough, -1e100), 1e100)

    def ending(self, runner: Runner) -> tuple[str, int]:
        """How the run ends, or "" if it is still under way, and after how many moves."""
        away = np.flatnonzero(~(runner.values - self.lowest <= self.close_enough))
        arrival = int(away.max(initial=-1)) + 1
        if arrival <= runner.moves and not runner.is_noisy:  # noise only passes through
            return "arrived", arrival
        return ENDINGS.get(runner.status, ""), runner.moves

    def stars(self, apart: Array) -> list[Array]:
        """The star, and any other place where a run has arrived at ground that is as low."""
        stars = [] if self.star is None else [self.star]
        for runner in self.runners:
            end = runner.path[-1]
            if self.ending(runner)[0] == "arrived" and (abs(stars - end) > apart).any(axis=1).all():
                stars.append(end)
        return stars

    def report(self, runner: Runner, work: int) -> str:
        ending, moves = self.ending(runner)
        value = runner.values[min(work // runner.cost, runner.moves)] - self.lowest
        number = f"{value:z.4g}" if self.star is None else style.small(value, self.close_enough)
        if not ending or work < moves * runner.cost:
            return number
        if ending == "arrived":
            return f"arrived after {moves * runner.cost}"
        return f"{number}, {ending}" if ending in STANDSTILLS else ending


def draw_race(live: LiveFigure, plane: Axes, work: int, unit: str, clock: str = "work") -> None:
    """Show the computed `race`: its paths in `plane`, and its errors in the last panel."""
    chart = live.axes[-1]
    plane.spines[:].set_visible(False)  # the shading is the map's edge
    chart.set(xlim=(0, 1.04 * work), xticks=range(0, work + 1, work // 3), xlabel=unit)
    live.animate(work, clock, pace=work / 8)

    @live.layer
    def paths(race: Race, moment: float) -> str | None:
        for runner in race.runners[::-1]:
            draw_runner(plane, chart, race, runner, moment / runner.cost)
        for star in race.stars(apart=np.array(plane.viewLim.size) / 20):
            style.mark_minimum(plane, star)
        reports = "; ".join(f"{r.look.name} {race.report(r, int(moment))}" for r in race.runners)
        measure = "No lowest point was found. f" if race.star is None else "Error"
        return f"{measure} after {int(moment)} {unit}: {reports}" if reports else None

    @live.layer
    def names(race: Race) -> None:
        labels = []
        for runner in race.runners:
            ending = race.ending(runner)[0]
            text = runner.look.name if ending in ("", "arrived") else f"{runner.look.name} {ending}"
            labels.append((runner.path, text, runner.look.colour, ending in STANDSTILLS))
        label_paths(plane, labels, race.star)


def draw_runner(plane: Axes, chart: Axes, race: Race, runner: Runner, moves: float) -> None:
    look, last = runner.look, race.ending(runner)[1]
    width, dots = (1.0, 2.8) if runner.is_noisy else (1.6, 3.6)
    spent, heights = runner.cost * np.arange(last + 1), race.heights(runner)[: last + 1]
    if moves < runner.moves:
        ahead = look.style(alpha=0.3, marker="", lw=1)
        style.add_line(plane, runner.path[:, 0], runner.path[:, 1], ahead)
        style.add_line(chart, spent, heights, ahead)
    style.trail(plane, runner.path, look, moves, lw=width, ms=dots, mew=0)
    head: dict[str, Any] = {"ms": 6, "mec": "white", "mew": 0.7, "markevery": [-1]}
    style.trail(plane, style.so_far(runner.path, moves)[-1:], look, zorder=3, **head)
    done = int(moves) + 1
    style.add_line(chart, spent[:done], heights[:done], look.style(lw=width, **head))
