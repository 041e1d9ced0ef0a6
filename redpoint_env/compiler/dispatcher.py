"""What runs our pipeline for a function. It is imported only with a Numba that we have tested."""

import gc
from functools import cached_property
from typing import Any

from numba import types
from numba.core import compiler, event, registry, sigutils, typing

from redpoint_env.compiler.pipeline import Part, Pipeline


class Dispatcher(registry.CPUDispatcher):
    """Gives compiled callers a `Part`, and Python an `Entry`."""

    store: Any = None  # Where its parts are cached, if anywhere.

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
