"""Users' files: their paths, their text, and writing so that a crash leaves the old or the new."""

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

_HELD = (5, 32)  # Windows' errors for a file that a reader has open.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 1, 3)


def as_path(path: StrPath) -> Path:
    """A user's path, with `~` expanded, as it stays if the working folder changes."""
    return Path(os.path.expanduser(path)).absolute()


@contextlib.contextmanager
def open_atomically(path: StrPath, *, sync: bool = True) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    path = as_path(path)
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {path.parent}")
    stream = standard_stream(path)
    is_handle = os.path.abspath(path).startswith(("/dev/fd/", "/proc/"))
    if stream or is_handle or (target.exists() and not target.is_file()):
        sys.stdout.flush()  # A log, a device or a pipe is added to, and never replaced.
        with open(os.dup(stream), "wb") if stream else open(path, "ab") as file:
            yield file
        return
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        _replace(draft, target)
    finally:
        # On Windows a draft that is still open cannot be removed. That must not hide a Ctrl-C.
        with contextlib.suppress(OSError):
            draft.unlink()


def _replace(draft: Path, target: Path) -> None:
    """Windows replaces no file while it is being read, so give a reader time to finish."""
    for pause in _PAUSES:
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _HELD:
                raise
            time.sleep(pause)
    draft.replace(target)


def standard_stream(path: StrPath) -> int | None:
    """1 or 2 if this is where the process's output or its errors go."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(as_path(path)), os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def unless_held() -> Iterator[None]:
    """For a report that is not worth a run, and that a viewer on Windows may keep open."""
    try:
        yield
    except PermissionError as error:
        file = error.filename2 or error.filename
        warnings.warn(f"{file} was not updated; is it open in another program?", stacklevel=3)


def write_atomically(path: StrPath, content: bytes | str, *, sync: bool = True) -> None:
    """Write bytes, or text as UTF-8."""
    with open_atomically(path, sync=sync) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def decode(content: bytes, errors: str = "strict") -> tuple[str, str]:
    """Text and its codec's name: UTF-8, unless a byte order mark says UTF-16."""
    text, encoding = webencodings.decode(content, "utf-8", errors)
    return text, encoding.codec_info.name
