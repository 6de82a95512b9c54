"""What GD and CD say about a reader's own problem is true, in any units."""

import math
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from convex_losses import OTHER_FLOORS, OTHER_TAILS, convex_loss
from known_minima import FLAT_MINIMA, FLAT_SADDLES, Problem, bounded, flat, kinked, smooth, units
from numpy.testing import assert_allclose
from scipy.special import log_ndtr, xlogy
from sklearn.linear_model import LogisticRegression

import scdlib as scd
from scdlib.figures.explorers.failures import Crease

SOLVERS = [scd.gradient_descent, scd.coordinate_descent]
both = pytest.mark.parametrize("solve", SOLVERS)

READINGS = (300 + np.random.default_rng(0).normal(size=100)).astype(np.float32)
TIMES, DELAYS = 1.7e9 + np.arange(30.0), np.linspace(0, 2e6, 20)
TABLE = np.random.default_rng(0).normal(size=(40, 3))


def q(x):
    return (x[0] - 1) ** 2 + 2 * (x[1] + 2) ** 2 + (x[0] - 1) * (x[1] + 2)


def shifted_banana(x):
    u, v = x - 1e6
    return (1 - u) ** 2 + 2 * (v - u**2) ** 2


SOLVABLE = {
    "tiny values": (lambda x: 1e-30 * q(x), [3, 3], None, [1, -2]),
    "tiny quadratic": (scd.Quadratic(1e-9 * np.eye(2), 1e-9), [0, 0], None, [1, 1]),
    "float32": (lambda x: np.mean((READINGS - np.float32(x[0])) ** 2), [0], None, READINGS.mean()),
    "far origin": (shifted_banana, [1e6, 1e6 + 2], None, 1e6 + 1),
    "tiny rate": (
        lambda x: np.sum((np.exp(-x[0] * DELAYS) - np.exp(-2e-6 * DELAYS)) ** 2),
        [1e-6],
        None,
        2e-6,
    ),
    "NaN outside": (lambda x: x[0] - np.log(x[0]), [20], None, 1),
    "raises outside": (lambda x: x[0] - math.log(x[0]), [20], None, 1),
    "NaN on the wall": (lambda x: 10 * x @ np.log(x), [0.9, 0.5], scd.Box(0, 1), 1 / math.e),
    "no slope on the wall": (
        scd.Objective(lambda x: xlogy(x[0], x[0]) + 3 * x[0], lambda x: np.log(x) + 4),
        [1],
        scd.Box(0, 1),
        math.exp(-4),
    ),
    "starts there": (lambda x: q(x) + 1, [1, -2], None, [1, -2]),
    "huge first slope": (lambda x: np.exp(x[0] - 1) - x[0], [50], None, 1),
    "kinked minimum": (lambda x: abs(x - 1).sum() + 1, [3, 0.2], None, 1),
    "kinked corner": (lambda x: abs(x[0] - x[1]) + x.sum() / 2, [1, 1], scd.Box(1, 2), 1),
}


@both
@pytest.mark.parametrize(("f", "start", "box", "best"), SOLVABLE.values(), ids=SOLVABLE)
def test_awkward_problems_are_solved(solve, f, start, box, best):
    run = solve(f, start, box=box)
    assert run.status == "converged"
    assert np.linalg.norm(run.x - best) <= 1e-5 * np.linalg.norm(np.subtract(start, best))


TRAPS = {
    "large constant": (lambda x: q(x) + 1e12, [0, 0], None, [1, -2]),
    "swamped": (lambda x: q(x) + 1e16, [0, 0], None, [1, -2]),
    "clock times": (
        scd.least_squares(np.c_[TIMES, np.ones(30)], 2 * (TIMES - 1.7e9)),
        [0, 0],
        None,
        [2, -3.4e9],
    ),
    "steep crease": (
        lambda x: 1e6 * abs(x[0] + x[1] - 1) + (x[0] - 2) ** 2 + x[1] ** 2,
        [0, 1],
        None,
        [1.5, -0.5],
    ),
    "tie": (lambda x: x.max() + ((x - 0.5) ** 2).sum() / 2, [0, 0, 0], None, 1 / 6),
    "crease from a corner": (lambda x: abs(x[0] - x[1]) - x.sum() / 2, [0, 0], scd.Box(0, 1), 1),
    "plateau": (lambda x: -np.exp(-x @ x), [40, 3], None, 0),
    "hilltop": (lambda x: (x[0] ** 2 - 1) ** 2, [0], scd.Box(-0.5, 2), 1),
    "wrong gradient": (scd.Objective(q, lambda x: 2 * x), [3, 3], None, [1, -2]),
}


@both
@pytest.mark.parametrize(("f", "start", "box", "best"), TRAPS.values(), ids=TRAPS)
def test_a_trap_gives_the_minimum_or_a_true_failure(solve, f, start, box, best):
    run = solve(f, start, box=box, max_iter=150)
    assert run.status in ("converged", "stuck", "max_iter")
    assert not run.success or run.x == pytest.approx(best, rel=1e-3, abs=1e-3)


@both
@pytest.mark.parametrize(
    ("f", "start"),
    [
        (scd.Quadratic([[1, 0], [0, -1]]), [1, 0]),
        (scd.Quadratic([[0, 1], [1, 0]]), [0, 0]),
        (lambda x: x[0] ** 2 - x[1] ** 2, [1, 0]),
        (lambda x: x[0] * x[1], [0, 0]),
        (lambda x: x[0] ** 2 - x[1] ** 4, [1, 0]),
        (lambda x: (x[0] - x[1]) ** 2 - (x[0] + x[1]) ** 4, [1, -1]),
        (lambda x: x[0] + x[1], [0, 0]),
        (lambda x: x[0] ** 2 + x[1], [1, 0]),
        (scd.Logistic(TABLE, TABLE[:, 0] > 0), [0, 0, 0]),
    ],
)
def test_a_short_run_sees_that_there_is_no_minimum(solve, f, start):
    assert solve(f, start, max_iter=60).status == "unbounded"


TAILS = {
    "exponential": lambda m: np.exp(-m / 100),
    "logistic": lambda m: np.logaddexp(0, -m),
    "probit": lambda m: -log_ndtr(m),
    "hyperbola": lambda m: np.hypot(1, m) - m,
}


@both
@pytest.mark.parametrize("loss", TAILS.values(), ids=TAILS)
@pytest.mark.parametrize("start", [0, -5000])
def test_a_fall_that_fades_out_is_no_minimum(solve, loss, start):
    for floor, weight in [(0, 1), (1, 1), (1e4, 3.7e-5)]:
        f = scd.Objective(lambda x, floor=floor, weight=weight: weight * (loss(x[0]) + floor))
        assert not solve(f, [start], max_iter=200).success


@both
@pytest.mark.parametrize("power", [1, 2, 3, 4])
def test_a_fall_that_reaches_its_floor_is_a_minimum(solve, power):
    assert solve(lambda x: max(1 - x[0], 0) ** power + 1, [0]).success


@pytest.mark.parametrize("shape", FLAT_SADDLES | FLAT_MINIMA)
@pytest.mark.parametrize("seed", range(4))
def test_a_saddle_with_no_curvature_is_told_from_a_minimum_with_none(shape, seed):
    rng = np.random.default_rng(seed)
    problem = flat(rng, (FLAT_SADDLES | FLAT_MINIMA)[shape])
    run, _ = problem.solve(scd.gradient_descent, max_iter=60, **units(rng))
    assert run.success == (shape in FLAT_MINIMA) or run.status == "max_iter"


@pytest.mark.slow
@pytest.mark.parametrize("shape", FLAT_SADDLES)
def test_no_flat_saddle_is_called_converged(shape):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        problem = flat(rng, FLAT_SADDLES[shape])
        assert not problem.solve(scd.gradient_descent, max_iter=60, **units(rng))[0].success, seed


@pytest.mark.parametrize(
    ("shape", "slope"),
    [
        (lambda u: max(u, 0) ** 2, lambda u: 2 * max(u, 0)),
        (lambda u: u * abs(u) + 2 * u**2, lambda u: 2 * abs(u) + 4 * u),
        (lambda u: u**4 + u**5, lambda u: 4 * u**3 + 5 * u**4),
        (lambda u: u**6, lambda u: 6 * u**5),
    ],
)
@pytest.mark.parametrize(("origin", "constant"), [(0, 0), (5000, 0), (5000, 200)])
def test_slopes_from_values_are_right_near_a_hinge_or_a_flat_bottom(shape, slope, origin, constant):
    f = scd.Objective(lambda x: shape(x[0] - origin) + constant)
    for x in origin + np.outer([-1, 1], np.geomspace(1e-10, 0.1, 20)).reshape(-1, 1):
        miss = abs(f.gradient(x)[0] - slope(x[0] - origin))
        assert miss <= min(10 * f.gradient_error(x)[0] + 1e-9, 1e-5), x


@both
def test_a_tail_that_the_run_never_took_is_no_minimum(solve):
    def valley(x):
        return (x[0] + x[1]) ** 2 + np.exp(x[1] - x[0] - 100) + 1

    assert solve(valley, [1, 1]).status == "stuck"
    for f, start, box, _, has_minimiser in [
        convex_loss(1152),
        convex_loss(1193, OTHER_TAILS, OTHER_FLOORS),
    ]:
        assert not has_minimiser and not solve(f, start, box=box, max_iter=200).success


@pytest.mark.slow
@both
def test_no_loss_without_a_minimiser_is_called_converged(solve):
    endings = Counter()
    for seed in range(150):
        f, start, box, _, has_minimiser = convex_loss(seed)
        status = solve(f, start, box=box, max_iter=300).status
        endings[has_minimiser, str(status)] += 1
        assert status not in (["unbounded", "diverged"] if has_minimiser else ["converged"]), seed
    print(solve.__name__, dict(endings))
    assert endings[True, "converged"] > 40


@both
@pytest.mark.parametrize("seed", range(3))
def test_softmax_regression_converges_though_its_floor_is_endless(solve, seed):
    classes = np.random.default_rng(seed).integers(3, size=len(TABLE))

    def loss(w):
        scores = TABLE[:, :2] @ w.reshape(2, 3)
        return np.mean(np.logaddexp.reduce(scores, axis=1) - np.choose(classes, scores.T))

    peer = LogisticRegression(alpha=0, fit_intercept=False, tol=1e-12).fit(TABLE[:, :2], classes)
    run = solve(loss, np.zeros(6))
    assert run.success and run.fun == pytest.approx(loss(peer.coef_.T), rel=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_a_rank_one_fit_converges_though_its_floor_is_bent(seed):
    rng = np.random.default_rng(seed)
    M = rng.normal(size=(3, 2))
    run = scd.coordinate_descent(lambda x: np.sum((np.outer(x[:3], x[3:]) - M) ** 2), rng.random(5))
    assert run.success and run.fun == pytest.approx(np.linalg.svdvals(M)[1] ** 2, rel=1e-9)


@both
def test_a_start_on_a_crease_is_no_minimum_in_any_units(solve):
    crease = Problem(lambda x: abs(x[0] - x[1]) ** 0.5 + x @ x - x[0] + 0.125, np.zeros(2))
    for unit in np.geomspace(1e-9, 1e3, 25):
        run, excess = crease.solve(solve, 2000 * unit, unit, constant=2e4, max_iter=20)
        assert not run.success or excess < 1e-3, unit


def test_a_long_first_stride_does_not_make_a_bounded_function_unbounded():
    funnel = scd.Objective(lambda x: -np.exp(-abs(x[0])))
    assert not funnel.falls_for_ever(np.zeros(1), np.array([1e70]))
    assert scd.Objective(lambda x: -x[0]).falls_for_ever(np.zeros(1), np.array([1e70]))


@both
def test_a_flat_floor_is_a_minimum(solve):
    run = solve(lambda x: max(1 - x[0] - x[1], 0) ** 2, [0, 0])
    assert run.success and run.fun == 0
    assert scd.Objective(lambda x: max(1 - 1000 * x[0], 0) ** 3).gradient([1.05e-3]) == 0


@both
def test_a_run_ends_at_the_edge_of_the_domain(solve):
    run = solve(lambda x: (x[0] + 1) ** 2 if x[0] >= 0 else np.inf, [1])
    assert run.status == "stuck"
    assert 0 <= run.x[0] < 1e-12


@both
def test_a_fixed_step_out_of_the_domain_is_too_long(solve):
    run = solve(lambda x: x[0] - np.log(x[0]), [5], step=9)
    assert run.status == "diverged"
    assert np.isfinite(run.values).all() and run.fun == run.values[-1]


def test_a_zigzag_on_its_way_down_has_only_run_out_of_steps():
    for steps in range(20, 30):
        assert scd.gradient_descent(Crease(20), [3, 2], 0.1, max_iter=steps).status == "max_iter"


@both
def test_a_callers_tol_is_the_length_of_the_gradient(solve):
    f = scd.Quadratic(1e-9 * np.eye(2), 1e-9)
    assert solve(f, [0, 0], tol=1e-8).nit == 0
    run = solve(f := scd.valley(10, 30), [1, 2], tol=1e-3)
    tested = run.path[:: 1 if solve is scd.gradient_descent else 2]
    lengths = np.linalg.norm(tested @ f.A, axis=1)
    assert run.success and lengths[-1] <= 1e-3 < lengths[:-1].min()


def test_many_coordinates_are_judged_too():
    curvatures, best = np.geomspace(1, 30, 300), np.random.default_rng(0).normal(size=300)
    f = scd.Objective(lambda x: curvatures @ (x - best) ** 2, lambda x: 2 * curvatures * (x - best))
    for box in (scd.Box(), scd.Box(0, 1)):
        run = scd.gradient_descent(f, np.zeros(300), box=box)
        assert run.success
        assert_allclose(run.x, box.project(best), atol=1e-6)


@pytest.mark.parametrize(("rows", "offset"), [(400, 0), (50, 0), (400, 1e6)])
def test_a_wide_fit_succeeds_only_if_it_fits(rows, offset):
    rng = np.random.default_rng(0)
    X = offset + rng.normal(size=(rows, 150))
    y = X @ rng.normal(1, 1, 150)
    f = scd.Objective(lambda w: np.sum((X @ w - y) ** 2) / 2, lambda w: (X @ w - y) @ X)
    run = scd.gradient_descent(f, np.zeros(150), 0.9 / np.linalg.norm(X, 2) ** 2, max_iter=3000)
    assert run.success == (np.var(X @ run.x - y) < 1e-9 * np.var(y)) == (offset == 0)


@pytest.mark.parametrize("unit", [1e-12, 1e-6, 1, 1e6, 1e12])
@pytest.mark.parametrize("origin", [0, 1e6])
def test_slopes_from_values_do_not_depend_on_units(unit, origin):
    f, x = scd.Objective(lambda x: np.sin(x[0] / unit - origin)), np.array([(origin + 1) * unit])
    assert unit * f.gradient(x)[0] == pytest.approx(np.cos(1), rel=1e-5)


@both
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "change",
    [{"shift": 1e6}, {"unit": 1e-8}, {"unit": 1e8}, {"weight": 1e-12}, {"constant": 1e4}],
    ids=str,
)
def test_the_answer_moves_with_the_problem(solve, seed, change):
    run, excess = smooth(np.random.default_rng(seed)).solve(solve, **change)
    assert run.success and excess < 1e-8


@both
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("blur", [{"constant": 1e13}, {"constant": 1, "kind": np.float32}], ids=str)
def test_coarse_values_give_the_answer_or_a_failure(solve, seed, blur):
    run, excess = smooth(np.random.default_rng(seed)).solve(solve, max_iter=40, **blur)
    assert run.status in ("converged", "stuck", "max_iter")
    assert not run.success or excess < 1e-4


@pytest.mark.slow
@both
@pytest.mark.parametrize("family", [smooth, bounded, kinked])
def test_a_hundred_problems_with_known_minima(solve, family):
    endings = Counter()
    for seed in range(100):
        rng = np.random.default_rng(seed)
        budget = 150 if family is kinked else 5000
        run, excess = family(rng).solve(solve, max_iter=budget, **units(rng))
        assert not run.success or excess < 1e-5, seed
        endings[str(run.status)] += 1
    print(family.__name__, solve.__name__, dict(endings))
    assert set(endings) <= {"converged", "stuck", "max_iter"}
    assert family is kinked or endings["converged"] >= 97


AT_THE_LIMITS = """
import resource
import numpy as np
import scdlib as scd

resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000,) * 2)
rng, solve = np.random.default_rng(0), scd.stochastic_coordinate_descent
logistic = scd.Logistic(rng.normal(size=(5000, 3)) * [1, 30, 1000], rng.integers(2, size=5000))
noisy = scd.Noisy(scd.Quadratic(np.eye(25)), 1)
wide = scd.Objective(lambda x: x @ x, lambda x: 2 * x)
scd.gradient_descent(logistic, np.zeros(3), max_iter=25_000).values
solve(logistic, np.zeros(3), 1e-6, steps=1, runs=30_000)
solve(noisy, np.ones(25), 0.1, steps=2, runs=10**6)
solve(noisy, np.ones(25), 0.1, steps=2, runs=200_000, block=25)
solve(noisy, np.ones(25), 0.1, steps=499, runs=1000, record=True).average_path
scd.gradient_descent(wide, np.ones(10_000), step=1e-6).values
for shape in (10, 2_500_000), (12_500_000, 2):
    X = rng.normal(5, 1, shape)
    assert scd.lasso_path(X, X[:, 0] + rng.normal(size=len(X)), [0.3, 0.05, 0]).success
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_the_largest_calls_fit_in_two_gigabytes():
    subprocess.run([sys.executable, "-c", AT_THE_LIMITS], check=True, timeout=600)
