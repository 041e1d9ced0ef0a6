"""Stable-Baselines3 models as agents. Loading a .zip runs the pickled code inside it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.stored.model_files import upgraded_model
from redpoint_agents.stored.preparation import preparation_of
from redpoint_agents.stored.trained import BY_HAND, TrainedAgent
from redpoint_agents.stored.weights import CheckpointError
from redpoint_agents.stored.wrappers import MASK, OBSERVATION
from redpoint_env import Game, Rules


class ModelAgent(TrainedAgent):
    """Plays the legal action that a policy rates highest. Its values are logits or Q-values."""

    def __init__(
        self, facts: Mapping[str, Any], file: Path | None, name: str, temperature: float
    ) -> None:
        try:
            layout, rules, self.transforms, self._scalings = preparation_of(facts, file)
        except ValueError as error:
            raise CheckpointError(f"{name} {error}") from error.__cause__
        self.policy, memory = facts["policy"], None
        if lstm := getattr(self.policy, "lstm_actor", None):
            memory = (np.zeros((lstm.num_layers, lstm.hidden_size), np.float32),) * 2
        super().__init__(self.rate, layout, rules, name, temperature, initial_state=memory)
        try:
            self.values(Game(Rules(players=layout.players), seed=0).view())
        except Exception as error:
            fault = f"{type(self.policy).__name__} cannot be asked for its ratings ({error})"
            raise CheckpointError(f"{name}: a {fault}; {BY_HAND}") from error

    def rate(self, observations: Any, masks: Any, memory: Any = None) -> Any:
        """From tensors of observations and masks to a rating of every action, and any memory."""
        given = {OBSERVATION: observations, MASK: masks}
        for key, scale in self._scalings.items():
            given[key] = scale(given[key])
        policy = self.policy
        seen = given if isinstance(policy.observation_space, Mapping) else given[OBSERVATION]
        if memory is not None:  # An LSTM wants its layers first, and its rows second.
            before = tuple(part.transpose(0, 1).contiguous() for part in memory)
            odds, after = policy.get_distribution(seen, before, before[0].new_zeros(len(masks)))
            return odds.distribution.logits, tuple(part.transpose(0, 1) for part in after)
        if hasattr(policy, "q_net"):
            return policy.q_net(seen)
        if hasattr(policy, "quantile_net"):
            return policy.quantile_net(seen).mean(dim=1)
        if hasattr(policy, "get_distribution"):
            return policy.get_distribution(seen).distribution.logits
        return policy.action_net(policy.extract_features(seen, policy.features_extractor))  # ARS.

    def logits(self, observations: np.ndarray, masks: np.ndarray, *state: Any) -> Any:
        import torch

        for transform in self.transforms:
            observations = np.array([transform(row) for row in observations])
        self.policy.set_training_mode(False)
        tensor = partial(torch.as_tensor, device=self.policy.device)
        memory = [tuple(map(tensor, parts)) for parts in state]
        with torch.no_grad():
            return self.rate(tensor(observations), tensor(masks), *memory)


def is_model(thing: Any) -> bool:
    return hasattr(getattr(thing, "policy", None), "obs_to_tensor") and not hasattr(thing, "act")


def live_model(model: Any, temperature: float = 0) -> ModelAgent:
    """It plays the model's latest weights and statistics."""
    return ModelAgent(vars(model), None, type(model).__name__, temperature)


def load_model(path: Path, name: str, temperature: float = 0) -> ModelAgent:
    """Only the policy is rebuilt, so it does not matter which algorithm trained it."""
    from stable_baselines3.common.save_util import load_from_zip_file

    content = upgraded_model(path)
    data: Any
    try:
        data, parameters, _ = load_from_zip_file(content, device="cpu")
        spaces = data["observation_space"], data["action_space"]
        schedule = [] if "n_delta" in data else [lambda _: 0.0]  # ARS has no optimiser.
        data["policy"] = data["policy_class"](*spaces, *schedule, **data["policy_kwargs"])
        data["policy"].load_state_dict(parameters["policy"])
    except Exception as error:
        fault = f"its policy could not be rebuilt ({type(error).__name__}: {error})"
        raise CheckpointError(f"{path}: {fault}; load it yourself, and {BY_HAND}") from error
    return ModelAgent(data, path, name, temperature)
