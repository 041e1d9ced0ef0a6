"""The judge behind hints, analyses and reviews."""

import pytest

from recorded import random_records
from redpoint_agents import make
from redpoint_env import Game
from redpoint_env.records import Record
from redpoint_training import analyze, review
from redpoint_training.analysis.judge import Judge


def played(first, others, seed):
    game = Game(seed=seed)
    while not game.is_over:
        game.step((others if game.player else first).act(game.view()))
    return Record.from_game(game)


def test_whoever_follows_the_hints_makes_no_clear_mistake():
    result = review(played(Judge(), make("counter"), 0), 0, worlds=100)
    assert abs(result.mean) < 3
    assert "No move was a clear mistake" in str(result)


def test_the_loss_a_game_is_the_arenas_gap_to_expert():
    records = [played(make("greedy"), make("greedy"), seed) for seed in range(3)]
    loss = review(records, worlds=100, top=1, progress=False).loss
    assert loss.mean == pytest.approx(3.95, abs=2)


def test_a_hint_agrees_with_an_analysis():
    for game, _ in played(make("counter"), make("counter"), 0).positions():
        if game.turn >= 12:
            view = game.view()
            values, cards = Judge().values(view), analyze(view, worlds=2000).cards
            assert max(values.values()) == 0
            for each in cards:
                assert -values[each.card] == pytest.approx(each.gap, abs=3 * each.gap_ci95 + 1)


def test_each_output_says_who_judged():
    view, records = Game(seed=0).view(), random_records(1)
    for rollout, line in [(None, "Judged by expert: its"), ("greedy", "Judged by greedy")]:
        options = {"rollout": rollout, "worlds": 100}
        for result in (analyze(view, **options), review(records, 0, **options)):
            assert line in str(result)
            assert result.to_dict()["judge"].startswith(line)


def test_the_judge_weighs_the_hidden_hands():
    """With one card each left, who plays on changes nothing. Only the worlds do."""
    gaps = []
    for seed in range(6):
        positions = played(make("greedy"), make("greedy"), seed).positions()
        view = next(game for game, _ in positions if game.turn == 20).view()
        best = [analyze(view, worlds=2000, rollout=each).cards[0] for each in (None, "greedy")]
        gaps.append(abs(best[0].value - best[1].value) > best[0].ci95 + best[1].ci95)
    assert any(gaps)
