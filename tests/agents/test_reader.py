"""The bot that reads its opponents."""

import copy
import pickle

import numpy as np
import pytest

from positions import EACH_RULE, walk
from redpoint_agents import make
from redpoint_env import Game, Games, Rules
from redpoint_training import evaluate

NETWORK = make("expert:worlds=0")


def played(agent, seed, turns):
    game, bot = Game("players=2", seed), make(agent)
    while game.turn < turns:
        game.step(bot.act(game.view()))
    return game


def test_it_leaves_the_networks_card_where_that_gains():
    reader, gains = make("reader:worlds=256"), []
    for seed in range(40):
        game = played("counter", seed, 17)
        cards = reader.act(game.view()), NETWORK.act(game.view())
        if cards[0] != cards[1]:
            worlds = Games([game]).sample(1, 300, opponents="counter")
            scores = []
            for card in cards:
                tried = worlds.copy()
                tried.step(np.full(len(tried), card))
                scores.append(tried.play_out([NETWORK, "counter"], first=game.player))
            gains.append((scores[0] - scores[1])[:, game.player].mean())
    assert len(gains) >= 4
    assert np.mean(gains) > 0.5


@pytest.mark.parametrize("kind", ["greedy", "counter", "expert:worlds=0"])
def test_untold_it_comes_to_believe_what_it_would_if_told(kind):
    view = played(kind, 0, 16).view()
    untold, told, misled = (make("reader", opponents=each) for each in (None, kind, "random"))
    assert np.abs(untold.beliefs(view) - told.beliefs(view)).max() < 0.1
    assert np.abs(untold.beliefs(view) - misled.beliefs(view)).max() > 0.3


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_it_values_the_legal_cards_under_every_rule_and_from_its_view_alone(rules):
    reader = make("reader:worlds=4")
    game = next(g for g in walk(Game(rules, 0)) if g.turn >= 15 and len(g.legal_actions()) > 1)
    values = reader.values(game)
    assert list(values) == game.legal_actions()
    assert np.isfinite(list(values.values())).all()
    assert values == reader.values(game.view().sample(0))


def test_its_name_says_what_it_was_told():
    for name in ("reader:opponents=counter", "reader:worlds=8,opponents=expert:worlds=0"):
        assert make(name).name == name


def test_opponents_that_it_cannot_read_are_refused_before_any_game():
    with pytest.raises(ValueError, match="pimc searches"):
        make("reader:opponents=pimc").check_rules(Rules())


def test_a_seed_repeats_its_games():
    first, second = (evaluate("reader:worlds=32", "counter", 1, rules="players=2") for _ in "12")
    assert first.mean == second.mean


def test_a_copy_plays_as_it_would_and_apart_from_it():
    reader, view = make("reader:worlds=32,opponents=counter,epsilon=1"), Game(seed=0).view()
    twins = copy.deepcopy(reader), pickle.loads(pickle.dumps(reader))
    cards = [[each.act(view) for _ in range(8)] for each in (reader, *twins)]
    assert cards[0] == cards[1] == cards[2]
    assert len(set(cards[0])) > 2


def test_it_has_no_card_off_turn():
    game = Game(seed=0)
    with pytest.raises(ValueError, match="not this seat's move"):
        make("reader").act(game.view((game.player + 1) % 4))
