"""Every command keeps its output apart, and spares what was stored."""

import json
from pathlib import Path

import pytest

from interrupts import interrupted, moments
from recorded import random_records, save
from redpoint_agents import make
from redpoint_agents.stored.weights import Weights
from redpoint_env.records import games_table, write_csv
from redpoint_training import evaluate, replay
from redpoint_training.cli import main

RECORDS = random_records(4)


pytestmark = pytest.mark.filterwarnings("ignore::redpoint_env.records.TruncatedRecordsWarning")


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "line",
    [
        "eval bot.py --deals 2",
        "compare bot.py greedy --deals 2",
        "tournament bot.py greedy --deals 2",
        "generate bot.py --decisions 9 --out data",
        "review games --rollout greedy --worlds 100",
        "analyze hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD --rollout greedy",
        "train --out run --opponents bot.py --steps 9 --rounds 1 --workers 1"
        " --validation-deals 2 --eval-deals 2",
    ],
    ids=lambda line: line.split()[0],
)
def test_with_json_and_quiet_there_is_only_the_result(line, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("redpoint_training.results.progress._QUIET_SECONDS", 0)
    save("games", random_records(1))
    bot = "print('!')\nclass Bot:\n    def act(self, v): return print('!') or v.legal_actions[0]"
    (tmp_path / "bot.py").write_text(bot)
    assert main([*line.split(), "--json", "--quiet"]) == 0
    out, err = capfd.readouterr()
    assert json.loads(out)
    assert set(err.split()) <= {"!"}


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


@pytest.mark.parametrize(
    "line", ["eval greedy --deals 2 --scores", "replay games --agent greedy --html"]
)
def test_no_other_output_replaces_records(line, capsys):
    before = save(Path("kept"), RECORDS).read_bytes()
    save("games", RECORDS)
    assert main([*line.split(), "kept"]) == 2
    assert "holds records" in capsys.readouterr().err
    assert Path("kept").read_bytes() == before
