"""Ctrl-C, a careless path or another program never costs what was stored."""

import contextlib
import json
import os
import random
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from processes import python
from recorded import random_records, save
from redpoint_agents import make
from redpoint_agents.stored.weights import Weights
from redpoint_env.records import RecordWriter, games_table, read_records, write_csv
from redpoint_training import evaluate, generate, replay, tournament, train
from redpoint_training.cli import main

RECORDS = random_records(4)
TINY_RUN = {"steps": 60, "rounds": 2, "width": 8, "validation_deals": 2, "eval_deals": 2}
WRITERS = (
    "files.py",
    "writer.py",
    "journal.py",
    "folder.py",
    "state.py",
    "recording.py",
    "generation.py",
)

pytestmark = pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def interrupted(work, line=None):
    """Press Ctrl-C at a numbered line of the code that writes, and count the lines that ran."""
    count = 0

    def trace(frame, event, _):
        nonlocal count
        file = frame.f_code.co_filename
        if not (file.endswith(WRITERS) and "redpoint_" in file):
            return None
        count += event == "line"
        if count == line and event == "line":
            raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            work()
    finally:
        sys.settrace(None)
    return count


def moments(work, count):
    return random.Random(0).choices(range(1, interrupted(work) + 1), k=count)


@pytest.mark.parametrize("name", ["games.jsonl", "games.jsonl.gz"])
def test_ctrl_c_anywhere_leaves_records_that_read_and_can_be_added_to(name):
    for number, line in enumerate(moments(lambda: save(name, RECORDS), 60)):
        path = save(f"{number}-{name}", RECORDS[:1])
        interrupted(lambda path=path: save(path, RECORDS[1:]), line)
        kept = list(read_records(path))
        assert kept == RECORDS[: max(len(kept), 1)]
        assert list(read_records(save(path, RECORDS))) == kept + RECORDS


@pytest.mark.parametrize(
    "write",
    [
        lambda path: write_csv(games_table(RECORDS), path),
        lambda path: evaluate("greedy", deals=2, workers=1).save_scores(path),
        lambda path: replay(RECORDS, path, agent="greedy"),
        lambda path: Weights.save(make("expert").weights, path),
    ],
    ids=["table", "scores", "page", "policy"],
)
def test_ctrl_c_anywhere_leaves_the_old_file_or_the_new(write):
    path = Path("file")
    lines = moments(lambda: write(path), 12)
    new = path.read_bytes()
    for line in lines:
        path.write_text("old")
        interrupted(lambda: write(path), line)
        assert path.read_bytes() in (b"old", new)


def test_ctrl_c_anywhere_leaves_a_tournament_that_resumes(monkeypatch):
    monkeypatch.setattr("redpoint_training.arena.Tournament._picture", lambda self: b"")

    def run(name):
        return tournament(["random", "counter"], 3, out=name, record=f"{name}.gz", workers=1)

    whole = run("whole")
    for number, line in enumerate(moments(lambda: run("count"), 12)):
        interrupted(lambda number=number: run(f"{number}"), line)
        assert run(f"{number}") == whole
        assert list(read_records(f"{number}.gz")) == list(read_records("whole.gz"))


@pytest.mark.filterwarnings("ignore:.*holds no run to resume")
def test_ctrl_c_anywhere_leaves_a_run_that_resumes(monkeypatch):
    monkeypatch.setattr("redpoint_training.learning.curve.plot_curves", lambda *_: b"")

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


@pytest.mark.parametrize(
    "line", ["eval greedy --deals 2 --scores", "replay games --agent greedy --html"]
)
def test_no_other_output_replaces_records(line, capsys):
    before = save(Path("kept"), RECORDS).read_bytes()
    save("games", RECORDS)
    assert main([*line.split(), "kept"]) == 2
    assert "holds records" in capsys.readouterr().err
    assert Path("kept").read_bytes() == before


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="needs /dev/stdout")
def test_scores_sent_to_standard_output_are_added_to_its_log(tmp_path):
    Path("job.log").write_text("earlier\n")
    code = """
import os; os.dup2(os.open("job.log", os.O_WRONLY | os.O_APPEND), 1)
from redpoint_training.cli import main
main("eval greedy --deals 2 --scores /dev/stdout".split())
"""
    python(code, tmp_path)
    log = Path("job.log").read_text()
    assert log.startswith("earlier\ngreedy against")
    assert "deal,seat,order,score" in log


def test_a_report_that_is_open_elsewhere_does_not_end_a_run(monkeypatch):
    def replace(draft, target):
        if target.name == "strength.csv":
            raise PermissionError(13, "in use", str(draft), None, str(target))
        os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.warns(UserWarning, match=r"strength\.csv was not updated"):
        assert len(train("run", TINY_RUN, workers=1).history) == 2


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
def test_a_cut_gzip_is_closed_before_it_is_replaced_as_windows_demands(monkeypatch):
    def replace(draft, target):
        assert str(target) not in [os.path.realpath(fd) for fd in Path("/proc/self/fd").iterdir()]
        os.replace(draft, target)

    path = save(Path("games.gz"), RECORDS)
    path.write_bytes(path.read_bytes()[:-8])
    monkeypatch.setattr(Path, "replace", replace)
    RecordWriter(path).close()
    assert list(read_records(path)) == RECORDS


def test_a_lock_that_keeps_a_run_out_says_how_to_clear_it(monkeypatch):
    import filelock

    monkeypatch.setattr(filelock, "FileLock", filelock.SoftFileLock)
    Path("run").mkdir()
    Path("run/.lock").touch()
    with pytest.raises(FileExistsError, match=r"delete run.\.lock"):
        train("run", TINY_RUN)


def test_ordinary_names_come_out_of_a_csv_as_they_went_in():
    names = ["王\u3000小明", "می\u200cخواهم", "Zoë O'Neil", "👩\u200d🔬\xa0lab"]
    write_csv(games_table(random_records(1, None, names)), "games.csv")
    assert pd.read_csv("games.csv").player.tolist() == names
