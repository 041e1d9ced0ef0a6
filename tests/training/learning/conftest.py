import pytest

from redpoint_training.learning import curve


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(curve, "plot_curves", lambda *_: b"")
