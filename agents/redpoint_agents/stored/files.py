"""Which kind of stored agent a file holds."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from redpoint_agents.stored import onnx, sb3
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.policy_files import holds_policy
from redpoint_agents.stored.weights import CheckpointError, Weights
from redpoint_env import Agent

_ZIP_MAGIC = b"PK\3\4"


class Maker(NamedTuple):
    """How to make a file's agent. The parameters of `make` are the agent's options."""

    make: Callable[..., Agent]
    is_compiled: bool = False


def stored_maker(path: Path, name: str) -> Maker:
    """The maker of the agent in any file but a Python one."""
    suffix = path.suffix.lower()
    if holds_policy(path):
        return Maker(partial(sb3.load_policy, path, name))
    if suffix in (".pth", ".pt", ".ckpt"):
        raise CheckpointError(
            f"{name} is a file of torch's, which does not say how to play: load it into your "
            "module, and give that to redpoint_agents.export or BatchAgent.from_logits"
        )
    if suffix == ".onnx":
        return Maker(partial(onnx.load_onnx, path, name))
    if suffix == ".zip" or _is_zip(path):
        return Maker(partial(sb3.load_model, path, name))
    return Maker(partial(_network, Weights.load(path), name), is_compiled=True)


def _is_zip(path: Path) -> bool:
    """By its first bytes, so that a truncated one counts."""
    with path.open("rb") as file:
        return file.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC


def _network(weights: Weights, name: str, worlds: int = 0, temperature: float = 0) -> NetworkAgent:
    agent = NetworkAgent(weights, name, worlds, temperature=temperature)
    agent.learned_rules = weights.rules
    return agent
