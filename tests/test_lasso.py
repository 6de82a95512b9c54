import inspect
import os
import subprocess
import sys
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import linear_model
from sklearn.datasets import load_diabetes

import scdlib as scd
from scdlib.solvers import lasso_steps

SHAPES = [(80, 8), (300, 150), (30, 120)]


def data(m, n, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((m, n)) + rng.standard_normal((m, 1))
    return X, X[:, :4] @ [3, -2, 1, 0.5] + 5 + rng.standard_normal(m)


def reference(X, y, alpha):
    return linear_model.Lasso(alpha, tol=1e-13, max_iter=10**6).fit(X, y)


def objective(X, y, alpha, coef):
    return np.var(y - X @ coef) / 2 + alpha * np.abs(coef).sum()


def assert_optimal(X, y, alpha, coef):
    """Zero is a subgradient, judged on each column's own scale."""
    X, y = X - X[0], y - y[0]
    X, y = X - X.mean(axis=0), y - y.mean()
    correlation = X.T @ (y - X @ coef) / len(y)
    error = np.where(coef == 0, abs(correlation) - alpha, abs(correlation - alpha * np.sign(coef)))
    assert (error <= 1e-8 * X.std(axis=0) * y.std()).all()


@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize("alpha", [0.001, 0.1, 1, 1000])
def test_agrees_with_scikit_learn_on_diabetes(scaled, alpha):
    X, y = load_diabetes(return_X_y=True, scaled=scaled)
    fit, expected = scd.lasso(X, y, alpha), reference(X, y, alpha)
    assert fit.success
    assert_allclose(fit.coef, expected.coef_, rtol=1e-7)
    assert fit.intercept == pytest.approx(expected.intercept_, rel=1e-7)
    assert fit.fun == pytest.approx(objective(X, y, alpha, expected.coef_), rel=1e-10)


@pytest.mark.parametrize("shape", SHAPES)
def test_path_agrees_with_least_angle_regression(shape):
    X, y = data(*shape)
    path = scd.lasso_path(X, y)
    knots, _, coefs = linear_model.lars_path(X - X.mean(axis=0), y - y.mean(), method="lasso")
    expected = np.transpose([np.interp(-path.alphas, -knots, row) for row in coefs])
    assert path.success
    assert_allclose(path.alphas, knots[0] * np.geomspace(1, 1e-3, 100))
    assert_allclose(path.coefs, expected, atol=1e-7)
    assert_allclose(path.intercepts, y.mean() - expected @ X.mean(axis=0), atol=1e-7)
    assert not path.coefs[0].any()


def test_path_keeps_the_order_given():
    X, y = data(30, 120)
    path = scd.lasso_path(X, y, [0.1, 0, 1, 0, 0.1])
    assert path.success and list(path.alphas) == [0.1, 0, 1, 0, 0.1]
    for alpha, coef in zip(path.alphas, path.coefs, strict=True):
        assert_allclose(coef, scd.lasso(X, y, alpha).coef, atol=1e-8)


def test_zero_column():
    fit = scd.lasso([[1, 0], [2, 0], [3, 0]], [1, 2, 3], alpha=0.5)
    assert_allclose([*fit.coef, fit.intercept], [0.25, 0, 1.5])


@pytest.mark.parametrize("level", [0, 0.1])
@pytest.mark.parametrize("alpha", [0, 0.1])
def test_constant_y(level, alpha):
    X, y = data(30, 120)[0], np.full(30, level)
    fit, path = scd.lasso(X, y, alpha), scd.lasso_path(X, y)
    assert fit.success and not fit.coef.any() and fit.intercept == level
    assert path.success and not path.coefs.any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("alpha", [0, 1e-13])
def test_no_penalty_is_least_squares(shape, alpha):
    X, y = data(*shape)
    X[:, 5], X[:, 6] = 0.1, X[:, 0]
    expected = linear_model.LinearRegression().fit(X, y).predict(X)
    fit = scd.lasso(X * np.geomspace(1e-2, 1e6, shape[1]), y, alpha)
    assert fit.success and fit.coef[5] == 0
    coef = fit.coef * np.geomspace(1e-2, 1e6, shape[1])
    assert_allclose(X @ coef + fit.intercept, expected, atol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
def test_constant_and_repeated_columns_change_no_prediction(shape):
    X, y = data(*shape)
    padded = np.column_stack([X, X[:, :4], -X[:, 0], np.full(len(y), 0.1)])
    fit = scd.lasso(padded, y, 0.05)
    assert fit.success and fit.coef[-1] == 0
    assert_allclose(padded @ fit.coef + fit.intercept, reference(X, y, 0.05).predict(X), atol=1e-7)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("offset", [1, 1e12])
def test_the_origin_does_not_matter(shape, offset):
    X, y = (np.round(16 * values) / 16 for values in data(*shape))  # so that adding is exact
    assert_allclose(scd.lasso(X + offset, y + offset).coef, reference(X, y, 0.1).coef_, atol=1e-8)


@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_the_units_do_not_matter(unit):
    X, y = data(30, 120)
    fit = scd.lasso(X * unit, y * unit, 0.1 * unit**2)
    assert_allclose(fit.coef, reference(X, y, 0.1).coef_, atol=1e-8)


def test_awkward_random_problems_are_solved():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        m, n = rng.choice([1, 2, 5, 30, 120], 2)
        X = rng.standard_normal((m, n)) + rng.choice([0, 1, 100]) * rng.standard_normal((m, 1))
        y = X[:, :3].sum(axis=1) + rng.standard_normal(m)
        if rng.random() < 0.3:
            X = np.sign(X)
        if rng.random() < 0.3:
            X *= 10 ** rng.uniform(-6, 6, n)
        if rng.random() < 0.3:
            X = X[:, rng.integers(n, size=n)]
        X += rng.choice([0, 1, 1e8])
        alpha = 10 ** rng.uniform(-5, 0)
        fit = scd.lasso(X, y, alpha)
        assert fit.success, seed
        assert_optimal(X, y, alpha, fit.coef)


def test_a_narrow_valley_is_followed_to_its_end():
    a, b = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1]])
    X = np.column_stack([a + 1e-4 * b, a - 1e-4 * b])
    assert_allclose(scd.lasso(X, X @ [1, 2], 0.1).coef, [0.95, 1.95], rtol=1e-6)


@pytest.mark.filterwarnings("ignore:At alpha")
def test_rounding_is_no_excuse_for_false_success():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y = rng.random((10, 1)) ** np.arange(15), rng.standard_normal(10)
        fit = scd.lasso(X, y, 1e-13, max_iter=500)
        rival = objective(X, y, 1e-13, scd.lasso(X, y, 0).coef)
        assert fit.fun - fit.gap <= 1.1 * rival


def test_an_unfinished_fit_says_so_and_gives_the_true_gap():
    X, y = data(30, 120)
    with pytest.warns(RuntimeWarning, match="Raise max_iter"):
        fit = scd.lasso(X, y, 0.01, max_iter=2)
    assert not fit.success and fit.status == "max_iter" and fit.nit == 2
    residual = y - X @ fit.coef - fit.intercept
    dual = residual * 0.01 / np.abs(X.T @ residual / 30).max()
    lower = (dual @ y - dual @ dual / 2) / 30
    assert fit.gap == pytest.approx(objective(X, y, 0.01, fit.coef) - lower)


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asarray, np.float32, pd.DataFrame, sparse.csr_matrix, sparse.coo_array],
)
def test_other_containers(convert):
    X, y = (np.round(values).astype(int) for values in data(30, 120))
    assert_array_equal(scd.lasso(convert(X), y[:, None]).coef, scd.lasso(X * 1.0, y * 1.0).coef)


@pytest.mark.parametrize("offset", [0, 100])
def test_arguments_are_unchanged(offset):
    X, y = data(30, 120)
    X, y, alphas, start = given = X + offset, y, np.array([0, 0.1, 1]), np.ones(120)
    copies = [values.copy() for values in given]
    scd.lasso_path(X, y, alphas)
    scd.lasso_updates(X, y, 0.1, start, 5)
    for values, copy in zip(given, copies, strict=True):
        assert_array_equal(values, copy)


def test_each_update_minimises_along_one_coordinate():
    X, y = data(80, 4)
    path = scd.lasso_updates(X, y, 1.0, [-3, 2, 0, 1], steps=400)
    assert_array_equal(path[0], [-3, 2, 0, 1])
    for t in range(12):
        axis = np.eye(4)[t % 4]
        assert not ((path[t + 1] - path[t]) * (1 - axis)).any()
        values = [objective(X, y, 1.0, path[t + 1] + nudge * axis) for nudge in (0, -1e-5, 1e-5)]
        assert np.argmin(values) == 0
    assert_allclose(path[-1], reference(X, y, 1.0).coef_, atol=1e-9)


def test_the_steps_are_short_enough_to_show():
    for step in lasso_steps.soft_threshold, lasso_steps.coordinate_step:
        assert len(inspect.getsource(step).splitlines()) <= 12


def test_a_long_path_or_fit_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr("scdlib.progress.QUIET_SECONDS", 0)
    scd.lasso_path(*data(100, 120))
    shown = capsys.readouterr().err
    assert "1/100" in shown and "rounds of the lasso" in shown


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (scd.lasso, {"alpha": 0.1, "tol": 1e-8, "max_iter": 100}),
        (scd.lasso_path, {"alphas": [0.1], "eps": 0.1, "tol": 1e-8, "max_iter": 100}),
        (scd.lasso_updates, {"alpha": 0.1, "start": np.zeros(4), "steps": 3}),
    ],
)
def test_bad_arguments_are_named(function, options):
    X, y = data(9, 4)
    good, rng = {"X": X, "y": y, **options}, np.random.default_rng(0)
    for name, value in good.items():
        bad = ["1", [], None, -1, np.ones((2, 2, 2)), np.empty((0, 4)), [[1, 2], [3]]]
        for poison in np.nan, np.inf, -np.inf, 1j:
            spoilt = np.array(value, dtype=type(poison))
            spoilt.flat[rng.integers(spoilt.size)] = poison
            bad.append(spoilt)
        if name in ("y", "start"):
            bad.append(value[1:])
        if name in ("X", "y"):
            bad.append(value * 1e200)
        if name == "y":
            bad.append(value * 1e-200)
        for wrong in bad:
            with pytest.raises(ValueError, match=rf"^(Column \d of )?{name} must"):
                function(**{**good, name: wrong})


def test_huge_requests_are_refused():
    X, y = data(30, 120)
    for call in (
        partial(scd.lasso, sparse.csr_array((10**5, 10**5)), np.zeros(10**5)),
        partial(scd.lasso_path, X, y, 10**6),
        partial(scd.lasso_updates, X, y, 0.1, np.zeros(120), 10**6),
    ):
        with pytest.raises(ValueError, match="the limit is"):
            call()
    with pytest.raises(ValueError, match="number of columns in X"):
        scd.lasso(np.zeros((2, 2_500_001)), [0, 1])


def exact_objective(X, y, alpha, coef):
    """In fractions, so that huge terms cancel without error."""
    exact = np.vectorize(Fraction)
    residual = exact(y) - exact(X) @ exact(coef)
    residual -= residual.sum() / len(y)
    return float(residual @ residual) / (2 * len(y)) + alpha * np.abs(coef).sum()


@pytest.mark.filterwarnings("ignore:At alpha")
@pytest.mark.parametrize("top", [1e6, 1e8, 1e9, 1e12])
def test_columns_that_differ_only_in_their_last_digits_are_solved_or_fail(top):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        t, y = rng.uniform(0, top, 200), rng.uniform(0, 10, 200)
        X = np.column_stack([t, t + y])
        fit = scd.lasso(X, y)
        assert fit.fun == pytest.approx(exact_objective(X, y, 0.1, fit.coef), rel=1e-6)
        assert fit.fun <= y.var() / 2 and (fit.success or top > 1e8)
        if fit.success:
            unexplained = y.var() * (1 - np.corrcoef(t, y)[0, 1] ** 2)
            assert_allclose(fit.coef, np.array([-1, 1]) * (1 - 0.2 / unexplained), rtol=1e-4)


def test_the_objective_is_right_when_one_column_dwarfs_the_others():
    X, y = data(200, 5)
    huge = X * [1, 1, 1, 1, 1e9]
    y += huge[:, 4]
    fit = scd.lasso(huge, y)
    assert fit.success and fit.fun == pytest.approx(exact_objective(huge, y, 0.1, fit.coef))
    # The huge column is all but free of the penalty, so the others fit what it leaves.
    X, y = X - X.mean(axis=0), y - huge[:, 4]
    away = np.eye(200) - np.outer(X[:, 4], X[:, 4]) / (X[:, 4] @ X[:, 4])
    assert_allclose(fit.coef[:4], reference(away @ X[:, :4], away @ y, 0.1).coef_, atol=1e-5)


CHANGES = {
    # Each returns the new X, y and alpha, and the factors by which coef and fun should change.
    "shift the columns": lambda X, y, k, rng: (X + k * rng.integers(-9, 9, 12), y, 0.1, 1, 1),
    "shift y": lambda X, y, k, rng: (X, y + k, 0.1, 1, 1),
    "enlarge X": lambda X, y, k, rng: (X * k, y, 0.1 * k, 1 / k, 1),
    "shrink X": lambda X, y, k, rng: (X / k, y, 0.1 / k, k, 1),
    "enlarge y": lambda X, y, k, rng: (X, y * k, 0.1 * k, k, k**2),
    "shrink y": lambda X, y, k, rng: (X, y / k, 0.1 / k, 1 / k, k**-2),
    "round to float32": lambda X, y, k, rng: (np.float32(X), np.float32(y), 0.1, 1, 1),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_answer_moves_with_the_problem(change):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y = (np.round(64 * values) / 64 for values in data([8, 60][seed % 2], 12, seed))
        expected = reference(X, y, 0.1).coef_
        *problem, coef_factor, fun_factor = CHANGES[change](X, y, 10.0 ** (seed + 1), rng)
        fit = scd.lasso(*problem)
        assert fit.status == "converged" and fit.x is fit.coef
        assert_allclose(fit.coef / coef_factor, expected, atol=1e-6)
        assert fit.fun / fun_factor == pytest.approx(objective(X, y, 0.1, expected), rel=1e-9)


@pytest.mark.filterwarnings("ignore:At alpha")
def test_columns_in_any_units_give_a_true_verdict():
    solved = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, y = data([8, 40][seed % 2], 12, seed)
        X *= 10 ** rng.uniform(-12, 12, 12)
        fit = scd.lasso(X, y)
        assert fit.fun == pytest.approx(exact_objective(X, y, 0.1, fit.coef), rel=1e-8)
        assert fit.fun <= y.var() / 2
        if fit.success:
            assert_optimal(X, y, 0.1, fit.coef)
        solved += fit.success
    assert solved >= 57


@pytest.mark.parametrize("closeness", [1, 1e-5, 0])
def test_a_path_on_a_tall_table_gives_the_single_fits(closeness):
    X, y = data(200, 6)
    X[:, 5] = X[:, 0] + closeness * X[:, 5]
    path = scd.lasso_path(X, y, 30)
    assert path.status == "converged"
    for alpha, coef, fun in zip(path.alphas, path.coefs, path.funs, strict=True):
        assert fun == pytest.approx(objective(X, y, alpha, coef), rel=1e-10)
        assert fun == pytest.approx(scd.lasso(X, y, alpha).fun, rel=1e-9)


def test_a_tolerance_below_rounding_error_ends_soon():
    X, y = data(200, 5)
    X[:, 4] *= 1e13
    with pytest.warns(RuntimeWarning, match="Rounding error"):
        fit = scd.lasso(X, y + X[:, 4])
    assert fit.status == "stuck" and not fit.success and fit.nit < 1000


@pytest.mark.parametrize(("cell", "words"), [("red", "red"), (np.nan, "NaN"), (None, "NaN")])
def test_a_bad_column_is_named(cell, words):
    table = pd.DataFrame({"age": [1, 2, 3], "colour": [1, cell, 3]})
    with pytest.raises(ValueError, match=f"Column 'colour' of X.*{words}"):
        scd.lasso(table, [1, 2, 3])


def test_it_runs_where_compiled_code_cannot_be_cached():
    # This locator serves only notebook cells, so numba finds nowhere to write.
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"}
    code = "import scdlib; print(*scdlib.lasso([[1, 0], [2, 0], [3, 0]], [1, 2, 3], 0.5).coef)"
    output = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert_allclose(np.array(output.split(), float), [0.25, 0])
