"""Our policies for Stable-Baselines3. Saved models name this module, so they never move."""

from abc import abstractmethod
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from redpoint_agents.stored.trained import layout_of
from redpoint_env import Layout, Rules
from redpoint_env.game.cards import DECK_SIZE
from redpoint_training.networks import CardNetwork, RankNetwork, SharedNetwork


class _SharedPolicy(MaskableActorCriticPolicy):
    """A network that scores the legal cards, and a critic on its summary."""

    _rules: Rules | None

    def __init__(
        self, observation_space: spaces.Space[Any], *args: Any, size: dict[str, int], **kwargs: Any
    ) -> None:
        layout = layout_of(observation_space.shape, DECK_SIZE)
        if layout is None:
            raise ValueError(f"{type(self).__name__} reads the encoding 'cards', as version 0 has")
        self._layout, self._rules = Layout.of_space(observation_space) or (layout, None)
        self._size = size
        super().__init__(observation_space, *args, **kwargs)

    @abstractmethod
    def _new_network(self) -> SharedNetwork: ...

    def _inputs(self, obs: Tensor) -> Tensor:
        return obs

    def _build(self, lr_schedule: Any) -> None:
        self.network = self._new_network()
        self.value_net = nn.Linear(self.network.width, 1)
        arguments = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self._size

    def save(self, path: str) -> None:
        """As for any policy, and with its class, so that the file names an agent."""
        saved = {"state_dict": self.state_dict(), "data": self._get_constructor_parameters()}
        torch.save(saved | {"class": type(self)}, path)

    def _judge(self, obs: Any, masks: Any = None) -> tuple[Any, Tensor]:
        """The network already rules out illegal cards; a mask may rule out more."""
        logits, summary = self.network(self._inputs(obs))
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


class CardPolicy(_SharedPolicy):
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
        super().__init__(
            observation_space, *args, size={"width": width, "blocks": blocks}, **kwargs
        )

    def _new_network(self) -> SharedNetwork:
        if not self._layout.features:
            raise ValueError("CardPolicy needs an environment made with features=True")
        network = CardNetwork(**self._size)
        network.rules = self._rules or network.rules
        return network

    def _inputs(self, obs: Tensor) -> Tensor:
        return self._layout.part(obs, "features")


class RankPolicy(_SharedPolicy):
    """A MaskablePPO or `SelfPlayPPO` policy on `RankNetwork`, for the raw cards of version 0.

    `policy.network.save(path)` writes it as an agent that plays without torch.

    Args:
        observation_space: That of an environment with the encoding "cards".
        *args: As for `MaskableActorCriticPolicy`. MaskablePPO passes these.
        width: Units in each layer. Give it in `policy_kwargs`.
        blocks: Layers that see the other cards. Give it in `policy_kwargs`.
        **kwargs: As for `MaskableActorCriticPolicy`.

    >>> from redpoint_env import redpoint_v0
    >>> from redpoint_training import SelfPlayPPO
    >>> model = SelfPlayPPO(RankPolicy, redpoint_v0.env(reward="dense"), reward_scale=1 / 20)
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        *args: Any,
        width: int = 64,
        blocks: int = 2,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            observation_space, *args, size={"width": width, "blocks": blocks}, **kwargs
        )

    def _new_network(self) -> SharedNetwork:
        return RankNetwork(rules=self._rules, **self._size)
