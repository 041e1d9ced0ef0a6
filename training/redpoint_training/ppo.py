"""The path by which saved Stable-Baselines3 models name `_constant`."""

from redpoint_training.learning.ppo import _constant as _constant
