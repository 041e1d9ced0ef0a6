"""Sending a function and its task to another process, as bytes.

They are pickled by cloudpickle, which can also send lambdas, and classes from a notebook.
"""

import io
import pickle
import random
from typing import Any

import cloudpickle
import numpy as np


def _global_generators() -> tuple[object, object]:
    """The generators behind the functions of `random` and of `np.random`, in this process."""
    return vars(random)["_inst"], vars(np.random.mtrand)["_rand"]


def _global_generator(index: int) -> object:
    return _global_generators()[index]


class _Pickler(cloudpickle.Pickler):
    """Pickles a global generator as a reference to that of whichever process unpickles it.

    After `from random import choice`, a bot holds a method of the global generator. If that were
    copied, seeding the worker's own would not reach it.
    """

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
    """Unpack a function and its task in a worker, and call the one on the other.

    If the pool itself unpickled them, a failure would end the worker. Here it is the task's error.
    """
    try:
        work = pickle.loads(function)
        argument = pickle.loads(task)
    except ImportError as error:
        advice = "what a bot imports must be installed wherever workers run"
        raise ImportError(f"a worker could not load its task ({error}); {advice}") from error
    return work(argument)
