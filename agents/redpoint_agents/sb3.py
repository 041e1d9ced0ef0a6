"""Stable-Baselines3 models as agents. Loading a .zip runs the pickled code inside it."""

import json
import zipfile
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.weights import CheckpointError
from redpoint_env import BatchAgent, Card, Layout, Rules, View
from redpoint_env.core.cards import DECK_SIZE, MAX_PLAYERS, MIN_PLAYERS

_LAYOUTS = [
    Layout(players=players, history=history, features=features)
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)
    for history, features in product((False, True), repeat=2)
]


def layout_of(shape: tuple[int, ...] | None) -> Layout | None:
    """The layout of observations of this shape, if there is one."""
    return next((layout for layout in _LAYOUTS if shape == (layout.size,)), None)


class ModelAgent(BatchAgent):
    """Plays the legal card that a MaskablePPO, PPO, A2C or DQN policy rates highest."""

    def __init__(self, policy: Any, name: str) -> None:
        space = policy.observation_space
        self._is_dict = hasattr(space, "spaces") and "observation" in space.spaces
        shape = (space["observation"] if self._is_dict else space).shape
        layout = layout_of(shape)
        if layout is None or getattr(policy.action_space, "n", None) != DECK_SIZE:
            raise CheckpointError(f"{name} was not trained on Red Point: it observes shape {shape}")
        super().__init__(self._choose, history=layout.history, features=layout.features, name=name)
        self._policy, self._layout = policy, layout

    def check_rules(self, rules: Rules) -> None:
        if self.features and rules.players != self._layout.players:
            raise ValueError(
                f"{self.name} observes the features of a game of {self._layout.players} players, "
                f"which do not fit one of {rules.players}"
            )

    def _ratings(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        import torch

        seen = (
            {"observation": observations, "action_mask": masks} if self._is_dict else observations
        )
        self._policy.set_training_mode(False)
        with torch.no_grad():
            tensors, _ = self._policy.obs_to_tensor(seen)
            if hasattr(self._policy, "q_net"):
                ratings = self._policy.q_net(tensors)
            else:
                ratings = self._policy.get_distribution(tensors).distribution.logits
        return np.where(masks, ratings.cpu().numpy(), -np.inf)

    def _choose(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self._ratings(observations, masks).argmax(axis=1)

    def values(self, view: View) -> dict[Card, float]:
        """Each legal card's log-probability, or its Q-value."""
        observation = view.observation(history=self.history, features=self.features)
        ratings = self._ratings(observation[None], view.action_mask[None])[0]
        return {card: float(ratings[card]) for card in view.legal_actions}


def load_model(path: Path, name: str) -> ModelAgent:
    try:
        with zipfile.ZipFile(path) as archive:
            module = json.loads(archive.read("data"))["policy_class"]["__module__"]
    except zipfile.BadZipFile:
        raise CheckpointError(f"{path} is truncated, or is not a zip file") from None
    except (KeyError, TypeError, ValueError):
        raise CheckpointError(f"{path} is not a Stable-Baselines3 model") from None

    from stable_baselines3.common.save_util import load_from_zip_file

    if "recurrent" in module:
        raise CheckpointError(f"{path} is recurrent: wrap it in BatchAgent(initial_state=...)")
    # Only the policy is rebuilt, so it does not matter which algorithm trained it.
    data: Any
    data, parameters, _ = load_from_zip_file(path, device="cpu")
    spaces = data["observation_space"], data["action_space"]
    policy = data["policy_class"](*spaces, lambda _: 0.0, **data["policy_kwargs"])
    policy.load_state_dict(parameters["policy"])
    return ModelAgent(policy, name)
