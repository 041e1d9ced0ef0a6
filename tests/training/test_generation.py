"""Data sets."""

import json

import numpy as np
import pytest

from arena_bots import Last
from redpoint_env import AgentError, BatchEnv, Layout, __version__
from redpoint_training import generate
from redpoint_training.cli import main
from redpoint_training.learning import generation


@pytest.mark.parametrize("encoding", ["cards", "menu"])
def test_generated_games_are_whole_distinct_and_the_agents_own(encoding):
    data = generate("counter", 1000, encoding=encoding, values=True, state=True)
    observations, masks, actions, _, returns, terminals, games, _ = data
    assert (games < games[-1]).sum() < 1000 <= len(actions)
    assert terminals.sum() == 4 * games[-1]
    assert np.bincount(games[terminals], returns[terminals]) == pytest.approx(0)
    assert (data.values[np.arange(len(actions)), actions] == data.values.max(axis=1)).all()
    assert (np.isfinite(data.values) == masks).all()
    assert len(np.unique(data.states, axis=0)) == len(actions)
    if encoding == "cards":
        hands = BatchEnv(1).state_layout.part(data.states, "hands")
        assert (hands[:, 0] == Layout().part(observations, "hand")).all()


def test_generating_repeats_a_seed_on_any_workers_and_slips_by_epsilon():
    one, two = (generate("greedy", 30_000, epsilon=0.2, encoding="menu", workers=n) for n in (1, 2))
    assert (one.observations == two.observations).all()
    expected = 0.2 * (1 - 1 / one.masks.sum(axis=1)).mean()
    assert (one.actions != 0).mean() == pytest.approx(expected, abs=0.01)
    plain = generate(Last(), 50)
    assert (plain.actions == 51 - plain.masks[:, ::-1].argmax(axis=1)).all()


def test_the_command_writes_the_same_rows_in_pieces(tmp_path, capfd):
    line = f"generate counter --decisions 1e5 --encoding menu --values --json --out {tmp_path}"
    assert main(line.split()) == 0
    about, whole = json.loads(capfd.readouterr().out), generate("counter", 100_000, encoding="menu")
    pieces = [np.load(tmp_path / name) for name in about["pieces"]]
    assert (len(pieces), about["decisions"]) == (2, len(whole.actions))
    assert (np.concatenate([each["observations"] for each in pieces]) == whole.observations).all()
    assert main(line.split()) == 2
    assert "not a new or empty folder" in capfd.readouterr().err


@pytest.mark.parametrize(("agent", "cheats"), [("greedy", False), ("oracle", True)])
def test_a_data_set_says_who_made_it(tmp_path, monkeypatch, capfd, agent, cheats):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    assert main(["generate", agent, "--decisions", "1", "--out", "~/data"]) == 0
    about = json.loads((tmp_path / "data" / "dataset.json").read_text())
    assert (about["cheats"], "cheats" in capfd.readouterr().out) == (cheats, cheats)
    assert (about["complete"], about["package_version"]) == (True, __version__)


def test_a_data_set_that_was_cut_short_says_so_and_is_whole(tmp_path, monkeypatch):
    asked = iter(range(1200))

    class Tires:
        def act(self, view):
            return view.legal_actions[0 * next(asked)]

    monkeypatch.setattr(generation, "_PIECE_ROWS", 1)
    with pytest.raises(AgentError):
        generate(Tires(), 5000, out=tmp_path)
    about = json.loads((tmp_path / "dataset.json").read_text())
    assert (about["complete"], about["wanted"], about["games"]) == (False, 5000, 32)
    assert len(np.load(tmp_path / about["pieces"][0])["actions"]) == about["decisions"]


@pytest.mark.parametrize(("out", "place"), [(None, "memory"), ("data/new", "free space")])
def test_more_than_would_fit_is_refused_with_the_limit(tmp_path, out, place):
    with pytest.raises(ValueError, match=rf"at most [\d,]+, not 1,000,000,000,000: .* {place}"):
        generate("greedy", 10**12, out=out and tmp_path / out)
    assert not list(tmp_path.iterdir())
