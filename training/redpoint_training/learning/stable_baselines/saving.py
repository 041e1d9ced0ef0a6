"""A model's files: writing them, whose they are, and bringing an earlier model back."""

import copy
import io
import json
import pickle
import secrets
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import VecNormalize

from redpoint_agents.stored.model_files import statistics_path
from redpoint_agents.stored.notes import leave_note, note_on
from redpoint_agents.stored.sb3 import policy_with
from redpoint_env import Rules
from redpoint_env.util.files import StrPath, write_atomically
from redpoint_training.sb3 import CardPolicy, RankPolicy

# An attribute of the model, so every file that it is saved to names its run, and loading goes on.
_RUN = "redpoint_run"


def save_model(model: BaseAlgorithm, path: StrPath) -> None:
    """`model.save`, with any `VecNormalize`. A crash leaves no half-written file."""
    content = io.BytesIO()
    model.save(content, exclude=["lr_schedule"])  # Loading makes that again.
    if (scaler := model.get_vec_normalize_env()) is not None:
        write_atomically(statistics_path(path), pickle.dumps(scaler))
    write_atomically(path, content.getvalue())
    if scaler is None:
        statistics_path(path).unlink(missing_ok=True)  # They were an earlier model's.


def note_environment(model: BaseAlgorithm) -> Rules | None:
    """Have what is saved from now on say how the model learns. It returns the rules, if known."""
    leave_note(model)
    mark = note_on(model).mark
    if mark is None:
        return None
    rules = Rules(**mark["rules"])
    if isinstance(model.policy, CardPolicy | RankPolicy):  # Its network can be saved by itself.
        model.policy.network.rules = rules
    return rules


def run_of(model: BaseAlgorithm) -> str:
    """The name of a model's run, which is drawn when it is first asked for."""
    return str(vars(model).setdefault(_RUN, f"run-{secrets.token_hex(4)}"))


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def check_own(model: BaseAlgorithm, path: Path, run: str | None) -> None:
    """Refuse a file of another run. One that names none is any model's that has learned before."""
    has_learned = model.num_timesteps > 0 or model._n_updates > 0  # noqa: SLF001
    if run != run_of(model) and (run or not has_learned):
        raise FileExistsError(
            f"{path} belongs to another run. To go on with that run, load a model that it saved; "
            "for a new one, choose another path or delete this one"
        )


def check_own_model(model: BaseAlgorithm, path: Path) -> None:
    """Refuse a file that is not a saved model of this run. Nothing in it is run."""
    try:
        with zipfile.ZipFile(path) as archive:
            run = json.loads(archive.read("data")).get(_RUN)
    except (zipfile.BadZipFile, KeyError, ValueError):
        raise FileExistsError(f"{path} exists, and is no model; choose another path") from None
    check_own(model, path, run)


def as_it_is_now(model: BaseAlgorithm) -> BaseAlgorithm:
    """A copy that later learning leaves alone."""
    return _with(model, model.policy.state_dict(), copy.deepcopy(model.get_vec_normalize_env()))


def as_it_was(model: BaseAlgorithm, path: Path) -> BaseAlgorithm:
    """A copy with the weights and statistics that `save_model` wrote earlier in its run."""
    check_own_model(model, path)
    tensors: Any = load_from_zip_file(path, load_data=False, device="cpu")[1]["policy"]
    statistics = statistics_path(path)
    scaler = pickle.loads(statistics.read_bytes()) if statistics.is_file() else None
    try:
        return _with(model, tensors, scaler)
    except RuntimeError:
        raise FileExistsError(f"{path} holds another network; choose another path") from None


def _with(
    model: BaseAlgorithm, tensors: Mapping[str, Any], scaler: VecNormalize | None
) -> BaseAlgorithm:
    """The copy shares the environment, so it plays behind the same wrappers."""
    twin = copy.copy(model)
    twin.policy = policy_with(model, tensors)
    twin._vec_normalize_env = scaler  # noqa: SLF001
    return twin
