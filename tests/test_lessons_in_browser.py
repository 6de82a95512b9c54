"""Every lesson is presented in real JupyterLab, just as docs/instructors.md says."""

import ast
import inspect
import re
import textwrap

import nbformat
import pytest
from course import LESSONS
from deck import FORWARD, Deck, steps_of
from playwright.sync_api import expect

from scdlib.exercises.catalogue import exercises_of

CHECK = re.compile(r'scd\.check\("((\w+)\.\d+)", .*\)')
ANSWERS = """
from scdlib.exercises.catalogue import exercises_of
def right(number):
    return exercises_of(number.partition(".")[0])[number].solution
def wrong(number):
    mistake = exercises_of(number.partition(".")[0])[number].mistakes[0]
    return mistake if callable(mistake) else mistake[0]
"""
FAULTS = '[data-mime-type$=".stderr"], [data-mime-type$=".error"], .scd-error, mjx-merror'


def lines_in_last_function(source):
    """The lines of its body, without the docstring."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    if not functions:
        return 0
    body = functions[-1].body[bool(ast.get_docstring(functions[-1])) :]
    return body[-1].end_lineno - body[0].lineno + 1


def answered(cell, how):
    """The cell's source with a right or a wrong answer, and room for the solution's code."""
    number, lesson = CHECK.search(cell.source).groups()
    solution, room = exercises_of(lesson)[number].solution, 0
    if callable(solution):
        typed = lines_in_last_function(textwrap.dedent(inspect.getsource(solution)))
        room = typed - lines_in_last_function(cell.source)
    return CHECK.sub("\n" * room + f'scd.check("{number}", {how}("{number}"))', cell.source)


def with_answered_slides(cells):
    """The lesson, and then each exercise's slide twice more: answered rightly and wrongly."""
    new_cell = {"code": nbformat.v4.new_code_cell, "markdown": nbformat.v4.new_markdown_cell}
    added = [new_cell["code"](ANSWERS, metadata={"slideshow": {"slide_type": "skip"}})]
    for slide in slides_of(cells):
        checks = [cell for cell in slide if cell.cell_type == "code" and CHECK.search(cell.source)]
        for how in ("right", "wrong") if checks else ():
            for cell in slide:
                source = answered(cell, how) if cell in checks else cell.source
                added.append(new_cell[cell.cell_type](source, metadata=cell.metadata))
    return cells + added


def slides_of(cells):
    slides = {step[0]: step for step in steps_of(cells)}
    return [[cells[number] for number in step] for step in slides.values()]


def controls_in(cell, notebook):
    """For each kind of control, where it is in the cell and how a mouse uses it."""

    def enter(control):
        control.click()
        control.press("Enter")

    def choose(menu):
        menu.click()
        expect(cell.locator("select:open")).to_have_count(1)
        notebook.page.keyboard.press("Enter")
        expect(cell.locator("select:open")).to_have_count(0)

    return {
        "number box": (cell.get_by_role("spinbutton"), enter),
        "slider": (cell.locator(".scd-controls").get_by_role("slider"), lambda it: it.click()),
        "scrubber": (cell.locator(".scd-bar").get_by_role("slider"), lambda it: it.click()),
        "menu": (cell.get_by_role("combobox"), choose),
        "tick box": (cell.get_by_role("checkbox"), lambda it: it.click()),
        "Play": (cell.get_by_role("button", name="Play"), lambda it: it.click()),
        "drag": (cell.locator(".scd-drag"), lambda _: notebook.drag(cell, (0.5, 0.5), (0.4, 0.6))),
        "hint": (cell.get_by_text("Hint", exact=True), lambda it: it.click()),
    }


def positions(deck):
    controls = deck.newest_cell.locator(".scd-controls :is(input, select)")
    return controls.evaluate_all("(all) => all.map((each) => [each.value, each.checked])")


def document(notebook):
    """What saving would write, apart from outputs."""
    saved = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON()")
    return saved["metadata"], [(cell["source"], cell["metadata"]) for cell in saved["cells"]]


@pytest.fixture(
    scope="module",
    params=[
        pytest.param(path, id=path.stem, marks=[] if path == LESSONS[0] else [pytest.mark.slow])
        for path in LESSONS
    ],
)
def lesson(request, lab):
    """A lesson after Run All."""
    copy = nbformat.read(request.param, 4)
    copy.cells = with_answered_slides(copy.cells)
    for cell in copy.cells:
        cell.update({"outputs": []} if cell.cell_type == "code" else {})
    nbformat.write(copy, lab.folder / f"answered_{request.param.name}")
    with lab.open(f"answered_{request.param.name}") as notebook:
        deck = Deck(notebook, copy.cells)
        deck.run_all()
        assert notebook.page.locator(FAULTS).all_inner_texts() == []
        yield deck


@pytest.fixture
def deck(lesson):
    """The lesson on its title slide. Presenting must leave it as it was."""
    before = document(lesson.notebook)
    lesson.click("Present", step=0)
    yield lesson
    lesson.leave()
    assert document(lesson.notebook) == before
    assert lesson.notebook.errors == []


def test_keys_reach_every_slide_both_ways_and_each_one_fits(deck):
    misfits = {}
    for _ in deck.steps:
        if excess := deck.excess():
            answer = re.search(r"(right|wrong)\(\"", deck.cells[deck.steps[deck.step][-1]].source)
            misfits[deck.title + (f", answered {answer[1]}" if answer else "")] = excess
        deck.forward()
    for _ in deck.steps:
        deck.back()
    if misfits:
        lines = [f"{title}: {excess}" for title, excess in misfits.items()]
        pytest.fail("\n".join(["These slides do not fit 1280×720:", *lines]), pytrace=False)


def test_keys_still_turn_slides_after_each_kind_of_control(deck):
    untried = set(controls_in(deck.page, deck.notebook))
    while untried and deck.step < len(deck.steps) - 1:
        for kind, (found, use) in controls_in(deck.newest_cell, deck.notebook).items():
            if kind in untried and found.count():
                untried.remove(kind)
                for key in FORWARD:
                    use(found.first)
                    before = positions(deck)
                    deck.page.keyboard.press(key)
                    deck.arrive(deck.step + 1, f"the {kind} and {key}")
                    deck.back()
                    assert positions(deck) == before, f"{key} moved a control as well"
        deck.forward()
    assert untried < set(controls_in(deck.page, deck.notebook))


def test_a_lecturer_in_a_hurry_never_sees_a_blank_page(lab):
    """No Run All, the hidden last cell selected, stray clicks, and a clicker's other buttons."""
    with lab.open(LESSONS[2].name) as notebook:
        page, deck = notebook.page, Deck(notebook, nbformat.read(LESSONS[2], 4).cells)
        before, last = document(notebook), len(deck.steps) - 1
        page.locator(".jp-Cell .jp-InputPrompt").first.click()
        page.keyboard.press("Shift+End")
        deck.click("From here", step=last - 1)
        deck.press("Home", step=0)
        deck.forward()
        for key in ("b", ".", "F5"):
            page.keyboard.press(key)
        for key in FORWARD:
            page.mouse.click(5, 400)
            deck.forward(key)
        deck.leave()
        deck.click("From here", step=deck.step)
        page.get_by_title("Exit Deck").click()
        expect(page.locator(".jp-Deck")).to_have_count(0)
        assert document(notebook) == before


def test_home_after_a_rehearsal_shows_one_cell_at_a_press_again(lab):
    with lab.open(LESSONS[5].name) as notebook:
        deck = Deck(notebook, nbformat.read(LESSONS[5], 4).cells)
        deck.click("Present", step=0)
        for _ in range(2):
            for _ in range(16):
                deck.forward()
            deck.press("Home", step=0)
        deck.leave()


def test_a_clicker_leaves_a_number_box_and_ctrl_enter_undoes_a_double_click(lab):
    with lab.open(LESSONS[0].name) as notebook:
        deck = Deck(notebook, nbformat.read(LESSONS[0], 4).cells)
        notebook.run_all()
        deck.click("Present", step=0)
        prose = deck.newest_cell.locator(".jp-RenderedMarkdown p").first
        prose.dblclick()
        expect(prose).to_be_hidden()
        deck.press("Control+Enter", step=0)
        expect(prose).to_be_visible()
        deck.forward()
        for key, step in [("PageDown", 2), ("PageUp", 0)]:
            deck.newest_cell.get_by_role("spinbutton").first.click()
            deck.press(key, step)
            deck.back() if step else deck.leave()
