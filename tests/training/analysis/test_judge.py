"""The judge behind hints, analysis and reviews, and the expert's beliefs."""

import statistics

import pytest

from recorded import random_records
from redpoint_agents import make
from redpoint_env import Game
from redpoint_env.records import Record, read_records
from redpoint_training import analyze, evaluate, review
from redpoint_training.analysis.judge import Judge
from redpoint_training.results.statistics import clustered, fixed_width


def played(first, others, seed):
    game = Game(seed=seed)
    while not game.is_over:
        game.step((others if game.player else first).act(game.view()))
    return Record.from_game(game)


def test_whoever_follows_the_hints_loses_nothing():
    records = [played(Judge(), make("counter"), seed) for seed in range(3)]
    result = review(records, 0)
    assert (result.loss, result.moves) == ((0, 0), ())
    assert "No move was a clear mistake" in str(result)


def test_the_loss_a_game_is_the_arenas_gap_to_expert(tmp_path):
    records = [played(make("greedy"), make("greedy"), seed) for seed in range(40)]
    loss = review(records, worlds=100, top=1, progress=False).loss
    assert loss.mean == pytest.approx(3.95, abs=1.5 * loss.ci95)
    assert loss.ci95 < 1.5


def test_a_score_is_skill_and_luck_and_skill_sums_to_zero():
    records = [played(make("random"), make("counter"), seed) for seed in range(3)]
    result = review(records)
    assert [s.skill + s.luck for s in result.splits] == pytest.approx(
        [s for r in records for s in r.scores]
    )
    assert sum(split.skill for split in result.splits) == pytest.approx(0)
    assert all(split.skill < -3 for split in result.splits if split.seat == 0)
    assert all(move.cost - move.ci95 > 1 for move in result.moves)
    assert {move.seat for move in result.moves[:3]} == {0}


@pytest.mark.filterwarnings("ignore:.*same game from every seat")
def test_a_game_that_is_recorded_four_times_narrows_no_interval(tmp_path):
    evaluate("greedy", deals=3, record=tmp_path / "games.jsonl")
    records, quick = list(read_records(tmp_path / "games.jsonl")), {"worlds": 100, "top": 1}
    assert review(records, **quick).loss == pytest.approx(review(records[::4], **quick).loss)
    values = [1.0, 4.0, 2.0]
    expected = statistics.mean(values), fixed_width(statistics.variance(values), 3)
    assert clustered([[value] for value in values]) == pytest.approx(expected)


def test_each_output_says_who_judged():
    view, records = Game(seed=0).view(), random_records(1)
    for options, line in [
        ({}, "Judged by expert: its"),
        ({"rollout": "greedy"}, "Judged by greedy"),
    ]:
        for result in (
            analyze(view, worlds=100, **options),
            review(records, worlds=100, **options),
        ):
            assert line in str(result)
            assert result.to_dict()["judge"].startswith(line)


def test_the_judge_weighs_the_hidden_hands():
    """With one card each left, who plays on changes nothing. Only the worlds do."""
    gaps = []
    for seed in range(12):
        positions = played(make("greedy"), make("greedy"), seed).positions()
        view = next(game for game, _ in positions if game.turn == 20).view()
        best = [analyze(view, worlds=2000, rollout=each).cards[0] for each in (None, "greedy")]
        gaps.append(abs(best[0].value - best[1].value) > best[0].ci95 + best[1].ci95)
    assert any(gaps)
