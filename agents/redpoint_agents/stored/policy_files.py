"""A bare Stable-Baselines3 policy on disk. Loading one runs the pickled code inside it."""

import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from redpoint_agents.stored.weights import CheckpointError

_LIBRARIES = (b"stable_baselines3.", b"sb3_contrib.", b"redpoint_training.sb3")


def holds_policy(path: Path) -> bool:
    """Whether torch saved this file, and it names Stable-Baselines3. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            pickles = [archive.read(n) for n in archive.namelist() if n.endswith("/data.pkl")]
    except zipfile.BadZipFile:
        return False
    return any(library in content for library in _LIBRARIES for content in pickles)


def read_policy(path: Path) -> Any:
    """The policy that `policy.save(path)` or `torch.save(policy, path)` wrote."""
    import torch

    advice = "load it yourself, as with YourPolicy.load, and pass the policy"
    try:
        saved = torch.load(path, map_location="cpu", weights_only=False)
    except Exception as error:
        fault = f"{path} cannot be read ({type(error).__name__}: {error})"
        raise CheckpointError(f"{fault}; {advice}") from error
    if hasattr(saved, "obs_to_tensor"):
        return saved
    if isinstance(saved, dict) and saved.keys() >= {"data", "state_dict"}:
        for make in [saved["class"]] if "class" in saved else _usual_classes():  # Ours name theirs.
            try:
                policy = make(**saved["data"])
                policy.load_state_dict(saved["state_dict"])
            except (TypeError, RuntimeError):
                continue
            return policy
    raise CheckpointError(
        f"{path} does not name its policy's class, and fits no usual one; {advice}"
    )


def _usual_classes() -> Iterator[Callable[..., Any]]:
    """A file names no class, so it is taken for the first of these that fits all it holds."""
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from sb3_contrib.qrdqn.policies import QRDQNPolicy
    from stable_baselines3.common.policies import ActorCriticPolicy
    from stable_baselines3.dqn.policies import DQNPolicy

    # Nor does it say whether actor and critic share an extractor. It holds the weights of each.
    yield partial(MaskableActorCriticPolicy, share_features_extractor=False)
    yield partial(ActorCriticPolicy, share_features_extractor=False)
    yield DQNPolicy
    yield QRDQNPolicy
