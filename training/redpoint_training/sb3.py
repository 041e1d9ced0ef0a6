"""The path by which saved Stable-Baselines3 models name `CardPolicy`."""

from redpoint_training.learning.sb3 import CardPolicy as CardPolicy
