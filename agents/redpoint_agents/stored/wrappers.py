"""What stands between one of our environments and a live Stable-Baselines3 model.

A layer is let through if it is known to pass everything on, or if a copy of it passes the trial.
Any other is refused, with a ValueError whose words follow the model's name.
"""

import copy
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import gymnasium
import numpy as np

from redpoint_agents.stored.trained import BY_HAND, OWN_OBSERVATION
from redpoint_agents.stored.trial import Transform, what_changes, without_mask
from redpoint_env import BatchEnv, Layout
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_env.envs.parallel import RedPointParallel

_METHODS = ("reset", "step", "step_async", "step_wait", "observe", "last")
_PASSING_MODULES = ("redpoint_env.", "redpoint_training.", "supersuit.vector.sb3_vector_wrapper")
_IF_HARMLESS = f"if nothing changes its observations or actions, pass model.policy; else {BY_HAND}"

# For each `VecEnv` that has been tried, why it was refused, if it was.
_VERDICTS: WeakKeyDictionary[Any, str | None] = WeakKeyDictionary()


def space_beneath(env: Any) -> gymnasium.Space[Any]:
    """The space of our environment beneath a `VecEnv`; if that is out of reach, the vector's."""
    from stable_baselines3.common.vec_env import VecEnvWrapper

    base = _peeled(env, VecEnvWrapper, "venv")[0]
    table = _table_of(_first_of(base))
    if isinstance(table, RedPointAEC):
        return table.layout.space(table.rules)
    return without_mask((table if isinstance(table, RedPointEnv) else base).observation_space)


def look_through(model: Any) -> list[Transform]:
    """The functions of a model's observation wrappers, in order. Its wrappers are tried once."""
    from stable_baselines3.common.vec_env import VecEnvWrapper

    base, vector_wrappers = _peeled(model.env, VecEnvWrapper, "venv")
    if model.env not in _VERDICTS:
        _VERDICTS[model.env] = None  # A wrapper's `reset` may seat the model, and so come here.
        try:
            _check(base, vector_wrappers, shared=[model, model.policy, model.env])
        except ValueError as refusal:
            _VERDICTS[model.env] = str(refusal)
        except BaseException:
            del _VERDICTS[model.env]
            raise
    if verdict := _VERDICTS[model.env]:
        raise ValueError(verdict)
    transforms = _transforms_of(_first_of(base))
    if transforms:  # A `VecEnv` stores an observation in its space's type.
        transforms.append(partial(np.asarray, dtype=base.observation_space.dtype))
    return transforms


def _peeled(env: Any, kind: type, attribute: str) -> tuple[Any, list[Any]]:
    """What is left beneath wrappers of a kind; and those wrappers, innermost first."""
    wrappers: list[Any] = []
    while isinstance(env, kind):
        wrappers.insert(0, env)
        env = getattr(env, attribute)
    return env, wrappers


def _first_of(base: Any) -> Any:
    """The environment in a vector's first row, or None if that is out of reach."""
    from stable_baselines3.common.vec_env import DummyVecEnv

    if type(base).__module__.startswith("supersuit."):
        return getattr(getattr(base, "vec_envs", [base])[0], "par_env", None)
    if not _passes_all_on(base):
        return None
    return base.envs[0] if isinstance(base, DummyVecEnv) else getattr(base, "source", None)


def _table_of(env: Any) -> Any:
    """Our environment beneath any wrappers, or None."""
    table = getattr(env, "unwrapped", env)
    if isinstance(table, RedPointParallel):
        return table.table
    return table if isinstance(table, RedPointEnv | RedPointAEC | BatchEnv) else None


def _check(base: Any, vector_wrappers: list[Any], shared: list[Any]) -> None:
    """Try every layer, from the inside out. The copies share the objects in `shared`."""
    from stable_baselines3.common.vec_env import SubprocVecEnv

    first = _first_of(base)
    if first is not None:
        _check_single(first, shared)
    elif isinstance(base, SubprocVecEnv):
        _check_in_its_process(base)
    else:
        fault = f"learned in a {type(base).__name__}, whose wrappers cannot be checked"
        raise ValueError(f"{fault}; {_IF_HARMLESS}")
    tried = [wrapper for wrapper in vector_wrappers if not _passes_all_on(wrapper)]
    for count, wrapper in enumerate(tried, 1):
        _try(wrapper, partial(_vector_trial, base, tried[:count], shared))


def _check_single(env: Any, shared: list[Any]) -> None:
    core, wrappers = _peeled(env, gymnasium.Wrapper, "env")
    if _table_of(core) is None:
        fault = f"learned in a {type(core).__name__}, which is none of our environments"
        raise ValueError(f"{fault}; {_IF_HARMLESS}")
    for layer in (core, *wrappers):
        if not _passes_all_on(layer):
            _try(layer, partial(_single_trial, layer, shared))


class _AnyChange(type):
    def __instancecheck__(cls, wrapper: object) -> bool:
        try:
            _check_single(wrapper, [])
        except ValueError:
            return True
        return bool(_transforms_of(wrapper))


class _ChangingWrapper(metaclass=_AnyChange):
    """The class of all wrappers that fail the trial, or that show other observations than ours.

    `env_is_wrapped` tests for a class in the wrappers' own process, so they are tried there.
    """


def _check_in_its_process(base: Any) -> None:
    if base.closed:
        fault = "learned in processes that are closed now, so their wrappers cannot be checked"
        raise ValueError(f"{fault}. Score it before closing them; or {_IF_HARMLESS}")
    is_ours = Layout.of_space(without_mask(base.observation_space)) is not None
    if not is_ours or base.env_is_wrapped(_ChangingWrapper, 0)[0]:
        raise ValueError(
            "learned behind a wrapper in another process, which changes its observations or "
            f"actions, or cannot be copied; in a DummyVecEnv it is named. {OWN_OBSERVATION}"
        )


def _try(layer: Any, trial: Callable[[], str | None]) -> None:
    behind = f"learned behind {type(layer).__name__}"
    try:
        with warnings.catch_warnings(action="ignore"):
            changed = trial()
    except Exception as error:
        fault = f"a copy of which cannot be tried ({type(error).__name__}: {error})"
        raise ValueError(f"{behind}, {fault}; {_IF_HARMLESS}") from error
    if changed == "observations" and isinstance(layer, gymnasium.ObservationWrapper):
        fault = "which is no function of an observation alone"
        raise ValueError(f"{behind}, {fault}; to play it, {BY_HAND}")
    if changed:
        raise ValueError(f"{behind}, a wrapper that changes its {changed}. {OWN_OBSERVATION}")


def _single_trial(env: Any, shared: list[Any]) -> str | None:
    twin = _copy_of(env, shared)
    table = _table_of(twin)
    return what_changes(twin, lambda: table.game, table.layout, _transforms_of(twin))


def _vector_trial(base: Any, wrappers: list[Any], shared: list[Any]) -> str | None:
    from stable_baselines3.common.vec_env import DummyVecEnv

    first = _first_of(base)
    transforms: list[Transform] = []
    described = Layout.of_space(space_beneath(base))
    assert described is not None
    layout, rules = described
    if isinstance(first, BatchEnv):
        twin = type(base)(base.num_envs, rules=rules, **layout.options)
        game = partial(twin.source.game, 0)
    else:
        make = partial(RedPointEnv, rules=rules, **layout.options)
        if isinstance(first, gymnasium.Env):
            make = partial(_copy_of, first, shared)
        twin = DummyVecEnv([make] * base.num_envs)
        game = partial(getattr, _table_of(twin.envs[0]), "game")
        transforms = _transforms_of(twin.envs[0])
    for wrapper in wrappers:
        classes = vars(wrapper).get("class_attributes")  # These cannot be copied.
        twin = _moved(wrapper, {id(wrapper.venv): twin}, [*shared, classes])
    return what_changes(twin, game, layout, transforms)


def _copy_of(env: Any, shared: list[Any]) -> Any:
    """A copy that records nothing, and lacks the wrappers that pass everything on."""
    core, wrappers = _peeled(env, gymnasium.Wrapper, "env")
    table = _table_of(core)
    if type(core) is RedPointEnv:  # Its opponents may be large, or slow.
        twin = RedPointEnv(rules=table.rules, **table.layout.options)
    else:
        recorder = table._recorder  # noqa: SLF001
        twin = copy.deepcopy(core, _memo(shared) | {id(recorder): None})
        _table_of(twin).render_mode = None
    copies = {id(core): twin}
    for wrapper in wrappers:
        if not _passes_all_on(wrapper):
            twin = _frozen(_moved(wrapper, copies, shared))
        copies[id(wrapper)] = twin
    return twin


def _moved(wrapper: Any, copies: dict[int, Any], shared: list[Any]) -> Any:
    """A copy, around the `copies` of what it wraps. `deepcopy` cannot take a `VecEnvWrapper`."""
    twin = object.__new__(type(wrapper))
    memo = _memo(shared) | copies | {id(wrapper): twin}
    vars(twin).update(copy.deepcopy(vars(wrapper), memo))
    return twin


def _memo(shared: list[Any]) -> dict[int, Any]:
    return {id(each): each for each in shared}


def _frozen(twin: Any) -> Any:
    if isinstance(twin, gymnasium.wrappers.NormalizeObservation):
        twin.update_running_mean = False
    return twin


def _transforms_of(env: Any) -> list[Transform]:
    """The functions of its observation wrappers, cut off from the environment beneath."""
    transforms: list[Transform] = []
    for wrapper in _peeled(env, gymnasium.Wrapper, "env")[1]:
        if type(wrapper) is gymnasium.wrappers.FlattenObservation and not transforms:
            continue  # Many scripts have it from habit, and our observations are flat already.
        if isinstance(wrapper, gymnasium.ObservationWrapper):
            twin = copy.copy(wrapper)
            twin.observation_space = wrapper.observation_space
            twin.env = None  # type: ignore[assignment]
            transforms.append(_frozen(twin).observation)
    return transforms


def _passes_all_on(layer: Any) -> bool:
    """Whether it is known to need no trial. Some of these write files, so must not have one."""
    return all(
        method in _passing_methods() or method.__module__.startswith(_PASSING_MODULES)
        for method in _methods_of(type(layer))
    )


@cache
def _passing_methods() -> set[Callable[..., Any]]:
    from stable_baselines3.common import monitor, vec_env

    kinds = (
        gymnasium.Wrapper,
        gymnasium.RewardWrapper,
        gymnasium.wrappers.OrderEnforcing,
        gymnasium.wrappers.PassiveEnvChecker,
        gymnasium.wrappers.RecordEpisodeStatistics,
        gymnasium.wrappers.RecordVideo,
        gymnasium.wrappers.TimeLimit,
        monitor.Monitor,
        vec_env.DummyVecEnv,
        vec_env.VecCheckNan,
        vec_env.VecMonitor,
        vec_env.VecNormalize,  # Its statistics are applied by the agent.
        vec_env.VecVideoRecorder,
    )
    return {method for kind in kinds for method in _methods_of(kind)}


def _methods_of(kind: type) -> Iterator[Callable[..., Any]]:
    return (getattr(kind, name) for name in _METHODS if hasattr(kind, name))
