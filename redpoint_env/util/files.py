"""Users' files: writing so that a crash leaves the old one or the new, and decoding."""

import contextlib
import os
import secrets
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
    if target.exists() and not target.is_file():  # A device or a pipe must not be replaced.
        with open(path, "wb") as file:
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


def write_atomically(path: StrPath, content: bytes | str, *, sync: bool = True) -> None:
    """Write bytes, or text as UTF-8."""
    with open_atomically(path, sync=sync) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def decode(content: bytes, errors: str = "strict") -> tuple[str, str]:
    """Text and its codec's name: UTF-8, unless a byte order mark says UTF-16."""
    text, encoding = webencodings.decode(content, "utf-8", errors)
    return text, encoding.codec_info.name
