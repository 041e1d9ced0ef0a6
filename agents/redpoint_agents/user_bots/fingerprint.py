"""A digest of what a Python agent is made of: the user's code behind it, and its weights."""

import ast
import contextlib
import hashlib
import importlib.util
import inspect
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.user_bots.reachable import OURS, is_installed, is_users, reachable


def contents_digest(agent: object) -> str:
    """It does not depend on where the files lie, nor on the rest of a script or a notebook."""
    parts: list[bytes] = []
    files: list[Path] = []
    torch = sys.modules.get("torch")
    for thing in reachable([agent], (torch.nn.Module,) if torch else ()):
        parts += (weights.tobytes() for weights in _weights(thing, torch))
        is_network = torch and isinstance(thing, torch.nn.Module)
        for code in map(type, thing.modules()) if is_network else [thing]:
            files += _files_behind(code, parts)
    for file in files:
        parts.append(source := file.read_bytes().replace(b"\r\n", b"\n"))
        with contextlib.suppress(SyntaxError, ValueError):  # A broken module that it never imports.
            files += [each for each in dict.fromkeys(_imports(file, source)) if each not in files]
    digests = sorted({hashlib.blake2b(part).digest() for part in parts})
    return hashlib.blake2b(b"".join(digests), digest_size=8).hexdigest()


def _weights(thing: Any, torch: Any) -> Iterator[np.ndarray]:
    """Arrays, tensors and collections of floats. A lone number is as often a count or a time."""
    if torch and isinstance(thing, torch.nn.Module):
        for value in thing.state_dict().values():
            yield from _weights(value, torch)
    elif torch and isinstance(thing, torch.Tensor):
        yield thing.detach().cpu().to_dense().double().numpy()
    elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        yield thing
    elif isinstance(thing, list | tuple | dict) and thing:
        values = list(thing.values() if isinstance(thing, dict) else thing)
        if all(isinstance(value, float) for value in values):
            yield np.array(values)


def _files_behind(code: Any, parts: list[bytes]) -> list[Path]:
    """A user's file that holds some code. Of a script, the function's own text goes to `parts`."""
    if not isinstance(code, type | types.FunctionType | types.ModuleType):
        return []
    module = code.__name__ if isinstance(code, types.ModuleType) else code.__module__
    if module == "__main__" and isinstance(code, types.FunctionType):
        with contextlib.suppress(OSError):  # It was typed at a prompt.
            parts.append(inspect.getsource(code).encode())
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    is_source = module != "__main__" and file.endswith(".py") and Path(file).is_file()
    return [Path(file)] if is_source and is_users(module) else []


def _imports(file: Path, source: bytes) -> Iterator[Path]:
    """The user's files that a file imports, within functions too. None of them is run."""
    for node in ast.walk(ast.parse(source, str(file))):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _module_files(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            root = file.resolve().parents[node.level - 1] if node.level else None
            for alias in node.names:
                yield from _module_files([*package, alias.name], root)


def _module_files(names: list[str], root: Path | None = None) -> Iterator[Path]:
    """The file of a dotted name, and those of the packages above it."""
    if root is None:
        if names[0] in (*OURS, "__main__") or not (spec := importlib.util.find_spec(names[0])):
            return
        place = next(iter(spec.submodule_search_locations or ()), spec.origin)
        if not place or is_installed(place):
            return
        root = Path(place).parent
    for name in names:
        root /= name
        yield from filter(Path.is_file, (root.with_suffix(".py"), root / "__init__.py"))
