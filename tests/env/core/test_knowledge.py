"""Nothing that a seat is shown depends on what it cannot know; sampled deals fit what it does."""

import copy
import pickle
import random
from collections import Counter
from itertools import islice

import gymnasium
import numpy as np
import pytest

from positions import EACH_RULE, names, rigged, same, walk
from redpoint_env import BatchAgent, BatchEnv, Card, Game, Rules, View, redpoint_v0
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import lowest
from redpoint_env.core.rules.turn import legal_cards
from redpoint_env.seats.agents import CompiledAgent
from reference import EVERY_RULES, Referee, is_refused

EVERYTHING = {"history": True, "features": True}
WHOLE_MENU = EVERYTHING | {"encoding": "menu", "planes": True}
each_encoding = pytest.mark.parametrize("extras", [EVERYTHING, WHOLE_MENU], ids=["cards", "menu"])
FACTS = [name for name in dir(View) if isinstance(getattr(View, name), property)]


def replayed(rules, deck, leader, actions):
    game = Game(rules, deck=deck, leader=leader)
    for action in actions:
        game.step(action)
    return game


def reshuffled(game, seat, rng):
    """The same play from a deck whose cards unknown to a seat lie elsewhere.

    What the seat knows is worked out here from the rule sheet, not asked of the package.
    """
    rules, deck = game.rules, list(game.deck)
    known = {move.card for move in game.history} | {*deck[24:28], *game.hands[seat]}
    if rules.peek and game.order_of(seat) == rules.players - 1:
        known.add(deck[-1])
    places = [place for place, card in enumerate(deck) if card not in known]
    # Few decks fit compulsory capture, so each failure is followed by a gentler try.
    for swaps in (60, 60, 10, 10, 3, 3, 3, 1, 1, 1, 1, 1, 1, 0):
        other = deck.copy()
        for _ in range(swaps if places else 0):
            first, second = rng.choice(places), rng.choice(places)
            other[first], other[second] = other[second], other[first]
        try:
            return replayed(rules, other, game.leader, game.actions)
        except ValueError:
            continue


def pairs(rules, every):
    """(game, its twin, the seat that cannot tell them apart), for every leader and seat."""
    rng = random.Random(str(rules))
    for leader in range(rules.players):
        positions = walk(Game(rules, seed=rng.randrange(1 << 30), leader=leader))
        for game in islice(positions, rng.randrange(every), None, every):
            for seat in range(rules.players):
                yield game, reshuffled(game, seat, rng), seat


def told_by(view):
    hidden = () if view.is_over else ("scores", "settlement")
    facts = [getattr(view, name) for name in FACTS if name not in hidden]
    seen = [view.observation(**extras) for extras in (EVERYTHING, WHOLE_MENU)]
    shown = (seen, view.sample(0).raw.tobytes(), pickle.dumps(view))
    return repr(facts), str(view), hash(view), [view.gain(card) for card in view.hand], *shown


def check_views(rules, every):
    differing = 0
    for game, twin, seat in pairs(rules, every):
        assert game.view(seat) == twin.view(seat)
        assert same(told_by(game.view(seat)), told_by(twin.view(seat)))
        differing += game.deck != twin.deck
    return differing


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_a_view_and_the_deals_sampled_from_it_ignore_hidden_cards(rules):
    assert check_views(rules, every=7) > 3 * rules.players**2


def test_views_leak_nothing_under_mixed_house_rules():
    for values in random.Random(0).sample(EVERY_RULES, 12):
        assert check_views(Rules(**values), every=17) > 0


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("mask_in_info", [False, True])
@each_encoding
def test_the_aec_environment_shows_nothing_hidden(rules, mask_in_info, extras):
    env = redpoint_v0.env(rules, reward="dense", mask_in_info=mask_in_info, **extras)

    def shown(game, agent):
        env.reset(options={"deck": game.deck, "leader": game.leader})
        for action in game.actions:
            env.step(action)
        return env.observe(agent), env.infos[agent], env.rewards, env.view(agent)

    for game, twin, seat in pairs(rules, every=23):
        assert same(shown(game, f"player_{seat}"), shown(twin, f"player_{seat}"))


class Script:
    """Repeats the actions of a game, and then plays its lowest card."""

    def __init__(self, actions):
        self.actions = actions

    def act(self, view):
        return (*self.actions[len(view.actions) :], view.legal_actions[0])[0]


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@each_encoding
def test_the_gymnasium_environment_shows_nothing_hidden(rules, extras):
    def shown(game, seat):
        script = Script(game.actions)
        arguments = {"rules": rules, "seat": seat, "reward": "dense", "render_mode": "ansi"}
        env = gymnasium.make("RedPoint-v0", opponents=script, **arguments, **extras).unwrapped
        steps = [env.reset(seed=0, options={"deck": game.deck, "leader": game.leader})]
        while len(env.view().actions) < len(game.actions):
            steps.append(env.step(script.act(env.view())))
        return steps, env.action_masks(), env.view(), env.render()

    for game, twin, seat in pairs(rules, every=19):
        if seat == game.player:
            assert same(shown(game, seat), shown(twin, seat))


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("opponents", [None, "random"])
@each_encoding
def test_a_batch_shows_exactly_the_movers_view(rules, opponents, extras):
    batch = BatchEnv(36, seed=0, rules=rules, opponents=opponents, state=True, **extras)
    step, rng, leaders = batch.reset(), random.Random(0), set()
    for row in range(36):
        game = batch.game(row)
        view = reshuffled(game, game.player, rng).view()
        assert same(step.observation[row], view.observation(**extras))
        mask = (
            np.arange(rules.hand_size) < len(view.menu) if "planes" in extras else view.action_mask
        )
        assert same((step.action_mask[row], step.player[row]), (mask, view.seat))
        leaders.add(game.leader)
        step = batch.step(batch.random_actions())
    assert len(leaders) == rules.players


@compiled
def _pry(view, workspace):
    """Plays an illegal card if it is shown another hand, the stock or the generator."""
    for seat in range(4):
        if seat != view.player and view.hands[seat]:
            return -1
    if view.rng or (view.turn < 22 and view.stock[22] != -1):
        return -1
    return lowest(legal_cards(view))


class Prying(CompiledAgent):
    policy = staticmethod(_pry)


def test_a_compiled_opponent_is_shown_nothing_hidden_unless_it_says_that_it_cheats():
    batch = BatchEnv(16, seed=0, opponents=Prying())
    batch.reset()
    for _ in range(10):
        batch.step(batch.random_actions())
    cheat = Prying()
    cheat.cheats = True
    with pytest.raises(ValueError, match="illegal card"):
        BatchEnv(16, seed=0, opponents=cheat).reset()


def test_python_opponents_are_shown_their_own_view():
    views, observations = [], []

    class Keeper:
        def act(self, view):
            views.append(view)
            return view.legal_actions[0]

    def keep(observation, masks):
        observations.extend(observation)
        return masks.argmax(axis=1)

    for opponent in (Keeper(), BatchAgent(keep, **EVERYTHING)):
        batch = BatchEnv(1, seed=0, opponents=opponent)
        batch.reset()
        for _ in range(10):
            batch.step(batch.random_actions())
    assert all(type(view) is View and view.seat == view.player for view in views)
    assert len(views) > 20
    assert same(observations, [view.observation(**EVERYTHING) for view in views])


@pytest.mark.parametrize("leader", range(4))
def test_only_the_last_player_sees_the_bottom_card_and_flips_it_last(leader):
    game = Game(seed=0, leader=leader)
    bottom, last = game.stock[-1], (leader - 1) % 4
    assert [game.view(s).peek for s in range(4)] == [
        bottom if s == last else None for s in range(4)
    ]
    assert Game(Rules(peek=False), seed=0, leader=leader).view(last).peek is None
    *_, game = walk(game)
    assert game.history[-1][:3] == (last, bottom, True)
    assert game.view(last).peek is None


def test_views_are_immutable_hashable_and_equal_only_if_they_know_the_same():
    game = Game(seed=0)
    first = game.view()
    views = [game.view(seat) for game in walk(game) for seat in range(4)]
    assert len(set(views)) == len(views)
    assert first == Game(seed=0).view() == copy.deepcopy(first) == pickle.loads(pickle.dumps(first))
    assert first != Game(Rules(no_points_bonus=False), seed=0).view()
    for name in ("hand", "seat", "note"):
        with pytest.raises(AttributeError):
            setattr(first, name, 0)


def test_off_turn_a_seat_has_no_legal_actions():
    game = Game(seed=0, leader=0)
    assert game.view(1).legal_actions == ()
    assert not game.view(1).action_mask.any()
    with pytest.raises(ValueError, match="seat must be from 0 to 3"):
        game.view(-1)


def test_a_view_tells_worth_matches_and_gain():
    view = rigged(["5H 9S KS"], "5D AC AH 2S").view()
    assert (names(view.matches("9S")), view.matches("KS")) == ("AH AC", ())
    assert [view.gain(card) for card in ("5H", "9S", "KS")] == [40, 40, 0]
    assert (view.worth("AC"), Game(Rules(players=3)).view().worth("AC")) == (40, 0)


@pytest.mark.parametrize("rules", [*EACH_RULE, Rules(capture="compulsory", players=2)], ids=str)
def test_a_sampled_deal_is_one_that_the_reference_could_have_played(rules):
    rng = np.random.default_rng(0)
    for game in islice(walk(Game(rules, seed=5)), 0, None, 2):
        view = game.view(int(rng.integers(rules.players)))
        world = view.sample(rng)
        deck = [card.name for card in world.deck]
        assert world.view(view.seat) == view
        assert len(set(deck)) == 52
        assert not is_refused(deck, vars(rules))
        referee = Referee(deck, game.leader, vars(rules))
        for action in game.actions:
            assert action.name in referee.legal_actions()
            referee.step(action.name)


@pytest.mark.parametrize(("redeal", "possible"), [("standard", False), ("four_only", True)])
def test_sampled_hands_are_worthless_only_where_the_rules_would_keep_them(redeal, possible):
    view = rigged(["AS AC AH AD 2H 2D"], "3H 3D 4H 4D", redeal=redeal).view()
    hands = [hand for seed in range(200) for hand in view.sample(seed).hands]
    assert any(not any(card.points for card in hand) for hand in hands) == possible


@pytest.mark.parametrize("capture", ["if_matching", "compulsory"])
def test_sampled_deals_are_even_over_all_that_fit(capture):
    """Near the end so few deals fit that each is drawn many times."""
    rules, rng = Rules(capture=capture), random.Random(0)
    game = next(game for game in walk(Game(rules, seed=2)) if game.turn == 21)
    fitting = {reshuffled(game, game.player, rng).deck for _ in range(3)}
    drawn = Counter(game.view().sample(seed).deck for seed in range(3000))
    assert fitting <= set(drawn)
    expected = 3000 / len(drawn)
    assert len(drawn) > 20
    assert sum((n - expected) ** 2 / expected for n in drawn.values()) < 1.5 * len(drawn)


def test_sampled_deals_keep_the_peek_and_vary_the_rest():
    view = Game(seed=0, leader=0).view(3)
    stocks = [view.sample(seed).stock for seed in range(20)]
    assert {stock[-1] for stock in stocks} == {Card(view.peek)}
    assert len(set(stocks)) == 20
