"""A claim about two numbers, and the verdict on it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Array
from scdlib.theory.measure import margin_of_error
from scdlib.theory.outcomes import ROUNDING, Outcomes, Tolerance

CONFIDENCE = 0.999
RESOLUTION = 1e-6  # two sides count as equal only if rounding is below this share of their terms
EXACT = Tolerance(0.0, 0.0)
RELATIONS = {"<=": "≤", ">=": "≥", "==": "="}


@dataclass(frozen=True, repr=False)
class Claim:
    """The two sides of one step, at its tightest coordinate or outcome.

    Attributes
    ----------
    lhs, relation, rhs
        The claim. The relation is ``"≤"``, ``"≥"`` or ``"="``.
    tolerance, blurred
        How much of a difference is put down to rounding, and whether that hides the answer.
    method, margin
        ``"exact"`` or ``"sampled"``, and half the width of the slack's 99.9% confidence interval.
    sides
        ``(left, relation, right)`` at every coordinate and outcome.
    """

    lhs: float
    relation: str
    rhs: float
    tolerance: float
    blurred: bool = False
    method: str = "exact"
    margin: float = 0.0
    sides: Any = field(default=None, compare=False)

    def __repr__(self) -> str:
        # Adding zero turns −0 into 0.
        doubt = f" (sampled, ±{self.margin:.2g})" if self.method == "sampled" else ""
        return f"{self.lhs + 0.0:.6g} {self.relation} {self.rhs + 0.0:.6g}: {self.verdict}{doubt}"

    @property
    def slacks(self) -> Any:
        """The right side minus the left, at every coordinate and outcome."""
        return self.sides[2] - self.sides[0]

    @property
    def slack(self) -> float:
        """How much room the claim has to spare. A difference within the tolerance counts as 0."""
        slack = self.lhs - self.rhs if self.relation == "≥" else self.rhs - self.lhs
        return 0.0 if abs(slack) <= self.tolerance < np.inf and not self.blurred else slack

    @property
    def verdict(self) -> str:
        """One of "holds", "fails", "undecided" (for rounding, or a sample) and "overflow"."""
        if not np.isfinite(self.slack + self.margin + self.tolerance):
            return "overflow"
        if self.blurred:
            return "undecided"
        if self.slack < -self.margin or (self.relation == "=" and self.slack != 0):
            return "fails"
        return "holds" if self.slack + self.tolerance >= self.margin else "undecided"

    @property
    def holds(self) -> bool:
        """Whether the claim is true or, if it was sampled, may be."""
        return self.verdict in ("holds", "undecided") and not self.blurred


def at_most(lhs: Any, rhs: Any, rounding: Tolerance = EXACT) -> Claim:
    """lhs ≤ rhs, in every entry."""
    return tightest(lhs, "<=", rhs, rounding)


def equal(lhs: Any, rhs: Any, rounding: Tolerance = EXACT) -> Claim:
    """lhs = rhs, in every entry."""
    return tightest(lhs, "==", rhs, rounding)


def excess_of(lhs: Array, relation: str, rhs: Array) -> Array:
    """By how much each entry breaks the relation. It is negative where there is room."""
    return abs(lhs - rhs) if relation == "==" else lhs - rhs if relation == "<=" else rhs - lhs


def tightest(lhs: Any, relation: str, rhs: Any, rounding: Tolerance) -> Claim:
    """The claim at the entry that fails by most, is undecided, or comes closest to failing."""
    lhs, rhs, error = np.broadcast_arrays(lhs, rhs, rounding.error)
    size = abs(lhs) + abs(rhs)
    tolerance = error + ROUNDING * size
    excess = excess_of(lhs, relation, rhs)
    tied = abs(excess) <= tolerance
    blurred = tied & (tolerance > RESOLUTION * (size + rounding.size)) & (rounding.size > 0)
    rank = np.where(tied, np.where(blurred, 0.0, -1e-300), excess)
    # Among entries that differ by rounding alone, take the first: machines then agree.
    k = ((rank >= rank.max() - np.where(tied, 0, tolerance)) | np.isnan(rank)).argmax()
    left, right, allowed, hidden = (x.item(k) for x in (lhs, rhs, tolerance, blurred))
    return Claim(left, RELATIONS[relation], right, allowed, hidden, sides=(lhs, relation, rhs))


def on_average_at_most(lhs: Any, rhs: Any, s: Outcomes) -> Claim:
    """E lhs ≤ E rhs over runs of T steps, with a margin of error if the runs are a sample."""
    chances = s.paths.probabilities
    error, size = s.rounding.values
    rounding = Tolerance(error * (1 + s.T / 100), size)  # long sums gather more of it
    claim = at_most((chances * lhs).sum(), (chances * rhs).sum(), rounding)
    if s.paths.exact:
        return claim
    return replace(claim, method="sampled", margin=margin_of_error(rhs - lhs, CONFIDENCE))


def read_claim(said: Any) -> tuple[Array, str, Array]:
    """A reader's ``(left, relation, right)`` or a step, with both sides as arrays of one shape."""
    if isinstance(said, Claim):
        return said.sides
    if not (isinstance(said, tuple | list) and len(said) == 3):
        raise checks.refuse("A claim", 'three things, such as (left, "<=", right)', said)
    relation = checks.option("The relation", said[1], RELATIONS)
    left = checks.array("The left side", said[0], infinite=True)
    right = checks.array("The right side", said[2], infinite=True)
    if left.shape != right.shape:
        if left.ndim and right.ndim and left.shape[-1:] != right.shape[-1:]:
            raise ValueError(
                f"The sides must match, but have shapes {left.shape} and {right.shape}."
            )
        left, right = np.broadcast_arrays(left, right)
    return left, relation, right


def judge(s: Outcomes, said: Any) -> Claim:
    """The verdict on a reader's ``(left, relation, right)`` about these outcomes."""
    # Its units are not known, so rounding must be small beside every kind of term.
    rounding = Tolerance(s.rounding.sums.error, min(kind.size for kind in s.rounding))
    return said if isinstance(said, Claim) else tightest(*read_claim(said), rounding)


def verifier(s: Outcomes) -> Callable[[ArrayLike, str, ArrayLike], None]:
    """A function ``verify(left, relation, right)`` for your own claims about these outcomes.

    The relation is ``"<="``, ``">="`` or ``"=="``. It prints every pair of entries, with a line for
    each column of a table, and a verdict that allows for rounding.
    """
    if not isinstance(s, Outcomes):
        raise checks.refuse("s", "the Outcomes of a Setting", s)
    speck = min(s.rounding.sums.error, RESOLUTION * min(kind.size for kind in s.rounding))

    def verify(left: ArrayLike, relation: str, right: ArrayLike) -> None:
        lhs, relation, rhs = read_claim((left, relation, right))
        if lhs.ndim > 2:
            raise checks.refuse("left", "a number, a vector or a table", left)
        sides = [np.atleast_2d(np.where(abs(x) <= speck, 0.0, x).T) for x in (lhs, rhs)]
        for i, (lefts, rights) in enumerate(zip(*sides, strict=True), 1):
            pairs = [
                f"{x:.6g} {RELATIONS[relation]} {y:.6g}" for x, y in zip(lefts, rights, strict=True)
            ]
            verdict = judge(s, (lefts, relation, rights)).verdict
            print(f"i = {i}:  " * (lhs.ndim == 2) + ",   ".join(pairs) + f"   ({verdict})")

    return verify
