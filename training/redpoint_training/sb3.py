"""Our policies for Stable-Baselines3. Saved models name this module, so they never move."""

from abc import abstractmethod
from typing import Any, TypedDict

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.distributions import MaskableCategoricalDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import PyTorchObs, Schedule
from torch import Tensor, nn

from redpoint_agents.stored.trained import layout_of
from redpoint_env import Layout, Rules
from redpoint_env.game.cards import DECK_SIZE
from redpoint_training.networks import CardNetwork, RankNetwork, SharedNetwork

_Masks = Tensor | np.ndarray | None


class _Size(TypedDict):
    """The arguments that set the size of a network."""

    width: int
    blocks: int


class _SharedPolicy(MaskableActorCriticPolicy):
    """An actor-critic policy on a network that scores every legal card with the same weights.

    The network gives the logits, and a summary of the position. The critic is one linear layer on
    that summary. They take the place of Stable-Baselines3's own layers, so every method that would
    call those is overridden.
    """

    _rules: Rules | None  # Those of the environment, if its space says them.

    def __init__(
        self, observation_space: spaces.Space, *args: Any, size: _Size, **kwargs: Any
    ) -> None:
        by_shape = layout_of(observation_space.shape, DECK_SIZE)
        if by_shape is None:
            raise ValueError(f"{type(self).__name__} reads the encoding 'cards', as version 0 has")
        self._layout, self._rules = Layout.of_space(observation_space) or (by_shape, None)
        self._size = size
        super().__init__(observation_space, *args, **kwargs)  # This calls `_build`.

    @abstractmethod
    def _new_network(self) -> SharedNetwork: ...

    def _network_input(self, obs: Tensor) -> Tensor:
        """The part of the observations that the network reads."""
        return obs

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = self._new_network()
        self.value_net = nn.Linear(self.network.width, 1)
        first_rate = lr_schedule(1)  # A schedule takes the share of training that is left.
        arguments = {"lr": first_rate, **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **arguments)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), **self._size}

    def save(self, path: str) -> None:
        """As for any policy, and with its class, so that the file names an agent."""
        saved = {
            "state_dict": self.state_dict(),
            "data": self._get_constructor_parameters(),
            "class": type(self),
        }
        torch.save(saved, path)

    def _distribution_and_values(
        self, obs: PyTorchObs, masks: _Masks = None
    ) -> tuple[MaskableCategoricalDistribution, Tensor]:
        """The actor's distribution over the cards, and the critic's value, for each position."""
        assert isinstance(obs, Tensor)
        logits, summary = self.network(self._network_input(obs))
        distribution = MaskableCategoricalDistribution(logits.shape[1]).proba_distribution(logits)
        if masks is not None:
            # The network has ruled out the illegal cards. So masking, which takes time, is only
            # for masks that say something else.
            allowed = torch.as_tensor(masks, device=logits.device).reshape(logits.shape) != 0
            legal = self._layout.part(obs, "legal") != 0
            if not torch.equal(allowed, legal):
                distribution.apply_masking(masks)
        return distribution, self.value_net(summary)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: _Masks = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: _Masks = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._distribution_and_values(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(
        self, obs: PyTorchObs, action_masks: _Masks = None
    ) -> MaskableCategoricalDistribution:
        distribution, _ = self._distribution_and_values(obs, action_masks)
        return distribution

    def predict_values(self, obs: PyTorchObs) -> Tensor:
        _, values = self._distribution_and_values(obs)
        return values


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
        observation_space: spaces.Space,
        *args: Any,
        width: int = 64,
        blocks: int = 1,
        **kwargs: Any,
    ) -> None:
        size = _Size(width=width, blocks=blocks)
        super().__init__(observation_space, *args, size=size, **kwargs)

    def _new_network(self) -> SharedNetwork:
        if not self._layout.features:
            raise ValueError("CardPolicy needs an environment made with features=True")
        network = CardNetwork(**self._size)
        if self._rules is not None:
            network.rules = self._rules
        return network

    def _network_input(self, obs: Tensor) -> Tensor:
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
        observation_space: spaces.Space,
        *args: Any,
        width: int = 64,
        blocks: int = 2,
        **kwargs: Any,
    ) -> None:
        size = _Size(width=width, blocks=blocks)
        super().__init__(observation_space, *args, size=size, **kwargs)

    def _new_network(self) -> SharedNetwork:
        return RankNetwork(rules=self._rules, **self._size)
