"""The private parts of Numba that both compilers use: a cache's storage, and calls by address."""

import os
import pickle
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, event, serialize

from redpoint_env.compiler import choice
from redpoint_env.compiler.cache import CacheFiles


class Store:
    """`CacheFiles`, as Numba's cache calls its own."""

    is_failing = False  # Whether some function's code could not be kept.

    def __init__(self, files: CacheFiles) -> None:
        self._files = files

    def load(self, key: object) -> Any:
        key = choice.build_settings(), key
        code = self._files.load(key)
        if code is None:
            return None
        self._report("loaded from", key)
        return pickle.loads(code)

    def save(self, key: object, data: object) -> None:
        key = choice.build_settings(), key
        try:
            self._files.save(key, serialize.dumps(data))
        except OSError:  # A full disk costs only the next start its speed.
            Store.is_failing = True
        else:
            self._report("saved to", key)

    def _report(self, action: str, key: object) -> None:
        if numba.config.DEBUG_CACHE:
            print(f"[cache] data {action} {str(self._files.path(key))!r}")


def keep_in_cache(dispatcher: Any, function: FunctionType) -> None:
    """Give a dispatcher Numba's cache, with our files in place of its own.

    If a later Numba renames these parts, nothing is cached. Its own files are never used.
    """
    try:
        stored = caching.FunctionCache(function)
        del stored._cache_file
        store = Store(CacheFiles(stored.cache_path, function))
    except (RuntimeError, OSError, AttributeError) as error:  # Most often, nowhere is writable.
        if "NUMBA_CACHE_LOCATOR_CLASSES" in str(error):
            raise
        if os.path.exists(function.__code__.co_filename):  # One typed at a prompt is never cached.
            Store.is_failing = True
        return
    stored._cache_file = dispatcher.store = store
    dispatcher._cache = stored


class Shortcut:
    """Calls a compiled function without Numba's check of argument types, most of a call's cost.

    The first call fixes the types, so this is only for arrays that the package made itself.
    """

    def __init__(self, function: Any) -> None:
        self._function = function
        self.call: Any = self._link

    def _link(self, *arguments: Any) -> Any:
        self.call = self._function.compile(tuple(map(numba.typeof, arguments)))
        return self.call(*arguments)


@cache
def address_of(function: Any, first: np.dtype, second: np.dtype) -> int:
    """Where in this process `build_call` finds a function from two records to an int64."""
    arguments = (numba.from_dtype(first), numba.from_dtype(second))
    function.compile(arguments)
    result = function.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def build_call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Emit a call of the function at the address `args[0]`, with the other arguments."""
    address, *values = args
    convention, kinds = context.call_conv, signature.args[1:]
    kind = convention.get_function_type(types.int64, kinds)
    function = builder.inttoptr(address, kind.as_pointer())
    status, result = convention.call_function(builder, function, types.int64, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return result


def build_python_call(context: Any, builder: Any, function: Callable[[], None]) -> None:
    """Emit a call of a module's function, under the GIL. What it raises, the caller raises."""
    api = context.get_python_api(builder)
    kind = ir.FunctionType(api.pyobj, [api.cstring])
    load = cgutils.get_or_insert_function(builder.module, kind, "PyImport_ImportModule")
    gil = api.gil_ensure()
    module = builder.call(load, [context.insert_const_string(builder.module, function.__module__)])
    result = api.call_method(module, function.__name__)
    api.decref(result)
    api.decref(module)
    api.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)


def has_instructions(context: Any, extension: str) -> bool:
    """Whether code is being built for a processor known to have an extension, such as bmi2."""
    return f"+{extension}" in context.codegen().magic_tuple()[-1].split(",")


def watch_compiles(hear: Callable[[Any, bool], None]) -> None:
    """Call `hear(dispatcher, starts)` as each compile starts and ends. These events are public."""

    class Listener(event.Listener):
        def on_start(self, compile_: Any) -> None:
            hear(compile_.data["dispatcher"], True)

        def on_end(self, compile_: Any) -> None:
            hear(compile_.data["dispatcher"], False)

    event.register("numba:compile", Listener())
