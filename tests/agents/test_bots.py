"""The built-in bots."""

import itertools
import pickle
import random

import numpy as np
import pytest

from positions import EACH_RULE, rigged, walk
from redpoint_agents import NAMES, make
from redpoint_env import Card, Game, Rules
from redpoint_env.compiler import compiled
from redpoint_env.seats.agents import CompiledAgent
from redpoint_training import evaluate

pytestmark = pytest.mark.filterwarnings("ignore::redpoint_agents.OtherRulesWarning")

HONEST = ["random", "greedy", "counter", "pimc:worlds=8", "ismcts:iterations=40"]
HONEST += ["expert:worlds=0", "expert:worlds=48"]


def decisions(rules, seeds=range(2)):
    for seed in seeds:
        yield from (game for game in walk(Game(rules, seed), seed) if not game.is_over)


def choice(name, game):
    return make(name).act(game.view()).name


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("name", [*HONEST, "oracle:lines=32"])
def test_a_bot_plays_and_values_legal_cards_under_every_rule(name, rules):
    bot = make(name)
    for game in decisions(rules):
        seen = game if bot.cheats else game.view()
        values = bot.values(seen)
        assert list(values) == game.legal_actions()
        assert np.isfinite(list(values.values())).all()
        assert bot.act(seen) in values


@pytest.mark.parametrize("name", ["greedy", "counter", "expert:worlds=0"])
def test_a_bot_without_chance_plays_the_card_it_values_most(name):
    bot = make(name)
    for game in decisions(Rules(), range(10)):
        values = bot.values(game.view())
        assert bot.act(game.view()) == max(values, key=values.get)


@pytest.mark.parametrize("name", [*HONEST, "peeker"])
def test_an_honest_bot_learns_nothing_even_if_handed_the_whole_game(name):
    """The built-in bots never look, so only `Peeker` shows that the cards are really hidden."""
    bot = Peeker() if name == "peeker" else make(name)
    for number, game in enumerate(decisions(Rules())):
        assert bot.values(game) == bot.values(game.view().sample(number))


class Peeker(CompiledAgent):
    """Values every card by what it can read of the next hand, the stock and the generator."""

    @staticmethod
    @compiled
    def policy(view, workspace):
        hidden = view.hands[(view.player + 1) % 4] + view.stock[22] + 1 + np.int64(view.rng)
        for card in range(52):
            workspace.values[card] = hidden
        return 0


def test_a_bot_that_looks_for_hidden_cards_finds_them_only_if_it_cheats():
    game, honest, cheat = Game(seed=0), Peeker(), Peeker()
    cheat.cheats = True
    assert set(honest.values(game).values()) == {0}
    assert set(cheat.values(game).values()) != {0}


def test_only_the_oracle_cheats_and_it_refuses_a_view():
    assert [name for name in NAMES if make(name).cheats] == ["oracle"]
    with pytest.raises(TypeError, match="oracle cheats"):
        make("oracle").act(Game(seed=0).view())


def test_a_bot_refuses_to_move_off_turn():
    game = Game(seed=0)
    with pytest.raises(ValueError, match="not this seat's move"):
        make("counter").act(game.view((game.player + 1) % 4))


def test_random_draws_evenly():
    bot, view = make("random"), Game(seed=0).view()
    counts = np.bincount([view.legal_actions.index(bot.act(view)) for _ in range(3000)])
    assert len(counts) == 6
    assert np.abs(counts - 500).max() < 80


@pytest.mark.parametrize(
    ("hand", "table", "expected"),
    [
        ("9S KH 2S 3S 4S 6S", "AC KD QS JS", "9S"),  # 40 beats 20.
        ("5H 9S 2S 3S 4S 6S", "5D AS QS JS", "5H"),  # 10 and the double red five beat 30.
        ("KS 2H 3H 4H 6H 7H", "KC QS JS 10S", "KS"),  # A capture of nothing beats none.
        ("2H 7C 8S 4H 6H 9H", "KC QS JS 10S", "7C"),  # The least points, then the lowest card.
    ],
)
def test_greedy_is_the_yardstick_as_defined(hand, table, expected):
    assert choice("greedy", rigged([hand], table)) == expected


def test_greedy_never_declines_a_capture():
    game = rigged(["KS 2H 3H 4H 6H 7H"], "KC QS JS 10S", capture="optional")
    game.step("KS")
    assert choice("greedy", game) == "KC"


def test_counter_keeps_a_black_nine_for_the_aces():
    game = rigged(["9S 7C 2H 3H 4H 6H"], "KC QS JS 10S")
    values = make("counter").values(game.view())
    assert choice("counter", game) == "7C"
    assert values[Card("9S")] < values[Card("2H")]


def test_counter_releases_one_of_a_pair_that_nobody_else_can_match():
    game = rigged(["KH KD KS KC 7C 8C"], "QC QS JS 10S")
    assert choice("greedy", game) == "7C"
    assert choice("counter", game)[0] == "K"


def true_lead(view, first, second):
    """How much better one card is than another against `greedy`, by rejection sampling."""
    greedy, fits, leads = make("greedy"), {}, []

    def plays_as_greedy(world):
        replay = Game(deck=world.deck, leader=world.leader)
        for card in world.actions:
            if replay.player != view.seat and greedy.act(replay.view()) != card:
                return False
            replay.step(card)
        return True

    def score(world, card):
        world.step(card)
        while not world.is_over:
            world.step(greedy.act(world.view()))
        return world.scores[view.seat]

    for number in range(900):
        if number == 30 and len(leads) < 8:
            return None  # Too few worlds fit.
        world = view.sample(number)
        if world.hands not in fits:
            fits[world.hands] = plays_as_greedy(world)
        if fits[world.hands]:
            leads.append(score(world.copy(), first) - score(world, second))
    return np.mean(leads)


def test_the_experts_search_corrects_its_network_where_two_cards_are_close():
    network, search, greedy = make("expert:worlds=0"), make("expert"), make("greedy")
    errors = []
    for seed in itertools.count():
        game = Game(seed=seed)
        while game.turn < 19:
            game.step(greedy.act(game.view()))
        view = game.view()
        first, second = view.hand
        leads = [(v[first] - v[second]) for v in (bot.values(view) for bot in (network, search))]
        if abs(leads[0]) < 2 and (truth := true_lead(view, first, second)) is not None:
            errors.append(np.subtract(leads, truth))
        if len(errors) == 8:
            break
    network_error, search_error = np.abs(errors).mean(axis=0)
    assert search_error < 0.75 * network_error


def best_scores(game):
    """The scores with every card open and every player doing their best."""
    if game.is_over:
        return game.scores
    endings = []
    for card in game.legal_actions():
        after = game.copy()
        after.step(card)
        endings.append(best_scores(after))
    return max(endings, key=lambda scores: scores[game.player])


@pytest.mark.parametrize("name", ["pimc", "ismcts"])
def test_a_searcher_values_the_last_turns_exactly(name):
    late = (g for g in decisions(Rules(), range(60)) if g.turn >= 22 and len(g.legal_actions()) > 1)
    checked = 0
    for game in itertools.islice(late, 5):
        view = game.view()
        worlds = {(w.hands, w.stock): w for w in map(view.sample, range(100))}.values()
        for card, value in make(name).values(view).items():
            scores = []
            for world in map(Game.copy, worlds):
                world.step(card)
                scores.append(best_scores(world)[view.seat])
            assert value == pytest.approx(np.mean(scores))
            checked += 1
    assert checked


@pytest.mark.parametrize("name", ["pimc:worlds=4", "ismcts:iterations=4", "expert:worlds=4"])
def test_a_bot_repeats_from_its_generator_and_survives_pickling(name):
    def moves(bot):
        return [
            bot.act(game.view()) for game in decisions(Rules(), [random.Random(0).getrandbits(8)])
        ]

    bot = make(name)
    bot.reset(np.random.default_rng(1))
    twin = pickle.loads(pickle.dumps(bot))
    assert (twin.name, moves(twin)) == (bot.name, moves(bot))


@pytest.mark.parametrize(
    ("name", "vs", "deals", "least"),
    [
        ("greedy", "random", 500, 18),
        ("counter", "greedy", 5000, 2.0),
        ("pimc:worlds=64", "greedy", 400, 1.5),
        ("ismcts:iterations=64", "greedy", 400, 1.5),
        ("expert:worlds=0", "greedy", 5000, 3.7),
        ("expert:worlds=0", "counter", 2000, 1.0),
        ("oracle:lines=256", "greedy", 200, 10),
    ],
)
def test_a_bot_keeps_its_strength(name, vs, deals, least):
    result = evaluate(name, vs, deals, seed=0, workers=1)
    assert result.mean - result.ci95 > least
