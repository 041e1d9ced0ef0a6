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

# How often each source file has defined each name. Lambdas, for one, all share a name.
_definitions = Counter[tuple[str, str]]()


class CacheFiles:
    """The files that hold one function's compiled code.

    There is a file for each key, which stands for the argument types and the build settings. A
    file holds a checksum and then the code.
    """

    def __init__(self, folder: str, function: FunctionType) -> None:
        source_file = function.__code__.co_filename
        name = function.__name__.strip("<>")
        _definitions[source_file, name] += 1
        number = _definitions[source_file, name]
        self._function = function
        self._folder = Path(folder)
        self._prefix = f"{Path(source_file).stem}.{name}-{number}.{PYTHON_ABI}"

    @cached_property
    def _digest(self) -> str:
        """The function's digest. It is taken late, as a callee may be defined after its caller."""
        return digest_of(self._function)

    def path(self, key: object) -> Path:
        key_digest = digest(repr(key).encode())
        return self._folder / f"{self._prefix}.{self._digest}.{key_digest}.nbc"

    def load(self, key: object) -> bytes | None:
        """The code that was saved under a key, or None if it is missing or damaged."""
        try:
            content = self.path(key).read_bytes()
        except OSError:
            return None
        checksum = content[:DIGEST_LENGTH]
        code = content[DIGEST_LENGTH:]
        return code if checksum == digest(code).encode() else None

    def save(self, key: object, code: bytes) -> None:
        """Save code, and delete what older sources left. It may raise `OSError`."""
        if not is_unchanged(self._function):  # The file's name would not describe this code.
            return
        checksum = digest(code).encode()
        write_atomically(self.path(key), checksum + code, sync=False)
        for path in self._folder.glob(f"{self._prefix}.*.nbc"):
            if self._digest not in path.name:
                with contextlib.suppress(OSError):  # On Windows, another process may have it open.
                    path.unlink()
