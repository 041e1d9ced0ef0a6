"""Where a saved model's `VecNormalize` lies, whose statistics the model's `.zip` does not hold."""

import re
from pathlib import Path

from redpoint_env.util.files import StrPath, as_path

# A model's file name, in the parts that `CheckpointCallback` builds one from.
_CHECKPOINT_NAME = re.compile(r"(?P<prefix>.*?)(?:(?P<steps>_\d+_steps)?\.zip)?", re.DOTALL)


def statistics_path(model: StrPath) -> Path:
    """Where we save the `VecNormalize` of the model in a file."""
    return Path(f"{as_path(model)}.vecnormalize.pkl")


def statistics_beside(model: Path) -> Path | None:
    """The file of a model's `VecNormalize`, under our name for it or any other usual one."""
    candidates = [
        statistics_path(model),
        model.with_suffix(".vecnormalize.pkl"),
        _checkpoint_statistics_path(model),
        model.with_name("vecnormalize.pkl"),
        model.with_name("vec_normalize.pkl"),
    ]
    in_subfolders = list(model.parent.glob("*/vecnormalize.pkl"))  # As RL Zoo leaves it.
    if len(in_subfolders) == 1:
        candidates += in_subfolders
    return next((file for file in candidates if file.is_file()), None)


def _checkpoint_statistics_path(model: Path) -> Path:
    """Where `CheckpointCallback` saves it: a_vecnormalize_64_steps.pkl for a_64_steps.zip."""
    parts = _CHECKPOINT_NAME.fullmatch(model.name)
    assert parts is not None  # Any name matches.
    steps = parts["steps"] or ""
    return model.with_name(f"{parts['prefix']}_vecnormalize{steps}.pkl")
