"""The files that a user's bot is in. Nothing here runs any of it."""

import ast
import contextlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from redpoint_env.util.users_code import is_installed

# A bot's file is loaded into a package of its own, which is named for its path. Pickles hold such
# names, so this stays.
BOT_PACKAGE = "redpoint_agents.user_bots.file_"
_OURS = ("redpoint_env", "redpoint_agents", "redpoint_training", "builtins")


def package_for(file: Path, version: str) -> str:
    return f"{BOT_PACKAGE}{os.fsencode(file).hex()}_{version}"


def bot_file_of(module: str) -> Path | None:
    """The bot's file that a module was loaded for."""
    if not module.startswith(BOT_PACKAGE):
        return None
    return Path(os.fsdecode(bytes.fromhex(module.removeprefix(BOT_PACKAGE).partition("_")[0])))


def _home_of(name: str) -> Path | None:
    """The file or folder that an ordinary import of a top-level name finds."""
    with contextlib.suppress(ValueError):  # It was put into `sys.modules` by hand.
        if (spec := importlib.util.find_spec(name)) and spec.name == name:
            place = next(iter(spec.submodule_search_locations or ()), spec.origin)
            return Path(place).resolve() if place else None
    return None


def _is_library(name: str) -> bool:
    is_known = name in (*_OURS, "__main__") or name in sys.stdlib_module_names
    return is_known or is_installed(str(_home_of(name)))


def neighbours(folder: Path) -> set[str]:
    """The top-level names that mean a module in this folder, to a bot that lies in it."""
    return {path.name.partition(".")[0] for path in folder.iterdir() if _is_own_module(path)}


def _is_own_module(path: Path) -> bool:
    """A library of the same name comes first. What the user has imported already is shared."""
    name = path.name.partition(".")[0]
    is_code = path.suffix in (".py", ".so", ".pyd") or os.path.isfile(path / "__init__.py")
    if not name.isidentifier() or not (is_code or os.path.isdir(path)) or _is_library(name):
        return False
    home = _home_of(name)
    if not is_code and home and (home.is_file() or (home / "__init__.py").is_file()):
        return False  # A plain folder gives way to a real module.
    return name not in sys.modules or home != path


def check_own_paths(bot: Path) -> None:
    """Python has one module of each name, for all the folders that bots add to `sys.path`."""
    # On Windows, the environment's own folder is in `sys.path` too. It often lies beside the bot.
    entries = [entry for entry in sys.path if entry != sys.prefix and not is_installed(entry)]
    for folder in (Path(entry).resolve() for entry in entries):
        for name in neighbours(folder) if bot.parent in folder.parents and folder.is_dir() else ():
            if (home := _home_of(name)) and home.exists() and bot.parent not in home.parents:
                raise ValueError(
                    f"{bot} would get {home} in place of its own {name}; import that by its path "
                    f"from the bot's folder, as in `from {folder.name} import {name}`"
                )


def source_of(file: Path) -> bytes:
    """A checkout on another system holds the same code."""
    return file.read_bytes().replace(b"\r\n", b"\n")


def with_imports(bot: Path) -> list[Path]:
    """A bot's file, and the user's files that it imports, within functions too."""
    files = [bot]
    beside = dict.fromkeys(neighbours(bot.parent), bot.parent)
    for each in files:
        with contextlib.suppress(SyntaxError, ValueError):  # A broken module that it never imports.
            files += [new for new in dict.fromkeys(_imports(each, beside)) if new not in files]
    return files


def _imports(file: Path, beside: dict[str, Path]) -> Iterator[Path]:
    for node in ast.walk(ast.parse(file.read_bytes(), str(file))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package, level = getattr(node, "module", None), getattr(node, "level", 0)
            for alias in node.names:
                names = ".".join(filter(None, (package, alias.name))).split(".")
                root = file.resolve().parents[level - 1] if level else beside.get(names[0])
                yield from _module_files(names, root)


def _module_files(names: list[str], root: Path | None) -> Iterator[Path]:
    """The file of a dotted name, and those of the packages above it."""
    if root is None:
        if _is_library(names[0]) or not (home := _home_of(names[0])):
            return
        root = home.parent
    for name in names:
        root /= name
        yield from filter(Path.is_file, (root.with_suffix(".py"), root / "__init__.py"))
