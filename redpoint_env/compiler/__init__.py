"""All that knows Numba: the `@compiled` decorator, its cache, and intrinsics.

Start with `decorator.py`. Numba's own objects have no useful types, so here they are `Any`.
"""

from redpoint_env.compiler.calls import Shortcut as Shortcut
from redpoint_env.compiler.calls import address_of as address_of
from redpoint_env.compiler.decorator import compiled as compiled
