"""Which kind of stored agent a file holds, and how to make it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.onnx import load_onnx
from redpoint_agents.stored.stable_baselines.recognition import holds_model, holds_policy
from redpoint_agents.stored.weights import CheckpointError, Weights
from redpoint_env import Agent

_TORCH_SUFFIXES = (".pth", ".pt", ".ckpt")


class StoredFactory(NamedTuple):
    """How to make the agent in a file.

    Attributes:
        make: Makes it. Its parameters are the agent's options.
        is_compiled: Whether it is one of our own networks, which play in compiled code.
    """

    make: Callable[..., Agent]
    is_compiled: bool = False


def stored_factory(path: Path, name: str) -> StoredFactory:
    """The factory for the agent in any file but a Python one. `name` is what to call the agent."""
    # Stable-Baselines3's loaders are imported only when they are needed, since they import torch.
    suffix = path.suffix.lower()
    if holds_policy(path):
        from redpoint_agents.stored.stable_baselines.loading import load_policy

        return StoredFactory(partial(load_policy, path, name))
    if suffix in _TORCH_SUFFIXES:
        raise CheckpointError(
            f"{name} is a file of torch's, which does not say how to play: load it into your "
            "module, and give that to redpoint_agents.export or BatchAgent.from_logits"
        )
    if suffix == ".onnx":
        return StoredFactory(partial(load_onnx, path, name))
    if holds_model(path):
        from redpoint_agents.stored.stable_baselines.loading import load_model

        return StoredFactory(partial(load_model, path, name))
    return StoredFactory(partial(_network_agent, Weights.load(path), name), is_compiled=True)


def _network_agent(
    weights: Weights, name: str, worlds: int = 0, temperature: float = 0
) -> NetworkAgent:
    agent = NetworkAgent(weights, name, worlds, temperature=temperature)
    agent.learned_rules = weights.rules
    return agent
