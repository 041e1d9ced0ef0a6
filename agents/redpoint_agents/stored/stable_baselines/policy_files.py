"""Reading the file of a bare Stable-Baselines3 policy. That runs the pickled code inside it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy

from redpoint_agents.stored.stable_baselines.recognition import is_policy
from redpoint_agents.stored.weights import CheckpointError

# `policy.save` writes the constructor's arguments and the weights, but not the class. So the file
# is taken for the first of these that accepts both. Nor does it say whether actor and critic share
# a features extractor. It holds the weights of each, so separate ones are right either way.
_USUAL_CLASSES: list[Callable[..., BasePolicy]] = [
    partial(MaskableActorCriticPolicy, share_features_extractor=False),
    partial(ActorCriticPolicy, share_features_extractor=False),
    DQNPolicy,
    QRDQNPolicy,
]
_ADVICE = "load it yourself, as with YourPolicy.load, and pass the policy"


def read_policy(path: Path) -> BasePolicy:
    """The policy that `policy.save(path)` or `torch.save(policy, path)` wrote."""
    try:
        saved = torch.load(path, map_location="cpu", weights_only=False)
    except Exception as error:  # Unpickling can raise anything.
        fault = f"{path} cannot be read ({type(error).__name__}: {error})"
        raise CheckpointError(f"{fault}; {_ADVICE}") from error
    if is_policy(saved):
        return saved
    if isinstance(saved, dict) and "data" in saved and "state_dict" in saved:
        # Our own policies add their class to the file.
        policy_classes = [saved["class"]] if "class" in saved else _USUAL_CLASSES
        for policy_class in policy_classes:
            try:
                policy = policy_class(**saved["data"])
                policy.load_state_dict(saved["state_dict"])
            except (TypeError, RuntimeError):  # It takes other arguments, or other weights.
                continue
            return policy
    raise CheckpointError(
        f"{path} does not name its policy's class, and fits no usual one; {_ADVICE}"
    )
