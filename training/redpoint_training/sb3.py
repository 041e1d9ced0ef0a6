"""Parts for Stable-Baselines3: the card-shared policy, and a callback that scores a model."""

import io
import pickle
from pathlib import Path
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from torch import Tensor, nn

import redpoint_agents
from redpoint_agents.stored.sb3 import RULES_ATTRIBUTE, layout_of
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.agents import announce_rules
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.util.checks import whole_number
from redpoint_env.util.files import StrPath, write_atomically
from redpoint_training.arena import Evaluation, evaluate
from redpoint_training.arena.deals import VALIDATION
from redpoint_training.learning.network import CardNetwork
from redpoint_training.results.statistics import estimate_of


class CardPolicy(MaskableActorCriticPolicy):
    """A MaskablePPO policy on `CardNetwork`. `policy.network.save(path)` writes it as an agent.

    Args:
        observation_space: That of an environment made with `features=True`.
        *args: As for `MaskableActorCriticPolicy`. MaskablePPO passes these.
        width: Units in each layer. Give it in `policy_kwargs`.
        blocks: Layers that see the other cards. Give it in `policy_kwargs`.
        **kwargs: As for `MaskableActorCriticPolicy`.

    >>> from sb3_contrib import MaskablePPO
    >>> from redpoint_training import RedPointVecEnv
    >>> env = RedPointVecEnv(4, features=True)
    >>> model = MaskablePPO(CardPolicy, env, policy_kwargs={"width": 32})
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        *args: Any,
        width: int = 64,
        blocks: int = 1,
        **kwargs: Any,
    ) -> None:
        layout = layout_of(observation_space.shape, DECK_SIZE)
        if layout is None or not layout.features:
            raise ValueError(
                "CardPolicy needs an environment with the encoding 'cards' and features=True"
            )
        self._layout, self._size = layout, {"width": width, "blocks": blocks}
        super().__init__(observation_space, *args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        self.network = CardNetwork(**self._size)
        self.value_net = nn.Linear(self.network.width, 1)
        arguments = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._size

    def _judge(self, obs: Any, masks: Any = None) -> tuple[Any, Tensor]:
        """The network already rules out illegal cards; a mask may rule out more."""
        logits, summary = self.network(self._layout.part(obs, "features"))
        distribution = MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)
        if masks is not None:
            allowed = torch.as_tensor(masks, device=logits.device).reshape(logits.shape) != 0
            if not torch.equal(allowed, self._layout.part(obs, "legal") != 0):
                distribution.apply_masking(masks)
        return distribution, self.value_net(summary)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._judge(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._judge(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._judge(obs)[1]


def save_model(model: Any, path: StrPath) -> None:
    """`model.save`, with its rules and any `VecNormalize`. A crash leaves no half-written file."""
    content, env = io.BytesIO(), model.get_env()
    if env is not None and env.has_attr("rules"):
        setattr(model, RULES_ATTRIBUTE, str(env.get_attr("rules", 0)[0]))
    model.save(content, exclude=["lr_schedule"])  # Loading makes that again.
    if (scaler := model.get_vec_normalize_env()) is not None:
        write_atomically(Path(path).with_suffix(".vecnormalize.pkl"), pickle.dumps(scaler))
    write_atomically(path, content.getvalue())


class ArenaCallback(BaseCallback):
    """Scores a Stable-Baselines3 model in the arena as it trains, and once more at the end.

    It logs `arena/mean` and `arena/ci95`, and keeps `(steps, evaluation)` pairs in `results`. Its
    deals are the validation stream's, so a later `evaluate` is not flattered by the choice.

    Args:
        every: Steps between two scores.
        vs: One opponent for all other seats, a list with one for each in playing order, or a dict
            of weights from which one is drawn for each deal.
        deals: How many to score on.
        seed: Which deals.
        rules: The house rules. By default, those of the model's environment.
        best_path: Where to save the best model so far. Its `VecNormalize`, if any, goes beside it.
        verbose: 1 prints each score.

    >>> from sb3_contrib import MaskablePPO
    >>> from redpoint_training import RedPointVecEnv
    >>> callback = ArenaCallback(every=64, deals=10)
    >>> _ = MaskablePPO("MlpPolicy", RedPointVecEnv(4), n_steps=16).learn(64, callback)
    >>> callback.results[0][0]
    64
    """

    def __init__(
        self,
        every: int = 100_000,
        *,
        vs: OpponentsLike = "greedy",
        deals: int = 2000,
        seed: int = 0,
        rules: RulesLike = None,
        best_path: StrPath | None = None,
        verbose: int = 0,
    ) -> None:
        super().__init__(verbose)
        self._every, self._deals = whole_number("every", every, 1), whole_number("deals", deals, 2)
        self._vs, self._seed, self._best_path = vs, seed, best_path
        self._given_rules = None if rules is None else as_rules(rules)
        self.results: list[tuple[int, Evaluation]] = []

    def _init_callback(self) -> None:
        """Whatever would stop a score stops the run now, before any training."""
        has_rules = self._given_rules is None and self.training_env.has_attr("rules")
        self._rules = self.training_env.get_attr("rules", 0)[0] if has_rules else self._given_rules
        rules = as_rules(self._rules)
        lineups: list[Any] = [self.model, self._vs]
        for lineup in lineups:
            for agent in Lineup(lineup, rules, redpoint_agents.make).members:
                announce_rules(agent, rules)
        if self._best_path is not None:
            Path(self._best_path).parent.mkdir(parents=True, exist_ok=True)
        self._scored_at = self.model.num_timesteps

    def _on_step(self) -> bool:
        if self.num_timesteps >= self._scored_at + self._every:
            self._score()
        return True

    def _on_training_end(self) -> None:
        self._score()
        self.logger.dump(self.num_timesteps)

    def _score(self) -> None:
        result = evaluate(
            redpoint_agents.make(self.model),
            self._vs,
            self._deals,
            self._seed,
            rules=self._rules,
            stream=VALIDATION,
            keep_scores=False,
            progress=False,
        )
        if self._best_path is not None and all(result.mean > old.mean for _, old in self.results):
            save_model(self.model, self._best_path)
        self._scored_at = self.num_timesteps
        self.results.append((self.num_timesteps, result))
        self.logger.record("arena/mean", result.mean)
        self.logger.record("arena/ci95", result.ci95)
        if self.verbose:
            print(f"{self.num_timesteps:,} steps: {estimate_of(result)}")
