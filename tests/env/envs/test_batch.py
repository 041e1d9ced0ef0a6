"""`BatchEnv`, with every seat played by the caller and with opponents."""

import copy

import numpy as np
import pytest

import redpoint_agents
from arena_bots import First, Last, PlainGreedy, first_of_masks
from positions import EACH_RULE, Dicer, lowest_legal, random_steps, same
from redpoint_env import AgentError, BatchAgent, BatchEnv, Card, Rules, Timestep, redpoint_v0
from redpoint_env.core.rules.state import DEAL


def run(batch, steps=40, step=None):
    """The timesteps of playing the lowest legal card."""
    made = [batch.reset() if step is None else step]
    for _ in range(steps):
        made.append(batch.step(lowest_legal(made[-1].action_mask)))
    return made


def first_rows(steps, rows):
    return [[array[:rows] for array in step] for step in steps]


@pytest.mark.parametrize("rules", EACH_RULE, ids=str)
@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
def test_row_zero_is_the_aec_environment_reset_in_the_step_that_ends_it(rules, reward):
    env, ends = redpoint_v0.env(rules, reward=reward), 0
    env.reset(seed=0)
    for step in run(BatchEnv(2, seed=0, rules=rules, reward=reward), steps=80):
        assert np.allclose(step.rewards[0], list(env.rewards.values()), atol=1e-4)
        assert step.terminated[0] == env.game.is_over
        if step.terminated[0]:
            env.reset()
            ends += 1
        assert env.agent_selection == f"player_{step.player[0]}"
        assert (step.observation[0] == env.last()[0]["observation"]).all()
        assert (step.action_mask[0] == env.last()[0]["action_mask"]).all()
        env.step(lowest_legal(step.action_mask[0]))
    assert ends


@pytest.mark.parametrize("opponents", [None, "greedy"])
@pytest.mark.parametrize("reward", ["final", "dense"])
def test_every_row_is_paid_its_own_settlement_when_many_end_at_once(opponents, reward):
    batch, greedy = (
        BatchEnv(40, 0, reward=reward, opponents=opponents),
        redpoint_agents.make("greedy"),
    )
    step, paid, most = batch.reset(), np.zeros((40, 4)), 0
    for _ in range(35):
        games, movers = [batch.game(row) for row in range(40)], step.player
        actions = lowest_legal(step.action_mask)
        step = batch.step(actions)
        paid += step.rewards
        most = max(most, step.terminated.sum())
        for row in np.flatnonzero(step.terminated):
            games[row].step(actions[row])
            while not games[row].is_over:
                games[row].step(greedy.act(games[row].view()))
            assert paid[row, movers[row]] == games[row].scores[movers[row]]
            paid[row] = 0
    assert most > 2


def test_a_timestep_has_the_documented_shapes_and_types():
    step = BatchEnv(5, rules=Rules(players=3)).reset()
    assert [(array.shape, array.dtype) for array in step] == [
        ((5, 736), np.int8),
        ((5, 52), np.int8),
        ((5,), np.int8),
        ((5, 3), np.float32),
        ((5,), bool),
    ]


def test_a_deal_and_its_seating_fit_in_264_bytes():
    batch = BatchEnv(100, opponents="greedy")
    batch.reset()
    arrays = (
        batch._games.raw,
        batch._rows.ledgers,
        batch._rows.menus,
        batch._rows.legal,
        batch.driver.lineups,
        batch.driver.rng_keys,
    )
    assert sum(array.nbytes for array in arrays) <= 264 * 100
    assert DEAL.itemsize == sum(DEAL[name].itemsize for name in DEAL.names), "views have no padding"


@pytest.mark.parametrize(
    "opponents", [None, "random", {"greedy": 1, "random": 2}, Dicer()], ids=lambda o: str(o)[:12]
)
def test_a_seed_gives_the_same_deals_for_any_thread_count_and_batch_size(opponents):
    def steps(size, threads):
        extras = {"history": True, "features": True, "reward": "dense"}
        return run(BatchEnv(size, seed=0, threads=threads, opponents=opponents, **extras), 32)

    alone = steps(7, 1)
    assert same(alone, steps(7, 3))
    assert same(first_rows(alone, 2), first_rows(steps(2, 16), 2))
    assert len({row.tobytes() for row in alone[0].observation}) == 7


def test_a_batch_too_large_for_one_chunk_plays_the_same_on_any_threads():
    first, second = (run(BatchEnv(4500, 0, threads=n, opponents="random"), 8)[-1] for n in (1, 4))
    assert same(first, second)


def test_a_seed_restarts_the_deals_and_no_seed_goes_on():
    batch = BatchEnv(4, seed=0, opponents="random")
    first = run(batch, 5)
    assert not same(first[0], batch.reset())
    assert same(first, run(batch, 5, batch.reset(seed=0)))
    assert not same(BatchEnv(4).reset(), BatchEnv(4).reset())


def test_random_actions_are_legal_and_even():
    batch = BatchEnv(6000, seed=0)
    masks, actions = batch.reset().action_mask, batch.random_actions()
    assert masks[np.arange(6000), actions].all()
    places = masks.cumsum(axis=1)[np.arange(6000), actions] - 1
    assert np.abs(np.bincount(places) - 1000).max() < 120


@pytest.mark.parametrize("opponents", [None, "greedy"])
def test_arrays_are_reused_only_when_passed_as_out(opponents):
    def make():
        return BatchEnv(3, seed=0, opponents=opponents, history=True, features=True)

    fresh, batch = run(make()), make()
    out = Timestep(*(np.full_like(array, 77) for array in fresh[0]))
    assert batch.reset(out=out) is out
    for expected in fresh:
        assert same(out, expected)
        actions = lowest_legal(out.action_mask)
        for array in out:
            array[:] = 77  # Neither read, nor left in place.
        assert batch.step(actions, out=out) is out


def test_buffers_that_do_not_fit_are_refused_before_any_row_moves():
    batch = BatchEnv(4, seed=0)
    step = batch.reset()
    before, frozen = batch._games.raw.tobytes(), step.observation.copy()
    frozen.flags.writeable = False
    wrong = (step.observation[:3], np.asfortranarray(step.observation), frozen, frozen * 1.0)
    for observation in wrong:
        with pytest.raises(ValueError, match=r"out\.observation must be"):
            batch.step(batch.random_actions(), out=step._replace(observation=observation))
    assert batch._games.raw.tobytes() == before


@pytest.mark.parametrize("opponents", [None, "greedy"])
@pytest.mark.parametrize("bad", ["illegal", 52, -1, 64, 1 << 40, 1 << 70, 0.5, None, True], ids=str)
def test_a_bad_action_is_named_with_its_row_and_no_row_changes(bad, opponents):
    batch = BatchEnv(4, seed=0, opponents=opponents, threads=2)
    actions, view = lowest_legal(batch.reset().action_mask).tolist(), batch.game(3).view()
    before = batch._games.raw.tobytes()
    actions[3] = view.unseen[0] if bad == "illegal" else bad
    named = view.unseen[0].symbol if bad == "illegal" else str(bad)
    legal = " ".join(card.symbol for card in view.legal_actions)
    with pytest.raises((ValueError, TypeError), match=f"^row 3: .*{named}.*legal cards: {legal}$"):
        batch.step(actions)
    assert batch._games.raw.tobytes() == before


@pytest.mark.parametrize(
    "actions", [3, None, [1, 2], np.zeros((4, 2), int), [1, 2, 3, [4]]], ids=str
)
def test_actions_of_the_wrong_shape_are_refused(actions):
    batch = BatchEnv(4, seed=0)
    batch.reset()
    with pytest.raises(ValueError, match=r"must have shape \(4,\)"):
        batch.step(actions)


def test_actions_may_be_any_integer_array_or_a_list_of_cards():
    expected = run(BatchEnv(4, seed=0), 1)
    cards = lowest_legal(expected[0].action_mask)
    for actions in (
        cards.astype(np.uint8),
        np.repeat(cards, 2)[::2],
        cards[:, None],
        list(map(Card, cards)),
    ):
        batch = BatchEnv(4, seed=0)
        batch.reset()
        assert same(batch.step(actions), expected[1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"num_envs": 0}, "num_envs must be from 1 to"),
        ({"num_envs": 10**12}, "num_envs must be from 1 to 10000000"),
        ({"threads": 0}, "threads must be at least 1"),
        ({"seat": 1}, "need opponents"),
        ({"seat": 4, "opponents": "greedy"}, "seat must be from 0 to 3"),
        ({"opponents": "gready"}, "greedy"),
        ({"opponents": ["greedy"] * 2}, "names 3 opponents, not 2"),
        ({"opponents": {"greedy": 0}}, "weights of 0 or more"),
        ({"opponents": {"greedy": float("nan")}}, "weights of 0 or more"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        BatchEnv(**{"num_envs": 2, **arguments})


def test_a_step_needs_a_reset_first():
    with pytest.raises(ValueError, match=r"call reset\(\)"):
        BatchEnv(1).step([0])


@pytest.mark.parametrize("opponents", [None, "random", Dicer(), BatchAgent(first_of_masks)])
def test_a_copy_made_mid_deal_plays_on_alike(opponents):
    batch = BatchEnv(3, seed=0, opponents=opponents)
    step = run(batch, 3)[-1]
    twin = copy.deepcopy(batch)
    assert same(run(batch, 12, step), run(twin, 12, step))


def test_the_callers_seat_rotates_with_each_deal_unless_it_is_fixed():
    steps = run(BatchEnv(4, seed=0, opponents="greedy"))
    deals = np.cumsum([step.terminated for step in steps], axis=0)
    assert same([step.player for step in steps], (np.arange(4) + deals) % 4)
    assert all((s.player == 2).all() for s in run(BatchEnv(4, seed=0, opponents="greedy", seat=2)))


def test_compiled_plain_and_batched_opponents_play_the_same_game():
    def steps(opponents):
        return run(BatchEnv(3, seed=0, opponents=opponents, reward="dense"), 16)

    assert same(steps("greedy"), steps(PlainGreedy()))
    assert same(steps(First()), steps(BatchAgent(first_of_masks)))


def cards_played(batch, row):
    """For each seat after the caller's: whether it played only lowest, or only highest, cards."""
    game, kinds = batch.game(row), []
    for places in (1, 2, 3):
        seat = (game.player + places) % 4
        played = [move.card for move in game.history if move.seat == seat and not move.flipped]
        kinds.append("low" if played[-1] < game.hands[seat][0] else "high")
    return kinds


def test_a_line_up_sits_in_playing_order_after_the_caller():
    batch = BatchEnv(4, seed=0, opponents=[First(), Last(), Last()])
    run(batch, 3)
    assert [cards_played(batch, row) for row in range(4)] == [["low", "high", "high"]] * 4


def test_a_mix_is_drawn_for_each_deal_by_its_weights():
    batch = BatchEnv(4000, seed=0, opponents={"greedy": 3, "random": 1})
    step = batch.reset()
    first = batch.driver.lineups.max(axis=1)
    run(batch, 12, step)
    assert first.mean() == pytest.approx(0.25, abs=0.03)
    assert (first != batch.driver.lineups.max(axis=1)).mean() == pytest.approx(0.375, abs=0.03)


def test_opponents_can_be_swapped_mid_deal():
    batch = BatchEnv(4, seed=0, opponents="greedy")
    step = batch.reset()
    with pytest.raises(ValueError, match="nobody"):
        batch.set_opponents("nobody")
    batch.set_opponents(Last())
    run(batch, 3, step)
    assert [cards_played(batch, row) for row in range(4)] == [["high"] * 3] * 4


def test_each_seat_has_its_own_bot_which_is_reset_before_each_game():
    class Watcher:
        def reset(self, rng):
            self.seen, self.number = [], rng.integers(1 << 60)
            games.append(self.seen)
            numbers.append(self.number)

        def act(self, view):
            self.seen.append((view.seat, view.opening_table))
            return view.legal_actions[0]

    games, numbers = [], []
    run(BatchEnv(3, seed=0, opponents=Watcher()), 20)
    assert len(games) > 18
    assert all(len(set(seen)) == 1 for seen in games)
    assert len(set(numbers)) == len(numbers)


def test_a_recurrent_opponent_keeps_a_state_for_each_seat_of_each_game():
    def count_plays(observations, masks, plays):
        assert same(plays, 6 - observations[:, :52].sum(axis=1))
        calls.append(len(plays))
        choosing_target = observations[:, 156:208].any(axis=1)
        return lowest_legal(masks), plays + ~choosing_target

    calls = []
    run(BatchEnv(8, seed=0, opponents=BatchAgent(count_plays, initial_state=0)), 20)
    assert max(calls) > 4


def test_skip_forced_leaves_the_caller_only_real_choices():
    steps = run(BatchEnv(32, seed=0, opponents="greedy", skip_forced=True))
    assert all((step.action_mask.sum(axis=1) > 1).all() for step in steps)


def test_dense_rewards_before_the_first_move_reach_the_first_step():
    def totals(reward):
        steps = run(BatchEnv(16, seed=0, opponents="greedy", seat=0, reward=reward), 14)[1:]
        ended = np.cumsum([step.terminated for step in steps], axis=0)
        in_first_deal = ended - [step.terminated for step in steps] == 0
        return (np.array([step.rewards[:, 0] for step in steps]) * in_first_deal).sum(axis=0)

    assert np.allclose(totals("dense"), totals("final"))


def test_an_opponent_that_fails_is_named_and_no_row_or_state_has_moved():
    def flaky(observations, masks, calls):
        if failing and observations[:, :52].sum(axis=1).min() < 5:
            return np.full(len(masks), 52), calls
        return [
            np.flatnonzero(m)[n % m.sum()] for m, n in zip(masks, calls, strict=True)
        ], calls + 1

    def make():
        return BatchEnv(4, seed=0, opponents=BatchAgent(flaky, initial_state=0))

    failing = False
    expected, batch = run(make(), 8), make()
    step, failing, failures = batch.reset(), True, 0
    for following in expected[1:]:
        try:
            step = batch.step(lowest_legal(step.action_mask))
        except AgentError as error:
            assert str(error).startswith(f"row {error.row}: flaky chose badly: 52")  # noqa: PT017
            failing, failures = False, failures + 1
            step = batch.step(lowest_legal(step.action_mask))
        assert same(step, following)
    assert failures == 1


both_encodings = pytest.mark.parametrize("encoding", ["cards", "menu"])


@both_encodings
@pytest.mark.parametrize("opponents", [None, "greedy"])
def test_the_state_holds_the_hidden_cards_from_the_movers_seat(encoding, opponents):
    options = {"rules": "players=3", "encoding": encoding, "opponents": opponents}
    batch, plain = BatchEnv(3, 0, state=True, **options), BatchEnv(3, 0, **options)
    for step, without in zip(random_steps(batch), random_steps(plain), strict=True):
        assert (step.observation == without.observation).all()
        assert without.state is None
        for row, state in enumerate(step.state):
            game, part = batch.game(row), batch.state_layout.part
            hands = [tuple(np.flatnonzero(hand)) for hand in part(state, "hands")]
            assert hands == [*game.hands[game.player :], *game.hands[: game.player], ()]
            assert [part(state, "stock")[card] for card in game.stock] == [
                *range(1, game.stock_size + 1)
            ]


def test_a_batch_says_which_opponents_a_row_drew():
    ended = [
        (t.opponents[t.terminated], t.scores[t.terminated, 0])
        for t in random_steps(BatchEnv(400, 0, opponents={"counter": 3, "random": 1}, seat=0))
    ]
    drawn, scores = map(np.concatenate, zip(*ended, strict=True))
    assert drawn.mean() == pytest.approx(0.25, abs=0.04)
    assert scores[drawn == 0].mean() < -15 < -5 < scores[drawn == 1].mean()
