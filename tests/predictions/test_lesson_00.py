"""The playground does what lesson 0 says that it does."""

import numpy as np
import pytest
from course import figure, numbers_in
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

from scdlib.figures.explorers.landscapes import GALLERY, VIEW, gallery


def playground(**settings):
    live = figure("00", "playground()").set(**settings)
    live.scene.draw()
    return live


def runners(live):
    return {runner.look.name: runner for runner in live.scene.computed["race"].result.runners}


def test_cd_arrives_first_and_scd_wanders():
    live = playground()
    assert live.readout.count("arrived") == 1 and "CD arrived after 32" in live.readout
    errors = runners(live)["SCD"].values
    assert errors[-20:].max() < errors[0] / 30 and (np.diff(errors[-20:]) > 0).sum() > 5


def test_the_race_is_at_equal_work():
    work = [runner.moves * runner.cost for runner in runners(playground(sgd=True)).values()]
    assert work == [60] * 4


def test_a_longer_step_helps_gd_until_all_fly_off():
    usual, longer = (numbers_in(playground(step=step).readout)[1] for step in (1, 1.5))
    assert longer < usual / 2
    assert playground(step=2.1, sgd=True).readout.count("diverges") == 4


def test_only_cd_sticks_on_the_crease():
    live = playground(landscape="crease")
    assert live.readout.count("stuck") == 1 and "stuck; SCD" in live.readout
    away = {name: np.hypot(*(run.path[-1] - [6.5, 3.2])) for name, run in runners(live).items()}
    assert away["CD"] > 2 * max(away["GD"], away["SCD"])


def test_sgd_with_no_noise_is_gd():
    ran = runners(playground(sgd=True, noise=0))
    assert ran["SGD"].path == pytest.approx(ran["GD"].path)


def test_the_stars_are_the_minima():
    data = load_breast_cancer(as_frame=True)
    X = data.data[["worst area", "worst concave points"]]
    fit = LogisticRegression(alpha=0, fit_intercept=False, tol=1e-10)
    fit.fit((X - X.mean()) / X.std(ddof=0), data.target == 0)
    A = gallery("box").f.A
    minima = {
        "valley": (6.5, 3.2),
        "banana": (6.6, 3.2 - 2.8**2 / 5),
        "box": (7.6 + 0.9 * A[0, 1] / A[0, 0], 3),
        "crease": (6.5, 3.2),
        "logistic loss": fit.coef_[0],
    }
    for name in GALLERY:
        assert gallery(name).lowest == pytest.approx(minima[name], abs=1e-4)


@pytest.mark.parametrize("name", GALLERY)
def test_the_paths_fill_the_map_and_their_names_are_on_it(name):
    live = playground(landscape=name, sgd=True)
    points = np.vstack([runner.path for runner in runners(live).values()])
    assert (np.ptp(points, axis=0) > [0.7, 0.35] * (VIEW.upper - VIEW.lower)).all()
    plane = live.axes[0]
    assert plane.get_position().width > 0.6
    for step in (0.1, 1, 2.2):
        live.set(step=step).scene.draw()
        boxes = [text.get_window_extent() for text in plane.texts]
        assert len(boxes) == 4
        for box in boxes:
            assert all(plane.bbox.padded(3).contains(*corner) for corner in box.corners())
            assert box.padded(-1).count_overlaps(boxes) == 1


def test_a_ring_outside_the_box_starts_the_runs_on_its_wall():
    live = playground(landscape="box", start=(1, 3.8))
    assert "outside the box" in live.readout
    assert all(tuple(runner.path[0]) == (1, 3) for runner in runners(live).values())
