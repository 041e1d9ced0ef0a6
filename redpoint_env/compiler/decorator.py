"""The `@compiled` decorator, and the notice that explains a long compile."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

from redpoint_env.compiler import internals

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
    dispatcher = internals.dispatcher_for(function, **options)
    _notice.dispatchers.add(dispatcher)
    return dispatcher


class _Notice:
    """Adds up the time spent compiling our functions, and speaks once when it grows long."""

    def __init__(self) -> None:
        self.dispatchers: set[Any] = set()
        self._depth, self._seconds, self._last = 0, 0.0, 0.0

    def hear(self, dispatcher: Any, starts: bool) -> None:
        if dispatcher not in self.dispatchers or self._seconds > QUIET_SECONDS:
            return
        now = time.monotonic()
        self._seconds += (now - self._last) * (self._depth > 0)
        self._depth, self._last = self._depth + (1 if starts else -1), now
        if self._seconds > QUIET_SECONDS:
            # With logging not set up, this goes to stderr.
            logging.getLogger("redpoint_env").warning(
                "redpoint: compiling for this computer, which can take half a minute. "
                "The result is cached for later runs."
            )


_notice = _Notice()
internals.watch_compiles(_notice.hear)
