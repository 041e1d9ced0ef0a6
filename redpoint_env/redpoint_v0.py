"""Version 0 of the PettingZoo environment, under the names that every PettingZoo game has."""

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.parallel import RedPointParallel

__all__ = ["env", "parallel_env", "raw_env"]

# Other games put wrappers around `raw_env` for their checks. Ours checks for itself.
env = RedPointAEC
raw_env = RedPointAEC
parallel_env = RedPointParallel
