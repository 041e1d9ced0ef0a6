"""Stable-Baselines3 models and policies as agents. Loading a file runs the pickled code in it."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from redpoint_agents.stored.model_files import upgraded_model
from redpoint_agents.stored.policy_files import read_policy
from redpoint_agents.stored.preparation import preparation_of
from redpoint_agents.stored.trained import BY_HAND, TrainedAgent
from redpoint_agents.stored.trial import MASK, OBSERVATION
from redpoint_agents.stored.weights import CheckpointError
from redpoint_env import Game, Rules


class ModelAgent(TrainedAgent):
    """Plays the legal action that a policy rates highest. Its values are logits or Q-values."""

    def __init__(self, model: Any, file: Path | None, name: str, temperature: float) -> None:
        try:
            learned = preparation_of(model, file)
        except ValueError as error:
            raise CheckpointError(f"{name} {error}") from error.__cause__
        self.policy = model.policy
        self.transforms = learned.transforms
        self.scalings = learned.scalings
        self._skips_forced = learned.skips_forced
        memory = None
        if lstm := getattr(self.policy, "lstm_actor", None):
            blank = np.zeros((lstm.num_layers, lstm.hidden_size), np.float32)
            memory = blank, blank, np.zeros((), bool)  # The last says whether the seat has moved.
        layout = learned.layout
        super().__init__(self.rate, layout, learned.rules, name, temperature, initial_state=memory)
        try:
            self.values(Game(Rules(players=layout.players), seed=0).view())
        except Exception as error:
            fault = f"{type(self.policy).__name__} cannot be asked for its ratings ({error})"
            raise CheckpointError(f"{name}: a {fault}; {BY_HAND}") from error

    def rate(self, observations: Any, masks: Any, memory: Any = None) -> Any:
        """From tensors of observations and masks to a rating of every action, and any memory."""
        given = {OBSERVATION: observations, MASK: masks}
        for key, scale in self.scalings.items():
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
        if self.policy.training:  # Setting it takes as long as a small network does.
            self.policy.set_training_mode(False)
        tensor = partial(torch.as_tensor, device=self.policy.device)
        with torch.no_grad():
            if not state:
                return self.rate(tensor(observations), tensor(masks))
            *before, has_moved = state[0]
            memory = tuple(map(tensor, before))
            logits, after = self.rate(tensor(observations), tensor(masks), memory)
        if self._skips_forced:  # As it learned, it was never shown these moves.
            is_skipped = tensor(has_moved & (masks.sum(axis=1) == 1))[:, None, None]
            after = map(partial(torch.where, is_skipped), memory, after)
        return logits, (*after, np.ones_like(has_moved))


def is_model(thing: Any) -> bool:
    """Whether it is a model, a bare policy, or a trainer that has one as its `policy`."""
    return hasattr(_policy_of(thing), "obs_to_tensor") and not hasattr(thing, "act")


def _policy_of(thing: Any) -> Any:
    return thing if hasattr(thing, "obs_to_tensor") else getattr(thing, "policy", None)


def live_model(model: Any, temperature: float = 0) -> ModelAgent:
    """The agent of whatever `is_model`. It plays the latest weights and statistics."""
    from stable_baselines3.common.base_class import BaseAlgorithm

    name = type(model).__name__
    if not isinstance(model, BaseAlgorithm):
        model = SimpleNamespace(policy=_policy_of(model))
    return ModelAgent(model, None, name, temperature)


def load_policy(path: Path, name: str, temperature: float = 0) -> ModelAgent:
    """The agent in the file of a bare policy."""
    return ModelAgent(SimpleNamespace(policy=read_policy(path)), path, name, temperature)


def load_model(path: Path, name: str, temperature: float = 0) -> ModelAgent:
    """The agent in a model's `.zip`. Only the policy is rebuilt, so any algorithm's will do."""
    from stable_baselines3.common.save_util import load_from_zip_file

    content = upgraded_model(path)
    data: Any
    parameters: Any
    try:
        data, parameters, _ = load_from_zip_file(content, device="cpu")
        model = SimpleNamespace(**data | {"env": None})
        model.policy = policy_with(model, parameters["policy"])
    except Exception as error:
        fault = f"its policy could not be rebuilt ({type(error).__name__}: {error})"
        raise CheckpointError(f"{path}: {fault}; load it yourself, and {BY_HAND}") from error
    return ModelAgent(model, path, name, temperature)


def policy_with(model: Any, tensors: Mapping[str, Any]) -> Any:
    """A new policy like a model's, on the CPU, with these weights."""
    import torch

    schedule = [] if hasattr(model, "n_delta") else [lambda _: 0.0]  # ARS has no optimiser.
    spaces = model.observation_space, model.action_space
    with torch.random.fork_rng([]):  # Its first weights must not change a seeded run.
        policy = model.policy_class(*spaces, *schedule, **model.policy_kwargs)
    policy.load_state_dict(tensors)
    return policy
