"""`Games`: many deals, their worlds, and playing them out."""

import copy
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from arena_bots import First, Last
from positions import EACH_RULE, Dicer, every_world, same
from recorded import random_game
from redpoint_agents import make
from redpoint_env import BatchAgent, BatchEnv, Game, Games, IllegalActionError


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_each_row_goes_as_a_game_does_and_a_finished_one_stays_so(rules):
    games, rng = Games.dealt(3, seed=1, rules=rules), np.random.default_rng(0)
    singles = list(games)
    while not games.is_over.all():
        assert games.player.tolist() == [game.player for game in singles]
        assert games.points.tolist() == [game.points for game in singles]
        assert same(np.isnan(games.scores[:, 0]), ~games.is_over)
        seen = games.observe(encoding="menu", history=True)[0]
        assert same(seen[0], singles[0].view().observation(encoding="menu", history=True))
        cards = [-1 if game.is_over else rng.choice(game.legal_actions()) for game in singles]
        games.step(cards)
        for game, card in zip(singles, cards, strict=True):
            if not game.is_over:
                game.step(card)
    assert games.scores.tolist() == [game.scores for game in singles]


def test_they_are_a_batchs_deals_and_every_way_out_is_a_copy():
    batch, games = BatchEnv(5, seed=2, state=True), Games.dealt(5, seed=2)
    step = batch.reset()
    assert same((*games.observe(), games.states()), (*step[:2], step.state))
    for taken in (batch.games, games[[3, 3, 1]], games[1:], games[games.player >= 0], Games(games)):
        taken.step(taken.menu()[:, 0])
    games[0].step(games.menu()[0, 0])
    copy.copy(games).step(games.menu()[:, 0])
    assert games[np.array(3)].deck == games[3].deck
    assert games.turn.max() == batch.games.turn.max() == 0
    assert [game.deck for game in games[[3, -1]]] == [games[3].deck, batch.game(4).deck]


def test_an_illegal_card_names_its_row_and_changes_nothing():
    games = Games.dealt(4, seed=0)
    cards, before = games.menu()[:, 0], games.raw.tobytes()
    for bad in (games[2].table[0], 52, -1):
        cards[2] = bad
        with pytest.raises(IllegalActionError, match=r"^row 2: .*legal cards"):
            games.step(cards)
    assert games.raw.tobytes() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Games([]), "empty"),
        (lambda games: Games([games[0].view()]), "row 0 must be a Game"),
        (lambda games: Games([games[0], Game("players=2")]), "row 1 has players=2"),
        (lambda _: Games.dealt(10**12), "count must be from 1 to 10000000"),
        (lambda games: games.sample(count=10**7), "count must be from 1 to 5000000"),
        (lambda games: games.sample(beliefs=np.ones(52)), "must have shape"),
        (lambda games: games.sample(beliefs=np.ones((4, 52))), "at most 1"),
        (lambda games: games.sample(beliefs=np.full((4, 52), np.nan)), "are chances"),
        (lambda games: games.sample(beliefs=np.zeros((4, 52))), "row 0: no deal"),
        (lambda games: games.sample(beliefs=[[1], [1, 2]]), "an array or an agent"),
        (lambda games: games.sample(beliefs="greedy"), "greedy has no beliefs"),
        (lambda games: games.play_out(["greedy"] * 3), "names 4 agents, not 3"),
        (lambda games: games.play_out(first=4), "first must be a seat"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(Games.dealt(2, seed=0))


def test_a_rows_worlds_stay_together_look_the_same_and_hide_the_truth():
    games = Games(random_game(seed, actions=3 * seed) for seed in range(6))
    worlds = games.sample(seed=0, count=4)
    assert [world.view() for world in worlds] == [game.view() for game in games for _ in range(4)]
    assert len({world.deck for world in worlds}) == 24
    assert games.sample(1).sample(0, 4).raw.tobytes() == worlds.raw.tobytes()


def endgame(rules, seed):
    game = Game(rules, seed)
    while game.turn < 21 or game.pending is not None:
        game.step(game.legal_actions()[-1])
    return game


@pytest.mark.parametrize("rules", ["default", "capture=compulsory", "players=2,peek=false"])
@pytest.mark.parametrize("kind", ["even", "chances"])
def test_worlds_follow_the_stated_distribution(rules, kind):
    game = endgame(rules, seed=3)
    shape, view = (game.rules.players, 52), game.view()
    held = np.random.default_rng(0).uniform(0.05, 0.3, shape)
    stock = 1 - np.delete(held, view.seat, axis=0).sum(axis=0)

    def weight(hands, rest):
        others = [
            held[seat, list(hand)].prod() for seat, hand in enumerate(hands) if seat != view.seat
        ]
        return 1.0 if kind == "even" else np.prod(others) * stock[list(rest)].prod()

    beliefs = {"even": None, "chances": held}[kind]
    drawn = Counter((w.hands, w.stock) for w in Games([game]).sample(0, 4000, beliefs))
    possible = every_world(game)
    weights = np.array([weight(*world) for world in possible])
    assert len(possible) > 3
    assert drawn.keys() <= set(possible)
    assert chisquare([drawn[w] for w in possible], 4000 * weights / weights.sum()).pvalue > 0.001


def test_a_card_that_is_believed_to_be_in_a_hand_always_is():
    game, chances = Game(seed=0), np.full((4, 52), 1e-4)
    card, seat = game.view().unseen[0], (game.player + 1) % 4
    chances[:, card] = np.arange(4) == seat
    assert all(card in world.hands[seat] for world in Games([game]).sample(0, 50, chances))


@pytest.mark.parametrize("first", [0, np.array([1, 2, 3])])
def test_a_line_up_plays_a_copy_out_in_playing_order_from_the_first_seat(first):
    agents = [make("greedy"), First(), BatchAgent(lambda _, masks: masks.argmax(axis=1)), Last()]
    games = Games(random_game(seed, actions=5 * seed) for seed in range(3))
    scores = games.play_out(agents, first=first)
    for row, game in enumerate(games):
        assert not game.is_over
        while not game.is_over:
            place = (game.player - np.broadcast_to(first, 3)[row]) % 4
            game.step(agents[place].act(game.view()))
        assert scores[row].tolist() == game.scores


@pytest.mark.parametrize("agent", ["random", Dicer(), {"random": 1, "greedy": 1}], ids=type)
def test_luck_depends_on_the_seed_and_the_rows_number_alone(agent):
    games = Games.dealt(1, seed=0)[[0] * 20]
    scores = games.play_out(agent, seed=1)
    assert len(np.unique(scores, axis=0)) > 5
    assert same(games[:7].play_out(agent, seed=1), scores[:7])
    assert not same(games.play_out(agent, seed=2), scores)
    assert same(*(games.play_out(agent, np.random.default_rng(0)) for _ in range(2)))


def test_an_empty_selection_does_all_that_others_do():
    none = Games.dealt(3, seed=0)[[]]
    none.step(np.zeros(0, np.uint64))
    assert none.observe(encoding="menu", features=True)[1].shape == (0, 6)
    assert none.sample(0, 2, "expert").play_out(First()).shape == (0, 4)
