"""An `info` has the same keys, shapes and types at every step, in every environment."""

import pickle

import gymnasium
import numpy as np
import pytest

from redpoint_env import BatchEnv, Layout, Rules, redpoint_v0, redpoint_v1

versions = pytest.mark.parametrize("version", [redpoint_v0, redpoint_v1])
names = pytest.mark.parametrize("name", ["RedPoint-v0", "RedPoint-v1"])


def form(info):
    if isinstance(info, dict):
        return tuple(sorted((key, form(value)) for key, value in info.items()))
    return type(info).__name__, np.shape(info), str(np.asarray(info).dtype)


@versions
@pytest.mark.parametrize("options", [{}, {"reward": "dense"}, {"mask_in_info": True}])
def test_in_the_turn_based_environment(version, options):
    env, forms = version.env(**options), set()
    env.reset(seed=0)
    for agent in env.agent_iter():
        forms |= set(map(form, env.infos.values()))
        env.step(
            None
            if env.terminations[agent]
            else int(env.action_space(agent).n > 12 and env.menu()[0])
        )
    assert len(forms) == 1


@versions
def test_in_the_parallel_environment(version):
    env = version.parallel_env()
    infos, forms = env.reset(seed=0)[1], set()
    while env.agents:
        forms |= set(map(form, infos.values()))
        infos = env.step({agent: info["action_mask"].argmax() for agent, info in infos.items()})[-1]
    assert len(forms | set(map(form, infos.values()))) == 1


@names
@pytest.mark.parametrize("mode", [None, "NextStep", "SameStep"])
def test_in_the_one_seat_environments_where_it_also_names_the_opponents(name, mode):
    mix = {"greedy": 1, "random": 1}
    if mode is None:
        env = gymnasium.wrappers.Autoreset(gymnasium.make(name, opponents=mix))
    else:
        env = gymnasium.make_vec(name, 3, opponents=mix, autoreset_mode=mode)
    infos = [env.reset(seed=0)[1]]
    for _ in range(80):
        infos.append(env.step(infos[-1]["action_mask"].argmax(axis=-1))[-1])
    ours = [{key: info[key] for key in info if "final_" not in key} for info in infos]
    assert len(set(map(form, ours))) == 1
    assert set(np.ravel([info["opponents"] for info in infos])) == {0, 1}


def test_a_space_says_its_layout_and_rules_even_after_pickling():
    options = {"rules": "players=3", "history": True}
    for space in (
        gymnasium.make("RedPoint-v1", **options).observation_space,
        gymnasium.make_vec("RedPoint-v1", **options).single_observation_space,
        redpoint_v1.env(**options).observation_space("player_1")["observation"],
        redpoint_v1.parallel_env(**options).observation_space("player_1"),
    ):
        said = Layout.of_space(pickle.loads(pickle.dumps(space)))
        assert said == (Layout(players=3, encoding="menu", history=True), Rules(players=3))
    assert Layout.of_space(gymnasium.spaces.Box(0, 1, (57,))) is None


def test_a_timestep_keeps_its_later_fields_when_it_is_changed_or_listed():
    step = BatchEnv(2, 0, opponents="greedy", state=True).reset()
    changed = step._replace(player=None, scores=1)
    assert list(changed._asdict()) == [*step._fields, "scores", "opponents", "state"]
    assert (changed.player, changed.scores, changed.state is step.state) == (None, 1, True)
    with pytest.raises(ValueError, match="unknown field"):
        step._replace(socres=1)
