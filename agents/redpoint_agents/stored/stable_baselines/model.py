"""One form for a Stable-Baselines3 model, whether it is live, from a file, or a bare policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

Observations = np.ndarray | dict[str, np.ndarray]


@dataclass(frozen=True)
class Model:
    """A policy, and whatever else there is that tells how it learned.

    Attributes:
        policy: The network that plays.
        attributes: Those of its algorithm, live or as they were saved. A bare policy has none.
        live: The algorithm itself, if the user passed one.
        file: The file that it was read from, if any.
    """

    policy: BasePolicy
    attributes: Mapping[str, Any] = field(default_factory=dict)
    live: BaseAlgorithm | None = None
    file: Path | None = None

    @property
    def env(self) -> VecEnv | None:
        """The environment that a live model has now."""
        return None if self.live is None else self.live.env

    @property
    def normalizer(self) -> VecNormalize | None:
        """The `VecNormalize` among the wrappers of that environment."""
        return self.attributes.get("_vec_normalize_env")

    @property
    def is_off_policy(self) -> bool:
        """Whether its algorithm has a replay buffer, as DQN has."""
        return "buffer_size" in self.attributes

    @property
    def last_observations(self) -> Observations | None:
        """What the policy was shown last. Loading a model with an environment forgets them."""
        return self.attributes.get("_last_obs")

    @property
    def last_raw_observations(self) -> Observations | None:
        """The last observations as they were before any `VecNormalize`.

        An on-policy model keeps them only if it has one. An off-policy model always keeps them.
        """
        return self.attributes.get("_last_original_obs")

    @property
    def learns_in_env(self) -> bool:
        """Whether `env` is where it learns, unlike a trained model that was just loaded with it."""
        if self.env is None:
            return False
        is_untrained = not self.attributes["num_timesteps"]
        return is_untrained or self.last_observations is not None
