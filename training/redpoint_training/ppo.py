"""Driving MaskablePPO an update at a time. Saved models name this module, so it never moves."""

from functools import partial

from sb3_contrib import MaskablePPO

_NEVER = 1 << 30  # As a count of updates between two writes of the log.


def learn_once(model: MaskablePPO, steps: int, rate: float) -> None:
    """Take so many steps in each environment, and learn from them at this rate."""
    usual_steps = model.n_steps
    model.lr_schedule = partial(_constant, rate)
    _set_rollout_length(model, steps)
    # `learn` always finishes a rollout, so asking for one step gives exactly one update.
    model.learn(1, reset_num_timesteps=False, log_interval=_NEVER)
    _set_rollout_length(model, usual_steps)


def _set_rollout_length(model: MaskablePPO, steps: int) -> None:
    model.n_steps = steps
    model.rollout_buffer.buffer_size = steps  # Its arrays are made anew for each rollout.


def _constant(rate: float, _progress: float) -> float:
    """A schedule that stays at one learning rate. Saved models name this function too."""
    return rate
