"""The one-seat Gymnasium environment."""

import copy
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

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
        info, is_over = env.reset(seed=3)[1], False
        while not is_over:
            _, reward, is_over, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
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
def test_a_copy_made_mid_deal_plays_on_alike(opponents):
    env = make(opponents=opponents).unwrapped
    env.step(lowest_legal(env.reset(seed=0)[1]["action_mask"]))
    twin = copy.deepcopy(env)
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
    assert seen[-len(expected) + 2 :] == expected[2:], "two seats are first shown their past again"


def test_a_space_given_as_an_action_is_named():
    env = gymnasium.make("RedPoint-v1").unwrapped
    env.reset(seed=0)
    with pytest.raises(TypeError, match=r"Discrete\(6\) is no slot"):
        env.step(env.action_space)
