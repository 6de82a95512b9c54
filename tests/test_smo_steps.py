"""SMO's single steps: the rules that choose them, and the trace that records them."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.datasets import make_moons

import scdlib as scd
import scdlib.solvers.smo
from scdlib.solvers.svm.model import ConvergenceWarning

X, Y = make_moons(30, noise=0.3, random_state=0)
RULES = ["second-order", "max-violating", "random"]


def max_violating(slope, can_rise, can_fall, K):
    return np.where(can_rise, slope, -np.inf).argmax(), np.where(can_fall, slope, np.inf).argmin()


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("m", [30, 400])
def test_tracing_changes_nothing_and_every_rule_finds_the_optimum(rule, m):
    data = make_moons(m, noise=0.3, random_state=0)
    plain, traced = (scd.smo(*data, rule=rule, rng=1, trace=trace) for trace in (False, True))
    assert plain.success and plain.trace is None and plain.nit == len(traced.trace.pair)
    assert np.array_equal(plain.alpha, traced.trace.alpha[-1])
    assert plain.dual_objective == pytest.approx(scd.smo(*data).dual_objective, rel=1e-5)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("m", [30, 400])
def test_each_traced_state_is_what_a_run_cut_short_reports(kernel, m):
    data = make_moons(m, noise=0.3, random_state=0)
    trace = scd.smo(*data, C=10, kernel=kernel, trace=True).trace
    for t in [0, 1, 7, len(trace.pair) // 2, len(trace.pair)]:
        model = scd.smo(*data, C=10, kernel=kernel, max_iter=t)
        assert model.nit == t and np.array_equal(model.alpha, trace.alpha[t])
        for name in ["bias", "dual_objective", "kkt_gap", "duality_gap"]:
            assert getattr(trace, name)[t] == pytest.approx(getattr(model, name), abs=1e-9)


@pytest.mark.parametrize("rule", RULES)
def test_each_step_is_the_best_along_its_line(rule):
    model = scd.smo(X, Y, C=3, rule=rule, rng=0, trace=True, max_iter=40)
    trace, y, K = model.trace, model.y, scd.kernel_matrix(X)
    assert (trace.step < trace.unclipped).any() and (trace.step >= 0).all()
    for t, (i, j) in enumerate(trace.pair):
        direction = y * (np.eye(30)[i] - np.eye(30)[j])

        def loss(s, start=trace.alpha[t], direction=direction):
            alpha = start + s * direction
            return (alpha * y) @ K @ (alpha * y) / 2 - alpha.sum()

        gain = loss(0) - loss(trace.step[t])
        assert trace.dual_objective[t + 1] - trace.dual_objective[t] == pytest.approx(gain)
        assert trace.unclipped[t] == pytest.approx(minimize_scalar(loss).x, rel=1e-5, abs=1e-6)
        assert trace.alpha[t + 1] == pytest.approx(trace.alpha[t] + trace.step[t] * direction)
        assert trace.step[t] == trace.unclipped[t] or {0, 3} & set(trace.alpha[t + 1, [i, j]])


@pytest.mark.parametrize("rule", RULES[:2])
def test_the_built_in_rules_choose_what_their_definitions_say(rule):
    data = make_moons(300, noise=0.3, random_state=0)
    model = scd.smo(*data, C=3, rule=rule, working_sets=False, trace=True)
    y, K = model.y, scd.kernel_matrix(data[0])
    for alpha, (i, j) in zip(model.trace.alpha, model.trace.pair, strict=False):
        slope = y - K @ (y * alpha)
        can_rise, can_fall = alpha != 3 * (y > 0), alpha != 3 * (y < 0)
        assert can_rise[i] and slope[i] == pytest.approx(slope[can_rise].max(), abs=1e-10)
        score = np.maximum(slope[i] - slope, 0)
        if rule == "second-order":
            score = score**2 / np.maximum(2 - 2 * K[i], 1e-12)
        assert can_fall[j] and score[j] == pytest.approx(score[can_fall].max())


def test_a_plain_python_rule_replays_a_compiled_run_exactly():
    compiled = scd.smo(X, Y, C=10, trace=True)
    pairs = iter(compiled.trace.pair[:, ::-1])  # The order within a pair does not matter.
    replayed = scd.smo(X, Y, C=10, rule=lambda *_: next(pairs))
    assert replayed.nit == compiled.nit and np.array_equal(replayed.alpha, compiled.alpha)


def test_a_rule_is_given_what_it_needs_to_converge():
    model = scd.smo(X, Y, rule=max_violating)
    assert model.success and model.dual_objective == pytest.approx(scd.smo(X, Y).dual_objective)


def test_the_random_rule_follows_its_seed():
    a, b, c = (scd.smo(X, Y, rule="random", rng=seed, trace=True).trace.pair for seed in (0, 0, 1))
    assert np.array_equal(a, b) and not np.array_equal(a, c)


@pytest.mark.parametrize(
    "pair", [None, 3, (1, 1), (0, 30), (-1, 2), (0.0, 1.0), (0, 1, 2), "01", (True, False)]
)
def test_a_bad_pair_is_refused(pair):
    with pytest.raises(ValueError, match="rule returns must be two different whole numbers"):
        scd.smo(X, Y, rule=lambda *_: pair)


@pytest.mark.parametrize("rule", [lambda slope: (0, 1), lambda slope, *_: slope.fill(0)])
def test_a_rule_that_raises_or_writes_is_named(rule):
    with pytest.raises(ValueError, match=r"rule\(slope, can_rise, can_fall, K\), but it raised"):
        scd.smo(X, Y, rule=rule)


def test_only_a_limit_that_the_reader_did_not_set_warns(monkeypatch, recwarn):
    assert scd.smo(X, Y, max_iter=2).status == "max_iter" and not recwarn.list
    monkeypatch.setattr("scdlib.solvers.svm.training.DEFAULT_STEPS_FOR_OWN_RULE", 50)
    with pytest.warns(ConvergenceWarning, match="pairs that can move"):
        assert not scd.smo(X, Y, rule=lambda *_: (0, 1)).success


def test_a_long_fit_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr("scdlib.progress.QUIET_SECONDS", 0)
    scd.smo(X, Y)
    assert "SMO" in capsys.readouterr().err


@pytest.mark.parametrize("name", RULES[:2])
def test_a_built_in_rule_serves_as_a_readers_own(name):
    own = scd.smo(X, Y, C=10, rule=scdlib.solvers.smo.RULES[name], trace=True)
    assert np.array_equal(own.trace.pair, scd.smo(X, Y, C=10, rule=name, trace=True).trace.pair)
