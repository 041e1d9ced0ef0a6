"""Recorded games, and the plain reference, against the core."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import redpoint_agents
import reference
from lockstep import compare
from positions import EACH_RULE, walk
from redpoint_env import Card, Game, Rules, redpoint_v0

DATA = Path(__file__).parent / "data"
PEER_GAMES = Path(__file__).parents[3] / "shared" / "cases" / "peer_games.jsonl"


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def each_case(name):
    return pytest.mark.parametrize("case", read(DATA / name), ids=lambda case: case["name"])


@each_case("edge_games.jsonl")
def test_an_edge_game_replays_to_its_points_and_scores(case):
    game, env = Game(deck=case["deck"]), redpoint_v0.env()
    env.reset(options={"deck": case["deck"], "leader": 0})
    for action in case["actions"]:
        game.step(action)
        env.step(Card(action))
    assert (game.points, game.scores) == (case["raw_points"], case["scores"])
    assert [env.rewards[agent] for agent in env.agents] == case["scores"]
    assert [env.infos[agent]["points"] for agent in env.agents] == case["raw_points"]


@each_case("refused_decks.jsonl")
def test_a_deck_that_the_rules_reshuffle_is_refused_with_the_reason(case):
    reason = "no card worth points" if "hand" in case["name"] else "self-matching rank"
    with pytest.raises(ValueError, match=reason):
        Game(deck=case["deck"])
    with pytest.raises(ValueError, match=reason):
        redpoint_v0.env().reset(options={"deck": case["deck"]})


@pytest.mark.skipif(
    not (PEER_GAMES.exists() or os.environ.get("CI")),
    reason="the other program's games are not here",
)
@pytest.mark.parametrize("capture", ["if_matching", "compulsory"])
def test_another_programs_games_replay_move_for_move(capture):
    cases = read(PEER_GAMES)
    assert len(cases) == 205
    for case in cases:
        game, expected = Game(Rules(capture=capture), deck=case["deck"]), []
        for turn in case["turns"]:
            game.step(turn["play"])
            for move in ("play", "flip"):
                target = turn[f"{move}_capture"]
                if game.pending == Card(turn[move]):
                    game.step(target)
                taken = (Card(target),) if target else ()
                expected.append((turn["seat"], Card(turn[move]), move == "flip", taken))
        assert list(game.history) == expected
        assert (game.points, list(game.table)) == (case["raw_points"], case["table_left"])


def test_the_core_agrees_with_the_reference_under_every_combination_of_rules():
    rng = np.random.default_rng(0)
    met = sum((compare(rules, 10, rng) for rules in reference.EVERY_RULES), Counter())
    assert met["deals"] == 3240
    assert min(met["refused decks"], met["sweeps"], met["double red fives"]) > 100


def test_players_without_points_are_settled_as_the_reference_does_under_every_rule():
    """Random play hardly ever leaves a pile without points, so the piles are handed out here."""
    rng = np.random.default_rng(0)
    for values in reference.EVERY_RULES:
        players = values["players"]
        *_, game = walk(Game(Rules(**values), seed=0))
        taken = [card for pile in game.piles for card in pile]
        game.raw["five_owner"] = -1
        for scorers in range(1, players):
            referee = reference.Referee(reference.DECK, 0, values | {"double_red_five": "off"})
            seats, game.raw["piles"] = rng.permutation(players), 0
            for card in taken:
                seat = seats[card % (scorers if card.points else players)]
                referee.piles[seat].append(card.name)
                game.raw["piles"][0, seat] |= 1 << card
            assert 0 in game.points
            assert np.allclose(game.scores, referee.scores())


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_what_a_game_tells_agrees_with_the_reference(rules):
    def named(cards):
        return sorted(map(str, cards))

    for seed in range(3):
        game = Game(rules, seed=seed)
        deck = [card.name for card in game.deck]
        assert not reference.is_refused(deck, vars(rules))
        referee = reference.Referee(deck, game.leader, vars(rules))
        for _ in walk(game, seed):
            if game.actions:
                referee.step(game.actions[-1].name)
            assert named(game.legal_actions()) == named(referee.legal_actions())
            assert list(map(named, game.hands)) == list(map(named, referee.hands))
            assert list(map(named, game.piles)) == list(map(named, referee.piles))
            assert named(game.table) == named(referee.table)
            assert [card.name for card in game.stock] == referee.stock
            assert game.hand_sizes == tuple(map(len, referee.hands))
            assert game.points == referee.points()
            assert game.double_red_five == referee.double_red_five_owner()


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_the_luck_cancelled_reward_looks_ahead_by_the_references_greedy(rules):
    env = redpoint_v0.env(rules, reward="luck_cancelled")
    greedy = redpoint_agents.make("greedy")
    env.reset(seed=1)
    game = env.game
    referee = reference.Referee([card.name for card in game.deck], game.leader, vars(rules))
    while not referee.is_over:
        card = greedy.act(env.view())
        assert card.name == reference.greedy(referee)
        referee.step(card.name)
        env.step(card)
        assert not any(env.rewards.values()), "greedy play brings no surprise"
