"""Lesson 0 in JupyterLab in Firefox: a slider, a drag, Play and the slides, by mouse and keys."""

import json
import os

import nbformat
import pytest
from course import LESSONS
from deck import NUMBERS, steps_of
from firefox import FIREFOX, firefox, until

PAGE_DOWN, PAGE_UP, ESCAPE = "\ue00f", "\ue00e", "\ue00c"  # WebDriver's codes


class Reader:
    def __init__(self, browser):
        self.browser = browser

    def sees(self, expression):
        return until(lambda: self.browser.evaluate(expression), expression)

    def box_at_rest(self, found):
        """Where the element is, once nothing covers it and it has stopped moving."""
        uncovered = f"""((node, box = node?.getBoundingClientRect()) => node?.contains(
            document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)
        ) && box.toJSON())({found})"""
        before, box = None, self.sees(uncovered)
        while box != before:
            self.browser.evaluate("new Promise((done) => requestIdleCallback(() => done()))")
            before, box = box, self.sees(uncovered)
        return box

    def press_on(self, selector, *places, text=""):
        """Press at the first place and move through the rest, given as fractions of the element."""
        box = self.box_at_rest(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find((node) => node.offsetWidth && node.textContent.includes({json.dumps(text)}))""")
        first, *rest = (
            {"type": "pointerMove", "x": int(box["x"] + x * box["width"]), "duration": 100}
            | {"y": int(box["y"] + y * box["height"])}
            for x, y in places or [(0.5, 0.5)]
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self.browser.perform("pointer", [first, down, *rest, up])

    def key(self, key):
        self.browser.perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def sees_cells(self, numbers):
        self.sees(f"`${{{NUMBERS}}}` === `${{{numbers}}}`")


def use_lesson_zero(browser, address):
    reader, lesson = Reader(browser), nbformat.read(LESSONS[0], 4)
    steps, readout = steps_of(lesson.cells), "document.querySelector('.scd-readout').textContent"
    browser.goto(address)
    # JupyterLab drops a Run All that comes before the kernel. The toolbar says idle then too.
    reader.sees("document.querySelector('#jp-main-statusbar')?.textContent.includes('| Idle')")
    reader.sees("!document.querySelector('#jupyterlab-splash')")
    reader.press_on(".jp-MarkdownOutput")
    reader.press_on(".lm-MenuBar-item", text="Run")
    reader.press_on(".lm-Menu-item[data-command='runmenu:run-all']")
    reader.sees("!!document.querySelector('.scd-live')")
    reader.sees("!document.querySelector('.jp-Notebook').textContent.includes('[*]')")

    reader.press_on(".jp-Toolbar .jp-ToolbarButtonComponent", text="Present")
    reader.sees_cells(steps[0])
    figure = next(
        k for k, step in enumerate(steps) if "playground(" in lesson.cells[step[-1]].source
    )
    for step in steps[1 : figure + 1]:
        reader.key(" ")
        reader.sees_cells(step)
    reader.sees("!document.querySelector('.scd-picture').offsetWidth")

    for control, places in [
        (".scd-controls [type=range]", [(0.5, 0.5), (0.2, 0.5)]),
        (".scd-drag", [(0.2, 0.5), (0.3, 0.2)]),
        (".scd-bar button", []),
    ]:
        before = browser.evaluate(readout)
        reader.press_on(control, *places)
        reader.sees(f"{readout} !== {json.dumps(before)}")
        for forward in (PAGE_DOWN, " "):
            reader.key(forward)
            reader.sees_cells(steps[figure + 1])
            reader.key(PAGE_UP)
            reader.sees_cells(steps[figure])
    assert not browser.evaluate("document.querySelectorAll('.scd-error').length")
    reader.key(ESCAPE)
    reader.sees("!document.querySelector('.jp-Deck')")


@pytest.mark.slow
@pytest.mark.skipif(not (FIREFOX or os.environ.get("CI")), reason="No Firefox found.")
def test_a_lesson_works_in_firefox(lab):
    with firefox() as browser:
        place = f"lab/tree/{LESSONS[0].name}?token={lab.token}"
        use_lesson_zero(browser, f"http://127.0.0.1:{lab.port}/{place}")
