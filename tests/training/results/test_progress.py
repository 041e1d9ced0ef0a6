import sys
from types import SimpleNamespace

import pytest

from redpoint_training.results.progress import progress_bar


def test_in_a_notebook_the_bar_is_a_line_that_is_removed_and_stderr_stays_empty(monkeypatch, capfd):
    ipython, lines = pytest.importorskip("IPython"), []

    def display(content, **_):
        lines.append(content["text/plain"])
        return SimpleNamespace(update=display)

    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setattr(ipython, "get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr("IPython.display.display", display)
    with progress_bar("scoring", 10, True) as bar:
        bar.update(10)
    assert (lines[0].startswith("scoring:"), lines[-1]) == (True, "")
    assert capfd.readouterr() == ("", "")
