import sys

import numpy as np
import pytest

from redpoint_training import tournament, train

TINY_RUN = {"steps": 60, "rounds": 1, "width": 8, "validation_deals": 2, "eval_deals": 2}


BOT = """
from pathlib import Path
import numpy as np

class Bot:
    def __init__(self):
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def act(self, view):
        if view.turn > 99:
            import {helper}
        return view.legal_actions[0]
"""


@pytest.mark.parametrize("changed", [None, "bot", "helper", "weights"])
@pytest.mark.parametrize("job", ["train", "tournament"])
def test_resuming_notices_a_change_that_no_move_shows(tmp_path, monkeypatch, job, changed):
    monkeypatch.setattr(sys, "path", [*sys.path])
    helper = f"helper_{job}_{changed}"
    files = {"bot": tmp_path / "bot.py", "helper": tmp_path / f"{helper}.py"}
    files["bot"].write_text(BOT.format(helper=helper))
    files["helper"].write_text("DEPTH = 1\n")
    np.save(tmp_path / "weights.npy", [1.0])

    def run():
        if job == "tournament":
            return tournament([str(files["bot"]), "greedy"], 2, out=tmp_path / "out", workers=1)
        resume = (tmp_path / "out").exists()
        return train(
            tmp_path / "out", TINY_RUN, resume=resume, opponents=str(files["bot"]), workers=1
        )

    first = run()
    if changed is None:
        assert run() == first
        return
    if changed == "weights":
        np.save(tmp_path / "weights.npy", [2.0])
    else:
        files[changed].write_text(files[changed].read_text() + "DEPTH = 2\n")
    with pytest.raises(ValueError, match=r"bot\.py' has changed"):
        run()
