"""What the examples for other trainers share: a small network, the options and the scoring."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

import redpoint_training
from redpoint_env import FEATURE_NAMES, FEATURE_SCALES, BatchAgent, Layout

# The luck-cancelled reward credits each move with what it changed, so a short run learns.
ENV_ARGUMENTS: dict[str, Any] = {"features": True, "reward": "luck_cancelled"}
REWARD_SCALE = 1 / 20
CARDS = 52


class CardScorer(nn.Module):
    """Scores each legal card from its own row of features, with the same weights for all.

    It returns 52 scores and the position's value. Illegal cards score 0: masking them is the
    trainer's job.
    """

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.layout = Layout(features=True)
        self.register_buffer("scales", torch.tensor(FEATURE_SCALES, dtype=torch.float32))
        self.body = nn.Sequential(nn.Linear(len(FEATURE_NAMES), width), nn.ReLU())
        self.score = nn.Linear(width, 1)
        self.value = nn.Linear(width, 1)
        nn.init.zeros_(self.score.weight)  # It starts with no preference.

    def forward(self, observations: Any) -> tuple[torch.Tensor, torch.Tensor]:
        rows = self.layout.part(torch.as_tensor(observations), "features")
        rows = rows.to(self.scales)
        hidden = self.body(rows / self.scales)
        # A row names its card from 1, and an unused row has 0: that score is dropped.
        cards = rows[..., FEATURE_NAMES.index("card")].long()
        scores = hidden.new_zeros((*cards.shape[:-1], 1 + CARDS))
        scores = scores.scatter(-1, cards, self.score(hidden).squeeze(-1))[..., 1:]
        return scores, self.value((hidden * (cards > 0).unsqueeze(-1)).amax(-2))


def options(description: str | None, steps: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps, help="decisions to train on")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def score(policy: Callable[[np.ndarray, np.ndarray], Any]) -> None:
    """Score a function from a batch of observations and masks to cards in the arena."""
    agent = BatchAgent(torch.no_grad()(policy), features=True)
    for opponent in ("greedy", "random"):
        result = redpoint_training.evaluate(agent, vs=opponent, deals=1000, seed=0)
        print(f"against three {opponent}: {result.mean:+.2f} +/- {result.ci95:.2f} points a game")
