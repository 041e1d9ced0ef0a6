"""Ctrl-C, another program or a changed opponent never spoils a run or a data set."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch

from arena_bots import Fickle
from interrupts import interrupted, moments
from redpoint_training import generate, train

TINY_RUN = {"steps": 60, "rounds": 1, "width": 8, "validation_deals": 2, "eval_deals": 2}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.filterwarnings("ignore:.*holds no run to resume")
def test_ctrl_c_anywhere_leaves_a_run_that_resumes(monkeypatch):
    monkeypatch.setattr("redpoint_training.learning.training_run.folder.picture_of", lambda *_: b"")

    def run(name):
        train(name, TINY_RUN, resume=True, workers=1, progress=False)
        return Path(name, "best.safetensors").read_bytes()

    whole = run("whole")
    for number, line in enumerate(moments(lambda: run("count"), 6)):
        interrupted(lambda number=number: run(f"{number}"), line)
        assert run(f"{number}") == whole


def test_ctrl_c_anywhere_leaves_a_data_set_of_whole_pieces():
    for number, line in enumerate(
        moments(lambda: generate("greedy", 50, out="all", workers=1), 20)
    ):
        interrupted(lambda number=number: generate("greedy", 50, out=f"{number}", workers=1), line)
        for piece in Path(f"{number}").glob("*.npz"):
            assert len(np.load(piece)["actions"]) >= 50
        for about in Path(f"{number}").glob("*.json"):
            assert Path(f"{number}", *json.loads(about.read_text())["pieces"]).exists()


def test_a_report_that_is_open_elsewhere_does_not_end_a_run(monkeypatch):
    def replace(draft, target):
        if target.name == "strength.csv":
            raise PermissionError(13, "in use", str(draft), None, str(target))
        os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.warns(UserWarning, match=r"strength\.csv was not updated"):
        assert len(train("run", TINY_RUN, rounds=2, workers=1).history) == 2


def test_a_lock_that_keeps_a_run_out_says_how_to_clear_it(monkeypatch):
    import filelock

    monkeypatch.setattr(filelock, "FileLock", filelock.SoftFileLock)
    Path("run").mkdir()
    Path("run/.lock").touch()
    with pytest.raises(FileExistsError, match=r"delete .*run.\.lock"):
        train("run", TINY_RUN)


def test_training_leaves_the_callers_generators_alone(tmp_path, monkeypatch):
    seeded, state = [], torch.get_rng_state()
    monkeypatch.setattr(torch.cuda, "manual_seed_all", seeded.append)
    monkeypatch.setattr(torch.mps, "manual_seed", seeded.append)
    train(tmp_path / "run", TINY_RUN, opponents=Fickle(), workers=1)
    assert (seeded, torch.equal(state, torch.get_rng_state())) == ([], True)
    assert json.loads((tmp_path / "run/agents.json").read_text())["agents"][0]["name"] == "Fickle"
