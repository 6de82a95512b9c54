"""Search for a counterexample to a claim about SCD: sample problems, then climb."""

import itertools
import random
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from scdlib import checks
from scdlib.checks import Seed
from scdlib.theory.candidates import (
    ALLOWANCES,
    FOR_EACH_COORDINATE,
    FOR_THE_PROBLEM,
    Candidate,
    Choices,
    as_code,
)
from scdlib.theory.claim import RELATIONS, excess_of, read_claim
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.setting import Setting

SIZES = (1, 1, 2, 2, 2, 3, 3, 4, 6)  # the values of n, smallest first
SAMPLES, PATIENCE = 10, 30  # a climb starts from the best sample, and ends when moves stop paying
MARGIN = 1e-6  # the problems' numbers are near 1, so even the root of their rounding is below this


@dataclass(frozen=True, repr=False)
class Refutation:
    """What ``refute`` found.

    Attributes
    ----------
    found, tried
        Whether there is a counterexample, and how many problems were searched.
    left, relation, right
        The claim on the counterexample or, if there is none, where it came nearest to failing.
    setting, code
        The counterexample, and Python that builds it. Both are None if there is none.
    """

    found: bool
    tried: int
    left: float
    relation: str
    right: float
    setting: Setting | None = None
    code: str | None = None

    def __repr__(self) -> str:
        left, right = (round(side, 12) + 0.0 for side in (self.left, self.right))
        digits = 9 if self.found and f"{left:.4g}" == f"{right:.4g}" else 4
        sides = f"{left:.{digits}g} {self.relation} {right:.{digits}g}"
        if self.found:
            return f"Refuted: {sides} is false on this problem.\n{self.code}"
        return (
            f"No counterexample in {self.tried:,} problems. The closest call was {sides}.\n"
            "That is evidence, not a proof."
        )


class Trial(NamedTuple):
    """The claim on one problem, at its tightest entry.

    `slack` is a share of the two sides, and is below 0 if the claim fails. `distance` is the least
    slack but for exact ties, which are mostly dead ends such as a start at α*.
    """

    sides: tuple[float, str, float]
    slack: float
    distance: float
    choices: Choices


def refute(
    claim: Callable[[Outcomes], Any],
    rng: Seed = 0,
    *,
    allow: str | Iterable[str] = (),
    tries: int = 2500,
) -> Refutation:
    """Search problems that meet the assumptions of Theorem 3.9 for one on which a claim is false.

    Parameters
    ----------
    claim
        ``claim(s)`` takes a problem's ``Outcomes``, and returns ``(left, relation, right)``. The
        relation is ``"<="``, ``">="`` or ``"=="``. Arrays are compared entry by entry.
    rng
        A seed or a NumPy generator. One seed always gives one result.
    allow
        One name or several, to widen the search. The variants are ``"blocks"``,
        ``"coordinate-steps"`` and ``"chances"``. These each drop an assumption: ``"non-convex"``,
        ``"long-step"``, ``"understated-L"``, ``"biased"``, ``"understated-sigma"``,
        ``"non-uniform"`` and ``"start-outside"``.
    tries
        How many problems to search before giving up.
    """
    checks.function("claim", claim, "claim(s) that returns (left, relation, right)")
    names = list(allow) if isinstance(allow, Iterable) and not isinstance(allow, str) else [allow]
    search = Search(claim, [checks.option("allow", name, ALLOWANCES) for name in names], rng)
    tries, closest = checks.count("tries", tries), None
    for tried, trial in enumerate(search.trials(tries), 1):
        if search.is_refuted(trial):
            simple = search.simplified(trial)
            trial = simple if search.is_refuted(simple) else trial
            setting = Candidate(trial.choices, search.allow)
            return Refutation(True, tried, *trial.sides, setting, pasteable(setting))
        if closest is None or 0 <= trial.slack < closest.slack:
            closest = trial
    assert closest is not None
    return Refutation(False, tries, *closest.sides)


class Search:
    """Climbs towards the problems that leave a claim the least slack."""

    def __init__(self, claim: Callable[[Outcomes], Any], allow: list[str], rng: Seed) -> None:
        self.claim, self.allow = claim, allow
        self.random = random.Random(int(checks.generator(rng).integers(2**63)))
        self.menus = FOR_THE_PROBLEM | FOR_EACH_COORDINATE
        for name, (menu, more) in ALLOWANCES.items():
            self.menus[menu] += more if name in allow else ()

    def trials(self, count: int) -> Iterator[Trial]:
        """One climb after another, with an equal share of the trials for each of the sizes."""
        for part, n in enumerate(SIZES):
            climbs = itertools.chain.from_iterable(map(self.climb, itertools.repeat(n)))
            yield from itertools.islice(climbs, len(range(part, count, len(SIZES))))

    def climb(self, n: int) -> Iterator[Trial]:
        """Keep each move that loses nothing, so as to cross level ground too."""
        samples = [self.attempt(self.sample(n)) for _ in range(SAMPLES)]
        yield from samples
        best, idle = min(samples, key=lambda trial: trial.distance), 0
        while idle < PATIENCE:
            yield (trial := self.attempt(self.move(best.choices)))
            idle = 0 if trial.distance < 0.8 * best.distance else idle + 1
            best = trial if trial.distance <= best.distance else best

    def sample(self, n: int) -> Choices:
        """A random problem. Worst cases are often symmetric, so half the menus give one value."""
        choices = {}
        for name, menu in self.menus.items():
            size, alike = n if name in FOR_EACH_COORDINATE else 1, self.random.random() < 0.5
            entries = (
                [self.random.choice(menu)] * size if alike else self.random.choices(menu, k=size)
            )
            choices[name] = tuple(entries)
        return choices

    def move(self, choices: Choices) -> Choices:
        """The problem with one or two choices made afresh, for one coordinate or for all."""
        moved, names = dict(choices), [name for name, menu in self.menus.items() if len(menu) > 1]
        while moved == choices:
            for name in self.random.sample(names, self.random.choice([1, 2])):
                value, size = self.random.choice(self.menus[name]), len(moved[name])
                where = self.random.choice([range(size), [self.random.randrange(size)]])
                moved = changed(moved, name, where, value)
        return moved

    def simplified(self, trial: Trial) -> Trial:
        """The counterexample with each choice as early in its menu as it can be."""
        for name in [*self.menus] * 2:
            menu = list(dict.fromkeys(self.menus[name]))
            for i, value in enumerate(trial.choices[name]):
                simpler = (changed(trial.choices, name, [i], v) for v in menu[: menu.index(value)])
                trial = next((t for t in map(self.attempt, simpler) if t.slack < 0), trial)
        return trial

    def is_refuted(self, trial: Trial) -> bool:
        """Whether the claim fails, and by as much after any nudge, which rounding would not do."""
        if trial.slack >= 0:
            return False
        nudged = (self.attempt(trial.choices, zoom) for zoom in 1 + 1e-8 * np.sin(range(1, 17)))
        excess = trial.sides[0] - trial.sides[2]
        return all(np.isclose(t.sides[0] - t.sides[2], excess, rtol=0.01, atol=0) for t in nudged)

    def attempt(self, choices: Choices, zoom: float = 1.0) -> Trial:
        """The claim on one problem, at the entry with the least slack."""
        setting = Candidate(choices, self.allow, zoom)
        try:
            with np.errstate(all="ignore"):
                left, relation, right = read_claim(self.claim(Outcomes(setting)))
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            raise checks.Mistake(f"The claim gave {fault}\non:\n{pasteable(setting)}") from error
        lefts, rights = (side.ravel().clip(-1e300, 1e300) for side in (left, right))
        room, size = -excess_of(lefts, relation, rights), abs(lefts) + abs(rights)
        room[(-MARGIN - 1e-9 * size < room) & (room < 1e-9 * size)] = 0
        # 0 ≤ 0 says nothing. Few digits are kept, so that every machine climbs the same way.
        slacks = np.where((size > 1e-3) | (room < 0), room / (size + MARGIN), 1).round(6)
        k = slacks.argmin()
        sides = left.item(k), RELATIONS[relation], right.item(k)
        return Trial(sides, slacks[k], slacks[slacks > 0].min(initial=1), choices)


def changed(choices: Choices, name: str, where: Any, value: Any) -> Choices:
    """The choices, with a new value from one menu for some coordinates."""
    entries = tuple(value if i in where else old for i, old in enumerate(choices[name]))
    return choices | {name: entries}


def pasteable(setting: Candidate) -> str:
    """Lines that rebuild the setting in a notebook that has imported np and scd."""
    given = {name: as_code(value) for name, value in setting.arguments.items()}
    noisy, lines = given.pop("noisy"), ["from scdlib.theory.setting import Setting"]
    if "Losses" in noisy:
        lines.insert(0, "from scdlib.theory.candidates import Losses")
    if np.isinf([setting.box.lower, setting.box.upper]).all():
        del given["box"]
    keywords = ", ".join(f"{name}={code}" for name, code in given.items())
    for statement in f"noisy = {noisy}", f"setting = Setting(noisy, {keywords})":
        lines += textwrap.wrap(statement, 90, subsequent_indent="    ", break_on_hyphens=False)
    return "\n".join(lines)
