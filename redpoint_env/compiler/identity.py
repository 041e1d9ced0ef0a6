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
    """A short hash of some byte strings, in hexadecimal."""
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:DIGEST_LENGTH]


# The compiler shapes every function. Its files are read now, as they are being imported.
_COMPILER_FILES = sorted(Path(__file__).parent.glob("*.py"))
_COMPILER_DIGEST = digest(*(path.read_bytes() for path in _COMPILER_FILES))


@dataclass(frozen=True)
class _Fingerprint:
    """The digest of one function without its callees, and which compiled functions those are."""

    digest: str
    callees: tuple[FunctionType, ...]


def digest_of(function: FunctionType) -> str:
    """The digest of a function and its callees, each as it was when first asked about."""
    functions = _reachable_from(function)
    numbers = {each: number for number, each in enumerate(functions)}
    lines = [_COMPILER_DIGEST]
    for each in functions:
        fingerprint = _first_fingerprint(each)
        callee_numbers = [numbers[callee] for callee in fingerprint.callees]
        lines.append(f"{fingerprint.digest} calls {callee_numbers}")
    return digest(*(line.encode() for line in lines))


def is_unchanged(function: FunctionType) -> bool:
    """Whether `digest_of` still holds. Reloading a module gives its old functions new globals."""
    return all(_fingerprint(each) == _first_fingerprint(each) for each in _reachable_from(function))


def _reachable_from(function: FunctionType) -> list[FunctionType]:
    """A function, and then all the compiled functions that it can reach, breadth first."""
    found = [function]
    for caller in found:  # The list grows as it is gone through.
        for callee in _first_fingerprint(caller).callees:
            if callee not in found:
                found.append(callee)
    return found


@cache
def _first_fingerprint(function: FunctionType) -> _Fingerprint:
    """The fingerprint that a function had when it was first asked about."""
    return _fingerprint(function)


def _fingerprint(function: FunctionType) -> _Fingerprint:
    describer = _Describer(names_in(function.__code__))
    description = (
        describer.describe_function(function),
        getattr(function, "compile_options", None),
        describer.describe_namespace(function.__globals__),
    )
    return _Fingerprint(digest(repr(description).encode()), tuple(describer.callees))


class _Describer:
    """Turns what a function uses into values whose `repr` is whole, and the same in any process.

    A compiled function among them is only numbered, and listed in `callees`.
    """

    def __init__(self, used_names: list[str]) -> None:
        self.callees: list[FunctionType] = []
        self._used_names = used_names

    def describe_function(self, function: FunctionType) -> object:
        """Describe a function's name, code, defaults and closure, but not its globals."""
        closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
        contents = (function.__code__, function.__defaults__, closure)
        return function.__module__, function.__qualname__, self._describe(contents)

    def describe_namespace(
        self, namespace: dict[str, object], enclosing: tuple[ModuleType, ...] = ()
    ) -> list[object]:
        """Describe the used names in a function's globals, and in any module among them."""
        descriptions: list[object] = []
        for name in self._used_names:
            if name not in namespace:
                continue
            value = namespace[name]
            if not isinstance(value, ModuleType):
                descriptions.append((name, self._describe(value)))
            elif value not in enclosing:  # Modules may import each other.
                members = self.describe_namespace(vars(value), (*enclosing, value))
                descriptions.append((name, members))
        return descriptions

    def _describe(self, value: object) -> object:
        callee = getattr(value, "py_func", None)  # Where a dispatcher keeps its function.
        if callee is not None:
            if callee not in self.callees:
                self.callees.append(callee)
            return "callee", self.callees.index(callee)
        if isinstance(value, tuple):
            items = [self._describe(item) for item in value]
            return type(value).__name__, getattr(value, "_fields", ()), items
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype, value.shape, value.strides, digest(value.tobytes())
        if isinstance(value, CodeType):
            constants = self._describe(value.co_consts)
            return value.co_code, value.co_argcount, value.co_varnames, value.co_names, constants
        if isinstance(value, enum.EnumType):
            return list(value)
        if isinstance(value, type):
            return value, getattr(value, "_fields", ())
        if callable(value):
            unwrapped = inspect.unwrap(value)
            if inspect.isfunction(unwrapped):
                is_our_intrinsic = unwrapped.__module__.startswith(__package__)
                if is_our_intrinsic:
                    return self.describe_function(unwrapped)
                return unwrapped.__qualname__
        return value
