"""Finding one's way through the layers of a Stable-Baselines3 model's environment.

From the outside in, they are: any `VecEnvWrapper`s; the *base*, which is the `VecEnv` that has the
rows; in each row, any Gymnasium wrappers; and the *core*, which is one of our environments, perhaps
inside PettingZoo's wrappers. All rows are taken to be like the first.
"""

import copy
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

import gymnasium
from gymnasium.spaces import Box
from pettingzoo import AECEnv, ParallelEnv
from stable_baselines3.common import monitor, vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecEnvWrapper

from redpoint_agents.stored.stable_baselines.observations import Transform, without_mask
from redpoint_env import BatchEnv
from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.gym_env import RedPointEnv
from redpoint_env.envs.parallel import RedPointParallel

# What may stand behind a row of the base.
RowEnv: TypeAlias = gymnasium.Env | AECEnv | ParallelEnv | BatchEnv
OurEnv = RedPointEnv | RedPointAEC | BatchEnv

# The methods through which a layer could change observations or actions.
_STEPPING_METHODS = ("reset", "step", "step_async", "step_wait", "observe", "last")
# Those methods change neither if they are defined in one of these modules, or are those of one of
# these classes.
_HARMLESS_MODULES = ("redpoint_env.", "redpoint_training.", "supersuit.vector.sb3_vector_wrapper")
_HARMLESS_CLASSES = (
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
    vec_env.VecNormalize,  # The agent applies its statistics itself.
    vec_env.VecVideoRecorder,
)


def unwrap_vector(env: VecEnv) -> tuple[VecEnv, list[VecEnvWrapper]]:
    """The base of a vector, and the wrappers around it, innermost first."""
    wrappers: list[VecEnvWrapper] = []
    while isinstance(env, VecEnvWrapper):
        wrappers.insert(0, env)
        env = env.venv
    return env, wrappers


def unwrap_row(env: RowEnv) -> tuple[RowEnv, list[gymnasium.Wrapper]]:
    """The core of a row's environment, and the Gymnasium wrappers around it, innermost first."""
    wrappers: list[gymnasium.Wrapper] = []
    while isinstance(env, gymnasium.Wrapper):
        wrappers.insert(0, env)
        env = env.env
    return env, wrappers


def first_row(base: VecEnv) -> RowEnv | None:
    """The environment behind a base's first row.

    It is None if that is in another process, or if the base may itself change what passes through.
    """
    if type(base).__module__.startswith("supersuit."):
        # SuperSuit's vector holds one PettingZoo environment, or else a list of such vectors.
        first_vector = getattr(base, "vec_envs", [base])[0]
        return getattr(first_vector, "par_env", None)
    if not is_known_harmless(base):
        return None
    if isinstance(base, DummyVecEnv):
        return base.envs[0]
    return getattr(base, "first_env", None)  # The vectors of `redpoint_training` have this.


def our_env_in(env: RowEnv | None) -> OurEnv | None:
    """Our environment beneath all of a row's wrappers, or None if something else is there."""
    innermost = getattr(env, "unwrapped", env)
    if isinstance(innermost, RedPointParallel):
        return innermost.table
    return innermost if isinstance(innermost, OurEnv) else None


def space_beneath(env: VecEnv) -> Box:
    """The observation space of our environment in a vector; if that is out of reach, the base's."""
    base, _ = unwrap_vector(env)
    ours = our_env_in(first_row(base))
    if isinstance(ours, RedPointAEC):
        return ours.layout.space(ours.rules)
    if isinstance(ours, RedPointEnv):
        return without_mask(ours.observation_space)
    return without_mask(base.observation_space)


def transforms_of(env: RowEnv | None) -> list[Transform]:
    """The functions of a row's `ObservationWrapper`s, innermost first.

    Each is a method of a copy that wraps nothing. So one that looks into the environment fails, and
    cannot show an agent something from another deal than the one that it is playing.
    """
    if env is None:
        return []
    transforms: list[Transform] = []
    _, wrappers = unwrap_row(env)
    for wrapper in wrappers:
        if type(wrapper) is gymnasium.wrappers.FlattenObservation and not transforms:
            continue  # Many scripts have it from habit, and our observations are flat already.
        if isinstance(wrapper, gymnasium.ObservationWrapper):
            detached = copy.copy(wrapper)
            # Unless it is set, a wrapper reads its space from the environment beneath.
            detached.observation_space = wrapper.observation_space
            detached.env = None  # type: ignore[assignment]
            freeze_statistics(detached)
            transforms.append(detached.observation)
    return transforms


def freeze_statistics(wrapper: gymnasium.Wrapper) -> None:
    """Stop a `NormalizeObservation` from updating its statistics. Any other is left as it is."""
    if isinstance(wrapper, gymnasium.wrappers.NormalizeObservation):
        wrapper.update_running_mean = False


def is_known_harmless(layer: RowEnv | VecEnv) -> bool:
    """Whether a layer's class shows that it passes observations and actions on as they are."""
    return all(
        method in _harmless_methods() or method.__module__.startswith(_HARMLESS_MODULES)
        for method in _stepping_methods(type(layer))
    )


@cache
def _harmless_methods() -> set[Callable[..., object]]:
    return {method for kind in _HARMLESS_CLASSES for method in _stepping_methods(kind)}


def _stepping_methods(kind: type) -> list[Callable[..., object]]:
    return [getattr(kind, name) for name in _STEPPING_METHODS if hasattr(kind, name)]
