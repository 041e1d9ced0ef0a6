"""Our policies for Stable-Baselines3. Saved models name this module, so they never move."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from redpoint_agents.stored.sb3 import layout_of
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_training.networks import CardNetwork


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
