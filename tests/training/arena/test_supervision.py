import os
import threading

import pytest

from redpoint_env import AgentError
from redpoint_training import evaluate
from redpoint_training.arena import supervision


def test_a_bot_that_hangs_is_named(monkeypatch, caplog):
    named = threading.Event()

    class Stuck:
        def act(self, view):
            assert named.wait(300)  # Only so that a failure does not hang.
            return view.legal_actions[0]

    monkeypatch.setattr(supervision, "PATIENCE", 0.05)
    monkeypatch.setattr(caplog.handler, "emit", lambda r: (caplog.records.append(r), named.set()))
    evaluate(Stuck, deals=1)
    assert "Stuck has spent over" in caplog.messages[0]


@pytest.mark.parametrize("ending", ["os._exit(0)", "raise SystemExit"])
def test_a_bot_that_ends_its_process_is_an_error(ending):
    class Quitter:
        def act(self, view):
            exec(ending, {"os": os})

    with pytest.raises(AgentError, match="Quitter raised SystemExit"):
        evaluate(Quitter, deals=1)
    assert os._exit.__module__ in ("posix", "nt")
