import io
import json
import random
import re
import statistics

import numpy as np
import pytest

from arena_bots import Fickle, PlainGreedy
from recorded import random_game, random_records
from redpoint_agents import make
from redpoint_env import BatchAgent, Card, Game, Rules
from redpoint_env.position import format_position, parse_position
from redpoint_env.records import Record
from redpoint_training import analyze
from redpoint_training.cli import main

OPENING = "hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD"
SNAPSHOT = "hand AS 3H 9C JH KS / table 2H 4S 4D 7C 9S KD / pile0 5S 5D / pile2 2D 8C QS QH"
QUICK = {"rollout": "greedy", "worlds": 100}


def score_after(game, card):
    game, seat, greedy = game.copy(), game.player, make("greedy")
    game.step(card)
    while not game.is_over:
        game.step(greedy.act(game.view()))
    return game.scores[seat]


def late_view(seed, rules=None, turn=18):
    """The first position from this turn on that has a choice."""
    positions = Record.from_game(random_game(seed, rules)).positions()
    return next(g for g, _ in positions if g.turn >= turn and len(g.legal_actions()) > 1).view()


def test_every_legal_card_is_ranked_best_first_with_its_gap():
    result = analyze(OPENING, rollout="greedy", worlds=1000)
    values = [each.value for each in result.cards]
    assert sorted(each.card for each in result.cards) == list(result.view.legal_actions)
    assert values == sorted(values, reverse=True)
    assert (result.best, result.cards[-1].card) == (Card("KS"), Card("AS"))
    assert [each.gap for each in result.cards] == pytest.approx([values[0] - v for v in values])


@pytest.mark.parametrize("rules", [Rules(), Rules(players=3, capture="optional")], ids=str)
def test_a_value_is_the_mean_score_of_playing_the_card_out_in_sampled_worlds(rules):
    view = late_view(1, rules)
    for each in analyze(view, rollout="greedy", worlds=4000).cards:
        scores = [score_after(view.sample(seed), each.card) for seed in range(200)]
        deviation = statistics.stdev(scores)
        assert each.value == pytest.approx(statistics.mean(scores), abs=4 * deviation / 200**0.5)
        assert each.ci95 == pytest.approx(1.96 * deviation / 4000**0.5, rel=0.3)


def test_the_intervals_cover_the_long_run_values_and_gaps():
    view = parse_position(OPENING)
    truth = {each.card: each.value for each in analyze(view, rollout="greedy", worlds=40_000).cards}
    values, gaps = [], []
    for seed in range(1, 101):
        result = analyze(view, seed=seed, **QUICK)
        values += [abs(each.value - truth[each.card]) <= each.ci95 for each in result.cards]
        errors = [(truth[result.best] - truth[c.card] - c.gap, c.gap_ci95) for c in result.cards]
        gaps.append(all(abs(error) <= ci95 for error, ci95 in errors))
    assert 0.92 <= statistics.mean(values) <= 0.99
    assert statistics.mean(gaps) >= 0.93


def test_the_intervals_allow_for_a_bonus_that_few_worlds_may_lack():
    games = (g for record in random_records(100) for g, _ in record.positions() if g.turn >= 16)
    views = [g.view() for g in games if len(g.legal_actions()) > 1 and 0 in g.points]
    covered = []
    for view in views:
        truth = {c.card: c.value for c in analyze(view, rollout="greedy", worlds=20_000).cards}
        for seed in range(1, 21):
            cards = analyze(view, seed=seed, **QUICK).cards
            best = truth[cards[0].card]
            covered.append(all(abs(best - truth[c.card] - c.gap) <= c.gap_ci95 for c in cards))
    assert len(views) > 5
    assert statistics.mean(covered) >= 0.93


def test_a_position_with_nothing_hidden_is_valued_exactly():
    positions = (p for record in random_records(30) for p in record.positions())
    game = next(g for g, _ in positions if g.turn == 23 and g.pending is None)
    (only,) = analyze(game.view(), **QUICK).cards
    assert (only.value, only.ci95) == (score_after(game, only.card), 0)


def test_cards_that_only_differ_in_suit_are_paired_to_no_gap():
    """In worlds of their own, their values would differ by about the width of an interval."""
    for seed in range(5):
        text = "hand KS KC 5D 9C JH 6S / start 2H 5S 7C KD"
        cards = analyze(text, rollout="greedy", worlds=500, seed=seed).cards
        spade, club = (each for each in cards if each.card.rank == 13)
        assert spade.value == club.value
        assert spade.gap == club.gap
        assert spade.ci95 > 1


def test_a_seed_repeats_an_analysis_for_text_view_and_any_kind_of_agent():
    view = late_view(2, turn=20)
    first = analyze(view, **QUICK).cards
    assert analyze(format_position(view).lower(), **QUICK).cards == first
    assert analyze(view, rollout=PlainGreedy(), worlds=100).cards == first
    assert analyze(view, seed=1, **QUICK).cards != first
    view, state = late_view(2, turn=12), random.getstate()
    for agent in (Fickle(), BatchAgent(lambda _, masks: (masks * np.random.rand(52)).argmax(1))):
        first, again = (analyze(view, rollout=agent, worlds=100).cards for _ in range(2))
        assert first == again
    assert random.getstate() == state


def test_a_pending_cards_targets_are_ranked():
    text = "hand AS 3H 5D 9C JH / table 2H 7S 7D KD / played 3S / rules capture=optional"
    result = analyze(text, rollout="greedy", worlds=1000)
    assert result.best == Card("7D")
    assert re.findall(r"^(take|lay down) (\w+)", str(result), re.MULTILINE)[0] == ("take", "7")
    assert "lay down 3♠" in str(result)


def test_a_snapshots_made_up_moves_are_never_shown():
    result = analyze(SNAPSHOT, **QUICK)
    assert (result.snapshot, result.position) == (True, SNAPSHOT)
    assert "Last:" not in str(result)
    assert analyze(result.view, **QUICK) == result
    assert "Last:" in str(analyze(late_view(0), **QUICK))


def test_a_snapshot_over_several_lines_is_reported_as_a_line_that_reads_the_same():
    typed = SNAPSHOT.replace(" / ", " # note\r\n")
    result = analyze(typed, **QUICK)
    assert (result.position, parse_position(result.position)) == (SNAPSHOT, result.view)


@pytest.mark.parametrize(
    ("position", "options", "message"),
    [
        (random_game(0).view(0), {}, "the deal is over"),
        (Game(seed=0, leader=1).view(0), {}, "player_1 is to move, but this is what player_0"),
        (Game(seed=0), {}, "takes a View"),
        (OPENING, {"worlds": 99}, "worlds must be from 100"),
        (OPENING, {"rollout": "gredy"}, "did you mean 'greedy'"),
    ],
)
def test_what_cannot_be_analyzed_is_refused_with_its_cause(position, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        analyze(position, **options)


def run(capsys, *arguments):
    status = main([*map(str, arguments), "--rollout", "greedy", "--worlds", "100"])
    return status, *capsys.readouterr()


def test_the_analyze_command_prints_what_the_function_returns(capsys):
    result = analyze(OPENING, **QUICK)
    assert run(capsys, "analyze", *OPENING.split()) == (0, f"{result}\n", "")
    printed = json.loads(run(capsys, "analyze", OPENING, "--json")[1])
    assert (printed["position"], printed["format_version"]) == (OPENING, 1)
    assert [each["value"] for each in printed["cards"]] == [each.value for each in result.cards]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_analyze_command_reads_a_saved_position(capsys, monkeypatch, encoding):
    saved = (OPENING.replace("AS", "a♠").replace(" / ", "\r\n\r\n") + "\r\n").encode(encoding)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(saved)))
    assert run(capsys, "analyze", "-") == run(capsys, "analyze", OPENING)


def test_a_bad_position_is_one_line_on_stderr(capsys):
    status, out, err = run(capsys, "analyze", OPENING.replace("3H", "3\x1bX"))
    assert (status, out) == (2, "")
    assert err.startswith("redpoint: error: hand: ")
    assert err[:-1].isprintable()
