"""A digest of all that a function's machine code is made from: its code, constants and callees.

It is taken from what this process has imported. The files may have changed since, as after an
upgrade under an open notebook.
"""

import enum
import hashlib
import inspect
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

from redpoint_env.util.code_names import names_in

DIGEST_LENGTH = 16


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:DIGEST_LENGTH]


# The compiler shapes every function. Its files are read now, as they are being imported.
_COMPILER = digest(*map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))


def digest_of(function: FunctionType) -> str:
    """The digest of a function and its callees, each as it was when first asked about."""
    family = _family(function)
    places = {member: place for place, member in enumerate(family)}
    parts = [_COMPILER]
    for reading in map(_first_reading, family):
        parts.append(f"{reading.digest} calls {[places[each] for each in reading.callees]}")
    return digest(*map(str.encode, parts))


def is_unchanged(function: FunctionType) -> bool:
    """Whether its digest still holds. Reloading a module gives its old functions new globals."""
    return all(_read(member) == _first_reading(member) for member in _family(function))


@dataclass(frozen=True)
class _Reading:
    """One function by itself."""

    digest: str
    callees: tuple[FunctionType, ...]


def _family(function: FunctionType) -> list[FunctionType]:
    """A function, and all the compiled functions that it can reach."""
    family = [function]
    for member in family:
        family += [each for each in _first_reading(member).callees if each not in family]
    return family


@cache
def _first_reading(function: FunctionType) -> _Reading:
    return _read(function)


def _read(function: FunctionType) -> _Reading:
    names = names_in(function.__code__)
    callees: list[FunctionType] = []

    def members(namespace: dict[str, object], within: tuple[ModuleType, ...]) -> list[object]:
        """What it may use of its globals, or of a module among them."""
        found: list[object] = []
        for name in filter(namespace.__contains__, names):
            value = namespace[name]
            if not isinstance(value, ModuleType):
                found.append((name, plain(value)))
            elif value not in within:
                found.append((name, members(vars(value), (*within, value))))
        return found

    def plain(value: object) -> object:
        """The value in a form whose `repr` is whole, and is the same in every process."""
        if callee := getattr(value, "py_func", None):
            if callee not in callees:
                callees.append(callee)
            return "callee", callees.index(callee)
        if isinstance(value, tuple):
            return type(value).__name__, getattr(value, "_fields", ()), list(map(plain, value))
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype, value.shape, value.strides, digest(value.tobytes())
        if isinstance(value, CodeType):
            arguments = value.co_argcount, value.co_varnames
            return value.co_code, arguments, value.co_names, plain(value.co_consts)
        if isinstance(value, enum.EnumType):
            return list(value)
        if isinstance(value, type):
            return value, getattr(value, "_fields", ())
        if callable(value) and inspect.isfunction(written := inspect.unwrap(value)):
            return own_parts(written) if _is_intrinsic(written) else written.__qualname__
        return value

    def own_parts(each: FunctionType) -> object:
        cells = tuple(cell.cell_contents for cell in each.__closure__ or ())
        return each.__module__, each.__qualname__, plain((each.__code__, each.__defaults__, cells))

    options = getattr(function, "compile_options", None)
    description = own_parts(function), options, members(function.__globals__, ())
    return _Reading(digest(repr(description).encode()), tuple(callees))


def _is_intrinsic(function: FunctionType) -> bool:
    return function.__module__.startswith(__package__)
