"""Version 0 of the PettingZoo environment, under the names that every PettingZoo game has."""

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.parallel import RedPointParallel

__all__ = ["env", "parallel_env", "raw_env"]

env = raw_env = RedPointAEC
parallel_env = RedPointParallel
