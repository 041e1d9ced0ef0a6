"""Which run a model's files belong to, so that one run never overwrites another's.

A run has a random name, which is an attribute of its model. So every file that the model is saved
to names the run, and a model that is loaded from one goes on with the same run.
"""

import json
import secrets
import zipfile
from pathlib import Path

from stable_baselines3.common.base_class import BaseAlgorithm

_RUN_ATTRIBUTE = "redpoint_run"


def run_of(model: BaseAlgorithm) -> str:
    """The name of a model's run, which is drawn when it is first asked for."""
    if not hasattr(model, _RUN_ATTRIBUTE):
        setattr(model, _RUN_ATTRIBUTE, f"run-{secrets.token_hex(4)}")
    return str(getattr(model, _RUN_ATTRIBUTE))


def check_own_file(model: BaseAlgorithm, path: Path, owner: str | None) -> None:
    """Refuse a file unless it is the model's. `owner` is the run that the file names, if any."""
    own_run = run_of(model)
    has_learned = model.num_timesteps > 0 or model._n_updates > 0  # noqa: SLF001
    # A file that names no run may be any model's, but a new model has written none.
    is_own = owner == own_run if owner else has_learned
    if not is_own:
        raise FileExistsError(
            f"{path} belongs to another run. To go on with that run, load a model that it saved; "
            "for a new one, choose another path or delete this one"
        )


def check_own_model(model: BaseAlgorithm, path: Path) -> None:
    """Refuse a file that is not a saved model of the same run. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            saved_attributes = json.loads(archive.read("data"))
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise FileExistsError(f"{path} exists, and is no model; choose another path") from None
    check_own_file(model, path, owner=saved_attributes.get(_RUN_ATTRIBUTE))
