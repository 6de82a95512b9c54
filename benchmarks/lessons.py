"""What each lesson costs on one core (Linux): Run All, the first figure, and peak memory.

"Cold" starts with an empty numba cache, as after a fresh install. Times count from the kernel's
launch.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

PEAK = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
IMPORT = """
import time
began = time.perf_counter()
import scdlib
print(time.perf_counter() - began)
scdlib.gradient_descent
print(time.perf_counter() - began)
"""


def run_all(lesson):
    notebook, pictures = nbformat.read(lesson, 4), []
    notebook.cells.append(nbformat.v4.new_code_cell(PEAK))

    def note(cell, **_):
        if any("image/png" in output.get("data", {}) for output in cell.outputs):
            pictures.append(time.perf_counter() - began)
        ends.append(time.perf_counter() - began)

    began, ends = time.perf_counter(), []
    NotebookClient(notebook, on_cell_executed=note, extra_arguments=["--log-level=ERROR"]).execute()
    return ends[-1], pictures[0], int(notebook.cells[-1].outputs[0].text) / 1000


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Lesson | Run All, s | Cold, s | First figure (cold), s | Peak (cold), MB | File, kB |")
    print("|---" * 6 + "|")
    for lesson in sorted((Path(__file__).parents[1] / "notebooks").glob("[0-9]*.ipynb")):
        with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            (cold, first, peak), (warm, _, _) = run_all(lesson), run_all(lesson)
        size = lesson.stat().st_size / 1000
        times = f"{warm:.1f} | {cold:.1f} | {first:.1f}"
        print(f"| {lesson.stem} | {times} | {peak:.0f} | {size:.0f} |", flush=True)
    bare, solver = map(float, subprocess.check_output([sys.executable, "-c", IMPORT]).split())
    print(f"\n`import scdlib` takes {bare:.3f} s, and {solver:.2f} s with NumPy and a solver.")


if __name__ == "__main__":
    main()
