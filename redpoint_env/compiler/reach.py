"""Which compiled functions have run. Only code with bounds checks keeps this record.

A check guards nothing in a function that no test runs, so CI fails if there is one.
"""

import ctypes
from types import FunctionType

from llvmlite import binding, ir

_BYTE = ir.IntType(8)
_has_run: dict[str, ctypes.c_bool] = {}


def _symbol(name: str) -> str:
    return f"redpoint_has_run.{name}"


def watch(function: FunctionType) -> None:
    """Make the flag that a function sets. Cached code finds it again by its name."""
    name = f"{function.__module__}.{function.__qualname__}"
    flag = _has_run.setdefault(name, ctypes.c_bool())
    binding.add_symbol(_symbol(name), ctypes.addressof(flag))


def build_note(builder: ir.IRBuilder, function: FunctionType) -> None:
    """Emit the setting of a function's flag."""
    name = f"{function.__module__}.{function.__qualname__}"
    builder.store(_BYTE(1), ir.GlobalVariable(builder.module, _BYTE, _symbol(name)))


def never_run() -> list[str]:
    """The names of the functions that have been imported, and have not run in this process."""
    return sorted(name for name, flag in _has_run.items() if not flag.value)
