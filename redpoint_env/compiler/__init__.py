"""All that knows Numba: the `@compiled` decorator, its cache, and intrinsics."""

from redpoint_env.compiler.decorator import compiled as compiled
from redpoint_env.compiler.internals import Shortcut as Shortcut
from redpoint_env.compiler.internals import address_of as address_of
