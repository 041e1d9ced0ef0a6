"""Makes Numba's cache keep a function's compiled code in our files, in place of its own.

Both compilers use this, so it must survive a release of Numba whose private parts differ.
"""

import os
import pickle
from types import FunctionType
from typing import Any

import numba
from numba.core import caching, serialize

from redpoint_env.compiler import choice
from redpoint_env.compiler.cache import CacheFiles


class Store:
    """Wraps `CacheFiles` in the two methods that Numba's cache calls on its own files."""

    is_failing = False  # Whether some function's code could not be kept.

    def __init__(self, files: CacheFiles) -> None:
        self._files = files

    def load(self, key: object) -> Any:
        """What was saved under this key and today's build settings, or None."""
        full_key = (choice.build_settings(), key)
        code = self._files.load(full_key)
        if code is None:
            return None
        self._report("loaded from", full_key)
        return pickle.loads(code)

    def save(self, key: object, data: object) -> None:
        full_key = (choice.build_settings(), key)
        try:
            self._files.save(full_key, serialize.dumps(data))
        except OSError:  # A full disk costs only the next start its speed.
            Store.is_failing = True
        else:
            self._report("saved to", full_key)

    def _report(self, action: str, full_key: object) -> None:
        """Print the line that Numba's own cache prints under NUMBA_DEBUG_CACHE."""
        if numba.config.DEBUG_CACHE:
            print(f"[cache] data {action} {str(self._files.path(full_key))!r}")


def keep_in_cache(dispatcher: Any, function: FunctionType) -> None:
    """Give a dispatcher Numba's cache, with our files in place of its own.

    If a later Numba renames these parts, nothing is cached. Its own files are never used.
    """
    try:
        numba_cache = caching.FunctionCache(function)
        del numba_cache._cache_file
        store = Store(CacheFiles(numba_cache.cache_path, function))
    except (RuntimeError, OSError, AttributeError) as error:  # Most often, nowhere is writable.
        if "NUMBA_CACHE_LOCATOR_CLASSES" in str(error):  # The user's own setting is at fault.
            raise
        if os.path.exists(function.__code__.co_filename):  # One typed at a prompt is never cached.
            Store.is_failing = True
        return
    numba_cache._cache_file = store
    dispatcher._cache = numba_cache
    dispatcher.store = store
