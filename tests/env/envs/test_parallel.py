"""PettingZoo's parallel interface."""

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

from positions import same
from redpoint_env import (
    IllegalActionError,
    IllegalActionWarning,
    ResetNeededError,
    redpoint_v0,
    redpoint_v1,
)

versions = pytest.mark.parametrize("version", [redpoint_v0, redpoint_v1])


@versions
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{}, {"mask_in_info": False, "rules": "players=3"}])
def test_it_passes_pettingzoos_own_tests(version, options):
    parallel_api_test(version.parallel_env(**options), 100)
    parallel_seed_test(lambda: version.parallel_env(**options))


@pytest.mark.skipif(not hasattr(pettingzoo, "register"), reason="older releases have no registry")
@pytest.mark.parametrize("version", [0, 1])
def test_it_is_registered(version):
    env = pettingzoo.make("parallel", f"redpoint-v{version}")
    assert env.metadata["name"] == f"redpoint_v{version}"


@versions
@pytest.mark.parametrize("reward", ["final", "dense"])
def test_only_the_movers_action_counts_and_no_mask_is_empty(version, reward):
    env, table = version.parallel_env(reward=reward), version.env(reward=reward)
    (seen, infos), rng, totals = env.reset(seed=3), np.random.default_rng(0), np.zeros(4)
    table.reset(seed=3)
    while env.agents:
        mover, actions = table.agent_selection, dict.fromkeys(env.agents, "ignored")
        assert [agent for agent in infos if infos[agent]["to_move"]] == [mover]
        assert same(seen, {agent: table.observe(agent)["observation"] for agent in env.agents})
        actions[mover] = rng.choice(np.flatnonzero(infos[mover]["action_mask"]), size=1)
        table.step(actions[mover])
        seen, rewards, ended, _, infos = env.step(actions)
        totals += list(rewards.values())
        assert all(info["action_mask"].any() for info in infos.values())
    assert all(ended.values())
    assert totals.tolist() == [info["score"] for info in infos.values()] == table.game.scores
    with pytest.raises(ResetNeededError):
        env.step(actions)


def test_an_illegal_action_is_replaced_and_counted_or_else_raised():
    lenient, strict = (redpoint_v0.parallel_env(on_illegal=how) for how in ("random", "raise"))
    for env in (lenient, strict):
        env.reset(seed=0)
    illegal = dict.fromkeys(env.agents, env.table.game.table[0])
    with pytest.raises(IllegalActionError):
        strict.step(illegal)
    with pytest.raises(IllegalActionError):
        lenient.step(dict.fromkeys(env.agents, 52))
    with pytest.raises(ValueError, match="must be a dict with player_"):
        lenient.step({})
    with pytest.warns(IllegalActionWarning):
        infos = lenient.step(illegal)[-1]
    assert sorted(info["illegal_actions"] for info in infos.values()) == [0, 0, 0, 1]
    assert (len(lenient.table.game.actions), len(strict.table.game.actions)) == (1, 0)
