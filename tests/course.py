"""Run a lesson's cells in this process, and collect the figures that they show."""

import ast
import contextlib
import functools
import io
import re
from pathlib import Path

import nbformat

from scdlib.figures.live import LiveFigure

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("[0-9]*.ipynb"))


def code_cells(lesson):
    return [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]


def run_cell(source, namespace, output=None):
    """Execute a cell quietly, and return the value of its last expression."""
    *statements, last = ast.parse(source).body
    if not isinstance(last, ast.Expr):
        statements, last = [*statements, last], ast.Expr(ast.parse("None", mode="eval").body)
    with contextlib.redirect_stdout(output or io.StringIO()):
        exec(compile(ast.Module(statements, []), "<cell>", "exec"), namespace)
        return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)


def lesson_numbered(number):
    (lesson,) = (path for path in LESSONS if path.name.startswith(f"{number}_"))
    return lesson


@functools.cache
def run_lesson(lesson):
    """Run a lesson once. Returns each figure with its cell's source and its first values."""
    namespace = {}
    shown = [(cell.source, run_cell(cell.source, namespace)) for cell in code_cells(lesson)]
    figures = [(text, live) for text, live in shown if isinstance(live, LiveFigure)]
    return [(text, live, dict(live.scene.values)) for text, live in figures]


def figures_of(lesson):
    """Each figure with its cell's source, set as the lesson first shows it."""
    for _, live, first_values in run_lesson(lesson):
        live.scene.values.update(first_values)
    return [(source, live) for source, live, _ in run_lesson(lesson)]


def figure(number, words):
    """The first figure of a lesson whose cell holds these words."""
    return next(live for source, live in figures_of(lesson_numbered(number)) if words in source)


def printed(number, words):
    """What the first cell that holds these words printed. nbval keeps that up to date."""
    cell = next(cell for cell in code_cells(lesson_numbered(number)) if words in cell.source)
    values = [o.data["text/plain"] for o in cell.outputs if o.output_type == "execute_result"]
    return "".join([*(output.get("text", "") for output in cell.outputs), *values])


def numbers_in(text):
    return [
        float(word.replace(",", "")) for word in re.findall(r"-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)
    ]


def last_numbers(text):
    """The last number on each line."""
    return [numbers_in(line)[-1] for line in text.splitlines()]


def extreme_settings(live, rng, corners=6):
    """Each control alone at each of its extremes, then some with all at an extreme at once."""
    initial = {name: live.values[name] for name in live.controls}
    for name, control in live.controls.items():
        for value in control.extremes:
            yield initial | {name: value}
    for _ in range(corners if len(initial) > 1 else 0):
        yield {n: c.extremes[rng.integers(len(c.extremes))] for n, c in live.controls.items()}
    yield initial
