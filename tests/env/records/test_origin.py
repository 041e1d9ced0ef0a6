"""A record knows which of its moves its players made."""

import random

import numpy as np
import pytest

from recorded import EVERY_RULES, random_game, save
from redpoint_env import Game, redpoint_v0
from redpoint_env.position import parse_position
from redpoint_env.position.snapshot import snapshot_of
from redpoint_env.records import Record, decisions_table, games_table, offline_arrays, read_records


def played_from(start, **options):
    """The record, and for each seat what it saw, chose and had been paid at each of its steps."""
    env, rng = redpoint_v0.env(start.rules, **options), random.Random(0)
    env.reset(seed=0, options={"start": start})
    steps = {agent: [] for agent in env.agents}
    for agent in env.agent_iter():
        seen, paid, terminated, _, _ = env.last()
        action = None if terminated else rng.choice(env.view().legal_actions)
        steps[agent].append((seen["observation"], action, paid))
        env.step(action)
    return Record.from_game(env.game), list(steps.values())


def finished(game):
    while not game.is_over:
        game.step(game.legal_actions()[0])
    return game


def starts():
    for seed, rules in enumerate(EVERY_RULES[::11]):
        if not (game := random_game(seed, rules, 1 + seed % 26)).is_over:
            yield game
            yield parse_position(snapshot_of(game.view()))


def test_a_game_from_any_start_round_trips_with_its_origin(tmp_path):
    begun = list(starts())
    records = [played_from(start)[0] for start in begun]
    for start, record in zip(begun, records, strict=True):
        assert (record.given, record.known_from) == (len(start.actions), start.known_from)
        assert [action for _, action in record.positions()] == list(record.actions[record.given :])
    assert any(start.known_from > start.turn for start in begun), "one waits for a flip's target"
    records += [Record.from_game(finished(view.sample(0))) for view in begun[1::2]]
    assert list(read_records(save(tmp_path / "games.jsonl", records))) == records


@pytest.mark.parametrize("invented", [1, 24])
def test_a_made_up_past_that_the_rules_would_not_allow_round_trips(tmp_path, invented):
    text = (
        "hand 2S 3S 4S 6S 7S / start 2H 5H 7C KD / moves QS JC / seat 0 / rules capture=compulsory"
    )
    record = Record.from_game(finished(parse_position(f"{text} / invented {invented}").sample(0)))
    with pytest.raises(ValueError, match="no card worth points"):
        Game(record.rules, deck=record.deck)
    assert list(read_records(save(tmp_path / "games.jsonl", [record]))) == [record]


@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
def test_arrays_and_tables_hold_what_the_players_did_and_no_more(reward):
    for start in list(starts())[18:28]:
        record, steps = played_from(start, reward=reward, history=True)
        data = offline_arrays(record, reward=reward, history=True)
        for seat, episode in enumerate(steps):
            observations, actions, paid = zip(*episode, strict=True)
            assert data.actions[rows := data.seats == seat].tolist() == list(actions[:-1])
            assert data.observations[rows].tobytes() == np.array(observations[:-1]).tobytes()
            assert np.allclose(data.rewards[rows], paid[1:], atol=1e-4)
    assert len(decisions_table(record)) == len(data.actions) < len(record.actions)
    assert set(games_table(record).given) == {len(start.actions)}


def test_the_games_table_marks_practice():
    records = [Record.from_game(random_game(0), practice=each) for each in (False, True)]
    assert games_table(records).practice.tolist() == [False] * 4 + [True] * 4
