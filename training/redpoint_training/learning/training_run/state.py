"""All that a run needs to go on after a round, in one file that is replaced atomically.

The file's tensors are named like paths: `module/NAME` for the learner's weights, and
`optimizer/INDEX/NAME`, `pool/INDEX/NAME` and `memory/INDEX/NAME` for the optimiser's state of each
weight, each frozen copy, and each entry of the replay buffer.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from redpoint_agents.stored.weights import (
    HISTORY,
    RANKS,
    SCALES,
    CheckpointError,
    Stored,
    Tensors,
    load_tensors,
    padded_for_history,
    save_tensors,
)
from redpoint_env.util.formats import Format
from redpoint_training.learning.league import League
from redpoint_training.learning.learner import Learner
from redpoint_training.learning.training_run.history import Checkpoint

_REPLAY_BUFFER = "memory"


def _give_self_play_history(stored: Stored) -> Stored:
    """Migrate version 1, in which self-play read no history and had no side task.

    The new weights are zero, so the network plays as it did.
    """
    tensors, description = stored
    if len(tensors.get("module/0.scales", ())) != len(SCALES[RANKS]):
        return stored  # It is another method's.
    migrated = dict(tensors)
    for name, tensor in tensors.items():
        # The first layer's matrix is the first weight, and so has the optimiser's first state.
        if name.endswith("first.weight") or (name.startswith("optimizer/0/") and tensor.ndim == 2):
            migrated[name] = padded_for_history(tensor)
        elif name.endswith("scales"):
            migrated[name] = np.array(SCALES[HISTORY], np.float32)
    width = len(tensors["module/0.first.bias"])
    migrated["module/2.weight"] = np.zeros((2, width), np.float32)
    migrated["module/2.bias"] = np.zeros(2, np.float32)
    return migrated, description


STATE = Format("training state", (_give_self_play_history,))


def save_state(path: Path, learner: Learner, league: League, history: list[Checkpoint]) -> None:
    """Write the learner, the pool of frozen copies and the rounds so far."""
    tensors = _prefixed("module", _in_numpy(learner.module.state_dict()))
    for index, state in learner.optimizer.state_dict()["state"].items():
        tensors |= _prefixed(f"optimizer/{index}", _in_numpy(state))
    tensors |= _numbered("pool", [frozen_copy.tensors for frozen_copy in league.pool])
    tensors |= _numbered(_REPLAY_BUFFER, learner.replay_buffer)
    save_tensors(path, tensors, STATE, history=list(map(asdict, history)))


def load_state(path: Path, learner: Learner, league: League) -> list[Checkpoint]:
    """Put the learner and the pool back as they were, and return the rounds so far."""
    tensors, description = load_tensors(path, STATE)
    optimizer_state = dict(enumerate(map(_in_torch, _each_under(tensors, "optimizer"))))
    try:
        learner.module.load_state_dict(_in_torch(_under(tensors, "module")))
        optimizer = learner.optimizer
        optimizer.load_state_dict(optimizer.state_dict() | {"state": optimizer_state})
        learner.replay_buffer = _each_under(tensors, _REPLAY_BUFFER)
        latest = learner.weights()
        if latest is not None:
            league.pool = [replace(latest, tensors=each) for each in _each_under(tensors, "pool")]
        return [Checkpoint(**checkpoint) for checkpoint in description["history"]]
    except (RuntimeError, KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{path} does not fit this run's configuration: {error}") from None


def _prefixed(folder: str, tensors: Tensors) -> Tensors:
    return {f"{folder}/{name}": tensor for name, tensor in tensors.items()}


def _numbered(folder: str, entries: Iterable[Tensors]) -> Tensors:
    """Each entry's tensors, under the folder and the entry's number."""
    tensors: Tensors = {}
    for index, entry in enumerate(entries):
        tensors |= _prefixed(f"{folder}/{index}", entry)
    return tensors


def _under(tensors: Tensors, folder: str) -> Tensors:
    """The reverse of `_prefixed`."""
    prefix = f"{folder}/"
    names = [name for name in tensors if name.startswith(prefix)]
    return {name.removeprefix(prefix): tensors[name] for name in names}


def _each_under(tensors: Tensors, folder: str) -> list[Tensors]:
    """The reverse of `_numbered`."""
    inside = _under(tensors, folder)
    numbers = [int(name.partition("/")[0]) for name in inside]
    return [_under(inside, str(index)) for index in range(max(numbers, default=-1) + 1)]


def _in_numpy(tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in tensors.items()}


def _in_torch(tensors: Tensors) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(tensor) for name, tensor in tensors.items()}
