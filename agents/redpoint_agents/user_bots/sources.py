"""The source files of a user's bot, found by following its imports. Nothing here runs any of it."""

import ast
from collections.abc import Iterator
from pathlib import Path

from redpoint_agents.user_bots.neighbours import is_library, location_of, neighbours


def source_of(file: Path) -> bytes:
    """A file's code with Unix line endings, so that a checkout on any system gives the same."""
    return file.read_bytes().replace(b"\r\n", b"\n")


def with_imports(bot: Path) -> list[Path]:
    """A bot's file, and the user's files that it imports, directly or not, within functions too."""
    neighbour_folders = dict.fromkeys(neighbours(bot.parent), bot.parent)
    files = [bot]
    for file in files:  # The list grows as we go.
        try:
            imported = list(_imported_files(file, neighbour_folders))
        except (SyntaxError, ValueError):  # The bot may never come to import a broken module.
            continue
        for module in imported:
            if module not in files:
                files.append(module)
    return files


def _imported_files(file: Path, neighbour_folders: dict[str, Path]) -> Iterator[Path]:
    """The user's files that the import statements in one file may load."""
    for node in ast.walk(ast.parse(file.read_bytes(), str(file))):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for parts in _dotted_names(node):
            folder: Path | None
            if isinstance(node, ast.ImportFrom) and node.level > 0:  # A relative import.
                folder = file.resolve().parents[node.level - 1]
            else:
                folder = neighbour_folders.get(parts[0]) or _users_folder_with(parts[0])
            if folder is not None:
                yield from _module_files(folder, parts)


def _dotted_names(statement: ast.Import | ast.ImportFrom) -> Iterator[list[str]]:
    """The parts of each name that it imports: `from a.b import c` gives ["a", "b", "c"]."""
    package = []
    if isinstance(statement, ast.ImportFrom) and statement.module:
        package = statement.module.split(".")
    for alias in statement.names:
        yield package + alias.name.split(".")


def _users_folder_with(name: str) -> Path | None:
    """The folder in which an ordinary import finds a top-level name, unless that is a library."""
    if is_library(name):
        return None
    location = location_of(name)
    return None if location is None else location.parent


def _module_files(folder: Path, parts: list[str]) -> Iterator[Path]:
    """The file of a dotted name that starts in a folder, and those of the packages above it."""
    path = folder
    for part in parts:
        path /= part
        for file in (path.with_suffix(".py"), path / "__init__.py"):
            if file.is_file():
                yield file
