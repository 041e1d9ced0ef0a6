"""Deciding whether a live Stable-Baselines3 model can be played, given the wrappers it learns in.

Each layer of its environment (see `layers`) is looked at, from the inside out. It is let through if
it is known to be harmless, or if a copy of it passes the `trial`. That allows for a wrapper that
changes nothing, and for an `ObservationWrapper` whose function the agent can apply itself. Any
other is refused, with a ValueError whose words follow the model's name.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from weakref import WeakKeyDictionary

import gymnasium
import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import SubprocVecEnv, VecEnv, VecEnvWrapper

from redpoint_agents.stored.stable_baselines.copies import copy_row, copy_vector
from redpoint_agents.stored.stable_baselines.layers import (
    RowEnv,
    first_row,
    is_known_harmless,
    our_env_in,
    transforms_of,
    unwrap_row,
    unwrap_vector,
)
from redpoint_agents.stored.stable_baselines.observations import Transform, without_mask
from redpoint_agents.stored.stable_baselines.trial import Change, WrappedEnv, what_changes
from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE, EXTRACTOR_ADVICE
from redpoint_env import Layout

_BARE_POLICY_ADVICE = (
    f"if nothing changes its observations or actions, pass model.policy; else {BATCH_AGENT_ADVICE}"
)

# For each `VecEnv` that has been checked: why it was refused, or None if it passed.
_REFUSALS: WeakKeyDictionary[VecEnv, str | None] = WeakKeyDictionary()


def checked_transforms(model: BaseAlgorithm) -> list[Transform]:
    """What a model's wrappers do to an observation, in order. A ValueError refuses the wrappers."""
    env = model.env
    assert env is not None
    refusal = _refusal_of(env, shared=[model, model.policy, env])
    if refusal:
        raise ValueError(refusal)
    base, _ = unwrap_vector(env)
    transforms = transforms_of(first_row(base))
    if transforms:  # A `VecEnv` stores an observation in its space's type.
        transforms.append(partial(np.asarray, dtype=base.observation_space.dtype))
    return transforms


def _refusal_of(env: VecEnv, shared: Sequence[object]) -> str | None:
    """Why an environment is refused, if it is. Each is checked only once.

    The copies that are tried refer to the objects in `shared` themselves, and not to copies.
    """
    if env not in _REFUSALS:
        # It counts as passed meanwhile: a wrapper's `reset` may seat the model, and so come here.
        _REFUSALS[env] = None
        try:
            _check_vector(env, shared)
        except ValueError as refusal:
            _REFUSALS[env] = str(refusal)
        except BaseException:  # An interruption is no verdict.
            del _REFUSALS[env]
            raise
    return _REFUSALS[env]


def _check_vector(env: VecEnv, shared: Sequence[object]) -> None:
    """Check the layers of a vector's first row, and then the wrappers around the vector."""
    base, wrappers = unwrap_vector(env)
    row = first_row(base)
    if row is not None:
        _check_row(row, shared)
    elif isinstance(base, SubprocVecEnv):
        _check_row_in_its_process(base)
    else:
        fault = f"learned in a {type(base).__name__}, whose wrappers cannot be checked"
        raise ValueError(f"{fault}; {_BARE_POLICY_ADVICE}")
    unknown = [wrapper for wrapper in wrappers if not is_known_harmless(wrapper)]
    for depth, wrapper in enumerate(unknown, start=1):
        _require_pass(wrapper, partial(_try_vector, base, unknown[:depth], shared))


def _check_row(env: RowEnv, shared: Sequence[object]) -> None:
    core, wrappers = unwrap_row(env)
    if our_env_in(core) is None:
        fault = f"learned in a {type(core).__name__}, which is none of our environments"
        raise ValueError(f"{fault}; {_BARE_POLICY_ADVICE}")
    for layer in (core, *wrappers):
        if not is_known_harmless(layer):
            _require_pass(layer, partial(_try_row, layer, shared))


def _require_pass(layer: RowEnv | VecEnvWrapper, trial: Callable[[], Change | None]) -> None:
    """Run the trial of a layer, and refuse the layer by name unless it passes."""
    behind = f"learned behind {type(layer).__name__}"
    try:
        with warnings.catch_warnings(action="ignore"):
            change = trial()
    except Exception as error:
        fault = f"a copy of which cannot be tried ({type(error).__name__}: {error})"
        raise ValueError(f"{behind}, {fault}; {_BARE_POLICY_ADVICE}") from error
    if change == "observations" and isinstance(layer, gymnasium.ObservationWrapper):
        fault = "which is no function of an observation alone"
        raise ValueError(f"{behind}, {fault}; to play it, {BATCH_AGENT_ADVICE}")
    if change is not None:
        raise ValueError(f"{behind}, a wrapper that changes its {change}. {EXTRACTOR_ADVICE}")


def _try_row(env: RowEnv, shared: Sequence[object]) -> Change | None:
    row = copy_row(env, shared)
    return _try_copy(row, row)


def _try_vector(
    base: VecEnv, wrappers: Sequence[VecEnvWrapper], shared: Sequence[object]
) -> Change | None:
    vector = copy_vector(base, wrappers, shared)
    copied_base, _ = unwrap_vector(vector)
    return _try_copy(vector, first_row(copied_base))


def _try_copy(env: WrappedEnv, row: RowEnv | None) -> Change | None:
    """Put a copy through the trial. `row` is a vector's first row, or else the copy itself."""
    ours = our_env_in(row)
    assert ours is not None
    return what_changes(env, ours, transforms_of(row))


def _check_row_in_its_process(base: SubprocVecEnv) -> None:
    """Check a row that is in another process. There, no wrapper may change observations at all."""
    if base.closed:
        fault = "learned in processes that are closed now, so their wrappers cannot be checked"
        raise ValueError(f"{fault}. Score it before closing them; or {_BARE_POLICY_ADVICE}")
    has_our_space = Layout.of_space(without_mask(base.observation_space)) is not None
    if not has_our_space or base.env_is_wrapped(_ChangingWrapper, indices=0)[0]:
        raise ValueError(
            "learned behind a wrapper in another process, which changes its observations or "
            f"actions, or cannot be copied; in a DummyVecEnv it is named. {EXTRACTOR_ADVICE}"
        )


class _CheckedByTrial(type):
    """The metaclass that makes `isinstance(wrapper, _ChangingWrapper)` check the wrapper."""

    def __instancecheck__(cls, wrapper: RowEnv) -> bool:
        try:
            _check_row(wrapper, shared=[])
        except ValueError:
            return True
        return bool(transforms_of(wrapper))


class _ChangingWrapper(gymnasium.Wrapper, metaclass=_CheckedByTrial):
    """To `isinstance`, the class of all wrappers that fail the trial or change observations.

    A `SubprocVecEnv` has no way to run a function of ours on a row. But its `env_is_wrapped` calls
    `isinstance` in the row's own process, and through this class, that runs the trial there.
    """
