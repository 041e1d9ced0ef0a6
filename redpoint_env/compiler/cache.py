"""Compiled code on disk, under a name that changes with all that the code depends on.

Numba's own cache misses an edit to a callee in another file, trusts a damaged file, and numbers
its files through an index, which two processes can leave pointing at the wrong machine code.
"""

import contextlib
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path
from types import FunctionType

from redpoint_env.compiler.identity import DIGEST_LENGTH, digest, digest_of, is_unchanged
from redpoint_env.util.files import write_atomically

# Machine code calls into Python and knows the layout of its objects, so each build has its own.
PYTHON_ABI = f"{sys.implementation.cache_tag}{getattr(sys, 'abiflags', '')}"

_namesakes = Counter[tuple[str, str]]()


class CacheFiles:
    """A function's files: one for each key, which starts with a checksum."""

    def __init__(self, folder: str, function: FunctionType) -> None:
        file, name = function.__code__.co_filename, function.__name__.strip("<>")
        _namesakes[file, name] += 1
        self._function = function
        self._folder = Path(folder)
        self._name = f"{Path(file).stem}.{name}-{_namesakes[file, name]}.{PYTHON_ABI}"

    @cached_property
    def _digest(self) -> str:
        """It is taken on first use, since a callee may be defined after its caller."""
        return digest_of(self._function)

    def path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{self._digest}.{digest(repr(key).encode())}.nbc"

    def load(self, key: object) -> bytes | None:
        """What was saved, unless it is missing or damaged."""
        try:
            content = self.path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:DIGEST_LENGTH], content[DIGEST_LENGTH:]
        return code if checksum == digest(code).encode() else None

    def save(self, key: object, code: bytes) -> None:
        """Keep code, and clear away what older sources left. It may raise `OSError`."""
        if not is_unchanged(self._function):
            return
        write_atomically(self.path(key), digest(code).encode() + code, sync=False)
        for path in self._folder.glob(f"{self._name}.*.nbc"):
            if self._digest not in path.name:
                with contextlib.suppress(OSError):  # On Windows, another process may have it open.
                    path.unlink()
