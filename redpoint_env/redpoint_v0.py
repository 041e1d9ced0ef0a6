"""Version 0 of the PettingZoo environment, under the names that every PettingZoo game has."""

from redpoint_env.envs.aec import RedPointAEC

env = raw_env = RedPointAEC

__all__ = ["env", "raw_env"]
