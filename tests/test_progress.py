from types import SimpleNamespace

import numpy as np
import pytest

from scdlib.progress import progress


@pytest.mark.parametrize(
    ("seconds", "shown"),
    [([20, 0.1, 0.1], False), ([0.1, 20, 0.1], False), ([0.1] * 40, True), ([20] * 5, True)],
)
def test_a_long_run_gets_a_bar_and_a_wait_for_the_compiler_does_not(
    monkeypatch, capsys, seconds, shown
):
    clock = iter(np.cumsum([0, *seconds]))
    monkeypatch.setattr("scdlib.progress.time", SimpleNamespace(monotonic=clock.__next__))
    assert list(progress(seconds, "rounds")) == seconds
    assert ("rounds" in capsys.readouterr().err) == shown
