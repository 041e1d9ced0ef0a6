"""What the examples for other trainers share: the options, the mask and the scoring."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

import redpoint_training
from redpoint_env import BatchAgent, Layout

# The luck-cancelled reward credits each move with what it changed, so a short run learns.
REWARD, REWARD_SCALE = "luck_cancelled", 1 / 20
LAYOUT = Layout(encoding="menu")


def legal_slots(observations: Any) -> Any:
    """The mask is in the observation too, as the first column of the menu."""
    return LAYOUT.part(observations, "menu")[..., 0] > 0


def options(description: str | None, steps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps, help="decisions to train on")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def score(logits: Callable[[np.ndarray], Any]) -> None:
    """Score a function from a batch of observations to a rating of each slot in the arena."""
    report(BatchAgent.from_logits(torch.no_grad()(logits), encoding="menu"))


def report(agent: Any) -> None:
    result = redpoint_training.evaluate(agent, vs="greedy", deals=4000, seed=0, progress=False)
    print(f"against three greedy: {result.mean:+.2f} +/- {result.ci95:.2f} points a game")
