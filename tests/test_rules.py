"""The rules of coordinate descent: their answers, rates and costs, and the published hard cases."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy.optimize import lsq_linear, minimize_scalar

import scdlib as scd
from scdlib.figures.explorers.failures import Crease
from scdlib.problems.box import as_box
from scdlib.problems.hard_cases import Powell, all_coupled, contest
from scdlib.solvers.cd import coordinate_steps
from scdlib.solvers.rules import RULES, coordinates

each_rule = pytest.mark.parametrize("rule", RULES)


def random_bowl(seed, n):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3 * n, n)) * rng.uniform(0.5, 2, n)
    return scd.Quadratic(X.T @ X), rng.normal(size=n)


def chances(f, rule):
    return np.full(f.n, 1 / f.n) if rule == "uniform" else f.A.diagonal() / f.A.trace()


def exact_mean_errors(f, x0, rule, updates):
    """The mean over every possible run, from the recursion for E[xxᵀ]."""
    maps = np.array([np.eye(f.n) - np.outer(e, e @ f.A) / (e @ f.A @ e) for e in np.eye(f.n)])
    moment, means = np.outer(x0, x0), []
    for _ in range(updates + 1):
        means.append(np.sum(f.A * moment) / 2)
        moment = np.tensordot(chances(f, rule), maps @ moment @ maps.mT, 1)
    return np.array(means)


def promised_factor(f, rule):
    total = f.A.trace() if rule == "lipschitz" else f.n * f.A.diagonal().max()
    return 1 - np.linalg.eigvalsh(f.A)[0] / total


@each_rule
@pytest.mark.parametrize("limit", [np.inf, 0.2])
def test_every_rule_reaches_the_same_minimiser(rule, limit):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(20, 6)) * rng.uniform(0.5, 2, 6), rng.normal(size=20)
        f, box = scd.least_squares(X, y), scd.Box(-limit, limit)
        run = scd.coordinate_descent(f, np.zeros(6), rule, box=box, rng=seed)
        assert run.success
        assert run.x == pytest.approx(lsq_linear(X, y, (-limit, limit), "bvls").x, abs=1e-6)


@pytest.mark.parametrize("rule", ["uniform", "lipschitz"])
def test_the_mean_over_many_seeds_is_the_exact_mean_and_keeps_the_promise(rule):
    (f, x0), seeds, updates = random_bowl(0, 4), 1000, 12
    runs = [
        scd.coordinate_descent(f, x0, rule, tol=0, max_iter=updates, rng=s) for s in range(seeds)
    ]
    errors = np.array([run.values for run in runs])[:, 1:]
    exact = exact_mean_errors(f, x0, rule, updates)[1:]
    assert np.all(abs(errors.mean(axis=0) - exact) < 4 * errors.std(axis=0) / np.sqrt(seeds))
    promise = f(x0) * promised_factor(f, rule) ** np.arange(1, updates + 1)
    assert np.all(errors.mean(axis=0) < promise)


@pytest.mark.parametrize(("rule", "problem"), list(product(["uniform", "lipschitz"], contest())))
def test_the_exact_mean_keeps_the_promise_in_the_lessons_contest(rule, problem):
    f, x0 = contest()[problem]
    means = exact_mean_errors(f, x0, rule, 400)
    assert np.all(means[1:] <= promised_factor(f, rule) * means[:-1] * (1 + 1e-12))


@pytest.mark.parametrize("rule", ["cyclic", "shuffled", "greedy"])
def test_the_promises_that_need_no_luck_hold_in_every_run(rule):
    for seed in range(50):
        f, x0 = random_bowl(seed, 6)
        errors = scd.coordinate_descent(f, x0, rule, max_iter=30, rng=seed).values
        if rule == "greedy":
            factor = promised_factor(f, rule)
        else:
            errors = errors[::6]
            factor = 1 - f.eigenvalues[0] * f.coordinate_L.min() / (6 * f.L**2)
        assert np.all(errors[1:] <= factor * errors[:-1])


def test_shuffled_visits_every_coordinate_in_a_new_order_each_sweep():
    f, x0 = contest()["all coupled"]
    sweeps = scd.coordinate_descent(f, x0, "shuffled", max_iter=100, rng=0).coordinates
    assert np.all(np.sort(sweeps.reshape(5, 20)) == np.arange(20))
    assert len(np.unique(sweeps.reshape(5, 20), axis=0)) == 5


@each_rule
def test_the_price_of_an_update_in_partial_derivatives(rule):
    n, (bowl, x), calls = 10, random_bowl(0, 10), []
    f = scd.Objective(bowl, partial=lambda x, i: calls.append(i) or bowl.partial(x, i))
    f.coordinate_L, box = bowl.coordinate_L, as_box(None, n)
    order = coordinates(RULES[rule], f, x, box, np.random.default_rng(0))
    updates = coordinate_steps(f, x, order, 1 / bowl.coordinate_L, box)
    for _ in range(5 * n):
        next(updates)
    low, high = (n, n + 2) if rule == "greedy" else (1, 1)
    assert low <= len(calls) / (5 * n) <= high


@pytest.mark.parametrize(("delta", "published"), [(0.8, 0.9342), (0.5, 0.9924)])
def test_lee_and_wrights_matrix(delta, published):
    f = all_coupled(100, delta)
    sweep = np.column_stack([scd.coordinate_descent(f, e, max_iter=100).x for e in np.eye(100)])
    assert abs(np.linalg.eigvals(sweep)).max() ** 2 == pytest.approx(published, abs=5e-5)
    x0 = np.random.default_rng(0).normal(size=100)
    for seed in range(5):
        assert scd.coordinate_descent(f, x0, "shuffled", max_iter=1000, rng=seed).fun < 1e-4 * f(x0)
    assert scd.coordinate_descent(f, x0, max_iter=1000).fun > 1e-3 * f(x0)


def test_the_family_runs_from_no_advantage_to_n():
    for delta, ratio in [(1, 1), (0.5, 10.5), (1e-9, 20)]:
        f = all_coupled(20, delta)
        assert f.L / f.coordinate_L.max() == pytest.approx(ratio)


def test_pepits_worst_case_is_reached_and_never_passed():
    def contraction(A, x):
        ends = [
            scd.coordinate_descent(scd.Quadratic(A), x, lambda *_, i=i: i, 2 / 1.1, max_iter=1).x
            for i in range(2)
        ]
        return np.mean([end @ end for end in ends]) / (x @ x)

    rng = np.random.default_rng(0)
    for _ in range(20):
        turn, x = np.linalg.qr(rng.normal(size=(2, 2)))[0], rng.normal(size=2)
        assert contraction(turn * [0.1, 1] @ turn.T, x) == pytest.approx(0.834711, abs=5e-7)
        assert contraction(turn * rng.uniform(0.1, 1, 2) @ turn.T, x) < 0.834711


def powell_start(epsilon):
    return np.array([-1 - epsilon, 1 + epsilon / 2, -1 - epsilon / 4])


@pytest.mark.parametrize("epsilon", [Fraction(2, 5), Fraction(1, 10), Fraction(1, 999)])
def test_powells_cycle_in_exact_fractions(epsilon):
    x = powell_start(epsilon)
    path = [x.copy() for _ in coordinate_steps(Powell(), x, [0, 1, 2] * 40, None, as_box(None, 3))]
    for laps, point in enumerate(path[5::6], 1):
        assert list(point) == list(powell_start(epsilon / 64**laps))
    assert len({tuple(np.sign(point)) for point in path}) == 6
    values = Powell().values(np.array(path))
    assert np.all(values[1:] < values[:-1]) and values[-1] > 1


def test_rounding_breaks_powells_cycle():
    run = scd.coordinate_descent(Powell(), powell_start(0.1), max_iter=60)
    assert (run.values < 0).argmax() == 49
    assert not run.success


@pytest.mark.parametrize("f", [Powell(), Crease(0), Crease(10), Crease(45), Crease(90)])
def test_the_closed_forms_agree_with_a_search_and_with_differences(f):
    points = np.random.default_rng(0).uniform(-3, 3, (10, f.n))
    for x, (i, axis) in product(points, enumerate(np.eye(f.n))):
        best = minimize_scalar(lambda t, x=x, axis=axis: f(x + t * axis), tol=1e-12)
        assert f.minimise_along(x, i, as_box(None, f.n)) == pytest.approx(x[i] + best.x, abs=1e-5)
        slope = (f(x + 1e-6 * axis) - f(x - 1e-6 * axis)) / 2e-6
        assert f.partial(x, i) == pytest.approx(slope, abs=1e-6)


@pytest.mark.parametrize("angle", [5, 30, 45, 80])
def test_a_crease_holds_cd_as_far_out_as_its_trap(angle):
    f = Crease(angle)
    inside, outside = 0.99 * f.trap * f.along, 1.01 * f.trap * f.along
    assert scd.coordinate_descent(f, inside, max_iter=20).x == pytest.approx(inside)
    assert scd.coordinate_descent(f, outside, max_iter=20).fun < f(outside) - 1e-6


@pytest.mark.parametrize("angle", [0, 90])
def test_a_crease_along_an_axis_is_harmless(angle):
    assert scd.coordinate_descent(Crease(angle), [2, -1.5], max_iter=2).fun == 0


@pytest.mark.parametrize("bad", [np.nan, np.inf, "ten", [], None, [[1, 2]]])
def test_a_bad_argument_is_named(bad):
    for name, call in [
        ("n", lambda: all_coupled(bad, 0.5)),
        ("delta", lambda: all_coupled(3, bad)),
        ("n", lambda: contest(bad)),
    ]:
        with pytest.raises(ValueError, match=f"^{name} "):
            call()
