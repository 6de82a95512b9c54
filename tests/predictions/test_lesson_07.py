"""Lesson 7's figures and cells give the answers that its text gives."""

from itertools import product

import pytest
from course import figure, last_numbers, numbers_in, printed


def share(**setting):
    return last_numbers(figure("07", "pictures.explorer").set(**setting).readout)[-1]


def test_a_ramp_comes_close_and_the_bowl_does_not():
    assert share(sigma=0, step=0.05) > 70
    assert share(sigma=0, step=100) > 90
    assert share(sigma=0, step=100, n=2) > 100
    assert share(problem="bowl") < 25


def test_the_bound_stays_in_view():
    live = figure("07", "pictures.explorer")
    low, high = live.axes[0].get_ylim()
    ends = {name: control.extremes for name, control in live.controls.items()}
    for values in product(*ends.values()):
        live.set(**dict(zip(ends, values, strict=True)))
        assert low < numbers_in(live.readout)[3] < high


def test_only_ramps_notice_a_halved_term():
    start, distance, noise, bowl = last_numbers(printed("07", "tight_problem(term)"))
    assert (start, distance) == pytest.approx((1, 1), abs=0.015)
    assert round(noise, 1) == 0.5 and bowl < 0.01
    assert last_numbers(printed("07", "sharp=True")) == pytest.approx([0.9], abs=0.02)


def test_means_cross_the_bound_and_bands_do_not():
    _, means, bands, misses = last_numbers(printed("07", "means above the bound"))
    assert 5 <= means <= 15 and (bands, misses) == (0, 1)


def test_a_wrong_guess_of_the_distance():
    second, none, small, right, large = last_numbers(printed("07", "D guessed as"))
    assert second == right and small < 2 * right and large < 2 * right and none > 100 * right


def test_the_ramp_has_the_bounds_rates():
    assert last_numbers(printed("07", "fitted slope")) == pytest.approx([-1, -0.5], abs=0.03)


def test_the_slices_curvature_allows_a_longer_step():
    source, proof = (numbers_in(line) for line in printed("07", "for constants in").splitlines())
    assert round(source[1] / proof[1], 1) == 4.5
    assert proof[2] < source[2] and proof[3] < source[3]


def test_scd_does_about_the_work_of_sgd():
    sgd, scd = (numbers_in(line) for line in printed("07", "block=block").splitlines())
    assert 10 < scd[0] / sgd[0] < 14
    assert 1 < scd[1] / sgd[1] < 1.4
