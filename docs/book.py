"""Build the book in build/site: run each lesson, make a page of it, and call Sphinx."""

import re
import shutil
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell
from traitlets.config import Config

from scdlib.exercises.kinds import NOT_TRIED
from scdlib.figures import strips

ROOT = Path(__file__).resolve().parents[1]
SOURCE, SITE = ROOT / "build/source", ROOT / "build/site"
STATIC = SOURCE / "_static"
# Loaded as parts, since MathJax's smallest bundle is most of what a page may weigh.
MATHJAX = ["startup.js", "core.js", "input/tex.js", "input/tex", "output/chtml.js"]
MATHJAX += ["a11y/assistive-mml.js"]
KERNEL = Config(KernelManager={"transport_encryption": "auto"})

LIVE_ONLY = re.compile(r'<span class="live-only">.*?</span> ?', re.DOTALL)
CHECK = re.compile(r"^scd\.check\(.*\)\s*\Z", re.MULTILINE)
NOTE = """:::{{note}}
On this page, figures play and their controls work, one at a time. To combine controls, drag points,
change the code or have your answers checked, {binder}[install the course](../README.md).
:::"""


def run(lesson: Path) -> NotebookNode:
    """The lesson with fresh outputs, in which each figure is a reference to its files."""
    notebook = nbformat.read(lesson, 4)
    cells = notebook.cells
    notebook.cells = [new_code_cell("import book_figures")]
    for number, cell in enumerate(cells):
        if cell.cell_type == "code":
            folder = str(STATIC / "figures" / lesson.stem / str(number))
            call = f"book_figures.write_to({folder!r}, {cell.metadata.get('settings', [])!r})"
            notebook.cells += [new_code_cell(call), cell]
    where = {"metadata": {"path": SOURCE / "docs"}}
    NotebookClient(notebook, resources=where, store_widget_state=False, config=KERNEL).execute()
    notebook.cells = cells
    return notebook


def without_kernel(cell: NotebookNode) -> NotebookNode:
    """Take out whatever invites a reader to do what a page cannot."""
    if cell.cell_type == "markdown":
        cell.source = LIVE_ONLY.sub("", cell.source).strip()
    elif CHECK.search(cell.source):
        if question := CHECK.sub("", cell.source).strip():
            cell.source = question
        else:
            cell.metadata["tags"] = ["remove-input"]
        for output in cell.outputs:
            if "text" in output:
                output.text = output.text.partition(NOT_TRIED)[0]
        cell.outputs = [output for output in cell.outputs if output.get("text") != ""]
    return cell


def note(lesson: Path, repository: str | None) -> NotebookNode:
    """What works on the page, and how to get the rest."""
    binder = ""
    if repository:
        project = repository.removeprefix("https://github.com/")
        address = f"https://mybinder.org/v2/gh/{project}/HEAD?labpath=notebooks/{lesson.name}"
        binder = f"[open this lesson on Binder]({address}) or "
    return new_markdown_cell(NOTE.format(binder=binder))


def write_page(lesson: Path) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    notebook = run(lesson)
    title, *rest = map(without_kernel, notebook.cells)
    notebook.cells = [title, note(lesson, project["urls"].get("Repository")), *rest]
    nbformat.write(notebook, SOURCE / "notebooks" / lesson.name)


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    (shutil.copytree if source.is_dir() else shutil.copy)(source, target)


def main() -> int:
    from sphinx.cmd.build import build_main  # only the book's own requirements bring Sphinx

    for folder in (SOURCE, SITE):
        shutil.rmtree(folder, ignore_errors=True)
    for name in ("README.md", "CHANGELOG.md", "docs", "notebooks"):
        copy(ROOT / name, SOURCE / name)
    (SOURCE / "docs/index.md").rename(SOURCE / "index.md")
    for part in MATHJAX:
        copy(ROOT / "build/node_modules/mathjax" / part, STATIC / "mathjax" / part)
    for part in (f"mathjax-tex-font/{name}" for name in ("chtml.js", "chtml")):
        copy(ROOT / "build/node_modules/@mathjax" / part, STATIC / "mathjax" / part)
    (STATIC / "figures.js").write_text(strips.SCRIPT, encoding="utf-8")
    (STATIC / "figures.css").write_text(strips.STYLE, encoding="utf-8")
    with ThreadPoolExecutor(2) as pool:  # each lesson runs in a kernel of its own
        list(pool.map(write_page, sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))))
    options = ["--quiet", "--fail-on-warning", "--conf-dir", ROOT / "docs"]
    options += ["--doctree-dir", SOURCE / ".trees"]
    return build_main([*map(str, options), str(SOURCE), str(SITE)])


if __name__ == "__main__":
    sys.exit(main())
