import pytest

from redpoint_training.learning.training_run import folder


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(folder, "picture_of", lambda *_: b"")
