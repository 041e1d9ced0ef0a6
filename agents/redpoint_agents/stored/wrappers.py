"""What the wrappers around a live model's environment do to its observations.

A ValueError's words follow the model's name.
"""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import gymnasium
import numpy as np

from redpoint_agents.stored.trained import BY_HAND
from redpoint_env import Layout, Rules
from redpoint_env.envs.gym_env import RedPointEnv

OBSERVATION, MASK = "observation", "action_mask"
Transform = Callable[[np.ndarray], Any]

_CHANGERS = (gymnasium.ObservationWrapper, gymnasium.ActionWrapper)
# Their other wrappers either leave observations alone, or are known by their spaces.
_LIBRARIES = ("gymnasium.", "stable_baselines3.", "sb3_contrib.", "supersuit.")
_VERDICT = "_redpoint_alters"  # Kept on a wrapper, so that each is tried once.
_TRIAL_STEPS = 4  # Fewer than a deal, since many wrappers report each episode.


def without_mask(observed: Any) -> Any:
    """Of an observation or a space that may be a dict with the mask."""
    is_masked = isinstance(observed, Mapping) and set(observed) == {OBSERVATION, MASK}
    return observed[OBSERVATION] if is_masked else observed


def beneath_transforms(env: Any, space: Any) -> tuple[Any, list[Transform]]:
    """The space beneath Gymnasium's observation wrappers, and their functions, innermost first."""
    from stable_baselines3.common.vec_env import SubprocVecEnv

    inner = getattr(env, "unwrapped", None)
    for kind in _CHANGERS if isinstance(inner, SubprocVecEnv) and not inner.closed else ():
        if env.env_is_wrapped(kind, 0)[0]:
            raise ValueError(
                f"learned behind an {kind.__name__} in another process; "
                f"use DummyVecEnv, or {BY_HAND}"
            )
    changers = [each for each in _wrappers(env) if isinstance(each, _CHANGERS)][::-1]
    space = changers[0].env.observation_space if changers else space
    return space, list(map(_function_of, changers))


def check_other_wrappers(env: Any, layout: Layout, rules: Rules) -> None:
    """Refuse a wrapper that changes observations in a `step` or a `reset` of its own."""
    for wrapper in _wrappers(env):
        kind = type(wrapper)
        methods = kind.reset, getattr(kind, "step_wait", kind.step)
        is_own = not all(method.__module__.startswith(_LIBRARIES) for method in methods)
        if is_own and _VERDICT not in vars(wrapper):
            vars(wrapper)[_VERDICT] = False  # Its `reset` may seat the model, and so come here.
            vars(wrapper)[_VERDICT] = _alters(wrapper, layout, rules)
        if vars(wrapper).get(_VERDICT):
            raise ValueError(
                f"learned behind {kind.__name__}, which changes its observations; "
                f"make that an ObservationWrapper, or {BY_HAND}"
            )


def _wrappers(env: Any) -> Iterator[Any]:
    """Outermost first: those of a `VecEnv`, and then those of its first environment."""
    from stable_baselines3.common.vec_env import DummyVecEnv, VecEnvWrapper

    while isinstance(env, VecEnvWrapper):
        yield env
        env = env.venv
    env = env.envs[0] if isinstance(env, DummyVecEnv) else None
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def _function_of(wrapper: Any) -> Transform:
    """A wrapper's `observation`, if that needs no environment, has no memory and draws nothing."""
    try:
        kind, plain = type(wrapper), gymnasium.ObservationWrapper
        twin, samples = copy.copy(wrapper), copy.deepcopy(wrapper.env.observation_space)
        twin.observation_space, twin.env = wrapper.observation_space, None
        if isinstance(twin, gymnasium.wrappers.NormalizeObservation):
            twin.update_running_mean = False
        first, other = samples.sample(), samples.sample()
        seen = [copy.deepcopy(twin.observation(each.copy())) for each in (first, other, first)]
        np.testing.assert_equal(seen[0], seen[2])
        if (kind.step, kind.reset) == (plain.step, plain.reset):
            return twin.observation
    except (AttributeError, AssertionError):
        pass
    fault = f"learned behind {type(wrapper).__name__}, which is no function of an observation alone"
    raise ValueError(f"{fault}; to play it, {BY_HAND}")


def _alters(wrapper: Any, layout: Layout, rules: Rules) -> bool:
    """Whether a copy of it, around new environments, is seen to show other than they do."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    def bare() -> Any:
        return RedPointEnv(rules=rules, **layout.options)

    with contextlib.suppress(Exception):  # It cannot be copied, or needs what lay beneath it.
        if isinstance(wrapper, gymnasium.Wrapper):
            twin: Any = DummyVecEnv([lambda: _moved(wrapper, wrapper.env, bare())])
        else:
            twin = _moved(wrapper, wrapper.venv, DummyVecEnv([bare] * wrapper.num_envs))
        envs, seen = [each.unwrapped for each in twin.unwrapped.envs], twin.reset()
        for _ in range(_TRIAL_STEPS):
            if not np.allclose(without_mask(seen)[0], envs[0].view().observation(**layout.options)):
                return True
            seen = twin.step(np.array([each.action_masks().argmax() for each in envs]))[0]
    return False


def _moved(wrapper: Any, old: Any, new: Any) -> Any:
    """A copy around another environment. `deepcopy` cannot take a `VecEnvWrapper` whole."""
    twin, shared = object.__new__(type(wrapper)), vars(wrapper).get("class_attributes")
    vars(twin).update(copy.deepcopy(vars(wrapper), {id(old): new, id(shared): shared}))
    return twin
