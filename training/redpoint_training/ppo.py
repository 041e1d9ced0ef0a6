"""Driving MaskablePPO an update at a time. Saved models name this module, so it never moves."""

from functools import partial

from sb3_contrib import MaskablePPO

_NEVER = 1 << 30


def learn_once(model: MaskablePPO, steps: int, rate: float) -> None:
    """Take so many steps in each environment, and learn from them at this rate."""
    usual, model.lr_schedule = model.n_steps, partial(_constant, rate)
    model.n_steps = model.rollout_buffer.buffer_size = steps
    model.learn(1, reset_num_timesteps=False, log_interval=_NEVER)
    model.n_steps = model.rollout_buffer.buffer_size = usual


def _constant(rate: float, _progress: float) -> float:
    return rate
