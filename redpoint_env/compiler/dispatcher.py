"""The dispatcher that compiles a function with our pipeline, and caches its parts.

It is imported only with a release of Numba that we have tested.
"""

import gc
from functools import cached_property
from typing import Any, NamedTuple

from numba import types
from numba.core import compiler, event, registry, sigutils, typing

from redpoint_env.compiler.pipeline import Part, Pipeline
from redpoint_env.compiler.store import Store

ArgumentTypes = tuple[Any, ...]


class _Callee(NamedTuple):
    """A function as compiled callers see it, for one tuple of argument types."""

    signature: Any
    descriptor: Any  # Numba's `FunctionDescriptor`, which has the name that callers link to.
    part: Part


def _widened(argument_type: Any) -> Any:
    """A more general type, so that a callee is not compiled again for each literal or int8."""
    if isinstance(argument_type, types.Integer) and argument_type.signed:
        return types.int64
    return types.unliteral(argument_type)


class Dispatcher(registry.CPUDispatcher):
    """Gives compiled callers a `Part`, and Python an `Entry`. Numba calls its public methods."""

    store: Store | None = None  # Where its parts are cached, if anywhere.

    @cached_property
    def _callees(self) -> dict[ArgumentTypes, _Callee]:
        return {}

    def compile(self, signature: Any) -> Any:
        """Compile for a call from Python, with the garbage collector paused.

        Numba makes millions of objects, and collecting among them is a tenth of its time.
        """
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(signature)
        finally:
            if was_collecting:
                gc.enable()

    def get_call_template(self, args: ArgumentTypes, kws: dict[str, Any]) -> Any:
        """Give the types of a call from compiled code, and make its part if there is none yet."""
        python_signature, given_types = self._compiler.fold_argument_types(args, kws)
        argument_types = tuple(_widened(each) for each in given_types)
        if argument_types not in self._callees:
            callee = self._load_or_compile(argument_types)
            self.targetctx.insert_user_function(callee.part, callee.descriptor, [callee.part])
            self._callees[argument_types] = callee
        name = self.py_func.__name__
        signature = self._callees[argument_types].signature
        template = typing.make_concrete_template(name, name, [signature])
        return template, python_signature, argument_types, {}

    def get_overload(self, signature: Any) -> Part:
        """The part that a call from compiled code links to."""
        argument_types, _ = sigutils.normalize_signature(signature)
        return self._callees[argument_types].part

    def _load_or_compile(self, argument_types: ArgumentTypes) -> _Callee:
        if self.store is None:
            return self._compile_part(argument_types)
        codegen = self.targetctx.codegen()
        processor = codegen.magic_tuple()
        cache_key = ("part", argument_types, processor)
        stored = self.store.load(cache_key)
        if stored is not None:
            signature, descriptor, pieces = stored
            part = Part(codegen, self.py_func.__name__)
            part.finalize_with(pieces)
            return _Callee(signature, descriptor, part)
        callee = self._compile_part(argument_types)
        # Callers need neither of these, and Numba's own cache leaves them out too.
        callee.descriptor.typemap = None
        callee.descriptor.calltypes = None
        self.store.save(cache_key, (callee.signature, callee.descriptor, callee.part.pieces))
        return callee

    def _compile_part(self, argument_types: ArgumentTypes) -> _Callee:
        flags = self.targetdescr.options.parse_as_flags(compiler.Flags(), self.targetoptions)
        flags.no_cpython_wrapper = True
        flags.no_compile = True  # By this flag, `Pipeline` makes a part.
        with event.trigger_event("numba:compile", data={"dispatcher": self}):
            result = compiler.compile_extra(
                self.typingctx,
                self.targetctx,
                self.py_func,
                argument_types,
                return_type=None,
                flags=flags,
                locals={},
                pipeline_class=Pipeline,
            )
        result.library.finalize()
        return _Callee(result.signature, result.fndesc, result.library)
