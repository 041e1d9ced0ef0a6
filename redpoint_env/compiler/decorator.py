"""The `@compiled` decorator, which all of the project's compiled code uses."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, TypeVar, overload

import numba

from redpoint_env.compiler import choice, notice, reach, store

F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(**options: bool) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, **options: bool) -> Any:
    """Compile a function on first use, and cache the result on disk.

    The function may use plain statements and loops: no comprehension, inner function or `with`.
    Its indices are not checked, and may not be negative. The options are all off by default:

    inline: Merge its machine code into its callers'.
    allocates: It makes arrays. Otherwise reference counting, which costs more than most rules
        do, is left out.
    atomic: Keep the GIL, so that no other Python thread sees a deal half changed.
    """
    if function is None:
        return partial(compiled, **options)
    dispatcher = _dispatcher_for(function, **options)
    function.compile_options = options  # `identity.py` makes them part of the function's digest.
    if not function.__closure__:  # A closure is cached only as a part of its callers.
        store.keep_in_cache(dispatcher, function)
    if numba.config.BOUNDSCHECK:
        reach.watch(function)
    notice.time_compiles_of(dispatcher)
    return dispatcher


def _dispatcher_for(
    function: FunctionType, inline: bool = False, allocates: bool = False, atomic: bool = False
) -> Any:
    """Make the object that takes a function's place, and compiles it for each call's types."""
    if numba.config.DISABLE_JIT:
        raise ImportError(
            "redpoint_env cannot run with NUMBA_DISABLE_JIT, because parts of it exist only as "
            "machine code. Unset it. To step through a function of your own, call its .py_func"
        )
    options = {
        "nopython": True,
        "nogil": not atomic,
        "error_model": "numpy",  # A division has no check for zero.
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": allocates,  # Numba's runtime, which counts references.
    }
    if choice.IS_STOCK:
        return numba.jit(**options)(function)
    # These two build on private parts of Numba, which an untested release may lack.
    from redpoint_env.compiler.dispatcher import Dispatcher
    from redpoint_env.compiler.pipeline import Pipeline

    return Dispatcher(function, locals={}, targetoptions=options, pipeline_class=Pipeline)
