"""Making an agent of a Stable-Baselines3 model or policy, live or in a file.

Loading a file runs the pickled code in it.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file

from redpoint_agents.stored.stable_baselines.agent import ModelAgent
from redpoint_agents.stored.stable_baselines.model import Model
from redpoint_agents.stored.stable_baselines.model_files import upgraded_model
from redpoint_agents.stored.stable_baselines.policy_files import read_policy
from redpoint_agents.stored.stable_baselines.recognition import is_policy
from redpoint_agents.stored.trained import BATCH_AGENT_ADVICE
from redpoint_agents.stored.weights import CheckpointError


def live_model(given: Any, temperature: float = 0) -> ModelAgent:
    """The agent of a user's model, bare policy, or other trainer that has a `policy`.

    Nothing is copied, so as training goes on, the agent has the latest weights and statistics.
    """
    if isinstance(given, BaseAlgorithm):
        model = Model(given.policy, attributes=vars(given), live=given)
    elif is_policy(given):
        model = Model(given)
    else:
        model = Model(given.policy)
    return ModelAgent(model, type(given).__name__, temperature)


def load_policy(path: Path, name: str, temperature: float = 0) -> ModelAgent:
    """The agent in the file of a bare policy."""
    return ModelAgent(Model(read_policy(path), file=path), name, temperature)


def load_model(path: Path, name: str, temperature: float = 0) -> ModelAgent:
    """The agent in a model's `.zip`. Only the policy is rebuilt, so any algorithm's will do."""
    content = upgraded_model(path)
    try:
        attributes, state_dicts, _ = load_from_zip_file(content, device="cpu")
        assert attributes is not None  # `upgraded_model` has read them.
        policy = rebuild_policy(attributes, state_dicts["policy"])
    except Exception as error:
        fault = f"its policy could not be rebuilt ({type(error).__name__}: {error})"
        advice = f"load it yourself, and {BATCH_AGENT_ADVICE}"
        raise CheckpointError(f"{path}: {fault}; {advice}") from error
    return ModelAgent(Model(policy, attributes, file=path), name, temperature)


def rebuild_policy(attributes: Mapping[str, Any], state_dict: Any) -> BasePolicy:
    """A new policy on the CPU, like that of the model with these attributes, with these weights."""
    arguments = [attributes["observation_space"], attributes["action_space"]]
    is_ars = "n_delta" in attributes  # Its policy alone has no optimiser, and takes no schedule.
    if not is_ars:
        arguments.append(_no_learning)
    # Drawing its first weights must not change the course of a seeded run.
    with torch.random.fork_rng(devices=[]):
        policy = attributes["policy_class"](*arguments, **attributes["policy_kwargs"])
    policy.load_state_dict(state_dict)
    return policy


def _no_learning(_progress: float) -> float:
    """The learning-rate schedule of a policy that only plays."""
    return 0.0
