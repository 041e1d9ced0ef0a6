"""Which compiled functions have run. Only code with bounds checks keeps this record.

A check guards nothing in a function that no test runs, so `tests/reach.py` fails CI if there is
one. Each function has a flag in this module, which its machine code sets as it starts.
"""

import ctypes
from types import FunctionType

from llvmlite import binding, ir

_BYTE = ir.IntType(8)
_has_run: dict[str, ctypes.c_bool] = {}  # By the function's full name.


def _full_name(function: FunctionType) -> str:
    return f"{function.__module__}.{function.__qualname__}"


def _symbol(function: FunctionType) -> str:
    """The name by which machine code finds a function's flag, even when it comes from the cache."""
    return f"redpoint_has_run.{_full_name(function)}"


def watch(function: FunctionType) -> None:
    """Make a function's flag, and tell the linker where it is."""
    flag = _has_run.setdefault(_full_name(function), ctypes.c_bool())
    binding.add_symbol(_symbol(function), ctypes.addressof(flag))


def build_flag_setter(builder: ir.IRBuilder, function: FunctionType) -> None:
    """Emit the instruction that sets a function's flag."""
    flag = ir.GlobalVariable(builder.module, _BYTE, _symbol(function))
    builder.store(_BYTE(1), flag)


def never_run() -> list[str]:
    """The names of the functions that have been imported, and have not run in this process."""
    return sorted(name for name, flag in _has_run.items() if not flag.value)
