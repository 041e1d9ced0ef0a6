"""Calls that Numba does not offer: unchecked from Python, by address, and back into Python.

The two `build_` functions emit LLVM's instructions for intrinsics, as `intrinsics.py` describes.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils


class Shortcut:
    """Calls a compiled function without Numba's check of argument types, most of a call's cost.

    Use it as `shortcut.call(...)`. The first call fixes the types, so this is only for arrays that
    the package made itself.
    """

    def __init__(self, function: Any) -> None:
        self._function = function
        self.call: Any = self._first_call

    def _first_call(self, *arguments: Any) -> Any:
        """Compile for these arguments, and put the machine code in this method's place."""
        argument_types = tuple(numba.typeof(argument) for argument in arguments)
        self.call = self._function.compile(argument_types)
        return self.call(*arguments)


@cache
def address_of(function: Any, first: np.dtype, second: np.dtype) -> int:
    """The address in this process of a compiled function, for the intrinsic `call_at`.

    The function takes two records, of these types, and returns an int64.
    """
    argument_types = (numba.from_dtype(first), numba.from_dtype(second))
    function.compile(argument_types)
    result = function.overloads[argument_types]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def build_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit a call of the function at the address `args[0]`, with the other arguments."""
    address, *arguments = args
    argument_types = signature.args[1:]
    convention = context.call_conv
    function_type = convention.get_function_type(types.int64, argument_types)
    function = builder.inttoptr(address, function_type.as_pointer())
    status, result = convention.call_function(
        builder, function, types.int64, argument_types, arguments
    )
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def build_python_call(context: Any, builder: Any, function: Callable[[], None]) -> None:
    """Emit a call of a Python function, under the GIL. What it raises, the caller raises.

    The function is found by its module and name, since an address would not last in the cache.
    """
    api = context.get_python_api(builder)
    import_type = ir.FunctionType(api.pyobj, [api.cstring])
    import_module = cgutils.get_or_insert_function(
        builder.module, import_type, "PyImport_ImportModule"
    )
    gil = api.gil_ensure()
    module_name = context.insert_const_string(builder.module, function.__module__)
    module = builder.call(import_module, [module_name])
    result = api.call_method(module, function.__name__)
    api.decref(result)
    api.decref(module)
    api.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)
