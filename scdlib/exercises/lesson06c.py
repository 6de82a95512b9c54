"""Exercises in which the reader states a recursion, and a search tries to refute it."""

import copy
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from scdlib import checks
from scdlib.checks import Array
from scdlib.exercises.kinds import Find
from scdlib.exercises.values import describe
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.refute import refute

Answer = Callable[..., Any]
Terms = tuple[Any, Any, Any]


class Recursion(NamedTuple):
    """EΔ(a⁺) ≤ V(a) − E V(a⁺) + N, with V = cΔ + Σwᵢ(αᵢ − α*ᵢ)²."""

    c: Array
    w: Array
    N: Any

    @classmethod
    def read(cls, terms: Any, n: int) -> Recursion:
        if not (np.iterable(terms) and len(list(terms)) == 3):
            raise checks.refuse("What you return", "three things, c, w, N", terms)
        c, w, N = terms
        return cls(checks.array("c", c, ndim=0), checks.per_coordinate("w", w, n), total(N))

    def claim(self, s: Outcomes) -> tuple:
        fall = self.c * (s.gap - s.E(s.next_gap))
        fall += self.w @ ((s.a - s.star) ** 2 - s.E((s.next - s.star) ** 2))
        return s.E(s.next_gap) - fall, "<=", self.N


def total(noise: Any) -> float:
    """A noise term, whether or not the reader has added it up over the coordinates."""
    return checks.array("The noise term", noise).sum()


def judge_by_search(
    answer: Answer, model: Answer, arguments: Callable[[Outcomes], dict], allow: list[str]
) -> str | None:
    """An answer must survive the search, and be as tight as the model on every problem of it."""
    faults: list[str] = []

    def claim(s: Outcomes) -> tuple:
        given = arguments(s)
        terms = answer(*copy.deepcopy(given).values())
        try:
            theirs = Recursion.read(terms, s.n)
        except ValueError as error:
            raise ValueError(f"{error}\nThat was with {listed(given)}.") from None
        if not faults and (fault := difference(theirs, Recursion.read(model(**given), s.n))):
            faults.append(f"The search did not refute it. But with {listed(given)},\n{fault}")
        return theirs.claim(s)

    try:
        result = refute(claim, allow=allow)
    except ValueError as error:  # the search's own problem would only distract from the cause
        return str(error.__cause__ or error)
    if result.setting is not None:
        return f"{result}\nThere, {listed(arguments(Outcomes(result.setting)))}."
    return faults[0] if faults else None


def difference(theirs: Recursion, ours: Recursion) -> str | None:
    """Ramps attain our c and w whatever L is, so less is false. Our N may have room to spare."""
    for name, their, our in zip(Recursion._fields, theirs, ours, strict=True):
        margin = 1e-3 * our + 1e-9
        if np.any(their > our + margin):
            return f"{name} is too large: it is {describe(their)}, and {describe(our)} will do."
        if name != "N" and np.any(their < our - margin):
            return f"{name} = {describe(their)} is too small for a linear f beside a wall."
    return None


def listed(arguments: dict) -> str:
    return ", ".join(f"{name} = {describe(value)}" for name, value in arguments.items())


def constants(s: Outcomes) -> dict:
    return {"eta": s.eta, "L": s.L, "sigma": s.sigma}


def noise_term(eta: float, L: Array, sigma: Array) -> float:
    return np.sum(eta * sigma**2 * (1 + eta * L) / 2)


def judge_noise(answer: Answer) -> str | None:
    def in_step_20(noise: Answer) -> Answer:
        return lambda eta, L, sigma: (len(L) - 1, len(L) / (2 * eta), noise(eta, L, sigma))

    return judge_by_search(in_step_20(answer), in_step_20(noise_term), constants, [])


def block_recursion(n: int, B: int, eta: float, L: Array, sigma: Array) -> Terms:
    return n / B - 1, n / (2 * B * eta), np.sum(eta * sigma**2)


def judge_blocks(answer: Answer) -> str | None:
    def arguments(s: Outcomes) -> dict:
        return {"n": s.n, "B": s.block} | constants(s)

    return judge_by_search(answer, block_recursion, arguments, ["blocks"])


def uneven_recursion(p: Array, eta: Array, L: Array, sigma: Array) -> Terms:
    return 1 / p.min() - 1, 1 / (2 * eta * p), np.sum(eta * sigma**2 * (1 + p / p.min()) / 2)


def judge_chances(answer: Answer) -> str | None:
    def arguments(s: Outcomes) -> dict:
        return {"p": s.p} | constants(s) | {"eta": s.eta * np.ones(s.n)}

    return judge_by_search(answer, uneven_recursion, arguments, ["chances", "coordinate-steps"])


EXERCISES = [
    Find(
        hint="Try one coordinate, no walls, and a start at the bottom of "
        "$f = \\tfrac12 L\\alpha^2$. Then $a^+ = \\pm\\eta\\sigma$. What is the excess?",
        explanation="From the bottom of $\\tfrac12 L\\alpha^2$ the excess is $\\tfrac12 L\\eta^2"
        "\\sigma^2 + \\tfrac12\\eta\\sigma^2$, so nothing less will do. The lesson goes on to "
        "prove that nothing more is needed.",
        solution=noise_term,
        judge=judge_noise,
        mistakes=[
            (lambda eta, L, sigma: 0.9 * eta * sigma @ sigma, "Refuted"),
            (lambda eta, L, sigma: eta * sigma @ sigma, "N is too large"),
        ],
    ),
    Find(
        hint="Each coordinate is in the block with chance $B/n$. Follow the example, but multiply "
        "tool II by $n/B$.",
        explanation="With $p_i = B/n$, the example goes through with $n/B$ in place of $n$. So "
        "$\\mathbb{E}\\,\\Delta(\\bar\\alpha) \\le \\frac{(n/B - 1)\\,\\Delta(\\alpha_1)}{T} + "
        "\\frac{n\\,\\|\\alpha_1 - \\alpha_*\\|^2}{2B\\eta T} + \\eta\\sum_i\\sigma_i^2$, and "
        "$N^\\sharp$ is right too. At $B = n$ the start term vanishes: that is the bound for SGD. "
        "Blocks have a price, though. An update costs $B$ slopes, and the curvature within a block "
        "can be $B$ times that of one coordinate, which limits $\\eta$.",
        solution=block_recursion,
        judge=judge_blocks,
        mistakes=[
            (lambda n, B, eta, L, sigma: (0, n / (2 * B * eta), eta * sigma @ sigma), "Refuted"),
            (lambda n, B, eta, L, sigma: (n / B - 1, n / (2 * B * eta), 1e6), "N is too large"),
        ],
    ),
    Find(
        hint="Write $p_i/p_{\\min} = 1 + (p_i/p_{\\min} - 1)$. The first part is for tool I. The "
        "second is not negative, so tool IV applies to it. Then use III for each $W_i$.",
        explanation="Divided by $p_{\\min}$, the right side of II is "
        "$\\sum_i F_i + \\sum_i (p_i/p_{\\min} - 1)F_i$. Tool I removes the first sum, and IV "
        "limits the second by $\\sum_i (p_i/p_{\\min} - 1)\\,\\eta_i\\sigma_i^2/2$. So "
        "$\\mathbb{E}\\,\\Delta(\\bar\\alpha) \\le \\frac{(1/p_{\\min} - 1)\\,\\Delta(\\alpha_1)}"
        "{T} + \\sum_i \\frac{(\\alpha_{1,i} - \\alpha_{*,i})^2}{2\\eta_i p_i T} + \\sum_i "
        "\\eta_i\\sigma_i^2\\,\\frac{1 + p_i/p_{\\min}}{2}$. Favouring a coordinate shrinks its "
        "distance term, and makes its noise cost more.",
        solution=uneven_recursion,
        judge=judge_chances,
        mistakes=[
            (lambda p, eta, L, sigma: (1 / min(p) - 1, 0.5 / eta / p, eta @ sigma**2), "Refuted"),
            (
                lambda p, eta, L, sigma: (
                    1 / min(p) - 1,
                    0.5 / eta / p,
                    eta * p @ sigma**2 / min(p),
                ),
                "N is too large",
            ),
        ],
    ),
]
