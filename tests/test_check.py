"""`scd.check` on answers that raise or never end, and on a lecturer's own exercise."""

import linecache
import sys
import time
import tracemalloc
from dataclasses import replace

import numba
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import scdlib as scd
from scdlib.exercises import Find, Implement, Predict
from scdlib.exercises.catalogue import numbered
from scdlib.figures.view import View


def typed(source):
    """The function `answer` that a cell with this source defines."""
    name, namespace = f"<cell {hash(source)}>", {"np": np, "njit": numba.njit, "time": time}
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)
    return namespace["answer"]


def hurried(number):
    return replace(numbered(number), seconds=0.15)


def halve(x):
    return x / 2


HALVE = Implement(
    solution=halve,
    cases=[(246.0,)],
    random_case=lambda rng: (rng.normal(),),
    hint="Divide.",
    seconds=0.15,
)
NEVER_ENDING = {
    "one line": "def answer(x):\n while True: pass",
    "bare except": "def answer(x):\n while True:\n  try:\n   while True: pass\n  except: pass",
    "errors kept": "def answer(x, seen=[]):\n while True:\n  try:\n   while True: x += 1\n"
    "  except BaseException as error: seen.append(error)",
    "caught, then right": "def answer(x):\n try:\n  while True: pass\n except: return x / 2",
    "finally": "def answer(x):\n try:\n  while True: pass\n finally:\n  while True: pass",
    "prints": "def answer(x):\n while True: print(x)",
    "sleeps": "def answer(x):\n while True: time.sleep(0.01)",
    "comprehension": "def answer(x):\n return [1 for _ in iter(int, 1) if False]",
    "helper": "def spin():\n while True: pass\ndef answer(x):\n return spin()",
    "recursion": "def answer(x, n=99):\n return n and answer(x, n - 1) + answer(x, n - 1)",
    "njit": "@njit\ndef answer(x):\n while x == x: x += 1\n return x",
    "njit helper": "@njit\ndef spin(x):\n while x == x: x += 1\ndef answer(x):\n return spin(x)",
    "on a random case": "def answer(x):\n while x < 0: pass\n return x / 2",
}


@pytest.mark.parametrize("source", NEVER_ENDING.values(), ids=NEVER_ENDING)
def test_an_answer_that_never_ends_is_stopped(source, capsys):
    verdict = scd.check(HALVE, typed(source))
    assert not verdict and "was stopped on line" in verdict.message
    assert len(capsys.readouterr().out) < 600
    assert scd.check(HALVE, halve)


def test_a_loop_that_fills_memory_is_stopped_before_its_time_is_up():
    answer = typed("def answer(x):\n seen = []\n while True: seen.append(np.empty(10_000))")
    assert "filled 200 MB" in replace(HALVE, seconds=10).verdict(answer).message
    assert not tracemalloc.is_tracing()


@pytest.mark.parametrize("body", ["while True: pass", "while True:\n  if False: yield 0"])
def test_an_answer_that_a_judge_calls_is_stopped_too(body):
    verdict = hurried("3.4").verdict(typed(f"def answer(f, x, box, rng):\n {body}"))
    assert "was stopped on line" in verdict.message


def test_neither_a_slow_judge_nor_one_slow_line_is_taken_for_a_loop():
    def judge(answer):
        for _ in range(3):
            time.sleep(0.1)
            answer(1)

    assert Find(solution=halve, judge=judge, seconds=0.15).verdict(halve)
    slow = typed("def answer(x):\n time.sleep(1.1)\n return x / 2")
    assert Implement(solution=halve, cases=[(1,)], seconds=1).verdict(slow)


def test_a_debugger_gets_its_trace_function_back():
    def debugger(frame, event, argument):
        return None

    before = sys.gettrace()
    sys.settrace(debugger)
    try:
        assert not HALVE.verdict(typed(NEVER_ENDING["bare except"]))
        assert sys.gettrace() is debugger
    finally:
        sys.settrace(before)


def test_a_figure_survives_an_answer_that_hangs_only_when_dragged(monkeypatch):
    shown = []
    monkeypatch.setattr("scdlib.exercises.catalogue.display", shown.append)
    answer = typed(
        "def answer(X, y, C, sweeps):\n while sweeps == 7: pass\n return X[0] * 1.0",
    )
    scd.check(hurried("9.3"), answer)
    live, view = shown[0], View(shown[0].scene, "")
    live.scene.values["sweeps"] = 7
    assert "was stopped on line 2" in view.answer({})["shots"][0]["readout"]
    live.scene.values["sweeps"] = 2
    assert view.answer({})["shots"][0]["readout"].startswith("Your w is")


@pytest.mark.parametrize(
    ("number", "body", "words"),
    [
        ("5.3", "y = 1\n return np.mean(a[0], axis=5)", "AxisError on line 3: `return np.mean("),
        ("1.2", "return a[0](a[1])", "partial() missing 1 required"),
        ("3.4", "a[3].permutation(8)", "Is a `return` missing?"),
        ("3.4", "y = 1\n return z", "NameError on line 3: `return z`"),
        ("2.2", "for i in range(2):\n  a[2][i] = 0\n return ...", "the dots, on line 4"),
        ("2.2", "raise SystemExit", "SystemExit on line 2"),
        ("5.3", "print('T is', len(a[0]))\n return a[0][0]", "It printed\n  T is 3"),
    ],
)
def test_a_faulty_answer_is_told_its_line_and_what_is_wrong(number, body, words):
    message = scd.check(number, typed(f"def answer(*a):\n {body}")).message
    assert message.startswith("Not yet.") and words in message


def test_a_verdict_is_true_only_when_right_and_adds_nothing_to_a_cell(capsys):
    verdicts = [scd.check("2.1", answer) for answer in [(-2, 1), (-2, 4), ..., None, True]]
    assert list(map(bool, verdicts)) == [True, False, False, False, False]
    assert capsys.readouterr().out.startswith("Right!\n")
    assert DisplayFormatter().format(verdicts[0]) == ({}, {})


def test_homework_withholds_all_that_gives_the_answer_away(capsys):
    assert not scd.check(HALVE, lambda x: x, reveal=False)
    assert capsys.readouterr().out == "Not yet.\nWith x = 246\nit gave 246\n"
    assert not scd.check("2.1", (-2, 4), reveal=False)
    assert capsys.readouterr().out == "Not yet. It is not [-2, 4].\n"
    assert not scd.check("5.4", 0.25, reveal=False)
    assert capsys.readouterr().out == "Not yet.\n"
    assert scd.check("2.2", numbered("2.2").solution, reveal=False)
    assert capsys.readouterr().out == "Right!\n"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("convex", "concave"),
        (True, False),
        ((np.ones(2), 3), (np.ones(2), 4)),
        ({"x": [1, 2], "why": "done"}, {"x": [1, 3], "why": "done"}),
        ({1, 2}, {1}),
        (1e-10, 2e-10),
        (np.eye(2), np.ones(2)),
    ],
)
def test_a_lecturers_exercise_may_have_any_kind_of_result(right, wrong):
    assert scd.check(Predict(solution=right), right)
    assert not scd.check(Predict(solution=right), wrong)
    exercise = Implement(solution=lambda: right, cases=[()])
    assert scd.check(exercise, lambda: right)
    assert not scd.check(exercise, lambda: wrong)


@pytest.mark.parametrize(
    ("exercise", "words"),
    [
        (Implement(solution=halve), "needs cases"),
        (Implement(solution=halve, cases=[1, 2]), "a tuple of arguments"),
        (Find(solution=1, judge=lambda answer: False), "a complaint as text"),
        (2.1, "as text"),
        ("2.9", "one of '2.1'"),
    ],
)
def test_a_fault_in_the_exercise_is_an_error_and_not_a_mark(exercise, words):
    with pytest.raises(ValueError, match=words):
        scd.check(exercise, halve)


@pytest.mark.parametrize(
    ("kind", "slip", "words"),
    [
        (Predict, {"mistakes": {1.9: "Too long."}}, "mistakes must be a pair"),
        (Implement, {"mistakes": [(abs, "Not that.")]}, "mistakes must be a function"),
        (Predict, {"figure": scd.LiveFigure("A blank panel.")}, "figure must be a function"),
    ],
)
def test_an_author_s_slip_is_named_when_the_exercise_is_made(kind, slip, words):
    with pytest.raises(ValueError, match=words):
        kind(solution=abs, **slip)
