"""Stable-Baselines3 models as agents: live ones, their files, and bare policies.

A model must be shown what it was shown as it learned, or else be refused. So most of this package
finds out what stood between the environment and the model. Start at `loading`.

Most of these modules import torch. `recognition`, `model_files` and `statistics_files` must not,
since `import redpoint_agents` imports them.
"""
