"""Copies of a model's environment, in which deals can be played without disturbing the original.

A copy lacks the wrappers that are known to be harmless, since some of those write files. Each
function takes `shared`: objects that a wrapper may refer to and that must not be copied with it,
such as the model. The terms "base" and "core" are those of `layers`.
"""

import copy
from collections.abc import Callable, Sequence
from typing import TypeVar

import gymnasium
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper

from redpoint_agents.stored.stable_baselines.layers import (
    RowEnv,
    first_row,
    freeze_statistics,
    is_known_harmless,
    our_env_in,
    space_beneath,
    unwrap_row,
)
from redpoint_env import BatchEnv, Layout
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.gym_env import RedPointEnv

_Wrapper = TypeVar("_Wrapper", bound=gymnasium.Wrapper | VecEnvWrapper)
# The `memo` of `copy.deepcopy`: by an object's `id`, what takes its place in the copy.
_Replacements = dict[int, object]


def copy_row(env: RowEnv, shared: Sequence[object]) -> RowEnv:
    """A copy of one row's environment, with its wrappers, that neither records nor draws."""
    core, wrappers = unwrap_row(env)
    outermost = _copy_core(core, shared)
    replacements = _left_as_they_are(shared) | {id(core): outermost}
    for wrapper in wrappers:
        if not is_known_harmless(wrapper):
            wrapper_copy = _copy_wrapper(wrapper, replacements)
            freeze_statistics(wrapper_copy)
            outermost = wrapper_copy
        replacements[id(wrapper)] = outermost
    return outermost


def copy_vector(
    base: VecEnv, wrappers: Sequence[VecEnvWrapper], shared: Sequence[object]
) -> VecEnv:
    """A vector like `base`, in this process, inside copies of these wrappers, innermost first."""
    outermost = _vector_like(base, shared)
    for wrapper in wrappers:
        class_attributes = vars(wrapper).get("class_attributes")  # These cannot be copied.
        replacements = _left_as_they_are([*shared, class_attributes])
        replacements[id(wrapper.venv)] = outermost
        outermost = _copy_wrapper(wrapper, replacements)
    return outermost


def _copy_core(core: RowEnv, shared: Sequence[object]) -> RowEnv:
    if type(core) is RedPointEnv:  # A new one, since its opponents may be large, or slow.
        return RedPointEnv(rules=core.rules, **core.layout.options)
    ours = our_env_in(core)
    assert ours is not None
    without_recorder = {id(ours._recorder): None}  # noqa: SLF001
    core_copy = copy.deepcopy(core, _left_as_they_are(shared) | without_recorder)
    ours_in_copy = our_env_in(core_copy)
    if isinstance(ours_in_copy, RedPointEnv | RedPointAEC):
        ours_in_copy.render_mode = None
    return core_copy


def _vector_like(base: VecEnv, shared: Sequence[object]) -> VecEnv:
    """A new base with as many rows as this one, which shows the same observations."""
    layout_and_rules = Layout.of_space(space_beneath(base))
    assert layout_and_rules is not None
    layout, rules = layout_and_rules
    row = first_row(base)
    if isinstance(row, BatchEnv):  # The base is a `RedPointVecEnv`.
        vector_class: Callable[..., VecEnv] = type(base)
        return vector_class(base.num_envs, rules=rules, **layout.options)

    def make_row() -> gymnasium.Env:
        if not isinstance(row, gymnasium.Env):
            # The rows are SuperSuit's or another process's, and were found to change nothing.
            return RedPointEnv(rules=rules, **layout.options)
        row_copy = copy_row(row, shared)
        assert isinstance(row_copy, gymnasium.Env)
        return row_copy

    return DummyVecEnv([make_row] * base.num_envs)


def _copy_wrapper(wrapper: _Wrapper, replacements: _Replacements) -> _Wrapper:
    """A deep copy of a wrapper, which wraps whatever `replacements` has for its environment."""
    # The attributes are copied and not the object, since `deepcopy` cannot take a `VecEnvWrapper`.
    wrapper_copy = object.__new__(type(wrapper))
    memo = replacements | {id(wrapper): wrapper_copy}
    vars(wrapper_copy).update(copy.deepcopy(vars(wrapper), memo))
    return wrapper_copy


def _left_as_they_are(shared: Sequence[object]) -> _Replacements:
    return {id(each): each for each in shared}
