"""Bots' options, and results as tables."""

import html
import sys
from pathlib import Path

import pytest

from arena_bots import Last
from recorded import random_records
from redpoint_agents import make
from redpoint_env import BatchEnv, Game
from redpoint_training import analyze, compare, evaluate, review, tournament, train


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
        pytest.param(
            lambda: train("<b>", steps=100, rounds=2, width=8, validation_deals=2, eval_deals=2),
            "steps",
            2,
            True,
            marks=pytest.mark.skipif(sys.platform == "win32", reason="no folder can be called <b>"),
        ),
    ],
    ids=["evaluation", "comparison", "tournament", "analysis", "review", "run"],
)
def test_a_result_says_in_a_notebook_what_it_prints_and_is_a_table_for_a_paper(
    call, column, rows, has_plot, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    result = call()
    frame, page = result.to_frame(), result._repr_html_()
    assert (len(frame[column]), "<img" in page) == (rows, has_plot)
    assert html.escape(str(result)) in page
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
