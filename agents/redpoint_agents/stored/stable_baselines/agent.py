"""The agent that plays by a Stable-Baselines3 policy."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from redpoint_agents.stored.stable_baselines.model import Model
from redpoint_agents.stored.stable_baselines.observations import MASK, OBSERVATION
from redpoint_agents.stored.stable_baselines.preparation import preparation_of
from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE, TrainedAgent
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Game, Rules

# What a seat of a recurrent policy keeps through a deal: the LSTM's hidden state, its cell state,
# and whether the seat has moved yet. In a batch, each of the three has a row for each position.
Memory = tuple[np.ndarray, ...]


class ModelAgent(TrainedAgent):
    """Plays the legal action that a policy rates highest. Its values are logits or Q-values.

    The policy is shown each observation as it was shown them in training: after the `transforms`
    of its observation wrappers, and then the `scalings` of its `VecNormalize`.
    """

    def __init__(self, model: Model, name: str, temperature: float) -> None:
        try:
            preparation = preparation_of(model)
        except ValueError as error:
            raise CheckpointError(f"{name} {error}") from error.__cause__
        self.policy: Any = model.policy  # A user's object. Each algorithm's has other members.
        self.transforms = preparation.transforms
        self.scalings = preparation.scalings
        self._skips_forced = preparation.skips_forced
        memory = self._blank_memory()
        self.is_recurrent = memory is not None
        super().__init__(
            self.rate,
            preparation.layout,
            preparation.rules,
            name,
            temperature,
            initial_state=memory,
        )
        self._check_that_it_plays(name)

    def _blank_memory(self) -> Memory | None:
        """A seat's memory at the start of a deal, or None if the policy is not recurrent."""
        lstm = getattr(self.policy, "lstm_actor", None)
        if lstm is None:
            return None
        zeros = np.zeros((lstm.num_layers, lstm.hidden_size), np.float32)
        has_moved = np.array(False)
        return zeros, zeros, has_moved

    def _check_that_it_plays(self, name: str) -> None:
        """Ask about one position, so that a policy of an unknown kind is refused at once."""
        try:
            self.values(Game(Rules(players=self.layout.players), seed=0).view())
        except Exception as error:
            fault = f"{type(self.policy).__name__} cannot be asked for its ratings ({error})"
            raise CheckpointError(f"{name}: a {fault}; {BATCH_AGENT_ADVICE}") from error

    def logits(
        self, observations: np.ndarray, masks: np.ndarray, *memory: Memory
    ) -> Tensor | tuple[Tensor, object]:
        """The rating of every action. Given the seats' memory, also that after this move."""
        for transform in self.transforms:
            observations = np.array([transform(row) for row in observations])
        if self.policy.training:  # Setting it takes as long as a small network does.
            self.policy.set_training_mode(False)
        with torch.no_grad():
            if memory:
                return self._rate_with_memory(observations, masks, *memory)
            tensor = partial(torch.as_tensor, device=self.policy.device)
            return self.rate(tensor(observations), tensor(masks))

    def rate(self, observations: Tensor, masks: Tensor) -> Tensor:
        """The rating of every action by a policy that is not recurrent, in torch alone."""
        policy = self.policy
        inputs = self._policy_inputs(observations, masks)
        if hasattr(policy, "q_net"):  # DQN.
            return policy.q_net(inputs)
        if hasattr(policy, "quantile_net"):  # QR-DQN.
            return policy.quantile_net(inputs).mean(dim=1)
        if hasattr(policy, "get_distribution"):  # PPO, and the other actor-critics.
            return policy.get_distribution(inputs).distribution.logits
        features = policy.extract_features(inputs, policy.features_extractor)  # ARS.
        return policy.action_net(features)

    def _rate_with_memory(
        self, observations: np.ndarray, masks: np.ndarray, memory: Memory
    ) -> tuple[Tensor, tuple[Tensor, Tensor, np.ndarray]]:
        """A recurrent policy's logits, and the seats' memory after this move."""
        tensor = partial(torch.as_tensor, device=self.policy.device)
        hidden, cell, has_moved = memory
        inputs = self._policy_inputs(tensor(observations), tensor(masks))
        # The LSTM wants its layers first and its rows second. The memory has its rows first.
        hidden_before = tensor(hidden).transpose(0, 1).contiguous()
        cell_before = tensor(cell).transpose(0, 1).contiguous()
        episode_starts = hidden_before.new_zeros(len(masks))  # A new deal brings a blank memory.
        distribution, (hidden_after, cell_after) = self.policy.get_distribution(
            inputs, (hidden_before, cell_before), episode_starts
        )
        if self._skips_forced:
            # In training it was shown no forced move but a deal's first, so they leave no trace.
            is_forced = masks.sum(axis=1) == 1
            was_never_shown = tensor(is_forced & has_moved)[None, :, None]
            hidden_after = torch.where(was_never_shown, hidden_before, hidden_after)
            cell_after = torch.where(was_never_shown, cell_before, cell_after)
        after = (hidden_after.transpose(0, 1), cell_after.transpose(0, 1), np.ones_like(has_moved))
        return distribution.distribution.logits, after

    def _policy_inputs(self, observations: Tensor, masks: Tensor) -> Tensor | dict[str, Tensor]:
        """The observations, scaled, and in a dict with the masks if the policy learned on that."""
        parts = {OBSERVATION: observations, MASK: masks}
        for key, scale in self.scalings.items():
            parts[key] = scale(parts[key])
        if isinstance(self.policy.observation_space, Mapping):
            return parts
        return parts[OBSERVATION]
