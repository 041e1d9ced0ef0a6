"""Frozen copies of a Stable-Baselines3 model: they play as it did at one time, and never learn.

A copy has a policy and `VecNormalize` statistics of its own. It shares all else with the model,
the environment included, so it plays behind the same wrappers.
"""

import copy
import pickle
from pathlib import Path

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from redpoint_agents.stored.stable_baselines.loading import rebuild_policy
from redpoint_agents.stored.stable_baselines.statistics_files import statistics_path
from redpoint_training.learning.stable_baselines.ownership import check_own_model


def frozen_copy(model: BaseAlgorithm) -> BaseAlgorithm:
    """A copy of the model as it is now."""
    policy = rebuild_policy(vars(model), model.policy.state_dict())
    normalizer = copy.deepcopy(model.get_vec_normalize_env())
    return _copy_with(model, policy, normalizer)


def load_frozen_copy(model: BaseAlgorithm, path: Path) -> BaseAlgorithm:
    """A copy of the model as it was when `save_model` wrote this file, earlier in the same run."""
    check_own_model(model, path)
    _, state_dicts, _ = load_from_zip_file(path, load_data=False, device="cpu")
    statistics = statistics_path(path)
    normalizer = pickle.loads(statistics.read_bytes()) if statistics.is_file() else None
    try:
        policy = rebuild_policy(vars(model), state_dicts["policy"])
    except RuntimeError:  # The weights have other names or shapes.
        raise FileExistsError(f"{path} holds another network; choose another path") from None
    return _copy_with(model, policy, normalizer)


def _copy_with(
    model: BaseAlgorithm, policy: BasePolicy, normalizer: VecNormalize | None
) -> BaseAlgorithm:
    model_copy = copy.copy(model)
    model_copy.policy = policy
    model_copy._vec_normalize_env = normalizer  # noqa: SLF001
    return model_copy
