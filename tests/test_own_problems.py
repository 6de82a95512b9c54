"""The theory's verdicts on a reader's own function, whatever its units, origin or precision."""

from collections import Counter

import numpy as np
import pytest
from convex_losses import FLOORS, OTHER_FLOORS, OTHER_TAILS, TAILS, convex_loss
from scipy.optimize import minimize

import scdlib as scd
from scdlib.theory.cases import RowSetting
from scdlib.theory.claim import judge
from scdlib.theory.outcomes import Outcomes
from scdlib.theory.proof import check_steps, first_failure
from scdlib.theory.setting import Setting


def q(x):
    return (x[0] - 1) ** 2 + 2 * (x[1] + 2) ** 2 + (x[0] - 1) * (x[1] + 2)


def saddle(c, kind):
    if kind == "Quadratic":
        return scd.Quadratic([[2, 0], [0, -2]], [2 * c, -2 * c])
    return scd.Objective(lambda x: (x[0] - c) ** 2 - (x[1] - c) ** 2, coordinate_L=2)


@pytest.mark.parametrize("kind", ["Quadratic", "Objective"])
@pytest.mark.parametrize("c", [0, 1e5, 1e6, 1e8])
def test_a_saddle_far_from_the_origin_is_still_a_saddle(kind, c):
    problem = saddle(c, kind), [c + 0.2, c + 0.2], 0.25, 3, scd.Box(c - 1, c + 1)
    row = scd.check_proof(*problem).loc["convexity"]
    assert not row.holds
    assert row.verdict == ("undecided" if kind == "Quadratic" and c > 1e6 else "fails")
    with pytest.raises(ValueError, match="not convex"):
        scd.theorem_bound(*problem)


@pytest.mark.parametrize("constant", [1e6, 1e12])
def test_a_large_constant_does_not_hide_the_gap(constant):
    bound = scd.theorem_bound(
        scd.Objective(lambda x: q(x) + constant, coordinate_L=[2, 4]), [0, 0], 0.1
    )
    assert [bound.first_gap, *bound.minimiser] == pytest.approx([7, 1, -2], abs=0.02)


@pytest.mark.parametrize("factor", [0.05, 0.98, 1.02, -1, [1, 0]])
@pytest.mark.parametrize("minimiser", [None, [0, 0]])
def test_a_wrong_gradient_or_partial_is_named(factor, minimiser):
    def wrong(x):
        return 2 * x * factor

    for given in (
        {"gradient": wrong},
        {"gradient": lambda x: 2 * x, "partial": lambda x, i: wrong(x)[i]},
    ):
        f = scd.Objective(lambda x: x @ x, coordinate_L=2, **given)
        with pytest.raises(ValueError, match="gradient of f is wrong"):
            scd.theorem_bound(f, [1, 1], 0.1, minimiser=minimiser)


def test_an_estimator_is_tested_where_the_runs_go():
    data = np.random.default_rng(0)
    X = data.normal(size=(500, 3))
    y = X @ [1, -2, 0.5] + data.normal(size=500)

    def one_row(alpha, i, rng):
        k = rng.integers(len(y))
        return X[k, i] * (X[k] @ alpha - y[k])

    estimator = scd.Estimator(one_row, scd.least_squares(X, y), sigma=5)
    with pytest.raises(ValueError, match="variance grows with α"):
        scd.theorem_bound(estimator, [0, 0, 0], 0.9, 1000)
    assert scd.theorem_bound(estimator, [0, 0, 0], 0.05, 1000).noise == pytest.approx(3.75)

    # σ is true at the start, so the first step is in order. The theorem fails all the same.
    claims = check_steps(RowSetting(X, y, 5, [0, 0, 0], 0.9, 40))
    assert claims["recursion"].holds and claims["theorem"].lhs > 10 * claims["theorem"].rhs


def test_a_bias_that_shows_only_near_the_minimiser_is_named():
    estimator = scd.Estimator(lambda x, i, rng: x[i] + (abs(x[i]) < 1), scd.Quadratic([[1]]), 0.1)
    with pytest.raises(ValueError, match="biased .* where the runs go"):
        scd.theorem_bound(estimator, [5], 0.5, 100)


def test_a_flat_floor_has_a_minimiser_and_a_tail_has_none():
    x = scd.find_minimiser(lambda x: max(1 - x[0] - x[1], 0) ** 2, [0, 0])
    assert x == pytest.approx([0.5, 0.5], abs=1e-4)
    for tail, x0 in [
        (lambda x: np.sqrt(1 + x[0] ** 2) - x[0], 0),
        (lambda x: 1 + np.exp(-x[0]), 50),
        (lambda x: np.exp(-(x[0] ** 2)), 0.5),
    ]:
        with pytest.raises(ValueError, match="no minimiser"):
            scd.find_minimiser(tail, [x0])


def test_a_crease_is_not_taken_for_a_minimum():
    with pytest.raises(ValueError, match="verified"):
        scd.find_minimiser(lambda x: abs(x[0] - x[1]) + 0.1 * (x @ x), [1, 1])


def test_constants_given_to_check_proof_serve_a_bare_function():
    table = scd.check_proof(scd.Noisy(q, 1), [0, 0], 0.1, coordinate_L=[2, 4])
    assert (table.verdict == "holds").all()


def verdicts(seed, kind, shift=0, length=1, height=1, constant=0, single=False):
    """Each step's verdict on a seeded problem, which is broken in some way two times in three."""
    rng = np.random.default_rng(seed)
    root, b, x0 = rng.standard_normal((2, 2)), rng.standard_normal(2), rng.uniform(-1, 1, 2)
    fault = ["none", "concave", "L", "step", "bias", "none"][seed % 6]
    A = root.T @ np.diag([1, -1 if fault == "concave" else 1]) @ root
    bend, slope = height * A / length**2, height * b / length
    L, centre = abs(bend.diagonal()) / (4 if fault == "L" else 1), np.full(2, shift)

    def value(x):
        z = (x - shift) / length
        exact = height * (z @ A @ z / 2 - b @ z) + constant
        return np.float32(exact) if single else exact

    f = {
        "values": value,
        "gradient": scd.Objective(value, lambda x: bend @ (x - shift) - slope),
        "Quadratic": scd.Quadratic(bend, slope + bend @ centre, constant),
    }[kind]
    noisy = scd.Noisy(f, height / length, [0, 1] if fault == "bias" else [-1, 1])
    step, box = (2 if fault == "step" else 0.5) / L.max(), scd.Box(shift - length, shift + length)
    claims = check_steps(Setting(noisy, shift + length * x0, step, 2, box, coordinate_L=L))
    return {name: claim.verdict for name, claim in claims.items()}


@pytest.mark.parametrize("kind", ["values", "gradient", "Quadratic"])
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(k, marks=pytest.mark.slow) for k in range(6, 24))]
)
def test_a_verdict_moves_with_its_problem_or_is_undecided(kind, seed):
    plain = verdicts(seed, kind)
    assert "undecided" not in plain.values()
    for change in {"length": 1e-7}, {"length": 1e7}, {"height": 1e-12}, {"height": 1e12}:
        assert verdicts(seed, kind, **change) == plain
    for change in (
        {"shift": 1e3},
        {"shift": 1e6},
        {"constant": 1e6},
        {"constant": 1e12},
        {"single": True},
    ):
        for name, verdict in verdicts(seed, kind, **change).items():
            assert verdict in (plain[name], "undecided"), (change, name)


def test_a_reader_s_false_claim_never_holds_for_being_small():
    s = Outcomes(Setting(scd.Quadratic([[1e20]]), [1], 1e-20))
    assert judge(s, (0.96, "<=", 0.32)).verdict == "undecided"
    assert first_failure(check_steps(s)) is None


def outcome(f, x0, box, known, has_minimiser):
    """Whether find_minimiser is right about this loss. A simplex search tests its answer."""
    try:
        x = scd.find_minimiser(f, x0, box)
    except ValueError:
        return "wrongly refused" if has_minimiser else "refused"
    simplex = np.vstack([x, x + np.diag(abs(x - x0) + 1e-3 * abs(x - x0).max())])
    options = {"initial_simplex": simplex, "xatol": 0, "fatol": 0}
    with np.errstate(all="ignore"):
        least = minimize(
            lambda x: known.value(box.project(x)), x, method="Nelder-Mead", options=options
        ).fun
    is_least = known(x) - least <= 1e-7 * (known(x0) - least) + 1e-13 * abs(least)
    return "found" if has_minimiser and is_least else "wrongly accepted"


@pytest.mark.parametrize("family", [(TAILS, FLOORS), (OTHER_TAILS, OTHER_FLOORS)])
@pytest.mark.parametrize("count", [10, pytest.param(200, marks=pytest.mark.slow)])
def test_no_convex_loss_is_accepted_wrongly_and_few_are_refused(family, count):
    counts = Counter(outcome(*convex_loss(seed, *family)) for seed in range(count))
    print(counts)
    assert counts["wrongly accepted"] == 0 < counts["refused"]
    assert counts["wrongly refused"] <= 0.03 * count


def test_a_tail_is_told_from_a_floor_where_f_is_exact_to_the_last_digit():
    assert outcome(*convex_loss(2186)) == "refused"
    assert outcome(*convex_loss(2223, OTHER_TAILS, OTHER_FLOORS)) == "found"


def test_a_wall_does_not_hide_a_tail():
    assert outcome(*convex_loss(83)) == "refused"
    for seed in 1092, 2012:
        assert outcome(*convex_loss(seed, OTHER_TAILS, OTHER_FLOORS)) == "refused"
