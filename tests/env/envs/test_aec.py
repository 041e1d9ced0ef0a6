"""The PettingZoo environment, and the observation that every environment shares."""

import copy
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from positions import EACH_RULE, lowest_legal, rigged_deck, same, walk
from redpoint_env import FEATURE_NAMES, BatchEnv, Card, Game, Layout, Rules, redpoint_v0


def started(seed=0, **arguments):
    env = redpoint_v0.env(**arguments)
    env.reset(seed=seed)
    return env


def finish(env):
    """Play the lowest card to the end; return each agent with what `last` told it."""
    steps = []
    for agent in env.agent_iter():
        observation, _, terminated, _, _ = step = env.last()
        steps.append((agent, *step))
        env.step(None if terminated else lowest_legal(observation["action_mask"]))
    return steps


@pytest.mark.filterwarnings("ignore::UserWarning")  # It advises every masked game against Dict.
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"mask_in_info": True},
        {"rules": Rules(players=2, capture="optional"), "reward": "dense", "history": True},
        {"rules": Rules(players=3), "reward": "luck_cancelled", "features": True},
    ],
    ids=str,
)
def test_it_passes_pettingzoos_api_test(arguments):
    api_test(redpoint_v0.env(**arguments), num_cycles=60)


def test_it_passes_pettingzoos_seed_test():
    seed_test(redpoint_v0.raw_env, num_cycles=60)


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_one_seed_gives_one_deal_in_game_aec_and_row_zero(rules):
    env, game, batch = started(7, rules=rules), Game(rules, seed=7), BatchEnv(3, 7, rules=rules)
    assert same(batch.reset().observation[0], game.view().observation())
    assert same(env.last()[0]["observation"], game.view().observation())
    assert env.game.deck == game.deck == batch.game(0).deck


def test_without_a_seed_the_stream_of_deals_goes_on_whatever_was_played():
    played, skipped = started(), started()
    first = played.game.deck
    finish(played)
    played.reset()
    skipped.reset()
    assert played.game.deck == skipped.game.deck != first


def test_a_deck_is_led_by_seat_zero_unless_told_and_unknown_options_pass():
    env = redpoint_v0.env()
    env.reset(options={"deck": rigged_deck(["AH"]), "options": 1})
    assert (env.agent_selection, Card("AH") in env.view().hand) == ("player_0", True)
    env.reset(options={"deck": rigged_deck(["AH"]), "leader": 2})
    assert (env.agent_selection, Card("AH") in env.view().hand) == ("player_2", True)


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("reward", ["final", "dense"])
def test_rewards_sum_to_the_settlement(rules, reward):
    for seed in range(4):
        env = started(seed, rules=rules, reward=reward)
        steps = finish(env)
        for seat, agent in enumerate(env.possible_agents):
            own = [step for step in steps if step[0] == agent]
            paid, score = [step[2] for step in own], env.game.scores[seat]
            assert sum(paid) == pytest.approx(score)
            assert paid[0] == 0, "what falls before the first move is carried into it"
            assert any(paid[:-1]) == (reward == "dense")
            assert own[-1][-1] == {"points": env.game.points[seat], "score": score}


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
def test_the_observation_says_what_the_view_does_counted_from_the_observer(rules):
    players, layout = rules.players, Layout(players=rules.players, history=True, features=True)
    space = layout.space()
    for game in walk(Game(rules, seed=11)):
        view = game.view((game.turn * game.turn + game.leader) % players)
        observation, moves = view.observation(history=True, features=True), view.history
        assert observation.dtype == np.int8
        assert space.contains(observation)
        part = {name: layout.part(observation, name) for name in layout.slices}
        seats = [(view.seat + places) % players for places in range(players)]
        laid = [m for m in moves if not m.captured and m.card != view.pending]
        planes = {
            "hand": [view.hand],
            "table": [view.table],
            "legal": [view.legal_actions],
            "pending": [{view.pending} - {None}],
            "peek": [{view.peek} - {None}],
            "flipped": [[move.card for move in moves if move.flipped]],
            "laid": [[move.card for move in laid if move.seat == seat] for seat in seats],
            "taken": [view.piles[seat] for seat in seats],
        }
        for name, sets in planes.items():
            found = [set(np.flatnonzero(plane)) for plane in part[name].reshape(-1, 52)]
            assert found == [set(cards) for cards in sets] + [set()] * (len(found) - len(sets))
        five = 0 if view.double_red_five is None else seats.index(view.double_red_five) + 1
        scalars = ("players", "order", "turn", "to_move", "stock_size", "double_red_five")
        expected = [players, view.order, view.turn, seats.index(view.player), view.stock_size, five]
        assert [part[name] for name in scalars] == expected
        rows = [[seats.index(m.seat) + 1, m.card + 1, min(m.captured or [-1]) + 1] for m in moves]
        assert part["history"].tolist() == rows + [[0, 0, 0]] * (48 - len(rows))
        cards = part["features"][:, FEATURE_NAMES.index("card")]
        assert (cards[cards > 0] - 1).tolist() == list(view.legal_actions)
        assert not part["features"][len(view.legal_actions) :].any()


def test_the_observation_is_the_same_from_every_seat_of_the_same_order():
    games = [walk(Game(seed=0, leader=leader)) for leader in range(4)]
    for turned in zip(*games, strict=True):
        first, *others = (game.view().observation(history=True, features=True) for game in turned)
        assert all(same(first, other) for other in others)


def test_the_state_holds_every_hand_and_the_order_of_the_stock():
    env = started()
    env.step(env.view().legal_actions[0])
    state, game = env.state(), env.game
    assert env.state_space.contains(state)
    hands, stock = state[736:-52].reshape(4, 52), state[-52:]
    assert tuple(tuple(np.flatnonzero(hand)) for hand in hands) == game.hands
    assert stock[list(game.stock)].tolist() == list(range(1, len(game.stock) + 1))
    assert np.count_nonzero(stock) == len(game.stock)


def test_later_calls_leave_what_was_returned_alone():
    env = started(reward="dense")
    kept = (env.last(), env.state(), env.observe("player_0"))
    snapshot = copy.deepcopy(kept)
    finish(env)
    env.reset()
    assert same(kept, snapshot)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_deal_plays_on_alike(duplicate):
    env = started(reward="dense", rules=Rules(players=3))
    for _ in range(5):
        env.step(env.view().legal_actions[-1])
    twin = duplicate(env)
    assert same(finish(env), finish(twin))
    env.reset()
    twin.reset()
    assert (env.game.deck == twin.game.deck) == (duplicate is copy.deepcopy)


def test_agent_iter_stops_at_its_limit():
    env = started()
    assert list(env.agent_iter(max_iter=3)) == [env.agent_selection] * 3


def test_it_renders_as_text(capsys):
    text = started(render_mode="ansi").render()
    assert all(card.symbol in text for card in Game(seed=0).table)
    started(render_mode="human")
    assert capsys.readouterr().out.strip() == text


@pytest.mark.parametrize("action", ["illegal", 52, -1, 1.5, None, np.zeros(2, int)], ids=str)
def test_a_bad_action_lists_the_legal_cards_and_changes_nothing(action):
    env = started(reward="dense")
    for _ in range(8):
        env.step(env.view().legal_actions[0])
    before = pickle.dumps(env)
    with pytest.raises((ValueError, TypeError), match=env.view().legal_actions[0].symbol):
        env.step(env.view().unseen[0] if isinstance(action, str) else action)
    assert pickle.dumps(env) == before


def test_a_refused_reset_keeps_the_deal_in_play():
    env = started()
    before = pickle.dumps(env)
    for options in ({"deck": ["AS"]}, {"leader": 9}, "deck"):
        with pytest.raises((ValueError, TypeError)):
            env.reset(options=options)
    assert pickle.dumps(env) == before


def test_it_says_when_a_reset_is_needed():
    env = redpoint_v0.env()
    for call in (env.last, env.state, env.agent_iter, lambda: env.step(0)):
        with pytest.raises(ValueError, match=r"call reset\(\)"):
            call()
    env.reset(seed=0)
    while not env.game.is_over:
        env.step(env.view().legal_actions[0])
    with pytest.raises(ValueError, match="must step with None"):
        env.step(0)
    finish(env)
    with pytest.raises(ValueError, match=r"call reset\(\)"):
        env.step(None)


@pytest.mark.parametrize(
    "arguments", [{"reward": "sparse"}, {"render_mode": "svg"}, {"history": 1}, {"rules": "x"}]
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises((ValueError, TypeError), match=next(iter(arguments))[:4]):
        redpoint_v0.env(**arguments)


def test_an_unknown_agent_gets_the_known_ones():
    with pytest.raises(ValueError, match=r"known: player_0, player_1, player_2$"):
        started(rules=Rules(players=3)).observe("player_3")
