"""`explore` on functions that a student might type, against their minima in closed form."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy import cos, exp, log, sin, sqrt
from scipy.optimize import minimize_scalar

import scdlib as scd
from scdlib.checks import Mistake

pytestmark = pytest.mark.filterwarnings("error")


def lowest_of(g, low, high):
    return minimize_scalar(g, bounds=(low, high), options={"xatol": 1e-12}).fun


WAVES = lowest_of(lambda t: sin(3 * t) + 0.1 * t * t, -1, 0)
WAVES += lowest_of(lambda t: cos(3 * t) + 0.1 * t * t, 0, 2)

# Each has the function, its lowest value or None if it has none, and any other arguments.
FUNCTIONS = {
    "bowl": (lambda x: x @ x, 0),
    "two arguments": (lambda x, y: (x - 1) ** 2 + 3 * y**2 + 5, 5),
    "rosenbrock": (lambda x: (1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2, 0),
    "himmelblau": (lambda x: (x[0] ** 2 + x[1] - 11) ** 2 + (x[0] + x[1] ** 2 - 7) ** 2, 0),
    "off the map": (lambda x: (x[0] - 30) ** 2 + (x[1] + 12) ** 2, 0),
    "off a given map": (lambda x: (x[0] - 30) ** 2 + x[1] ** 2, 0, {"xlim": (-3, 3)}),
    "crease": (lambda x: abs(x[0] - x[1]) + 0.1 * (x @ x), 0),
    "max": (lambda x: max(abs(x[0] - 1), abs(x[1])), 0),
    "cone": (np.linalg.norm, 0),
    "trough": (lambda x: (x[0] + x[1]) ** 2, 0),
    "constant": (lambda x: 3, 3),
    "waves": (lambda x: sin(3 * x[0]) + cos(3 * x[1]) + 0.1 * (x @ x), WAVES),
    "rastrigin": (lambda x: 20 + x @ x - 10 * cos(2 * np.pi * x).sum(), 0),
    "well": (lambda x: -exp(-(x @ x)), -1),
    "steep": (lambda x: exp(x @ x), 1),
    "tiny": (lambda x: 1e-14 * ((x[0] - 1) ** 2 + 2 * x[1] ** 2), 0),
    "lifted": (lambda x: x @ x + 1e6, 1e6),
    "log": (lambda x: x[0] - log(x[0]) + x[1] ** 2, 1),
    "math.log": (lambda x: x[0] * math.log(x[0]) + x[1] * math.log(x[1]), -2 / math.e),
    "dome": (lambda x: -sqrt(1 - x @ x), -1),
    "flat map": (
        lambda x: (x[0] - 70) ** 2 / 900 + (x[1] - 0.4) ** 2,
        0,
        {"xlim": (0, 100), "ylim": (0, 1)},
    ),
    "plane in a box": (lambda x: x[0] + 2 * x[1], 0, {"box": scd.Box(0, 1)}),
    "quadratic": (scd.Quadratic([[2, 1], [1, 3]], [3, -1]), -3.5),
    "stairs": (lambda x: np.floor(x) @ np.floor(x), 0),
    "plane": (lambda x: x[0] + x[1], None),
    "saddle": (lambda x: x[0] ** 2 - x[1] ** 2, None),
    "cubic": (lambda x: x[0] ** 3 - 3 * x[0] + x[1] ** 2, None),
    "levels out": (lambda x: exp(x[0]) + x[1] ** 2, None),
    "pole": (lambda x: log(x[0]) + x[1] ** 2, None),
    "funnel": (lambda x: log((x - 0.3) @ (x - 0.3)), None),
}


def explored(name):
    f, _, *options = FUNCTIONS[name]
    return scd.explore(f, **dict(*options))


def race_of(live):
    live.scene.draw()
    return live.scene.computed["race"].result


def check_verdicts(live, lowest):
    """The star is at the true lowest value, and each number and arrival in the readout is true."""
    race, land = race_of(live), live.scene.computed["land"].result
    if lowest is None:
        assert race.star is None
        assert "Error" not in live.readout and "arrived" not in live.readout
        return
    assert land.f(race.star) == pytest.approx(lowest, abs=1e-6 * land.relief)
    for runner in race.runners:
        said = re.search(rf"\b{runner.look.name} ([^;,]*)", live.readout)[1]
        with np.errstate(all="ignore"):
            error = land.f.value(runner.path[-1]) - lowest
        if said.startswith("arrived"):
            assert error <= 0.02 * land.relief
        elif said.startswith("<"):
            assert error <= 1.01 * float(said[1:])
        elif said == "diverges":
            assert not error < 1e-3 * land.relief
        else:
            assert float(said) == pytest.approx(error, rel=0.06)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_star_and_the_errors_are_true(name):
    live = explored(name)
    assert len(race_of(live).runners) == 3
    check_verdicts(live, FUNCTIONS[name][1])
    assert min(live.axes[0].bbox.size) > 100, "the map is a sliver"


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_they_stay_true_wherever_the_controls_go(name):
    live, rng = explored(name), np.random.default_rng(0)
    for start in live.controls["start"].extremes:
        for search in (True, False):
            step, noise = rng.choice([0.1, 1, 2.2]), rng.choice([0, 1])
            live.set(start=start, search=search, step=step, noise=noise, sgd=True).scene.sheets()
            check_verdicts(live, FUNCTIONS[name][1])


def test_cd_sticks_on_a_crease_and_rests_in_a_shallow_dip():
    assert "CD 0.2, stuck" in explored("crease").set(start=(-2, 1)).readout  # at (1, 1)
    assert re.search(r" CD [\d.]+, at rest", explored("waves").readout)


def test_a_run_that_finds_a_deeper_dip_moves_the_star():
    dip = np.array([0.0625, 0.0625])  # too narrow for the survey, and between its grid points

    def pitted(x):
        return (x - 2) @ (x - 2) / 100 - exp(-(x - dip) @ (x - dip) / 1e-4)

    live = scd.explore(pitted, xlim=(-3, 3))
    assert race_of(live).star == pytest.approx([2, 2])
    assert race_of(live.set(start=dip + 0.004)).star == pytest.approx(dip, abs=1e-3)


def test_the_ring_may_leave_the_domain():
    live = explored("log").set(start=(-1, 1))
    assert live.readout.startswith("f is not defined at the ring")


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (lambda x: x[2], "IndexError"),
        (lambda x: x**2, "must return one number"),
        (lambda x: None, "must return one number"),
        (lambda x: x @ np.ones(3), "raised ValueError"),
        (lambda x: log(-1 - x @ x), "NaN"),
        (lambda x: np.inf, "finite"),
        (scd.Quadratic(np.eye(3)), "two variables"),
        ("x**2 + y**2", "a function"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(f, words):
    with pytest.raises(Mistake, match=words):
        scd.explore(f)


def test_ipython_shows_that_message_with_no_traceback(tmp_path):
    cell = "import scdlib as scd; scd.explore(lambda x: x[0] + y)"
    command = [sys.executable, "-m", "IPython", f"--ipython-dir={tmp_path}", "-c", cell]
    (line,) = subprocess.run(command, capture_output=True, text=True).stdout.strip().splitlines()
    assert "name 'y' is not defined" in line
