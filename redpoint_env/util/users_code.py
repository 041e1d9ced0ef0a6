"""Telling a user's code from ours and from libraries', to show them the lines that are theirs."""

import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import PurePath
from types import FrameType

Place = tuple[str, str, int]  # In a stack: a function's name, its file, and a line number.

_OUR_PACKAGES = {"redpoint_env", "redpoint_agents", "redpoint_training"}
_LIBRARY_FOLDERS = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_FIRST_LINES_KEPT = 3


def is_installed(file: str) -> bool:
    """Whether a file belongs to Python or to an installed library."""
    return file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file or "dist-packages" in file


def is_users(file: str) -> bool:
    """Whether a source file is neither ours nor a library's. A notebook's cell is the user's."""
    is_ours = not _OUR_PACKAGES.isdisjoint(PurePath(file).parts)
    is_built_into_python = file.startswith("<frozen ")
    return not (is_ours or is_built_into_python or is_installed(file))


def users_lines(places: Iterable[Place]) -> list[str]:
    """The user's part of a stack, as text. Of a long one, the first few lines and the last."""
    lines = [f"in {name}, {file}, line {line}" for name, file, line in places if is_users(file)]
    if len(lines) > _FIRST_LINES_KEPT:
        # The middle of a recursion says nothing new.
        return [*lines[:_FIRST_LINES_KEPT], lines[-1]]
    return lines


def places_of(stack: Iterable[tuple[FrameType, int]]) -> list[Place]:
    """The place of each frame of a stack, given as `traceback.walk_tb` yields it."""
    places = []
    for frame, line in stack:
        # Code that was sent to a worker by value has lost its own file name.
        file = frame.f_globals.get("__file__") or frame.f_code.co_filename
        places.append((frame.f_code.co_name, file, line))
    return places


def origin(error: BaseException) -> list[str]:
    """The lines of a user's code that led to an error, since the command prints no traceback."""
    places = places_of(traceback.walk_tb(error.__traceback__))
    # A file with a syntax error never ran, so it has no frame in the traceback.
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append(("<module>", error.filename, error.lineno))
    return users_lines(places)
