"""Compiled code on disk, under a name that changes with all that the code depends on.

Numba's own cache misses an edit to a callee in another file, trusts a damaged file, and numbers
its files through an index, which two processes can leave pointing at the wrong machine code.
"""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from redpoint_env.util.files import write_atomically

_DIGEST_LENGTH = 16
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*|.*)", re.MULTILINE)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:_DIGEST_LENGTH]


@cache
def _read(file: str, _modified: int) -> tuple[bytes, list[str]]:
    """A source file, and every name in its imports that could be a module."""
    source, names = Path(file).read_bytes(), list[str]()
    for package, listed in _IMPORT.findall(source.decode(errors="replace")):
        members = re.findall(r"[\w.]+", listed)
        names += [package, *(f"{package}.{each}" for each in members)] if package else members
    return source, names


@cache
def _sources_digest(module: str, file: str, _modified: int) -> str:
    """A digest of a module, and of all that it imports from this project or its own package."""
    packages, files, sources = ("redpoint_", module.partition(".")[0]), [file], []
    for each in files:
        source, names = _read(each, os.stat(each).st_mtime_ns)
        sources.append(source)
        for name in names:
            may_compile = name.startswith(packages) and not name.startswith("redpoint_env.util")
            found = may_compile and getattr(sys.modules.get(name), "__file__", None)
            if found and found not in files:
                files.append(found)
    return _digest(*sources)


class CacheFiles:
    """A function's files: one for each key, which starts with a checksum."""

    def __init__(self, folder: str, function: Callable[..., Any]) -> None:
        code, file = function.__code__, function.__code__.co_filename
        # Where it stands in its file tells a function from another of its name.
        self._place = repr(list(code.co_positions())).encode()
        self._folder, self._name = Path(folder), f"{Path(file).stem}.{code.co_name.strip('<>')}"
        self._sources = _sources_digest(function.__module__, file, os.stat(file).st_mtime_ns)

    def _path(self, key: object) -> Path:
        variant = _digest(self._place, repr(key).encode())
        return self._folder / f"{self._name}.{self._sources}.{variant}.nbc"

    def load(self, key: object) -> bytes | None:
        """What was saved, unless it is missing or damaged."""
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_DIGEST_LENGTH], content[_DIGEST_LENGTH:]
        return code if checksum == _digest(code).encode() else None

    def save(self, key: object, code: bytes) -> None:
        """Keep code, and clear away what older sources left."""
        with contextlib.suppress(OSError):  # A full disk costs only the next start its speed.
            write_atomically(self._path(key), _digest(code).encode() + code, sync=False)
            for path in self._folder.glob(f"{self._name}.*.nbc"):
                if self._sources not in path.name:
                    path.unlink(missing_ok=True)
