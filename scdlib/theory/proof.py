"""Check every step of the proof of Theorem 3.9 on one problem."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scdlib import checks
from scdlib.checks import Seed
from scdlib.problems.box import Box
from scdlib.problems.function import Function
from scdlib.problems.noise import Noisy
from scdlib.theory.claim import Claim
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.setting import Setting
from scdlib.theory.steps import STEPS


def check_proof(
    noisy: Noisy | Function,
    x0: ArrayLike,
    step: float,
    steps: int = 3,
    box: Box | None = None,
    *,
    coordinate_L: ArrayLike | None = None,
    sampling: ArrayLike | None = None,
    minimiser: ArrayLike | None = None,
    runs: int = 2000,
    rng: Seed = 0,
) -> Any:
    """Evaluate both sides of each of the proof's 24 steps, at the point x0.

    The pandas table has a row for each step, with the fields of its ``Claim``. A broken assumption
    is no error here: the table shows the steps that fail.

    Parameters
    ----------
    noisy
        ``Noisy(f, sigma)``, or a function with no noise.
    x0, step, steps, box
        α₁, η, T and Ω, as for ``stochastic_coordinate_descent``.
    coordinate_L
        The Lᵢ that the proof is to use, in place of those of f.
    sampling
        Each coordinate's chance of being chosen. None is uniform.
    minimiser
        α*, if you know it. It is verified, and saves the search.
    runs, rng
        The size and seed of the sample for steps 21 to 23, if T is too large to list every run.
    """
    import pandas as pd

    options: dict[str, Any] = {
        "coordinate_L": coordinate_L,
        "sampling": sampling,
        "minimiser": minimiser,
    }
    named = check_steps(Setting(noisy, x0, step, steps, box, runs=runs, rng=rng, **options))
    columns = ["lhs", "relation", "rhs", "slack", "holds", "verdict", "method"]
    table: dict[str, list] = {"number": list(range(1, len(named) + 1))}
    table |= {column: [getattr(claim, column) for claim in named.values()] for column in columns}
    table["slack_low"] = [claim.slack - claim.margin for claim in named.values()]
    table["slack_high"] = [claim.slack + claim.margin for claim in named.values()]
    return pd.DataFrame(table, index=pd.Index(list(named), name="step"))


def check_steps(s: Setting | Outcomes) -> dict[str, Claim]:
    """The 24 claims by name, in order. This is ``check_proof`` without the table."""
    if not isinstance(s, Setting | Outcomes):
        raise checks.refuse("s", "a Setting or its Outcomes", s)
    with np.errstate(all="ignore"):  # the verdict reports an overflow
        outcomes = Outcomes(s) if isinstance(s, Setting) else s
        if outcomes.block > 1:
            raise checks.refuse("block", "1, as the 24 steps move one coordinate", outcomes.block)
        return {name: step(outcomes) for name, step in STEPS.items()}


def first_failure(claims: dict[str, Claim]) -> str | None:
    """The name of the first step that fails, or None. An undecided step has not failed."""
    return next((name for name, c in claims.items() if c.verdict in ("fails", "overflow")), None)


def slack_shares(s: Outcomes, claims: dict[str, Claim]) -> dict[str, float]:
    """What each step gives away on the road to the recursion. The shares add up to its slack.

    The share of steps 7 to 9 is zero unless those identities fail.
    """
    slacks = {name: claim.slacks for name, claim in claims.items()}
    shares = {
        "three-point (2)": s.E(slacks["three-point"]),
        "noise-cross (4)": slacks["noise-cross"],
        "variance (5)": slacks["noise-variance"],
        "sampling (7–9)": slacks["substitute"] - slacks["one-coordinate"],
        "smoothness (13)": s.n * s.E(slacks["smoothness"]),
        "convexity (14)": slacks["convexity"],
        "step-size (19)": slacks["step-size"],
    }
    return {name: float(np.sum(share)) for name, share in shares.items()}
