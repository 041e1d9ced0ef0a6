"""With pipeline.py, every use of Numba's private parts. They are why its version is bounded."""

import contextlib
import gc
import pickle
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, compiler, event, registry, serialize, sigutils, typing

from redpoint_env.compiler.cache import CacheFiles
from redpoint_env.compiler.pipeline import Part, Pipeline


class _Dispatcher(registry.CPUDispatcher):
    """Gives compiled callers a `Part`, and Python an `Entry`."""

    store: "_Store | None" = None

    @cached_property
    def _parts(self) -> dict[tuple[Any, ...], tuple[Any, Part]]:
        return {}

    def compile(self, signature: Any) -> Any:
        """Numba makes millions of objects, and collecting among them is a tenth of its time."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if was_collecting:
                gc.enable()

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> Any:
        """A callee is compiled once for int64, not again for each literal and each int8 field."""
        python_signature, args = self._compiler.fold_argument_types(args, kws)
        args = tuple(
            types.int64 if isinstance(a, types.Integer) and a.signed else types.unliteral(a)
            for a in args
        )
        if args not in self._parts:
            signature, description, part = self._part_for(args)
            self.targetctx.insert_user_function(part, description, [part])
            self._parts[args] = signature, part
        name = self.py_func.__name__
        template = typing.make_concrete_template(name, name, [self._parts[args][0]])
        return template, python_signature, args, {}

    def get_overload(self, signature: Any) -> Part:
        return self._parts[sigutils.normalize_signature(signature)[0]][1]

    def _part_for(self, args: tuple[Any, ...]) -> tuple[Any, Any, Part]:
        generator = self.targetctx.codegen()
        key = "part", args, generator.magic_tuple()
        if self.store and (stored := self.store.load(key)):
            return stored[0], stored[1], Part(generator, self.py_func.__name__).keep(stored[2])
        flags = self.targetdescr.options.parse_as_flags(compiler.Flags(), self.targetoptions)
        flags.no_cpython_wrapper = flags.no_compile = True
        contexts = self.typingctx, self.targetctx
        with event.trigger_event("numba:compile", data={"dispatcher": self}):
            made = compiler.compile_extra(
                *contexts, self.py_func, args, None, flags, {}, pipeline_class=Pipeline
            )
        made.library.finalize()
        if self.store:
            made.fndesc.typemap = made.fndesc.calltypes = None
            self.store.save(key, (made.signature, made.fndesc, made.library.pieces))
        return made.signature, made.fndesc, made.library


class _Store:
    """`CacheFiles`, as Numba's cache calls its own."""

    def __init__(self, files: CacheFiles) -> None:
        self._files, self._build = files, (numba.__version__, numba.config.BOUNDSCHECK)

    def load(self, key: object) -> Any:
        code = self._files.load((self._build, key))
        return code and pickle.loads(code)

    def save(self, key: object, data: object) -> None:
        self._files.save((self._build, key), serialize.dumps(data))


def dispatcher_for(
    function: Any,
    inline: bool = False,
    allocates: bool = False,
    atomic: bool = False,
) -> Any:
    """What compiles a function. A closure is cached only as a part of its callers."""
    public = {"nopython": True, "nogil": not atomic, "error_model": "numpy"}
    private = {"_nrt": allocates, "forceinline": inline, "no_cfunc_wrapper": True}
    dispatcher = _Dispatcher(function, {}, public | private, Pipeline)
    with contextlib.suppress(RuntimeError, OSError):  # Nowhere to write, or no source file.
        stored = caching.FunctionCache(function)
        if not function.__closure__:
            dispatcher.store = _Store(CacheFiles(stored.cache_path, function))
            stored._cache_file, dispatcher._cache = dispatcher.store, stored
    return dispatcher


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
