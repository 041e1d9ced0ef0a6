"""Scaling a model's observations as its `VecNormalize` did while it learned."""

import pickle
from typing import NamedTuple

import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor

from redpoint_agents.stored.stable_baselines.model import Model
from redpoint_agents.stored.stable_baselines.observations import OBSERVATION
from redpoint_agents.stored.stable_baselines.statistics_files import (
    statistics_beside,
    statistics_path,
)
from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE


class Scaling(NamedTuple):
    """What `VecNormalize` does to an array, done in torch so that it can be exported.

    Attributes:
        statistics: The running mean and variance. They are shared, so they move with training.
        epsilon: What is added to the variance.
        limit: The result is clipped to this distance from 0.
    """

    statistics: RunningMeanStd
    epsilon: float
    limit: float

    def __call__(self, values: Tensor) -> Tensor:
        values = values.double()
        mean = values.new_tensor(self.statistics.mean)
        deviation = values.new_tensor(np.sqrt(self.statistics.var + self.epsilon))
        scaled = (values - mean) / deviation
        return scaled.clamp(-self.limit, self.limit).float()


def scalings_of(normalizer: VecNormalize | None) -> dict[str, Scaling]:
    """The scaling of each part of an observation, by its key. A plain array's is OBSERVATION."""
    if normalizer is None or not normalizer.norm_obs:
        return {}
    by_key = normalizer.obs_rms
    if not isinstance(by_key, dict):
        by_key = {OBSERVATION: by_key}
    return {
        key: Scaling(statistics, normalizer.epsilon, normalizer.clip_obs)
        for key, statistics in by_key.items()
    }


def load_normalizer(model: Model) -> VecNormalize:
    """The `VecNormalize` beside a model's file. A ValueError's words follow the model's name."""
    statistics = None if model.file is None else statistics_beside(model.file)
    if statistics is None:
        advice = f"load it with its environment and pass the model, or {BATCH_AGENT_ADVICE}"
        if model.file is not None:
            advice = f"save its VecNormalize as {statistics_path(model.file)}, or {advice}"
        raise ValueError(
            "seems to have learned on normalised observations, and their statistics are missing: "
            f"{advice}"
        )
    try:
        normalizer = pickle.loads(statistics.read_bytes())
        fits = normalizer.observation_space == model.policy.observation_space
    except Exception as error:  # Unpickling can raise anything.
        raise ValueError(f"needs {statistics}, which cannot be read ({error})") from error
    if not fits:
        raise ValueError(f"does not fit the statistics in {statistics}")
    return normalizer
