"""The live figure without a browser: layers, the viewer's requests, pictures and exports."""

import base64
import gc
import re
import threading
import time
import types
from xml.etree import ElementTree

import matplotlib.style
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances as open_widgets
from PIL import Image

import scdlib as scd
from scdlib.figures import export, picture, shots, style, view
from scdlib.figures.explorers import coordinate


def view_of(live):
    live.scene.draw()
    return view.View(live.scene, live.alt)


def shot_after(viewer, **request):
    (shot,) = viewer.answer(request)["shots"]
    return shot


def ahead(viewer, name, notches):
    at = shots.positions(viewer.scene)
    return viewer.answer({"along": name, "ahead": [at | {name: notch} for notch in notches]})


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(view, "BATCH_SECONDS", 60)
    monkeypatch.setattr(view, "SLOW_SECONDS", 60)


def counting_figure():
    live, calls = scd.LiveFigure("A line."), []
    (ax,) = live.axes
    live.slider("slope", "slope", -1.0, 1.0, 0.5)
    live.point("dots", "the dots", ax, [(0.2, 0.2), (0.8, 0.4)])
    live.animate(4)

    @live.computed
    def heights(slope):
        calls.append("heights")
        return np.array([0, 1 / (1 + slope) if slope < 0 else slope])

    @live.layer
    def line(heights, frame):
        calls.append("line")
        ax.plot([0, 1], heights * frame / 4)

    @live.layer
    def marks(dots):
        calls.append("marks")
        ax.bar(*dots.T, width=0.02)
        ax.legend(["bars"])

    return live, calls


def test_only_what_depends_on_a_change_runs_again():
    live, calls = counting_figure()
    first = live.scene.sheets()
    limits, artists = live.axes[0].axis(), len(live.axes[0].get_children())
    for change, expected in [
        ({"frame": 2}, ["line"]),
        ({"slope": 1}, ["heights", "line"]),
        ({"slope": 1}, []),
        ({"dots": [(0.1, 0.1), (0.3, 0.3)]}, ["marks"]),
    ]:
        calls.clear()
        live.set(**change).scene.sheets()
        assert calls == expected
    assert live.set(slope=0.5, frame=4, dots=[(0.2, 0.2), (0.8, 0.4)]).scene.sheets() == first
    assert (live.axes[0].axis(), len(live.axes[0].get_children())) == (limits, artists)


def test_a_press_holds_the_nearest_point_until_the_next_press():
    live, _ = counting_figure()
    live.axes[0].set(xlim=(0, 1), ylim=(0, 1))
    live.scene.draw()
    viewer = view_of(live)
    for to in ([0.7, 0.4], [0.21, 0.2], [0.1, 0.9]):
        viewer.answer({"pointer": {"panel": 0, "press": [0.7, 0.4, 1], "to": to}})
    viewer.answer({"pointer": {"panel": 0, "turn": 1, "by": [0.1, 0]}})
    np.testing.assert_allclose(live.values["dots"], [(0.3, 0.2), (0.1, 0.9)])


def test_an_error_reaches_the_reader_and_the_tests():
    live, _ = counting_figure()
    viewer = view_of(live)
    shot = shot_after(viewer, set={"slope": -1.0})
    assert shot["error"] and shot["readout"].startswith("ZeroDivisionError")
    with pytest.raises(ZeroDivisionError):
        live.scene.draw()
    assert "error" not in shot_after(viewer, set={"slope": 0.3})


def test_a_shot_drawn_ahead_is_the_one_that_a_move_gives(unhurried):
    live = coordinate.race()
    viewer, before = view_of(live), dict(live.values)
    reply = ahead(viewer, "kappa", [1, 30, 100])
    assert live.values == before
    assert reply["shots"] == [shot_after(viewer, set={"kappa": k}) for k in (1, 30, 100)]
    assert len({str(shot["sheets"]) for shot in reply["shots"]}) == 3


def test_sheets_that_the_viewer_has_are_not_sent_again():
    viewer = view_of(counting_figure()[0])
    have = shot_after(viewer)["sheets"]
    assert len(viewer.answer({"set": {"slope": 1}, "have": have})["svg"]) == 1


def test_drawing_ahead_leaves_the_figure_as_it_was(unhurried):
    live, calls = counting_figure()
    viewer = view_of(live)
    first = shot_after(viewer)
    assert ["error" in shot for shot in ahead(viewer, "slope", [-1, 1])["shots"]] == [True, False]
    calls.clear()
    view.answered_views.add(viewer)
    view.come_back()
    assert calls == ["line"], "a random result, computed again, would differ"
    assert list(live.axes[0].lines[-1].get_ydata()) == [0, 0.5]
    assert shot_after(viewer) == first


def test_drawing_ahead_stops_when_its_time_is_up(unhurried, monkeypatch):
    monkeypatch.setattr(view, "BATCH_SECONDS", 0)
    reply = ahead(view_of(counting_figure()[0]), "slope", [0, 0.1, 0.2])
    assert (len(reply["shots"]), reply["left"]) == (1, 2)


def test_a_slow_layer_is_not_drawn_ahead():
    live, calls = counting_figure()
    live.layer(lambda heights: time.sleep(view.SLOW_SECONDS))
    viewer = view_of(live)
    calls.clear()
    assert ahead(viewer, "slope", [0, 1])["slow"] and not calls


def test_drawing_ahead_gives_up_on_a_notch_that_never_ends():
    live = scd.LiveFigure("A trap.")
    live.slider("n", "n", 0, 9, 1)

    @live.layer
    def trap(n):
        while n == 0:
            pass
        return f"n={n}"

    viewer = view_of(live)
    assert ahead(viewer, "n", [0, 2])["slow"]
    assert shot_after(viewer, set={"n": 2})["readout"] == "n=2"


def test_requests_may_arrive_on_any_thread():
    live, _ = counting_figure()
    live.layer(lambda slope: time.sleep(0.002) or f"{slope:g}")  # lets another thread in
    viewer, seen = view_of(live), {}

    def move(slope):
        seen[slope] = [shot_after(viewer, set={"slope": slope}) for _ in range(5)]

    threads = [threading.Thread(target=move, args=[slope]) for slope in (0.1, 0.4, 0.8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == {k: 5 * [shot_after(viewer, set={"slope": k})] for k in (0.1, 0.4, 0.8)}


def test_running_a_cell_50_times_leaves_one_figure(monkeypatch):
    shell = types.SimpleNamespace()
    monkeypatch.setattr(view, "get_ipython", lambda: shell)
    monkeypatch.setattr(view, "watch", lambda _: None)
    monkeypatch.setattr(shots, "setup", lambda *_: {})
    monkeypatch.setattr(picture, "bundle", lambda *_: {})
    counts = []
    for run in range(50):
        shell.parent_header = {"metadata": {"cellId": "a"}, "header": {"msg_id": run}}
        counting_figure()[0]._ipython_display_()
        if run in (0, 49):
            gc.collect()
            figures = sum(type(thing) is scd.LiveFigure for thing in gc.get_objects())
            counts.append((len(open_widgets), figures))
    assert counts[0] == counts[1]


def test_a_readers_labels_stay_text():
    names = ("<b>cost</b> in $ or $", "_a & b_{")
    live = scd.explore(lambda x: x @ x, names=names)
    live.alt = '"><script>'
    live.layer(lambda: "<i>$x$</i>")
    html = picture.bundle(live.scene, live.alt)["text/html"]
    assert "<script>" not in html and "<i>" not in html and "$x$" not in re.sub("<[^>]*>", "", html)
    svg = base64.b64decode(re.search('base64,(.*?)"', html)[1])
    assert set(names) <= {element.text for element in ElementTree.fromstring(svg).iter()}


def test_exports(tmp_path):
    live = counting_figure()[0].set(frame=1)
    for ending, signature in [
        ("pdf", b"%PDF"),
        ("png", b"\x89PNG"),
        ("svg", b"<?xml"),
        ("gif", b"GIF"),
    ]:
        live.save(tmp_path / f"figure.{ending}")
        assert (tmp_path / f"figure.{ending}").read_bytes().startswith(signature)
    assert Image.open(tmp_path / "figure.gif").n_frames == 5
    assert live.values["frame"] == 1


def test_an_export_names_its_readout_and_its_controls(tmp_path):
    live = counting_figure()[0].set(slope=0.25, frame=1)
    live.layer(lambda slope: f"twice is {2 * slope}")
    live.save(tmp_path / "figure.svg")
    text = (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert "twice is 0.5" in text and "slope = 0.25; the dots as given; step 1 of 4" in text


def test_a_readers_style_changes_nothing():
    def look():
        live = coordinate.race()
        live.axes[0].set_title("drawn outside a layer")
        live.axes[-1].twinx().plot([0, 1])
        live.scene.draw()
        return live.set(kappa=3).scene.sheets(), export.snapshot(live.scene, 40).tobytes()

    own = {"figure.autolayout": True, "font.size": 20, "savefig.bbox": "tight", "axes.grid": True}
    with matplotlib.style.context(["dark_background", own]):
        styled = look()
        assert matplotlib.rcParams["font.size"] == 20
    assert styled == look()


@pytest.mark.parametrize(
    ("limits", "options", "wanted"),
    [
        ((0.01, 100), {"log": True}, [0.01, 0.05, 0.3, 1, 100]),
        ((1.0, 100.0), {"log": True}, [1, 2, 3, 5, 10, 20, 30, 50, 100]),
        ((-0.3, 1.0), {"step": 0.1}, [0, 0.3, 0.7]),
        ((0.02, 0.6), {"also": [2 / 11]}, [0.05, 2 / 11, 0.5]),
        ((0, 10**9), {}, [0, 10**6, 10**9]),
    ],
)
def test_a_slider_stops_at_round_values(limits, options, wanted):
    live = scd.LiveFigure("A slider.")
    live.slider("x", "x", *limits, limits[0], **options)
    notches = live.controls["x"].notches
    assert set(wanted) <= set(notches) and len(notches) <= 1001


def test_a_typed_number_is_used_as_nearly_as_the_slider_allows():
    live = scd.LiveFigure("Two sliders.")
    live.slider("T", "T", 10, 150, 100, step=10)
    live.slider("step", "η", 0.01, 100, 0.1, log=True)
    at = shot_after(view_of(live), set={"T": 38, "step": 0.0479})["at"]
    assert (at["T"], at["step"]) == (live.values["T"], live.values["step"]) == (40, 0.0479)
    with pytest.raises(ValueError, match="T must be a whole number from 10 to 150, in steps of 10"):
        live.set(T=38)


def test_a_point_snaps_by_mouse_and_by_keys_and_can_leave():
    live = scd.LiveFigure("A point.")
    live.axes[0].set(xlim=(0, 1), ylim=(0, 1))
    live.point("dot", "the dot", live.axes[0], (0.9, 0.9), snap=[(1 / 3, 1 / 3)])
    viewer, visited = view_of(live), []
    viewer.drag(0, to=[0.34, 0.33])
    assert list(live.values["dot"]) == [1 / 3, 1 / 3]
    for by in [[0, 0.02]] * 4 + [[0, -0.021]] * 4:
        viewer.drag(0, by=by)
        visited.append(list(live.values["dot"]) == [1 / 3, 1 / 3])
    assert not any(visited[:4]) and any(visited[4:])


def test_panels_stack_and_come_back():
    live = coordinate.race()
    viewer = view_of(live)
    wide = shot_after(viewer)
    assert shot_after(viewer, narrow=True)["size"][0] < wide["size"][0] / 2
    boxes = [ax.get_position() for ax in live.axes]
    assert all(upper.y0 > lower.y1 for upper, lower in zip(boxes, boxes[1:], strict=False))
    assert shot_after(viewer, narrow=False) == wide


def test_the_values_are_what_the_page_shows_and_can_be_set_again():
    live = scd.LiveFigure("A point on a bowl.")
    style.plane(live.axes[0])
    style.contours(live.axes[0], lambda x: x @ x)
    live.point("start", "the start", live.axes[0], (1, 2))
    live.animate(60)
    assert list(live.values) == ["start", "frame"] and live.values["frame"] == 60
    assert live.set(**live.values | {"frame": 7}).values["frame"] == 7
