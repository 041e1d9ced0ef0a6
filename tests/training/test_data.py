"""Generated data, bots' options, and results as tables."""

import json
from pathlib import Path

import numpy as np
import pytest

from arena_bots import Last
from recorded import random_records
from redpoint_agents import make
from redpoint_env import BatchEnv, Game, Layout
from redpoint_training import analyze, compare, evaluate, generate, review, tournament, train
from redpoint_training.cli import main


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


def test_counters_weights_are_options():
    view = Game(seed=0).view()
    assert make("counter:keep=0.9").values(view) == make("counter").values(view)
    assert make("counter:keep=0.5").values(view) != make("counter").values(view)
    assert make("counter", keep=0.5, epsilon=0.1).name == "counter:keep=0.5,epsilon=0.1"
    with pytest.raises(ValueError, match="did you mean 'keep'"):
        make("counter:kep=1")


@pytest.mark.parametrize("name", ["greedy:", "counter:", "expert:worlds=0,"])
def test_a_built_in_bot_slips_by_its_epsilon(name):
    batch = BatchEnv(4000, 0)
    batch.reset()
    slips = batch.actions_of(f"{name}epsilon=0.3") != batch.actions_of(name)
    assert slips.mean() == pytest.approx(0.3 * 5 / 6, abs=0.025)
    with pytest.raises(ValueError, match="epsilon must be from 0 to 1"):
        make(f"{name}epsilon=2")


class Marked(Last):
    name = "<b>$x$"


@pytest.mark.parametrize(
    ("call", "column", "rows", "has_plot"),
    [
        (lambda: evaluate(Marked, deals=3), "mean", 1, False),
        (lambda: compare(Marked, "greedy", deals=3), "ci95", 3, False),
        (lambda: tournament([Marked, "greedy"], 3), "rank", 2, True),
        (lambda: analyze(Game(seed=0).view(), rollout=Marked, worlds=100), "gap", 6, True),
        (lambda: review(random_records(1, None, ["<b>"] * 4), top=2), "cost", 2, False),
        (
            lambda: train("<b>", steps=100, rounds=2, width=8, validation_deals=2, eval_deals=2),
            "steps",
            2,
            True,
        ),
    ],
    ids=["evaluation", "comparison", "tournament", "analysis", "review", "run"],
)
def test_a_result_is_a_table_in_a_notebook_and_in_a_paper(
    call, column, rows, has_plot, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    result = call()
    frame, page = result.to_frame(), result._repr_html_()
    assert (len(frame[column]), page.count("<tr"), "<img" in page) == (rows, rows + 1, has_plot)
    assert ("<b>" in page, "&lt;b&gt;" in page) == (False, True)
    assert column in frame.to_markdown()
    assert "tabular" in frame.to_latex()


def test_a_menu_model_trains_and_is_then_an_agent_and_an_opponent(tmp_path):
    small = {"rounds": 1, "batch_size": 16, "validation_deals": 4, "eval_deals": 4}
    run = train(tmp_path / "run", method="ppo", encoding="menu", steps=100, **small)
    assert evaluate(Path(run.folder, "best.zip"), deals=4).mean == run.evaluation.mean
    batch = BatchEnv(2, 0, opponents=str(run.folder))
    batch.reset()
    assert any(batch.step(batch.random_actions()).terminated.any() for _ in range(12))
