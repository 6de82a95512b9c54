"""Lesson 06b: where the proof's slack goes, and which step a broken assumption brings down."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from scdlib import checks
from scdlib.checks import Array
from scdlib.figures import style
from scdlib.figures.explorers.proof import COORDINATES
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import BLUE, INK, SCD, VERMILION, Look
from scdlib.problems.box import Box
from scdlib.problems.objective import Objective
from scdlib.theory.cases import CASES, SQUARE, DiscSetting, case
from scdlib.theory.claim import Claim, judge
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.proof import check_steps, first_failure, slack_shares
from scdlib.theory.setting import Setting

MENU = {
    "nothing": "intact",
    "a disc for Ω": "disc",
    "biased estimate": "biased",
    "σ understated": "understated-sigma",
    "variance unbounded": "unbounded-variance",
    "uneven sampling": "non-uniform",
    "L understated": "understated-L",
    "f not convex": "non-convex",
    "η too long": "long-step",
    "start outside Ω": "start-outside",
}
ACTS = (6, 5, 4, 5, 4)  # the number of steps in each
TILES = np.array([(k, act) for act, steps in enumerate(ACTS) for k in range(steps)])
TRUTH = {"holds": "true", "fails": "false", "overflow": "false", "undecided": "undecided"}
FAILS = Look("", VERMILION, "s", "none")


def explorer(
    setting: Setting | None = None, claim: Callable[[Outcomes], Any] | None = None
) -> LiveFigure:
    """All 24 steps at a point that the reader moves.

    The problem is `setting`, such as a counterexample from ``refute``, or else the worked example
    with a menu of ways to break it. A `claim`, as for ``refute``, is checked along with the steps.
    """
    if not isinstance(setting, Setting | None):
        raise checks.refuse("setting", "a Setting, such as a counterexample's .setting", setting)
    alt = "One update of SCD, the slack of each inequality, and which of the 24 steps fail."
    has_steps = setting is None or setting.block == 1  # the 24 steps move one coordinate
    live = LiveFigure(alt, [1.05, 1.15, 1]) if has_steps else LiveFigure("One update of a block.")
    place, *panels = live.axes
    if setting is None:
        draw_worked_example(live, place)
    else:
        draw_setting(live, place, setting)
    if has_steps:

        @live.computed
        def claims(s: Outcomes) -> dict[str, Claim]:
            return check_steps(s)

        draw_shares(live, panels[0], Outcomes(setting or case()))
        draw_tiles(live, panels[1])
    if claim is not None:
        checks.function("claim", claim, "claim(s) that returns (left, relation, right)")

        @live.layer
        def own_claim(s: Outcomes) -> str:
            return f"Your claim: {sides(judge(s, claim(s)))}."

    return live


def draw_worked_example(live: LiveFigure, ax: Axes) -> None:
    """The bowl on the unit square, with one assumption broken or none."""
    style.plane(ax, (-0.12, 1.12), names=COORDINATES)
    ax.set(xticks=[0, 1], yticks=[0, 1])
    live.choice("broken", "break", MENU)
    live.slider("step", "η", 0.02, 0.33, 0.25, step=0.01)
    live.slider("sigma", "noise σ₁", 0.0, 3.0, 1.0, step=0.05)
    live.point("point", "the point", ax, CASES["intact"].point, SQUARE, snap=[(1, 0)], ring="a")

    @live.computed
    def s(broken: str, point: Array, step: float, sigma: float) -> Outcomes:
        return Outcomes(case(MENU[broken], point, step, (sigma, sigma / 2)))

    @live.computed
    def a(s: Outcomes) -> Array:
        return s.a

    @live.layer
    def problem(broken: str) -> None:
        name = MENU[broken]
        view = (-0.12, 1.12) if CASES[name].box is SQUARE else (-0.6, 1.8)
        ax.set(xlim=view, ylim=view)
        style.contours(ax, CASES[name].f, points=20)
        if name == "disc":
            disc = Circle(tuple(DiscSetting.centre), DiscSetting.radius, fill=False, ec=INK, lw=1.2)
            ax.add_artist(disc)
        else:
            style.outline(ax, CASES[name].box)
        style.mark_minimum(ax, case(name).minimiser)

    @live.layer
    def updates(s: Outcomes) -> None:
        draw_spokes(ax, s.a, s.next)


def draw_setting(live: LiveFigure, ax: Axes, setting: Setting) -> None:
    """Any problem: the graph of f if n is 1, and otherwise its first two coordinates."""
    x0, star, shown = setting.x0, setting.minimiser, min(setting.n, 2)
    seen = np.vstack([x0, star, Outcomes(setting).next])[:, :shown]
    middle, reach = (seen.min(0) + seen.max(0)) / 2, 0.8 * np.ptp(seen, axis=0).max() or 1.0
    view = Box(middle - reach, middle + reach)
    walls = Box(setting.box.lower[:shown], setting.box.upper[:shown])
    # A start outside Ω has to be within the ring's reach too.
    room = view if not walls.contains(x0[:shown]) else Box(*walls.project([view.lower, view.upper]))

    def whole(point: Array) -> Array:
        return np.r_[point[:shown], x0[shown:]]

    def drawn(points: Array) -> Array:
        return points[:, :2] if shown == 2 else np.c_[points, setting.gaps(points)]

    if shown == 2:
        xlim, ylim = np.c_[view.lower, view.upper]
        style.plane(ax, xlim, ylim, COORDINATES)
        style.contours(ax, Objective(lambda point: setting.f(whole(point))), room, points=30)
        style.outline(ax, walls)
    else:
        graph = drawn(np.linspace(room.lower, room.upper, 60))
        ax.plot(*graph.T, color=BLUE)
        ax.vlines([walls.lower, walls.upper], 0, 1, INK, lw=1.2, transform=ax.get_xaxis_transform())
        ax.set(xlim=(*view.lower, *view.upper), xlabel="α", ylabel="error")
        ax.locator_params(nbins=4)
        room = Box([*room.lower, -np.inf], [*room.upper, np.inf])
    style.mark_minimum(ax, drawn(star[None])[0])

    longest, loudest = float(np.max(setting.step)), float(setting.sigma.max())
    shares_of_noise = setting.sigma / loudest if loudest else np.ones(setting.n)
    live.slider("step", "η", longest / 20, 2 * longest, longest, step=longest / 20)
    live.slider("sigma", "largest σ", 0.0, 2 * loudest or 1.0, loudest)
    live.point("point", "the point", ax, drawn(x0[None])[0], room, ring="a")

    @live.computed
    def s(point: Array, step: float, sigma: float) -> Outcomes:
        eta = setting.step * (step / longest)
        return Outcomes(setting.but(x0=whole(point), step=eta, sigma=sigma * shares_of_noise))

    @live.computed
    def a(s: Outcomes) -> Array:
        return drawn(s.a[None])[0]

    @live.layer
    def updates(s: Outcomes, a: Array) -> None:
        draw_spokes(ax, a, drawn(s.next))


def draw_spokes(ax: Axes, a: Array, ends: Array) -> None:
    spokes = np.stack([ends, np.broadcast_to(a, ends.shape)], axis=1).reshape(-1, 2)
    style.trail(ax, spokes, SCD, ms=6, markevery=2)


def draw_shares(live: LiveFigure, ax: Axes, first: Outcomes) -> None:
    """A bar for each source of the slack in step 20, on a scale that suits the `first` picture."""
    first_shares = slack_shares(first, check_steps(first))
    labels = [*first_shares, "total (20)"]
    unit = max(sum(map(abs, first_shares.values())), first.N) or 1.0
    ax.set(xlim=(-1.1, 3.4), ylim=(len(labels) - 0.4, -0.6), xticks=[0], xlabel="slack")
    ax.set_yticks(range(len(labels)), labels, fontsize=9)
    ax.tick_params(left=False)
    ax.spines[:].set_visible(False)
    ax.axvline(0, color=INK, lw=0.8)

    @live.layer
    def shares(s: Outcomes, claims: dict[str, Claim]) -> None:
        slacks = np.round([*slack_shares(s, claims).values(), claims["recursion"].slack], 9) + 0.0
        for row, slack in enumerate(slacks):
            colour = VERMILION if slack < 0 else INK if row == len(labels) - 1 else BLUE
            if slack or row == len(labels) - 1:
                length = np.clip(slack / unit, -1.1, 1.7)
                ax.add_artist(Rectangle((0, row - 0.3), length, 0.6, fc=colour))
                ax.text(max(length, 0) + 0.08, row + 0.2, f"{slack:.3g}", fontsize=9)


def draw_tiles(live: LiveFigure, ax: Axes) -> None:
    """A numbered tile for each step, and a frame round those that fail."""
    ax.set(xlim=(-0.6, max(ACTS) - 0.4), ylim=(len(ACTS) - 0.4, -0.6), xticks=[])
    ax.set_xlabel("failures get a frame")
    ax.set_yticks(range(len(ACTS)), [f"act {k + 1}" for k in range(len(ACTS))], fontsize=9)
    ax.tick_params(left=False)
    ax.spines[:].set_visible(False)
    ax.plot(*TILES.T, "s", color="#e6e7ea", ms=16)
    for number, (x, y) in enumerate(TILES, 1):
        ax.text(x, y, str(number), ha="center", va="center_baseline", fontsize=9)

    @live.layer
    def verdicts(s: Outcomes, claims: dict[str, Claim]) -> str:
        failing = TILES[[TRUTH[claim.verdict] == "false" for claim in claims.values()]]
        style.trail(ax, failing, FAILS, ms=16, mfc=VERMILION + "66", mec=INK, mew=1.8)
        name, theorem = first_failure(claims), claims["theorem"]
        ending = f"The theorem at T = {s.T}: {sides(theorem)}."
        if name is None:
            settled = all(claim.verdict == "holds" for claim in claims.values())
            opening = f"All {len(claims)} steps hold" if settled else "Some steps are undecided"
            return f"{opening}.\n{ending}"
        number = list(claims).index(name) + 1
        return f"First to fail is step {number}, {name}: {sides(claims[name])}.\n{ending}"


def sides(claim: Claim) -> str:
    """The claim's two numbers, and whether it is true."""
    left, right = np.round([claim.lhs, claim.rhs], 9) + 0.0
    return f"{left:.4g} {claim.relation} {right:.4g} is {TRUTH[claim.verdict]}"
