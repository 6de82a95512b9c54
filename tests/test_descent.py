"""Gradient descent and coordinate descent against closed forms and SciPy."""

import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import solve_triangular
from scipy.optimize import lsq_linear, rosen
from sklearn.linear_model import LogisticRegression

import scdlib as scd
from scdlib.solvers.rules import RULES

both = pytest.mark.parametrize("solve", [scd.gradient_descent, scd.coordinate_descent])


def random_fit(seed, n=5):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(4 * n, n)), 3 * rng.normal(size=4 * n)


@pytest.mark.parametrize("seed", range(5))
def test_gd_follows_its_closed_form(seed):
    f = scd.least_squares(*random_fit(seed))
    best, x0 = np.linalg.solve(f.A, f.b), np.ones(5)
    run = scd.gradient_descent(f, x0, step=0.3, max_iter=20)
    shrink = np.eye(5) - 0.3 * f.A
    expected = [best + np.linalg.matrix_power(shrink, t) @ (x0 - best) for t in range(21)]
    assert_allclose(run.path, expected, atol=1e-12)


def test_exact_line_search_turns_right_angles_at_the_known_rate():
    run = scd.gradient_descent(scd.valley(9), [9, 1], step="exact", max_iter=10)
    moves = np.diff(run.path, axis=0)
    assert_allclose(np.vecdot(moves[1:], moves[:-1]), 0, atol=1e-12)
    assert_allclose(run.values[1:] / run.values[:-1], (8 / 10) ** 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_cd_sweep_is_gauss_seidel(seed):
    f, x0 = scd.least_squares(*random_fit(seed)), np.ones(5)
    expected = solve_triangular(np.tril(f.A), f.b - np.triu(f.A, 1) @ x0, lower=True)
    assert_allclose(scd.coordinate_descent(f, x0, max_iter=5).x, expected)
    assert_allclose(scd.coordinate_descent(f.value, x0, max_iter=5).x, expected, atol=1e-6)
    assert_allclose(scd.coordinate_descent(f, x0, step=1 / np.diag(f.A), max_iter=5).x, expected)


@pytest.mark.parametrize("seed", range(12))
def test_every_method_finds_scipys_box_solution(seed):
    X, y = random_fit(seed)
    lower, upper = np.array([0, -np.inf, -0.2, -0.1, -np.inf]), np.array([1, 0, 0.2, np.inf, 9])
    expected = lsq_linear(X, y, (lower, upper), method="bvls", tol=1e-14).x
    f, box, x0 = scd.least_squares(X, y), scd.Box(lower, upper), np.zeros(5)
    runs = [scd.gradient_descent(f, x0, step, box) for step in (None, "backtracking", "exact", 0.1)]
    runs += [scd.coordinate_descent(f, x0, rule, box=box, rng=seed) for rule in RULES]
    runs += [scd.coordinate_descent(f, x0, step=0.3, box=box)]
    runs += [
        scd.gradient_descent(f.value, x0, box=box),
        scd.coordinate_descent(f.value, x0, box=box),
    ]
    for run in runs:
        assert run.success, run.message
        assert_allclose(run.x, expected, atol=1e-6)
        assert box.contains(run.path)
        assert np.diff(run.values).max() < 1e-12


@both
def test_logistic_loss_matches_scikit_learn(solve):
    X, y = random_fit(0)
    expected = LogisticRegression(alpha=0.1 * 20, fit_intercept=False, tol=1e-12).fit(X, y > 0)
    run = solve(scd.Logistic(X, y > 0, ridge=0.1), np.zeros(5))
    assert run.success
    assert_allclose(run.x, expected.coef_[0], atol=1e-6)


@both
def test_rosenbrock(solve):
    assert scd.rosenbrock()([-1.2, 1.0]) == pytest.approx(rosen([-1.2, 1.0]))
    run = solve(scd.rosenbrock(5), [-1.2, 1.0])
    assert run.success
    assert_allclose(run.x, 1, atol=1e-6)


@both
@pytest.mark.parametrize("scale", [1e-3, 1, 1e6, 1e12])
@pytest.mark.parametrize("own", [False, True])
def test_large_values_end_at_the_rounding_limit(solve, scale, own):
    base = scd.valley(5, 30, centre=(1.3, -2.1))
    f = scd.Quadratic(scale * base.A, scale * base.b)
    run = solve(f.value if own else f, [0, 0])
    assert run.success, run.message
    assert_allclose(run.x, [1.3, -2.1], atol=2e-5)


@both
def test_integer_start_is_copied(solve):
    x0 = np.array([0, 0])
    run = solve(scd.valley(3, 20, centre=(0.5, 0.25)), x0)
    assert_allclose(run.x, [0.5, 0.25], atol=1e-7)
    assert_array_equal(x0, [0, 0])
    assert_array_equal(run.path[0], [0, 0])
    assert_array_equal(run.path[-1], run.x)
    assert len(run.path) == run.nit + 1


@both
@pytest.mark.parametrize("step", [0.2001, 0.25, 10, 1e30, 1e200])
@pytest.mark.parametrize("own", [False, True])
def test_a_long_step_diverges_quietly(solve, step, own):
    f = scd.valley(10)
    run = solve(f.value if own else f, [1, 1], step=step)
    assert not run.success
    assert run.status == "diverged"


def test_an_overflow_in_a_readers_function_is_divergence():
    run = scd.gradient_descent(lambda x: math.cosh(x[0]), [3.0], step=5)
    assert run.status == "diverged"


@both
def test_no_early_success_in_a_narrow_valley(solve):
    run = solve(scd.valley(1e7, 45), [1, 1], max_iter=2000)
    assert not run.success
    assert run.status == "max_iter"


@pytest.mark.parametrize("rule", ["cyclic", "uniform", "greedy"])
def test_cd_sticks_on_a_kink_and_says_so(rule):
    run = scd.coordinate_descent(lambda x: abs(x[0] - x[1]) + 0.1 * (x @ x), [1, 1], rule, rng=0)
    assert_array_equal(run.x, [1, 1])
    assert not run.success
    assert "no coordinate improves" in run.message


@pytest.mark.parametrize(
    "f",
    [
        scd.Quadratic(np.diag([1, 0]), [0, 1]),
        scd.Quadratic(np.diag([1, -1])),
        scd.Quadratic([[1, 2], [2, 1]], [1, 0]),
        lambda x: x[0] ** 2 + x[1],
        lambda x: x[0] ** 2 - np.exp(x[1]),
    ],
)
def test_cd_reports_an_unbounded_function(f):
    run = scd.coordinate_descent(f, [1, 1])
    assert not run.success
    assert run.status == "unbounded"
    assert np.isfinite(run.path).all()


@pytest.mark.parametrize(
    "f", [scd.Quadratic(np.zeros((2, 2)), 1), scd.Quadratic(np.diag([1, 0]), 1)]
)
def test_gd_reports_an_unbounded_function(f):
    assert scd.gradient_descent(f, [0, 0]).status == "unbounded"


@both
def test_a_linear_function_ends_in_a_corner(solve):
    run = solve(scd.Quadratic(np.zeros((2, 2)), [1, -1]), [0, 0], box=scd.Box(-2, 3))
    assert run.success
    assert_array_equal(run.x, [3, -2])


def test_lipschitz_rule_visits_a_coordinate_without_curvature():
    f = scd.Quadratic(np.diag([1, 0]), [1, 1])
    assert_allclose(scd.coordinate_descent(f, [0, 0], "lipschitz", box=scd.Box(0, 2)).x, [1, 2])


@both
def test_a_readers_function_is_never_called_outside_the_box(solve):
    run = solve(lambda x: math.sqrt(x[0]) ** 3 + x[0] + (x[1] - 1) ** 2, [2, 2], box=scd.Box(0))
    assert run.success
    assert_allclose(run.x, [0, 1], atol=1e-6)


@both
def test_a_readers_mistake_names_the_function_and_the_point(solve):
    def broken(x):
        return 1 / 0

    def not_a_number(x):
        return np.log(-x[0])

    def short_gradient(x):
        return [1.0]

    for f, words in [
        (broken, r"broken raised ZeroDivisionError.*x = \["),
        (not_a_number, r"not_a_number returned NaN at x = \["),
        (scd.Objective(np.sum, short_gradient), r"short_gradient must.*shape \(2,\).*\[1\., 2\.\]"),
        (lambda x: None, "must return one number, but returned None"),
    ]:
        with pytest.raises(ValueError, match=words):
            solve(f, [1, 2])


def test_errors_say_which_thing_is_wrong():
    with pytest.raises(ValueError, match=r"x0\[1\] = 2.0 is outside"):
        scd.gradient_descent(scd.valley(), [0, 2], box=scd.Box(0, 1))
    with pytest.raises(ValueError, match="lower must not be above upper"):
        scd.Box([0, 2], 1)
    with pytest.raises(ValueError, match="A must be symmetric"):
        scd.Quadratic([[1, 2], [0, 1]], [0, 0])


def test_a_readers_rule_sees_the_moving_point():
    def farthest(f, x, box, rng):
        return abs(x).argmax()

    run = scd.coordinate_descent(scd.Quadratic(np.eye(3)), [1, 3, 2], farthest)
    assert run.coordinates.tolist() == [1, 2, 0]
    for bad in (-1, 3, 0.5, "0", [], None):
        with pytest.raises(ValueError, match="rule"):
            scd.coordinate_descent(scd.valley(), [1, 1], lambda *_, bad=bad: bad)


def test_greedy_picks_the_steepest_coordinate_every_time():
    f = scd.least_squares(*random_fit(1))
    run = scd.coordinate_descent(f, np.ones(5), "greedy", max_iter=23)
    assert_array_equal(run.coordinates, abs(run.path[:-1] @ f.A - f.b).argmax(axis=1))


def test_a_path_in_2000_dimensions_stays_small():
    n = 2000
    f = scd.Quadratic(2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1), 1)
    tracemalloc.start()
    run = scd.coordinate_descent(f, np.zeros(n), max_iter=10 * n)
    sweeps = run.path[::n]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # the whole path would be 320 MB
    assert run.path.shape == (10 * n + 1, n)
    assert_array_equal(sweeps[-1], run.x)
    assert_array_equal(run.path[:3, 0], [0, 0.5, 0.5])
    with pytest.raises(ValueError, match="fewer rows"):
        np.asarray(run.path)


@pytest.mark.parametrize("wall", np.linspace(0.05, 0.3, 11))
def test_one_update_from_values_finds_the_bottom_however_near_the_wall(wall):
    box = scd.Box(0, wall)
    run = scd.coordinate_descent(lambda x: 7 * x[0] ** 2 - x[0], [0], box=box, max_iter=1)
    assert run.x == pytest.approx(min(1 / 14, wall))
