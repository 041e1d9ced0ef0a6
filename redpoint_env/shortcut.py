"""A cheaper way into the few compiled functions that every single step calls."""

from typing import Any

import numba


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
