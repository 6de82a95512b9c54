"""Exercises on choosing the coordinate."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from scdlib import checks
from scdlib.checks import Array
from scdlib.exercises import draws
from scdlib.exercises.kinds import NOT_TRIED, STILL_THERE, Find, Implement, Predict
from scdlib.figures import style
from scdlib.figures.explorers.choosing import RULES, N, draw_errors, error_axes
from scdlib.figures.live import LiveFigure
from scdlib.figures.style import Look
from scdlib.problems.box import as_box
from scdlib.problems.hard_cases import all_coupled, contest
from scdlib.problems.quadratic import Quadratic
from scdlib.solvers.cd import coordinate_descent
from scdlib.solvers.rules import coordinates


def judge_start(answer: Any) -> str | None:
    f = Quadratic([[1, 0], [0, 100]])
    start = checks.vector("start", answer, f.n)
    if not start.any():
        return "That start is the minimum, so there is no error to remove."
    start /= abs(start).max()  # the share is the same at every scale
    run = coordinate_descent(f, start, "greedy", tol=0, max_iter=1)
    removed = 1 - run.fun / f(start)
    if removed < 0.02:
        return None
    return f"Greedy moves x{'₁₂'[run.coordinates[0]]} and removes {removed:.1%} of the error."


def best_gain(gradient: Array, curvatures: Array) -> int:
    return int(np.argmax(gradient**2 / curvatures))


def steepest(gradient: Array, curvatures: Array) -> int:
    """That is plain greedy. The fall in f depends on the curvature too."""
    return int(np.argmax(abs(gradient)))


def longest_move(gradient: Array, curvatures: Array) -> int:
    """|slope| / curvature is the length of the move. The fall in f has the slope squared."""
    return int(np.argmax(abs(gradient) / curvatures))


def signed(gradient: Array, curvatures: Array) -> int:
    """A negative slope is as useful as a positive one. Square it."""
    return int(np.argmax(gradient / np.sqrt(curvatures)))


def the_gain_itself(gradient: Array, curvatures: Array) -> float:
    """That is the size of the fall. Return the index of the coordinate, with np.argmax."""
    return np.max(gradient**2 / (2 * curvatures))


def twice_the_gain(gradient: Array, curvatures: Array) -> float:
    """That is the largest score. Return the index of its coordinate, with np.argmax."""
    return np.max(gradient**2 / curvatures)


def my_shuffle(f: Any, x: Array, box: Any, rng: Generator) -> Any:
    return rng.permutation(len(x))


def judge_shuffle(rule: Any) -> str | None:
    n, sweeps = 8, 6

    def orders(seed: int) -> np.ndarray:
        stream = coordinates(
            rule, all_coupled(n, 0.5), np.ones(n), as_box(None, n), np.random.default_rng(seed)
        )
        return np.fromiter(stream, int, n * sweeps).reshape(sweeps, n)

    picked = orders(1)
    for order in picked:
        if sorted(order) != list(range(n)):
            return f"Each sweep must visit every coordinate once, but one was {order.tolist()}."
    if (picked == np.random.default_rng(0).permutation(n)).all():
        return STILL_THERE
    if (picked == picked[0]).all():
        return f"Every sweep has the same order, {picked[0].tolist()}."
    if (picked != orders(1)).any():
        return "The order changes now, but a seed no longer repeats a run. Use the rng passed in."
    many = np.vstack([orders(seed) for seed in range(40)])
    if len(np.unique(many, axis=0)) < 0.9 * len(many):
        return f"The same few orders keep coming back. All {n}! of them must be equally likely."
    return None


def random_slopes(rng: Generator) -> tuple:
    n = draws.size(rng)
    return draws.signed(rng, n), draws.positive(rng, n)


def ties_for_best(i: Any, gradient: Array, curvatures: Array) -> bool:
    gains = gradient**2 / curvatures
    return i in np.flatnonzero(np.isclose(gains, gains.max()))


def own_rule(pick: Callable[..., Any]) -> LiveFigure:
    """A reader's way to pick a coordinate, against greedy, as the axes are rescaled."""
    live = LiveFigure("The error of your rule and of the greedy rule, as the axes are rescaled.")
    (ax,), yours = live.axes, Look("your rule", style.PURPLE, "D")
    f, x0 = contest(N)["all coupled"]
    live.slider("stretch", "largest stretch", 1.0, 100.0, 30.0, log=True)
    error_axes(ax, 6 * N, 1e-8, "updates")
    style.legend(ax, RULES["greedy"], yours, loc="lower left")

    def rule(f: Any, x: Array, box: Any, rng: Any) -> int:
        return int(pick(f.gradient(x), f.coordinate_L.copy()))

    @live.layer
    def curves(stretch: float) -> None:
        scales = np.geomspace(1, stretch, N)
        stretched = Quadratic(f.A * np.outer(scales, scales))
        contenders: list[tuple[Any, Look]] = [("greedy", RULES["greedy"]), (rule, yours)]
        for choice, look in contenders:
            run = coordinate_descent(stretched, x0 / scales, choice, max_iter=6 * N)
            draw_errors(ax, run.values, 1, look)

    return live


EXERCISES = [
    Predict(
        hint="Uniform is promised the fraction $\\mu/(n\\bar L)$, and Lipschitz $\\mu/\\sum L_i$.",
        explanation="$n\\bar L = 4 \\times 17 = 68$ and $\\sum L_i = 20$, so the fractions are "
        "$1/68$ and $1/20$. Lipschitz never has the worse promise, because the mean of the $L_i$ "
        "is at most their largest. As the race showed, it can still have the worse result.",
        solution=(1 / 68, 1 / 20),
        tolerance=0.03,
        mistakes=[
            ((1 / 17, 1 / 5), "That is roughly a whole sweep's worth. One update gets 1/n of it."),
            ((1 / 17, 1 / 20), "The second is right. Uniform picks a coordinate with chance 1/n."),
            ((67 / 68, 19 / 20), "That is what an update leaves. Give what it removes."),
            ((1 / 20, 1 / 68), "Those are the right numbers in the other order."),
        ],
    ),
    Find(
        hint="The slopes are $x_1$ and $100x_2$. Make the second only just the steeper.",
        explanation="At $(1, 0.011)$ the slopes are 1 and 1.1, so greedy moves $x_2$ and gains "
        "$1.1^2/200 = 0.006$. Moving $x_1$ would have gained 0.5. A steep slope is worth little "
        "if it flattens at once.",
        solution=(1, 0.011),
        judge=judge_start,
        mistakes=[((0, 0), "is the minimum"), ((1, 1), "x₂ and removes 99.0%"), ((1, 0), "x₁")],
    ),
    Implement(
        hint="Update $i$ lowers $f$ by $(\\nabla_i f)^2/(2L_i)$. `np.argmax` gives the index of "
        "the largest entry.",
        explanation="Stretching axis $i$ by $s$ multiplies the slope by $s$ and the curvature by "
        "$s^2$, so the gain is unchanged, and this rule's curve stays still as you move the "
        "slider. Nutini and others call it the Gauss–Southwell–Lipschitz rule.",
        solution=best_gain,
        random_case=random_slopes,
        allows=ties_for_best,
        cases=[
            (np.array([1.0, 2]), np.array([1.0, 100])),
            (np.array([1.0, 3]), np.array([1.0, 4])),
            (np.array([1.0, 2, -5]), np.array([2.0, 2, 2])),
            (np.array([0.1, -0.5, 0.4, 3]), np.array([0.5, 0.1, 0.2, 9])),
        ],
        mistakes=[steepest, longest_move, signed, the_gain_itself, twice_the_gain],
        figure=own_rule,
    ),
    Find(
        hint="The solver calls the rule once for each sweep. What order does the second "
        "call return?",
        explanation="The rule made a new generator with the same seed at every call, so every "
        "sweep had the same order. That is the cyclic rule with the coordinates renamed, and on "
        "this matrix renaming changes nothing. Seed a generator once, and keep drawing from it.",
        solution=my_shuffle,
        judge=judge_shuffle,
        mistakes=[
            (lambda f, x, box, rng: np.random.default_rng(0).permutation(len(x)), NOT_TRIED),
            (lambda f, x, box, rng: np.random.default_rng(1).permutation(len(x)), "same order"),
            (lambda f, x, box, rng: np.random.default_rng().permutation(len(x)), "rng passed in"),
            (lambda f, x, box, rng: rng.integers(len(x), size=len(x)), "every coordinate once"),
            (lambda f, x, box, rng: np.roll(range(len(x)), rng.integers(len(x))), "few orders"),
        ],
    ),
]
