"""Worlds that follow from what some agents would have played."""

import random
import time

import numpy as np
import pytest

from positions import EACH_RULE, every_world, walk
from redpoint_agents import make
from redpoint_env import BatchAgent, Game, Games
from redpoint_env.position import parse_position
from redpoint_env.seats.players import as_player
from redpoint_env.seats.reading import belief, holdings
from redpoint_env.seats.reading.belief import Belief
from redpoint_env.seats.reading.holdings import Opponent
from redpoint_env.seats.reading.kinds import Kind
from redpoint_env.seats.reading.opponent_model import OpponentModel

NETWORK = "expert:worlds=0"
WORLDS = 10_000
KEY = np.uint64(1)
LOGITS = np.random.default_rng(0).normal(size=52)


class Highest:
    def act(self, view):
        return view.legal_actions[-1]


class Alternating:
    """Its lowest card and its highest in turn, which takes a memory."""

    def reset(self, rng):
        self.moves = 0

    def act(self, view):
        self.moves += 1
        return view.legal_actions[-(self.moves % 2)]


class Tossing:
    def reset(self, rng):
        self.rng = rng

    def act(self, view):
        return view.legal_actions[-1 if self.rng.random() < 0.9 else 0]


def by_logits(temperature):
    return BatchAgent.from_logits(lambda seen: np.tile(LOGITS, (len(seen), 1)), temperature)


def played(agent, rules, seed, turns):
    games, player = Games([Game(rules, seed)]), as_player(agent)
    rng_keys = np.array([seed], np.uint64)
    while games.turn[0] < turns:
        games.step(player.choose(games, rng_keys))
    return games[0]


def chance_of_move(agent, view, card, moves_before):
    """Worked out from the agent's own definition."""
    legal = view.legal_actions
    if isinstance(agent, Tossing):
        return 0.1 * (card == legal[0]) + 0.9 * (card == legal[-1])
    if isinstance(agent, Alternating):
        return float(card == legal[-((moves_before + 1) % 2)])
    if agent_temperature := getattr(agent, "temperature", 0):
        odds = {c: np.exp(value / agent_temperature) for c, value in agent.values(view).items()}
        return odds[card] / sum(odds.values())
    if getattr(agent, "name", "") == "random":
        return 1 / len(legal)
    epsilon = getattr(agent, "epsilon", 0)
    steady = make(agent.name.partition(":epsilon")[0]) if epsilon else agent
    return (1 - epsilon) * (steady.act(view) == card) + epsilon / len(legal)


def replayed(game, hands, stock):
    """The deal before its first move, had the hidden cards lain so."""
    hidden = [card for hand in game.hands for card in hand] + list(game.stock)
    swap = dict(zip(hidden, [card for hand in hands for card in hand] + list(stock), strict=True))
    return Game(game.rules, deck=[swap.get(card, card) for card in game.deck], leader=game.leader)


def exact_chances(game, priors):
    """Each world's chance, given a list of (agent, prior) for each opponent in playing order."""
    chances = {}
    for hands, stock in every_world(game):
        world, moves = replayed(game, hands, stock), {seat: [] for seat in range(len(hands))}
        for card in game.actions:
            moves[world.player].append((world.view(), card))
            world.step(card)
        chances[hands, stock] = 1.0
        for places, prior in enumerate(priors, 1):
            made = list(enumerate(moves[(game.player + places) % len(hands)]))
            chances[hands, stock] *= sum(
                weight * np.prod([chance_of_move(agent, *move, number) for number, move in made])
                for agent, weight in prior
            )
    total = sum(chances.values())
    return {world: chance / total for world, chance in chances.items()}


def distance(chances, others):
    return sum(abs(chances.get(w, 0) - others.get(w, 0)) for w in {*chances, *others}) / 2


def assert_follows_enumeration(game, opponents, priors, tolerance=0.015):
    """It returns how far reading is from drawing evenly."""
    exact = exact_chances(game, priors)
    worlds = Games([game]).sample(0, WORLDS, opponents=opponents)
    _, firsts, counts = np.unique(worlds.raw.view(f"V{worlds.raw.itemsize}"), True, False, True)
    drawn = {(w.hands, w.stock): n / WORLDS for w, n in zip(worlds[firsts], counts, strict=True)}
    assert drawn.keys() <= exact.keys()
    by_chance = sum(np.sqrt(chance / WORLDS) for chance in exact.values()) / 2
    assert distance(drawn, exact) < by_chance + tolerance
    return distance(exact, dict.fromkeys(exact, 1 / len(exact)))


@pytest.mark.parametrize(
    ("agent", "rules", "seed"),
    [
        (make("greedy"), "default", 0),
        (make("counter"), "players=3", 0),
        (make("counter:epsilon=0.2"), "players=2", 0),
        (make(NETWORK), "players=2", 0),
        (make(NETWORK), "capture=optional", 0),
        (make(NETWORK, temperature=1), "players=2,peek=false", 0),
        (make("random"), "players=2,capture=compulsory", 0),
        (by_logits(0), "players=3", 0),
        (by_logits(1), "players=2", 0),
        (Highest(), "default", 0),
        (Alternating(), "players=2", 0),
    ],
    ids=lambda each: getattr(each, "name", type(each).__name__ if hasattr(each, "act") else each),
)
def test_worlds_are_as_frequent_as_enumeration_says(agent, rules, seed, monkeypatch):
    monkeypatch.setattr(holdings, "_MOST_REPEATS", 2)
    game = played(agent, rules, seed, 21)
    priors = [[(agent, 1)]] * (game.rules.players - 1)
    assert assert_follows_enumeration(game, agent, priors) > 0.1


def test_a_bots_own_chance_is_estimated_by_asking_it_again(monkeypatch):
    monkeypatch.setattr(holdings, "_MOST_REPEATS", 100)
    game = played(Tossing(), "default", 0, 21)
    assert assert_follows_enumeration(game, Tossing(), [[(Tossing(), 1)]] * 3, 0.1) > 0.3


def test_a_mix_is_the_prior_over_each_opponents_kind():
    game = played("counter", "players=3", 0, 21)
    mix = {make("greedy:epsilon=0.1"): 3, make("counter:epsilon=0.1"): 1}
    assert assert_follows_enumeration(game, mix, [list(mix.items())] * 2) > 0.1


def test_a_line_up_is_in_playing_order_after_the_mover():
    game, lineup = Game("players=3", 0, leader=0), [make("greedy"), make("random")]
    while game.turn < 21:
        game.step(lineup[game.player // 2].act(game.view()))
    assert assert_follows_enumeration(game, lineup, [[(each, 1)] for each in lineup]) > 0.2


@pytest.mark.parametrize("agent", ["counter", "counter:epsilon=0.1", NETWORK])
def test_drawing_holdings_estimates_what_trying_them_all_gives(agent):
    game = played(agent, "players=2,peek=false", 1, 12)
    opponent = Opponent(game.view(), 1 - game.player)
    kind = Kind.of(as_player(agent))
    some = opponent.find_holdings(kind, 3000, KEY)
    every = opponent.find_holdings(kind, 40_000, KEY)
    assert (some.inclusion_chances < 1).any()
    assert (every.inclusion_chances == 1).all()

    def weights_by_card(found):
        return found.weights @ (found.holdings[:, None] >> np.arange(52) & 1)

    tolerance = 0.15 * every.weights.sum()
    assert weights_by_card(some) == pytest.approx(weights_by_card(every), abs=tolerance)


@pytest.mark.parametrize("opponents", ["counter", NETWORK, Highest()], ids=["0", "1", "2"])
def test_a_view_and_a_seed_give_the_same_worlds_whatever_the_real_deal(opponents, monkeypatch):
    monkeypatch.setattr(belief, "_FEWEST_QUERIES", 200)
    games = Games(played("counter", "players=3", seed, 7 + 9 * seed) for seed in range(2))
    others = games.sample(5)
    assert others.raw.tobytes() != games.raw.tobytes()
    first, second = (each.sample(0, 8, opponents=opponents) for each in (games, others))
    assert first.raw.tobytes() == second.raw.tobytes()


def test_a_seed_reaches_a_bot_that_draws_from_a_global_generator(monkeypatch):
    monkeypatch.setattr(holdings, "_MOST_REPEATS", 4)

    class Careless:
        def act(self, view):
            return random.choice(view.legal_actions[:2])

    games = Games([played("greedy", "default", 0, 21)])
    first, second = (games.sample(0, 50, opponents=Careless()) for _ in range(2))
    assert first.raw.tobytes() == second.raw.tobytes()


@pytest.mark.parametrize("options", [{"features": True}, {"history": True}], ids=str)
def test_a_network_with_a_memory_is_shown_just_what_it_saw(options):
    def hashing(observations, masks, state):
        state = state + observations.astype(int) @ np.arange(observations.shape[1])
        return (masks * (2 + np.sin(state[:, None] + np.arange(52)))).argmax(axis=1), state

    agent = BatchAgent(hashing, initial_state=np.array(0), **options)
    game = played(agent, "players=2", 0, 18)
    (world,) = Games([game]).sample(0, opponents=agent)
    assert (world.hands, world.stock[-1]) == (game.hands, game.stock[-1])


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_play_that_no_candidate_explains_still_gives_legal_worlds(rules, monkeypatch):
    monkeypatch.setattr(belief, "_FEWEST_QUERIES", 100)
    *positions, end = (game.copy() for game in walk(Game(rules, 0)))
    games = Games([*positions[::7], end])
    for row, world in enumerate(games.sample(0, 2, opponents="greedy")):
        game = games[row // 2]
        replay = Game(rules, deck=world.deck, leader=world.leader)
        for card in game.actions:
            replay.step(card)
        assert replay.view(game.player) == game.view()


def test_play_that_no_candidate_explains_gives_no_false_certainty():
    model = OpponentModel("greedy", Game("players=2").rules)
    for seed in range(6):
        game = played("random", "players=2", seed, 14)
        chances = Belief(model, game.view(), KEY, 2000).chances(KEY)[1 - game.player]
        assert chances[list(game.hands[1 - game.player])].min() > 0.05


def test_made_up_turns_are_no_evidence():
    view = parse_position(
        "hand AS 3H 9C JH KS / table 2H 4S 4D 7C 9S KD / pile0 5S 5D / pile2 2D 8C QS QH"
    )
    worlds = Games([view.sample(0)]).sample(0, 4000, opponents="greedy")
    held = (worlds.raw["hands"][:, 1:, None] >> np.array(view.unseen) & 1).mean(axis=0)
    even = np.array(view.hand_sizes[1:])[:, None] / len(view.unseen)
    assert np.abs(held - even).max() < 0.05


def test_the_real_hands_are_weighed_when_they_are_given():
    game = played(NETWORK, "players=2", 3, 12)
    believed = Belief(OpponentModel(NETWORK, game.rules, 1e-9), game.view(), KEY, 64, truth=game)
    assert game.hands in {world.hands for world in believed.worlds(KEY, 200).games}


def test_worlds_that_share_few_hands_have_a_variance_in_common():
    game = played("counter", "players=2", 0, 6)
    model = OpponentModel("counter", game.rules)
    other = 1 - game.player
    means, estimates = [], []
    for key in np.arange(60, dtype=np.uint64):
        believed = Belief(model, game.view(), key, 200)
        worlds = believed.worlds(key, 2000)
        results = np.log(worlds.games.raw["hands"][:, other])
        means.append(results.mean())
        estimates.append(believed.shared_variance(worlds, results))
    assert np.mean(estimates) == pytest.approx(np.var(means), rel=0.5)
    assert np.var(means) > 10 * results.var() / 2000


class Slow(Highest):
    def act(self, view):
        time.sleep(0.003)
        return super().act(view)


@pytest.mark.parametrize(
    ("opponents", "fault"),
    [
        ("pimc", "pimc searches.*expert:worlds=0"),
        ({"greedy": 1, "expert": 1}, "expert searches"),
        ("reader", "reader searches"),
        ("oracle", "oracle cheats"),
        (Slow(), "Slow takes over 2 ms a move.*counter"),
        (["greedy", "counter"], "names 3 opponents"),
    ],
)
def test_an_opponent_that_cannot_be_asked_is_refused(opponents, fault):
    with pytest.raises(ValueError, match=fault):
        Games.dealt(1, 0).sample(0, opponents=opponents)


def test_beliefs_and_opponents_do_not_go_together():
    with pytest.raises(ValueError, match="not both"):
        Games.dealt(1, 0).sample(0, 1, "expert", opponents="greedy")
