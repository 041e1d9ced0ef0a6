"""Users' files: their paths, their text, and writing them atomically.

An atomic write fills a temporary file and then renames it, so a crash leaves the old content or
the new, and never a part.
"""

import contextlib
import os
import secrets
import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import webencodings

StrPath = str | os.PathLike[str]

_STDOUT = 1
_STDERR = 2
_DESCRIPTOR_FOLDERS = ("/dev/fd/", "/proc/")  # A path in these names a file that is open already.
_LONGEST_STEM = 100  # Characters of a target's name that go into its temporary file's.
# Windows' errors for a file that a reader has open: access denied, and a sharing violation.
_FILE_IN_USE = (5, 32)
_SECONDS_BETWEEN_TRIES = (0.01, 0.03, 0.1, 0.3, 1, 3)


def as_path(path: StrPath) -> Path:
    """A user's path with `~` expanded. It is absolute, in case the working folder changes."""
    return Path(os.path.expanduser(path)).absolute()


@contextlib.contextmanager
def open_atomically(path: StrPath, *, sync: bool = True) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the `with` ends without an error.

    With `sync`, the content is on the disk before it replaces the old. A device, a pipe or the
    process's own output cannot be replaced, so it is appended to.
    """
    path = as_path(path)
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    if not _is_replaceable(path, target):
        with _open_to_append(path) as file:
            yield file
        return
    temporary = target.with_name(f".{target.name[:_LONGEST_STEM]}.{secrets.token_hex(4)}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(temporary, target)
    finally:
        # On Windows a file that is still open cannot be removed. That must not hide a Ctrl-C.
        with contextlib.suppress(OSError):
            temporary.unlink()


def _is_replaceable(path: Path, target: Path) -> bool:
    """Whether a path names an ordinary file, or none yet. `target` is where its links lead."""
    if standard_stream(path) is not None:
        return False
    if os.path.abspath(path).startswith(_DESCRIPTOR_FOLDERS):
        return False
    return target.is_file() or not target.exists()


def _open_to_append(path: Path) -> BinaryIO:
    sys.stdout.flush()  # What was printed earlier must come first.
    descriptor = standard_stream(path)
    if descriptor is None:
        return open(path, "ab")
    return open(os.dup(descriptor), "wb")


def _replace(temporary: Path, target: Path) -> None:
    """Rename a file over the target. Windows refuses while the target is being read, so retry."""
    for seconds in _SECONDS_BETWEEN_TRIES:
        try:
            temporary.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _FILE_IN_USE:
                raise
            time.sleep(seconds)
    temporary.replace(target)


def standard_stream(path: StrPath) -> int | None:
    """1 if a path is where the process's output goes, 2 if its errors go there, and else None."""
    for descriptor in (_STDOUT, _STDERR):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(as_path(path)), os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def warn_if_file_in_use() -> Iterator[None]:
    """Turn a refusal to write a file into a warning.

    On Windows a viewer may keep a report open, and a run should not stop for that.
    """
    try:
        yield
    except PermissionError as error:
        file = error.filename2 or error.filename  # A failed rename has its target second.
        warnings.warn(f"{file} was not updated; is it open in another program?", stacklevel=3)


def write_atomically(path: StrPath, content: bytes | str, *, sync: bool = True) -> None:
    """Write bytes, or text as UTF-8, through `open_atomically`."""
    with open_atomically(path, sync=sync) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def decode(content: bytes, errors: str = "strict") -> tuple[str, str]:
    """The text of some bytes, and its codec's name: UTF-8, unless a byte order mark says UTF-16."""
    text, encoding = webencodings.decode(content, "utf-8", errors)
    return text, encoding.codec_info.name
