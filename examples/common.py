"""What the examples share: the reward, the options, the mask and the scoring."""

import argparse

import torch

import redpoint_training
from redpoint_env import BatchAgent, Layout

# The luck-cancelled reward pays each move for what it changed, so even a short run learns.
REWARD = "luck_cancelled"
REWARD_SCALE = 1 / 20  # It brings rewards, which are in points, to about the size of 1.

# The observations of RedPoint-v1. Each has a menu of the legal cards. An action is a slot in it.
LAYOUT = Layout(encoding="menu")


def legal_slots(observations):
    """The action masks of some observations. The menu's first column is 1 where a slot is legal."""
    menus = LAYOUT.part(observations, "menu")
    return menus[..., 0] > 0


def argument_parser(description, steps):
    """A parser with the options that every example has. `steps` is the default for --steps."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--steps", type=int, default=steps, help="decisions to train on")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def agent_from_logits(logits_of):
    """An agent that plays the legal slot which a torch function rates highest.

    The function is given a batch of observations as a tensor, and returns a rating of each slot.
    """

    def rate(observations):
        with torch.no_grad():
            return logits_of(torch.as_tensor(observations))

    return BatchAgent.from_logits(rate, encoding="menu")


def print_strength(agent):
    """Score an agent, a Stable-Baselines3 model or a model's file against the `greedy` bot."""
    result = redpoint_training.evaluate(agent, vs="greedy", deals=4000, seed=0, progress=False)
    print(f"against three greedy: {result.mean:+.2f} +/- {result.ci95:.2f} points a game")
