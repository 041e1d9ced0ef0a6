"""Print how many decisions a second one learner learns from, on the raw cards.

All have three layers of 64 and take one pass over their data. A peer is tried on one thread and on
all, and its faster counts. PufferLib 3.0.0 is measured if it is installed. Its trainer alone
builds with NO_OCEAN=1, once `c_extension_paths = []` is added to its setup.py.
"""

import configparser
import sys
import time
from ast import literal_eval
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from torch import nn

from redpoint_env import BatchEnv, Layout
from redpoint_env.util.threads import available_cores
from redpoint_training import Muon, RankNetwork, RankPolicy, RedPointVecEnv, train

DEALS, WIDTH, SECONDS, RAW = 512, 64, 4, Layout()


def self_play() -> float:
    quick = {"method": "self_play", "rounds": 2, "validation_deals": 2, "eval_deals": 2}
    first, last = train("run", quick, steps=1_200_000, progress=False).history
    return (last.steps - first.steps) / (last.seconds - first.seconds)


def fastest(learn: Callable[[], int]) -> float:
    rates = []
    for threads in {1, available_cores()}:
        torch.set_num_threads(threads)
        learn()
        began, steps = time.perf_counter(), 0
        while time.perf_counter() < began + SECONDS:
            steps += learn()
        rates.append(steps / (time.perf_counter() - began))
    return max(rates)


def maskable_ppo() -> float:
    """With the same network and optimiser, in one seat against `greedy`, which costs little."""
    model = MaskablePPO(
        RankPolicy,
        RedPointVecEnv(DEALS, reward="dense"),
        n_steps=32,
        batch_size=1024,
        n_epochs=1,
        policy_kwargs={"optimizer_class": Muon},
    )
    return fastest(lambda: model.learn(1).num_timesteps)


class Flat(nn.Module):
    """As much arithmetic as `RankNetwork`, and more weights."""

    def __init__(self) -> None:
        super().__init__()
        layers = [(nn.Linear(size, WIDTH), nn.ReLU()) for size in (RAW.size, WIDTH, WIDTH)]
        self.layers = nn.Sequential(*(each for layer in layers for each in layer))
        self.head = nn.Linear(WIDTH, 52)

    def forward(self, observations):
        units = self.layers(observations.float())
        return self.head(units).where(RAW.part(observations, "legal") > 0, -1e8), units


class WithCritic(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.critic = network, nn.Linear(WIDTH, 1)

    def forward(self, observations, state=None):
        logits, units = self.network(observations)
        return logits, self.critic(units)

    forward_eval = forward


def pufferlib_with(network: nn.Module) -> float:
    """Its trainer and its defaults, on `BatchEnv`. Only the speed counts, not whom it pays."""
    import pufferlib
    from pufferlib import pufferl

    class Env(pufferlib.PufferEnv):
        single_observation_space = gymnasium.spaces.Box(0, 127, (RAW.size,), np.int8)
        single_action_space, num_agents = gymnasium.spaces.Discrete(52), DEALS
        batch = BatchEnv(DEALS, 0, reward="dense")

        def reset(self, seed=None):
            self.last = self.batch.reset()
            self.observations = self.last.observation
            return self.observations, []

        def step(self, actions):
            movers = np.arange(DEALS), self.last.player.copy()
            self.batch.step(actions, out=self.last)
            self.rewards, self.terminals = self.last.rewards[movers] / 20, self.last.terminated
            return self.observations, self.rewards, self.terminals, self.truncations, []

    defaults = configparser.ConfigParser()
    defaults.read(Path(pufferlib.__file__).parent / "config/default.ini")
    config = {k: v if v[0].isalpha() else literal_eval(v) for k, v in defaults["train"].items()}
    config |= dict.fromkeys(("use_rnn", "compile", "cpu_offload", "torch_deterministic"), False)
    config |= {"device": "cpu", "env": "redpoint", "checkpoint_interval": 10**9}
    pufferl.ADVANTAGE_CUDA, pufferl.PuffeRL.print_dashboard = False, lambda *_, **__: None
    trainer = pufferl.PuffeRL(config, Env(), WithCritic(network))

    def learn() -> int:
        trainer.evaluate()
        trainer.train()
        return config["batch_size"]

    try:
        return fastest(learn)
    finally:
        trainer.utilization.stop()


LEARNERS = {
    "self_play": self_play,
    "maskable_ppo": maskable_ppo,
    "pufferlib_flat": lambda: pufferlib_with(Flat()),
    "pufferlib_ranks": lambda: pufferlib_with(RankNetwork(WIDTH)),
}

if __name__ == "__main__":
    print(LEARNERS[sys.argv[1]]())
