"""Telling Stable-Baselines3's objects and files from others, without importing it or torch."""

import zipfile
from pathlib import Path

# The pickle in the file of a policy names a module of one of these.
_POLICY_MODULES = (b"stable_baselines3.", b"sb3_contrib.", b"redpoint_training.sb3")
_ZIP_MAGIC = b"PK\3\4"


def is_policy(thing: object) -> bool:
    """Whether it is a bare policy, such as `model.policy`."""
    return hasattr(thing, "obs_to_tensor")


def is_model(thing: object) -> bool:
    """Whether it is a bare policy, or a model or other trainer that has one as its `policy`."""
    if hasattr(thing, "act"):  # It is an agent in its own right.
        return False
    return is_policy(thing) or is_policy(getattr(thing, "policy", None))


def holds_policy(path: Path) -> bool:
    """Whether torch saved this file, and it names Stable-Baselines3. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if name.endswith("/data.pkl")]
            pickles = [archive.read(name) for name in names]
    except zipfile.BadZipFile:
        return False
    return any(module in content for module in _POLICY_MODULES for content in pickles)


def holds_model(path: Path) -> bool:
    """Whether a file may be a model's `.zip`: by its name or its first bytes, even if truncated."""
    if path.suffix.lower() == ".zip":
        return True
    with path.open("rb") as file:
        return file.read(len(_ZIP_MAGIC)) == _ZIP_MAGIC
