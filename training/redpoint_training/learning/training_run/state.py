"""All that a run needs to go on after a round, in one file that is replaced atomically."""

from dataclasses import asdict, replace
from pathlib import Path

import torch

from redpoint_agents.stored.weights import (
    CheckpointError,
    Tensors,
    load_tensors,
    save_tensors,
)
from redpoint_env.util.formats import Format
from redpoint_training.learning.league import League
from redpoint_training.learning.learner import Learner
from redpoint_training.learning.training_run.history import Checkpoint

STATE = Format("training state")


def save_state(path: Path, learner: Learner, league: League, history: list[Checkpoint]) -> None:
    values = {f"module/{name}": value for name, value in learner.module.state_dict().items()}
    for index, state in learner.optimizer.state_dict()["state"].items():
        values |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
    tensors = {name: value.cpu().contiguous().numpy() for name, value in values.items()}
    pool = [snapshot.tensors for snapshot in league.pool]
    for folder, entries in (("pool", pool), ("memory", learner.replay_buffer)):
        for index, entry in enumerate(entries):
            tensors |= {f"{folder}/{index}/{name}": value for name, value in entry.items()}
    save_tensors(path, tensors, STATE, history=list(map(asdict, history)))


def load_state(path: Path, learner: Learner, league: League) -> list[Checkpoint]:
    """Put the learner and the pool back as they were, and return the rounds so far."""
    tensors, description = load_tensors(path, STATE)
    moments = {
        index: _in_torch(state) for index, state in enumerate(_numbered(tensors, "optimizer"))
    }
    try:
        learner.module.load_state_dict(_in_torch(_under(tensors, "module")))
        learner.optimizer.load_state_dict(learner.optimizer.state_dict() | {"state": moments})
        learner.replay_buffer = _numbered(tensors, "memory")
        if (latest := learner.weights()) is not None:
            league.pool = [replace(latest, tensors=each) for each in _numbered(tensors, "pool")]
        return [Checkpoint(**checkpoint) for checkpoint in description["history"]]
    except (RuntimeError, KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{path} does not fit this run's configuration: {error}") from None


def _under(tensors: Tensors, folder: str) -> Tensors:
    prefix = f"{folder}/"
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def _numbered(tensors: Tensors, folder: str) -> list[Tensors]:
    inside = _under(tensors, folder)
    count = max((int(name.partition("/")[0]) + 1 for name in inside), default=0)
    return [_under(inside, str(index)) for index in range(count)]


def _in_torch(tensors: Tensors) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(tensor) for name, tensor in tensors.items()}
