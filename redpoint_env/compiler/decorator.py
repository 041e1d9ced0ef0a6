"""The `@compiled` decorator, and the notice that explains a long compile."""

import logging
import time
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, TypeVar, overload

import numba

from redpoint_env.compiler import choice, internals, reach

F = TypeVar("F", bound=Callable[..., Any])

QUIET_SECONDS = 4.0


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(**options: bool) -> Callable[[F], F]: ...
def compiled(function: Any = None, /, **options: bool) -> Any:
    """Compile a function on first use. The options are all off by default:

    inline: Merge its machine code into its callers'.
    allocates: It makes arrays. Otherwise reference counting, which costs more than most rules
        do, is left out.
    atomic: Keep the GIL, so that no other Python thread sees a deal half changed.
    """
    if function is None:
        return partial(compiled, **options)
    dispatcher = _dispatcher_for(function, **options)
    function.compile_options = options  # They are part of its identity.
    if not function.__closure__:  # A closure is cached only as a part of its callers.
        internals.keep_in_cache(dispatcher, function)
    if numba.config.BOUNDSCHECK:
        reach.watch(function)
    _notice.dispatchers.add(dispatcher)
    return dispatcher


def _dispatcher_for(
    function: FunctionType, inline: bool = False, allocates: bool = False, atomic: bool = False
) -> Any:
    if numba.config.DISABLE_JIT:
        raise ImportError(
            "redpoint_env cannot run with NUMBA_DISABLE_JIT, because parts of it exist only as "
            "machine code. Unset it. To step through a function of your own, call its .py_func"
        )
    options = {
        "nopython": True,
        "nogil": not atomic,
        "error_model": "numpy",
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": allocates,
    }
    if choice.IS_STOCK:
        return numba.jit(**options)(function)
    from redpoint_env.compiler.dispatcher import Dispatcher
    from redpoint_env.compiler.pipeline import Pipeline

    return Dispatcher(function, {}, options, Pipeline)


class _Notice:
    """Adds up the time spent compiling our functions, and speaks once when it grows long."""

    def __init__(self) -> None:
        self.dispatchers: set[Any] = set()
        self._depth = 0
        self._seconds = 0.0
        self._last = 0.0

    def hear(self, dispatcher: Any, starts: bool) -> None:
        if dispatcher not in self.dispatchers or self._seconds > QUIET_SECONDS:
            return
        now = time.monotonic()
        if self._depth > 0:
            self._seconds += now - self._last
        self._depth += 1 if starts else -1
        self._last = now
        if self._seconds > QUIET_SECONDS:
            # With logging not set up, this goes to stderr.
            logging.getLogger("redpoint_env").warning(_notice_text())


def _notice_text() -> str:
    wait = "a minute or two with Numba's stock compiler" if choice.IS_STOCK else "half a minute"
    later = "The result is cached for later runs."
    if internals.Store.is_failing:
        later = (
            "The result cannot be kept, so every run will compile again. "
            "Set NUMBA_CACHE_DIR to a folder that you can write to."
        )
    return f"redpoint: compiling for this computer, which can take {wait}. {later}"


_notice = _Notice()
internals.watch_compiles(_notice.hear)
