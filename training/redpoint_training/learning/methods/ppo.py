"""sb3-contrib's MaskablePPO on the native VecEnv, with the settings that learn this game."""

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

ROLLOUT_STEPS = 12
REWARD_SCALE = 1 / 20
# The luck-cancelled reward already looks to the end of the deal, so later ones add only noise.
_GAE_LAMBDA = {"luck_cancelled": 0.0, "dense": 0.8, "final": 0.95, "win": 0.95, "rank": 0.95}


def make_env(config: TrainConfig, opponents: OpponentsLike) -> RedPointVecEnv:
    return RedPointVecEnv(
        config.batch_size,
        opponents,
        rules=config.rules,
        reward=config.reward,
        reward_scale=1 if config.reward in ("win", "rank") else REWARD_SCALE,
        encoding=config.encoding,
        features=config.network == "card",
        skip_forced=True,
        on_illegal="raise",
    )


def make_model(
    config: TrainConfig | None = None, device: torch.device | str = "cpu"
) -> MaskablePPO:
    """The model that `redpoint train --method ppo` starts from, facing `greedy`."""
    config = config or TrainConfig(method=PPO)
    is_card = config.network == "card"
    size = {"width": config.width, "blocks": config.blocks}
    shape = size if is_card else {"net_arch": [config.width] * (config.blocks + 1)}
    return MaskablePPO(
        CardPolicy if is_card else "MlpPolicy",
        make_env(config, "greedy"),
        learning_rate=config.learning_rate,
        n_steps=ROLLOUT_STEPS,
        batch_size=config.batch_size,
        n_epochs=1,
        gamma=1.0,
        gae_lambda=_GAE_LAMBDA[config.reward],
        ent_coef=config.entropy,
        policy_kwargs={"optimizer_class": OPTIMIZERS[config.optimizer], **shape},
        device=device,
    )


class PpoLearner(Learner):
    def __init__(self, config: TrainConfig, start: Weights | None, device: torch.device) -> None:
        self._config, self.model = config, make_model(config, device)
        self.model.set_logger(Logger(None, []))
        self.module = self.model.policy
        self.optimizer = self.model.policy.optimizer
        if start is not None and isinstance(self.module, CardPolicy):
            self.module.network.load_weights(start)

    def weights(self) -> Weights | None:
        policy = self.module
        return (
            policy.network.weights(self._config.rules) if isinstance(policy, CardPolicy) else None
        )

    def save(self, stem: Path) -> Path:
        if self._config.network == "card":
            return super().save(stem)
        save_model(self.model, path := stem.with_suffix(".zip"))
        return path

    def train(self, round_: Round) -> dict[str, float]:
        """Each round starts fresh deals, so that resuming needs no state of the environment."""
        model, env = self.model, make_env(self._config, round_.opponents)
        env.seed(round_.seed)
        model.set_env(env)
        # PPO itself draws from NumPy's global generator, whoever its opponents are.
        with seeded(round_.seed), running(players_in(round_.opponents), round_.seed):
            while wanted := round_.wanted(ROLLOUT_STEPS * env.num_envs):
                steps = -(-wanted // env.num_envs)
                learn_once(model, steps, round_.learning_rate)
                round_.count(steps * env.num_envs)
        logged = ("entropy_loss", "value_loss", "approx_kl", "explained_variance")
        return {name: float(model.logger.name_to_value[f"train/{name}"]) for name in logged}
