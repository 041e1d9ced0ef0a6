"""The method "ppo": sb3-contrib's MaskablePPO in one seat, with settings that suit this game."""

import math
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger

from redpoint_agents.stored.weights import Weights
from redpoint_env.seats.lineup import OpponentsLike
from redpoint_env.seats.running import running
from redpoint_env.seats.supervision.generators import seeded
from redpoint_training.learning.config import PPO, TrainConfig
from redpoint_training.learning.league import players_in
from redpoint_training.learning.learner import OPTIMIZERS, Learner, Round
from redpoint_training.learning.stable_baselines.saving import save_model
from redpoint_training.learning.stable_baselines.vec_env import RedPointVecEnv
from redpoint_training.ppo import learn_once
from redpoint_training.sb3 import CardPolicy

_ROLLOUT_STEPS = 12  # In each row of the environment, between two updates.
_POINTS_SCALE = 1 / 20  # It brings a reward in points to about the size of 1.
_REWARDS_NOT_IN_POINTS = ("win", "rank")
# For each reward, how far an advantage looks ahead. The luck-cancelled reward already looks to the
# end of the deal, so later ones add only noise.
_GAE_LAMBDA = {"luck_cancelled": 0.0, "dense": 0.8, "final": 0.95, "win": 0.95, "rank": 0.95}
_LOGGED_FIGURES = ("entropy_loss", "value_loss", "approx_kl", "explained_variance")


def make_env(config: TrainConfig, opponents: OpponentsLike) -> RedPointVecEnv:
    """The environment in which a run's model meets these opponents."""
    return RedPointVecEnv(
        config.batch_size,
        opponents,
        rules=config.rules,
        reward=config.reward,
        reward_scale=1 if config.reward in _REWARDS_NOT_IN_POINTS else _POINTS_SCALE,
        encoding=config.encoding,
        features=config.network == "card",
        skip_forced=True,
        on_illegal="raise",
    )


def make_model(
    config: TrainConfig | None = None, device: torch.device | str = "cpu"
) -> MaskablePPO:
    """The model that `redpoint train --method ppo` starts from, facing `greedy`."""
    if config is None:
        config = TrainConfig(method=PPO)
    policy: type[CardPolicy] | str
    size: dict[str, object]
    if config.network == "card":
        policy = CardPolicy
        size = {"width": config.width, "blocks": config.blocks}
    else:
        policy = "MlpPolicy"
        layers = config.blocks + 1  # As many as a card network has: a first one, and its blocks.
        size = {"net_arch": [config.width] * layers}
    return MaskablePPO(
        policy,
        make_env(config, "greedy"),
        learning_rate=config.learning_rate,
        n_steps=_ROLLOUT_STEPS,
        batch_size=config.batch_size,
        n_epochs=1,
        gamma=1.0,
        gae_lambda=_GAE_LAMBDA[config.reward],
        ent_coef=config.entropy,
        policy_kwargs={"optimizer_class": OPTIMIZERS[config.optimizer], **size},
        device=device,
    )


class PpoLearner(Learner):
    """Trains a card network, or Stable-Baselines3's flat one, against each round's opponents."""

    def __init__(self, config: TrainConfig, start: Weights | None, device: torch.device) -> None:
        self._config = config
        self.model = make_model(config, device)
        self.model.set_logger(Logger(folder=None, output_formats=[]))  # The run keeps its own log.
        self.module = self.model.policy
        self.optimizer = self.model.policy.optimizer
        if start is not None and isinstance(self.module, CardPolicy):
            self.module.network.load_weights(start)

    def weights(self) -> Weights | None:
        if not isinstance(self.module, CardPolicy):
            return None
        return self.module.network.weights(self._config.rules)

    def save(self, stem: Path) -> Path:
        """Write a card network as a policy file of ours, and a flat one as the model's `.zip`."""
        if self._config.network == "card":
            return super().save(stem)
        path = stem.with_suffix(".zip")
        save_model(self.model, path)
        return path

    def train(self, round_: Round) -> dict[str, float]:
        """Learn for a round. It starts fresh deals, so resuming needs no environment's state."""
        env = make_env(self._config, round_.opponents)
        env.seed(round_.seed)
        self.model.set_env(env)
        whole_rollout = _ROLLOUT_STEPS * env.num_envs
        # PPO itself draws from NumPy's global generator, whoever its opponents are.
        with seeded(round_.seed), running(players_in(round_.opponents), round_.seed):
            while steps_wanted := round_.steps_wanted(whole_rollout):
                steps_per_row = math.ceil(steps_wanted / env.num_envs)
                learn_once(self.model, steps_per_row, round_.learning_rate)
                round_.count(steps_per_row * env.num_envs)
        logged = self.model.logger.name_to_value
        return {name: float(logged[f"train/{name}"]) for name in _LOGGED_FIGURES}
