"""Telling a user's code from ours and from libraries', to show them the lines that are theirs."""

import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import PurePath
from types import FrameType

_OUR_PACKAGES = {"redpoint_env", "redpoint_agents", "redpoint_training"}
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_LINES_KEPT = 3


def is_installed(file: str) -> bool:
    """Whether a file belongs to Python or to an installed library."""
    return file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file


def is_users(file: str) -> bool:
    """Whether a source file is neither ours nor a library's. A notebook's cell is the user's."""
    is_ours = not _OUR_PACKAGES.isdisjoint(PurePath(file).parts)
    return not (is_ours or is_installed(file) or file.startswith("<frozen "))


def users_lines(places: Iterable[tuple[str, str, int]]) -> list[str]:
    """The user's part of a stack, as text. Each place is a function, a file and a line number."""
    lines = [f"in {name}, {file}, line {line}" for name, file, line in places if is_users(file)]
    if len(lines) > _LINES_KEPT:
        return [*lines[:_LINES_KEPT], lines[-1]]  # The middle of a recursion says nothing new.
    return lines


def places_of(stack: Iterable[tuple[FrameType, int]]) -> list[tuple[str, str, int]]:
    """The function, the file and the line number of each frame."""
    places = []
    for frame, line in stack:
        # Code that was sent to a worker by value has lost its own file name.
        file = frame.f_globals.get("__file__") or frame.f_code.co_filename
        places.append((frame.f_code.co_name, file, line))
    return places


def origin(error: BaseException) -> list[str]:
    """The lines of a user's code that led to an error, since the command prints no traceback."""
    places = places_of(traceback.walk_tb(error.__traceback__))
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append(("<module>", error.filename, error.lineno))
    return users_lines(places)
