"""Saving a Stable-Baselines3 model with all that its file needs in order to play as an agent."""

import io
import pickle

from stable_baselines3.common.base_class import BaseAlgorithm

from redpoint_agents.stored.stable_baselines.statistics_files import statistics_path
from redpoint_agents.stored.stable_baselines.training_note import leave_note
from redpoint_env import Rules
from redpoint_env.util.files import StrPath, write_atomically
from redpoint_training.sb3 import CardPolicy, RankPolicy


def save_model(model: BaseAlgorithm, path: StrPath) -> None:
    """Save a model, with any `VecNormalize` beside it. A crash leaves no half-written file."""
    content = io.BytesIO()
    model.save(content, exclude=["lr_schedule"])  # Loading makes that again.
    normalizer = model.get_vec_normalize_env()
    if normalizer is not None:
        write_atomically(statistics_path(path), pickle.dumps(normalizer))
    write_atomically(path, content.getvalue())
    if normalizer is None:
        statistics_path(path).unlink(missing_ok=True)  # Any that are there were an earlier model's.


def note_environment(model: BaseAlgorithm) -> Rules | None:
    """Have every file that is saved from now on say which wrappers and rules the model learns in.

    It returns those rules, unless the wrappers hide them.
    """
    note = leave_note(model)
    if note.mark is None:
        return None
    rules = Rules(**note.mark["rules"])
    if isinstance(model.policy, CardPolicy | RankPolicy):  # Its network can be saved by itself.
        model.policy.network.rules = rules
    return rules
