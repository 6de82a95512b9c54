"""Lesson 3's figures and cells give the answers that its text gives."""

import re

import numpy as np
import pytest
from course import figure, last_numbers, numbers_in, printed


def test_all_rules_agree_and_uniform_misses_a_share():
    said = printed("03", "missed by one sweep")
    assert said.count("[1. 2. 3.]") == 5
    assert last_numbers(said)[-1] == round(100 / np.e)


def test_no_rule_wins_everywhere():
    lines = printed("03", "def sweeps_needed").splitlines()[1:]
    sweeps = {line[:12].strip(): numbers_in(line[12:]) for line in lines}
    winners = [min(sweeps, key=lambda rule: sweeps[rule][k]) for k in range(3)]
    assert winners == ["cyclic", "shuffled", "lipschitz"]
    assert (round(sweeps["cyclic"][1]), round(sweeps["shuffled"][1])) == (37, 6)
    for price in (3, 20):
        readout = figure("03", "choosing.race").set(price=price).readout
        assert numbers_in(readout)[-3:] == sweeps[f"greedy at {price}"]


def test_runs_cross_the_promise_and_the_true_mean_does_not():
    live = figure("03", "choosing.promises").set(method="lipschitz", problem="stiff pair")
    assert numbers_in(live.readout)[-1] == float(f"{(1 - 1 / 58) ** 200:.2g}")
    crossed, _, sample_mean, true_mean, _ = numbers_in(printed("03", "true mean / promise"))
    assert crossed > 0 and true_mean <= 1 < sample_mean


def test_gd_wins_only_without_coupling():
    race = figure("03", "choosing.advantage")
    assert re.search(
        r"GD ends after sweep 1, .* uniform ends after sweep [2-9]", race.set(delta=1).readout
    )
    _, gd, cyclic, uniform = numbers_in(race.set(delta=0.1).readout)
    assert gd == pytest.approx(100 * (1 - (1 - 0.1 / 18.1) ** 2), abs=0.05)
    assert uniform > 10 * gd and uniform > 2 * cyclic
    first, *others = last_numbers(printed("03", "GD's work / uniform's"))
    assert first < 1 < min(others)


def test_going_back_does_not_cure_cyclic():
    cyclic, and_back, shuffled = numbers_in(printed("03", "def there_and_back"))[::2]
    assert and_back >= cyclic > 1000 * shuffled
