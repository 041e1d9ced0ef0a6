"""Sending work to another process."""

import io
import pickle
import random
from typing import Any

import cloudpickle
import numpy as np

TASKS_AHEAD = 4  # For each worker: enough to keep it busy behind one slow task.


def _global_generators() -> tuple[object, object]:
    return vars(random)["_inst"], vars(np.random.mtrand)["_rand"]


def _global_generator(index: int) -> object:
    return _global_generators()[index]


class _Pickler(cloudpickle.Pickler):
    """After `from random import choice`, a worker must draw from its own global generator too."""

    def reducer_override(self, thing: object) -> Any:
        for index, generator in enumerate(_global_generators()):
            if thing is generator:
                return _global_generator, (index,)
        return super().reducer_override(thing)


def pack(work: object) -> bytes:
    """Work as bytes for another process."""
    packed = io.BytesIO()
    try:
        _Pickler(packed).dump(work)
    except Exception as error:
        advice = "use one local worker, or leave that part out in __getstate__"
        raise TypeError(f"cannot send the work to another process ({error}); {advice}") from error
    return packed.getvalue()


def can_pack(work: object) -> bool:
    """Whether work can be sent to another process."""
    try:
        pack(work)
    except TypeError:
        return False
    return True


def run_packed(function: bytes, task: bytes) -> Any:
    """Unpacking inside the task makes a failure its error, not the end of the worker."""
    try:
        work, argument = pickle.loads(function), pickle.loads(task)
    except ImportError as error:
        advice = "what a bot imports must be installed wherever workers run"
        raise ImportError(f"a worker could not load its task ({error}); {advice}") from error
    return work(argument)
