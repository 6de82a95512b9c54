"""The bound of Theorem 3.9, put to tests that it could fail, and the minimiser behind it."""

import numpy as np
import pytest
from scipy.optimize import lsq_linear
from sklearn.linear_model import LogisticRegression

import scdlib as scd
from scdlib.theory.cases import tight_problem

BOWL = scd.Quadratic([[2, 1], [1, 3]], [3, -1])
WORKED = {
    "noisy": scd.Noisy(BOWL, [1, 0.5]),
    "x0": [0.5, 0.5],
    "step": 0.25,
    "steps": 3,
    "box": scd.Box(0, 1),
}


def test_the_worked_example():
    bound = scd.theorem_bound(**WORKED)
    terms = [bound.start, bound.distance, bound.noise, bound.total]
    assert terms == pytest.approx([5 / 8, 2 / 3, 5 / 16, 77 / 48], rel=1e-14)
    assert (bound.minimiser.tolist(), bound.minimum) == ([1, 0], -2)
    assert repr(bound) == "Bound(start=0.625, distance=0.666667, noise=0.3125, total=1.60417)"
    many = bound.at([3, 300])
    assert many.total == pytest.approx([77 / 48, (31 / 24) / 100 + 5 / 16])
    assert many.noise.shape == many.second_bound.shape == many.tuned().total.shape == (2,)


@pytest.mark.parametrize(
    ("term", "share", "cut"), [("start", 0.95, 0.5), ("distance", 0.95, 0.5), ("noise", 0.4, 1)]
)
def test_each_term_is_nearly_attained_and_a_smaller_one_fails(term, share, cut):
    problem = tight_problem(term)
    bound = scd.theorem_bound(*problem)
    runs = 100_000 // int(np.sqrt(problem.steps)) // 4
    low = scd.measure_gap(*problem, runs=runs, confidence=0.999).low[0]
    assert share * bound.total <= low <= bound.total
    assert low > bound.total - cut * getattr(bound, term)


def test_the_band_covers_a_closed_form_at_every_T():
    # A coordinate is still at 1 after t steps with chance (3/4)ᵗ.
    noisy, x0, step, _, box = tight_problem("start")
    T = np.array([1, 2, 5, 40])
    measured = scd.measure_gap(noisy, x0, step, T, box, runs=5000, confidence=0.999)
    exact = 12 * (1 - 0.75**T) / T
    assert ((measured.low <= exact) & (exact <= measured.high)).all()
    assert measured.last == pytest.approx(4 * 0.75**T, abs=0.05)


def test_diverged_runs_measure_as_infinite():
    measured = scd.measure_gap(BOWL, [0, 0], 50, [2, 1000], runs=10)
    assert np.isfinite(measured.mean[0]) and measured.mean[1] == measured.last[1] == np.inf


def test_the_tuned_step_needs_its_D():
    noisy, box = scd.Noisy(scd.Quadratic([[0]], -1), 1), scd.Box(0)
    bound = scd.theorem_bound(noisy, [1000], "tuned", 100, box)
    assert bound.step == pytest.approx(1000 / np.sqrt(200))
    assert bound.total == pytest.approx(bound.second_bound) == pytest.approx(100 * np.sqrt(2))
    assert scd.measure_gap(noisy, [1000], bound.step, 100, box).high[0] < bound.second_bound
    assert scd.measure_gap(noisy, [1000], bound.step / 1000, 100, box).low[0] > bound.second_bound


def test_the_tuned_step_at_its_extremes():
    assert scd.theorem_bound(BOWL, [0, 0], "tuned").step == 1 / 3
    assert scd.theorem_bound(**WORKED | {"x0": [1, 0], "step": "tuned"}).total == 0
    flat = scd.theorem_bound(scd.Quadratic(np.zeros((2, 2)), -1), [1, 1], "tuned", 4, scd.Box(0))
    assert (flat.step, flat.total, flat.second_bound) == (np.inf, 0.5, 0.5)


def test_the_source_s_constants_allow_shorter_steps():
    assert scd.theorem_bound(**WORKED, constants="source").L.tolist() == [5**0.5, 10**0.5]
    assert scd.theorem_bound(**WORKED | {"step": 1 / 3}).L.tolist() == [2, 3]
    with pytest.raises(ValueError, match="1/L̄"):
        scd.theorem_bound(**WORKED | {"step": 1 / 3}, constants="source")


def gaussian(mean, deviation):
    return scd.Estimator(
        lambda x, i, rng: BOWL.partial(x, i) + rng.normal(mean, deviation), BOWL, 1
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"step": 0.334}, "η ≤ 1/L̄"),
        ({"noisy": scd.Quadratic([[1, 2], [2, 1]])}, "convex"),
        ({"noisy": scd.Quadratic([[1, 0], [0, -1e-15]]), "box": None}, "convex"),
        ({"noisy": scd.Objective(lambda x: x[0] * x[1], coordinate_L=1)}, "convex"),
        ({"noisy": scd.Objective(BOWL.value, coordinate_L=[2, 2.9])}, r"coordinate_L\[1\]"),
        ({"noisy": scd.Objective(BOWL.value)}, "coordinate_L"),
        ({"noisy": scd.Noisy(BOWL, 1, [0, 1])}, "unbiased"),
        ({"noisy": scd.Noisy(BOWL, 1, [-1.01, 1.01])}, "variance"),
        ({"noisy": gaussian(0.5, 0.5)}, "unbiased"),
        ({"noisy": gaussian(0, 2)}, "variance"),
        ({"noisy": scd.Estimator(lambda x, i, rng: 0.0)}, "f and sigma"),
        ({"x0": [2, 0]}, "inside the box"),
        ({"minimiser": [0.9, 0]}, "minimiser"),
    ],
)
def test_a_broken_assumption_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        scd.theorem_bound(**WORKED | change)


def test_a_reader_s_honest_function_and_estimator_are_accepted():
    expected = scd.theorem_bound(**WORKED | {"noisy": scd.Noisy(BOWL, 1)}).total
    for noisy in [gaussian(0, 1), scd.Noisy(scd.Objective(BOWL.value, coordinate_L=[2, 3]), 1)]:
        assert scd.theorem_bound(**WORKED | {"noisy": noisy}).total == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (scd.theorem_bound, ["constants", "minimiser"]),
        (scd.measure_gap, ["runs", "rng", "confidence", "minimiser"]),
    ],
)
def test_bad_arguments_are_named(function, names):
    for name in [*WORKED, *names]:
        for bad in ["text", np.nan, np.inf, {}, [[1, 2], [3, 0.5]], [0.5, np.nan], [-1, -1, -1]]:
            with pytest.raises(ValueError, match=name):
                function(**WORKED | {name: bad})


def test_the_minimiser_agrees_with_scipy_on_bounded_least_squares():
    rng = np.random.default_rng(0)
    for n in [1, 2, 5, 20, 60] * 4:
        X = rng.standard_normal((n + 3, n)) * 10 ** rng.uniform(-3, 3, n)
        y, lower = rng.standard_normal(n + 3), rng.choice([-np.inf, -0.1, 0], n)
        expected = lsq_linear(X, y, (lower, 0.5), "bvls", tol=1e-14, max_iter=1000).x
        found = scd.find_minimiser(scd.least_squares(X, y), np.zeros(n), scd.Box(lower, 0.5))
        assert X @ found == pytest.approx(X @ expected, abs=1e-8)


def test_the_minimiser_agrees_with_scikit_learn_on_a_logistic_loss():
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((80, 4)) * [1, 100, 0.01, 1], rng.choice([-1, 1], 80)
    model = LogisticRegression(alpha=1e-3, fit_intercept=False, solver="newton-cholesky", tol=1e-13)
    found = scd.find_minimiser(scd.Logistic(X, y, ridge=1 / 80e3), np.ones(4))
    assert found == pytest.approx(model.fit(X, y).coef_[0], rel=1e-7)


def test_among_many_minimisers_a_near_one_is_chosen():
    trough = scd.Quadratic([[1, 2], [2, 4]], [1, 2])
    for f in [trough, scd.Objective(trough.value, trough.gradient), trough.value]:
        assert scd.find_minimiser(f, [3, 4]) == pytest.approx([1, 0], abs=1e-4)
    assert scd.find_minimiser(trough, [3, 4], scd.Box([-9, 1])) == pytest.approx([-1, 1])


@pytest.mark.parametrize(
    ("f", "x0", "best", "error"),
    [
        (lambda x: np.sum(x**4), [3, -1], [0, 0], 1e-4),
        (lambda x: np.sum((x - 1) ** 8) + 1, [3, -2], [1, 1], 0.1),
        (lambda x: np.sum(np.hypot(1, x - 500)), [0, 0], [500, 500], 1e-5),
        (lambda x: np.sum(np.cosh(x - 1)), [30], [1], 1e-7),
        (lambda x: np.sum(np.logaddexp(0, -x) + 1e-9 * x), [0], [np.log(1e9)], 1e-6),
        (lambda x: np.sum(np.maximum(1 - x, 0) ** 2), [-5], [1], 1e-3),
        (scd.rosenbrock(), [-1.2, 1], [1, 1], 1e-6),
    ],
)
def test_the_minimisers_of_awkward_functions(f, x0, best, error):
    assert scd.find_minimiser(f, x0) == pytest.approx(best, abs=error)


SEPARABLE = scd.Logistic([[1, 0], [2, 1], [-1, 0.5]], [1, 1, -1])
ALMOST_SEPARABLE = scd.Logistic([[1, 0], [0, 1], [0, 1]], [1, 1, -1])


@pytest.mark.parametrize(
    "f",
    [
        scd.Quadratic([[1, 1], [1, 1]], [1, 1.001]),
        scd.Quadratic([[1, 0], [0, -1]]),
        SEPARABLE,
        ALMOST_SEPARABLE,
        scd.Objective(SEPARABLE.value, SEPARABLE.gradient),
        scd.Objective(ALMOST_SEPARABLE.value, ALMOST_SEPARABLE.gradient),
        SEPARABLE.value,
        ALMOST_SEPARABLE.value,
        lambda x: x[0] ** 2 + x[1],
        lambda x: np.exp(-x[0]) + x[1] ** 2,
    ],
)
def test_no_minimiser_is_an_error_until_there_are_walls(f):
    with pytest.raises(ValueError, match="no minimiser"):
        scd.find_minimiser(f, [0.0, 0.0])
    assert abs(scd.find_minimiser(f, [0.0, 0.0], scd.Box(-3, 3))).max() == 3


def test_a_wrong_gradient_stops_the_search():
    with pytest.raises(ValueError, match="gradient of f is wrong"):
        scd.find_minimiser(scd.Objective(BOWL.value, lambda x: BOWL.gradient(x) + 5), [0, 0])


def separable_data(seed):
    """Large features, and a start that misclassifies: one step can leap far down the tail."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(1, 5), rng.choice([2, 4, 12])
    X = rng.standard_normal((m, n)) * 10 ** rng.uniform(0, 3)
    return X, np.sign(X @ rng.standard_normal(n)), rng.standard_normal(n)


@pytest.mark.parametrize("seed", [*range(20, 30), 63, 84, 86])
def test_a_reader_s_separable_loss_has_a_minimiser_only_if_it_reaches_its_floor(seed):
    X, y, x0 = separable_data(seed)
    loss, rows = scd.Logistic(X, y), y[:, None] * X
    for floor in (0, 1):
        own = scd.Objective(lambda w, floor=floor: loss.value(w) + floor, loss.gradient)
        with pytest.raises(ValueError, match=r"(?i)no minimiser"):
            scd.find_minimiser(own, x0)

    def shortfall(w):
        return np.maximum(1 - rows @ w, 0)

    hinge = scd.Objective(lambda w: np.sum(shortfall(w) ** 2), lambda w: -2 * shortfall(w) @ rows)
    assert shortfall(scd.find_minimiser(hinge, x0)).max() < 1e-6


@pytest.mark.parametrize("lift", [3, 0], ids=["convex", "non-convex"])
def test_a_large_quadratic_s_minimiser_is_found_and_a_solver_s_answer_will_do(lift):
    rng, box, start = np.random.default_rng(0), scd.Box(0, 1), np.zeros(30)
    root = rng.standard_normal((30, 30))
    f = scd.Quadratic(root.T @ root + (lift - 2) * np.eye(30), 5 * rng.standard_normal(30))
    run = scd.coordinate_descent(f, start, box=box, tol=1e-5)
    assert run.success and f(scd.find_minimiser(f, start, box)) <= run.fun + 1e-12
    assert scd.measure_gap(f, start, 0.01, 5, box, runs=2, minimiser=run.x).mean > 0


@pytest.mark.parametrize("n", [2, 20, 300])
def test_a_flat_direction_with_a_slight_slope_is_never_taken_for_level(n):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        root = rng.standard_normal((n // 2, n)) + 3
        tilt = 10.0 ** (-2 * seed) * np.linalg.svd(root).Vh[-1]
        with pytest.raises(ValueError, match="(?i)no minimiser"):
            scd.find_minimiser(scd.Quadratic(root.T @ root, root[0] + tilt), np.zeros(n))
