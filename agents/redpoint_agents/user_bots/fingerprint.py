"""Digests of what an agent is made of. Results hold them, so their recipes never change."""

import contextlib
import hashlib
import inspect
import sys
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.names import file_of
from redpoint_agents.stored.model_files import statistics_beside
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.user_bots.reachable import reachable
from redpoint_agents.user_bots.sources import bot_file_of, is_users, source_of, with_imports
from redpoint_env.util.files import StrPath


def files_digest(name: StrPath) -> str | None:
    """Of the file that a name stands for, and those that go with it. None of them is run."""
    if (file := file_of(name)) is None:
        return None
    if file.suffix == ".py":
        return _digest(map(source_of, with_imports(file, file)))
    beside = statistics_beside(file) if file.suffix == ".zip" else Path(f"{file}.data")  # ONNX's.
    return _digest(each.read_bytes() for each in (file, beside) if each and each.is_file())


def contents_digest(agent: object) -> str:
    """Of the user's code behind an agent, and its weights.

    It does not depend on where the files lie, nor on the rest of a script or a notebook.
    """
    torch = sys.modules.get("torch")
    networks = (torch.nn.Module,) if torch else ()
    parts: list[bytes] = []
    modules: set[str] = set()
    for thing in reachable([agent], (NetworkAgent, *networks)):
        parts += (weights.tobytes() for weights in _weights(thing, torch))
        for code in map(type, thing.modules()) if isinstance(thing, networks) else [thing]:
            if isinstance(code, types.FunctionType) and code.__module__ == "__main__":
                with contextlib.suppress(OSError):  # It was typed at a prompt.
                    parts.append(inspect.getsource(code).encode())
            elif isinstance(code, type | types.FunctionType):
                modules.add(str(code.__module__))
            elif isinstance(code, types.ModuleType):
                modules.add(code.__name__)
    for module in filter(is_users, modules - {"__main__"}):
        file = Path(str(getattr(sys.modules.get(module), "__file__", "")))
        if file.suffix == ".py" and file.is_file():
            parts += map(source_of, with_imports(file, bot_file_of(module)))
    return _digest(parts)


def _digest(parts: Iterable[bytes]) -> str:
    digests = sorted({hashlib.blake2b(part).digest() for part in parts})
    return hashlib.blake2b(b"".join(digests), digest_size=8).hexdigest()


def _weights(thing: Any, torch: Any) -> Iterator[np.ndarray]:
    """Arrays, tensors and collections of floats. A lone number is as often a count or a time."""
    if torch and isinstance(thing, torch.nn.Module):
        for value in thing.state_dict().values():
            yield from _weights(value, torch)
    elif isinstance(thing, NetworkAgent):  # Its other arrays are for this process alone.
        yield from thing.weights.tensors.values()
    elif torch and isinstance(thing, torch.Tensor):
        yield thing.detach().cpu().to_dense().double().numpy()
    elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        yield thing
    elif isinstance(thing, list | tuple | dict) and thing:
        values = list(thing.values() if isinstance(thing, dict) else thing)
        if all(isinstance(value, float) for value in values):
            yield np.array(values)
