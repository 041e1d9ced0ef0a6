"""Users' files: writing so that a crash leaves the old one or the new, and decoding."""

import contextlib
import os
import secrets
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import webencodings

StrPath = str | os.PathLike[str]


@contextlib.contextmanager
def open_atomically(path: StrPath, *, sync: bool = True) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` only if the block ends without an error."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {path}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {path}: there is no folder {Path(path).parent}")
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
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def standard_stream(path: StrPath) -> int | None:
    """1 or 2 if this is where the process's output or its errors go."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


@contextlib.contextmanager
def unless_held() -> Iterator[None]:
    """For a report that is not worth a run. Windows replaces no file that a viewer has open."""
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
