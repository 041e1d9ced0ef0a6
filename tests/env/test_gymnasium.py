"""`RedPoint-v0` and its native vector form."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from arena_bots import First, Last
from positions import Dicer, lowest_legal, same
from redpoint_env import AgentError, BatchAgent, IllegalActionError, Rules
from redpoint_env.envs.errors import IllegalActionWarning
from redpoint_env.records import Record

unmasked = pytest.mark.filterwarnings("ignore::redpoint_env.IllegalActionWarning")


def make(**arguments):
    return gymnasium.make("RedPoint-v0", **arguments)


def finish(env):
    steps = []
    while not steps or not steps[-1][2]:
        steps.append(env.step(lowest_legal(env.get_wrapper_attr("action_masks")())))
    return steps


@unmasked
@pytest.mark.parametrize(
    "arguments",
    [{}, {"opponents": "random", "rules": Rules(players=3), "history": True, "features": True}],
    ids=["default", "everything"],
)
def test_it_passes_gymnasiums_check_env(arguments):
    check_env(make(**arguments).unwrapped, skip_render_check=bool(arguments))


@unmasked
def test_it_passes_stable_baselines_check_env():
    from stable_baselines3.common.env_checker import check_env

    check_env(make().unwrapped)


def test_the_seat_rotates_and_restarts_on_seeding_unless_it_is_fixed():
    env, fixed = make(), make(seat=2)
    seeds = (0, None, None, None, None, None, 5)
    assert [env.reset(seed=seed)[1]["seat"] for seed in seeds] == [0, 1, 2, 3, 0, 1, 0]
    assert {fixed.reset(seed=seed)[1]["seat"] for seed in seeds} == {2}


@pytest.mark.parametrize("reward", ["final", "dense"])
@pytest.mark.parametrize("skip_forced", [False, True])
def test_an_episodes_rewards_sum_to_the_learners_score(reward, skip_forced):
    env = make(reward=reward, skip_forced=skip_forced)
    for seed in (0, *[None] * 7):
        env.reset(seed=seed)
        steps, game, seat = finish(env), env.unwrapped.game, env.unwrapped.seat
        assert sum(step[1] for step in steps) == pytest.approx(game.scores[seat])
        info = steps[-1][-1]
        assert (info["points"], info["score"]) == (game.points[seat], game.scores[seat])
        assert all(same(s[0][104:156], s[-1]["action_mask"]) and not s[3] for s in steps)


def test_luck_cancelled_rewards_sum_to_the_score_less_a_constant_of_the_deal():
    constants, scores = set(), set()
    for play in range(6):
        env, rng, total = make(reward="luck_cancelled"), np.random.default_rng(play), 0
        _, info = env.reset(seed=3)
        while "score" not in info:
            _, reward, _, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
            total += reward
        constants.add(info["score"] - total)
        scores.add(info["score"])
    assert len(constants) == 1 < len(scores)


def test_an_illegal_card_is_replaced_counted_and_warned_about_once():
    env = make()
    env.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        steps = [env.step(env.unwrapped.view().unseen[0]) for _ in range(3)]
    assert [warning.category for warning in caught] == [IllegalActionWarning]
    assert [(step[2], step[-1]["illegal_actions"]) for step in steps] == [
        (False, count) for count in (1, 2, 3)
    ]
    assert env.reset()[1]["illegal_actions"] == 0


def test_raising_is_an_option_and_what_is_no_card_always_raises():
    strict, lenient = make(on_illegal="raise"), make()
    strict.reset(seed=0)
    lenient.reset(seed=0)
    view = strict.unwrapped.view()
    with pytest.raises(IllegalActionError, match="legal cards"):
        strict.step(view.unseen[0])
    for action in (52, -1, 0.5):
        with pytest.raises((ValueError, TypeError), match="legal cards"):
            lenient.step(action)
    assert strict.unwrapped.view() == lenient.unwrapped.view() == view


def test_a_finished_episode_takes_no_step():
    env = make()
    env.reset(seed=0)
    finish(env)
    with pytest.raises(ValueError, match=r"call reset\(\)"):
        env.step(0)


@pytest.mark.parametrize("opponents", ["random", Dicer()], ids=["compiled", "plain"])
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_mid_deal_plays_on_alike(duplicate, opponents):
    env = make(opponents=opponents).unwrapped
    env.step(lowest_legal(env.reset(seed=0)[1]["action_mask"]))
    twin = duplicate(env)
    assert same((finish(env), env.reset(), finish(env)), (finish(twin), twin.reset(), finish(twin)))


def test_swapped_opponents_play_from_their_next_move():
    env = make(opponents=First()).unwrapped
    env.step(lowest_legal(env.reset(seed=0, options={"leader": 0})[1]["action_mask"]))
    swapped_at = len(env.game.actions)
    env.set_opponents(Last())
    finish(env)
    positions = list(Record.from_game(env.game).positions())
    for bot, moves in ((First(), positions[:swapped_at]), (Last(), positions[swapped_at:])):
        theirs = [(bot.act(game.view()), card) for game, card in moves if game.player != env.seat]
        assert len(theirs) >= 3
        assert all(expected == card for expected, card in theirs)


@pytest.mark.parametrize("opponents", ["greedy", "random", Dicer()], ids=lambda o: str(o)[:12])
def test_the_native_vector_env_steps_as_gymnasiums_own_does_in_same_step_mode(opponents):
    arguments = {"opponents": opponents, "reward": "dense", "features": True}
    native = gymnasium.make_vec("RedPoint-v0", 1, **arguments)
    plain = gymnasium.vector.SyncVectorEnv(
        [lambda: make(**arguments)], autoreset_mode=AutoresetMode.SAME_STEP
    )
    assert type(native).__name__ == "RedPointVectorEnv"
    assert native.metadata["autoreset_mode"] == native.autoreset_mode == plain.autoreset_mode
    assert native.observation_space == plain.observation_space
    assert native.action_space == plain.action_space
    assert same(native.reset(seed=0), plain.reset(seed=0))
    ends = 0
    for _ in range(30):
        actions = lowest_legal(native.action_masks())
        ours, theirs = native.step(actions), plain.step(actions)
        for info in (ours[-1], theirs[-1]):
            info["final_obs"] = list(info.get("final_obs", []))
        assert same(ours, theirs)
        ends += ours[2].sum()
    assert ends > 2


@pytest.mark.skipif(
    tuple(map(int, gymnasium.__version__.split(".")[:2])) < (1, 4),
    reason="before Gymnasium 1.4, its wrapper ignores the autoreset mode",
)
def test_gymnasiums_episode_statistics_see_each_rows_score():
    env = gymnasium.make_vec("RedPoint-v0", 8, reward="dense")
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(env)
    _, info = env.reset(seed=0)
    ends = 0
    for _ in range(30):
        _, _, ended, _, info = env.step(lowest_legal(info["action_mask"]))
        if ended.any():
            assert np.allclose(info["episode"]["r"][ended], info["final_info"]["score"][ended])
            assert same([final is not None for final in info["final_obs"]], ended)
            ends += ended.sum()
    assert ends > 16


def test_a_vector_env_replaces_illegal_cards_row_by_row():
    env = gymnasium.make_vec("RedPoint-v0", 3)
    masks = env.reset(seed=0)[1]["action_mask"]
    actions = lowest_legal(masks)
    with pytest.raises(ValueError, match="row 2: 52 is not a card"):
        env.step([*actions[:2], 52])
    actions[1] = masks[1].argmin()
    with pytest.warns(IllegalActionWarning, match="row 1"):
        assert env.step(actions)[-1]["illegal_actions"].tolist() == [0, 1, 0]


def test_a_vector_env_refuses_options_that_it_would_ignore():
    env = gymnasium.make_vec("RedPoint-v0", 2)
    with pytest.raises(ValueError, match="reset_mask"):
        env.reset(options={"reset_mask": np.array([True, False])})


@pytest.mark.parametrize("reward", ["final", "dense", "luck_cancelled"])
def test_row_zero_of_a_vector_is_paid_as_the_single_environment_is(reward):
    env, envs = make(reward=reward), gymnasium.make_vec("RedPoint-v0", 2, reward=reward)
    for seed in (0, 1):  # The second reset comes in mid-deal.
        env.reset(seed=seed)
        info = envs.reset(seed=seed)[1]
        for _ in range(30):
            actions = info["action_mask"].argmax(axis=1)
            _, rewards, _, _, info = envs.step(actions)
            _, paid, terminated, _, _ = env.step(actions[0])
            assert rewards[0] == paid
            if terminated:
                env.reset()


@pytest.mark.parametrize("fault", [ZeroDivisionError, SystemExit])
def test_an_opponent_that_raises_is_named_and_the_step_is_undone_with_its_state(fault):
    def counting(observations, masks, calls):
        seen.append(int(calls[0]))
        if len(seen) == fatal:
            raise fault
        return lowest_legal(masks), calls + 1

    def first_step():
        env = make(opponents=BatchAgent(counting, initial_state=0)).unwrapped
        env.step(lowest_legal(env.reset(seed=0, options={"leader": 0})[1]["action_mask"]))
        seen.clear()
        return env

    seen, fatal = [], None
    finish(first_step())
    expected, env, fatal = seen.copy(), first_step(), 3
    view = env.view()
    with pytest.raises(AgentError, match=f"counting raised {fault.__name__}"):
        finish(env)
    assert env.view() == view
    seen, fatal = [], None
    finish(env)
    assert seen == expected
