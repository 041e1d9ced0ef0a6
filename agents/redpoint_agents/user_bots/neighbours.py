"""Which modules are a bot's own. Nothing here runs any of them.

A bot's *neighbours* are the modules and packages in the same folder as its file. It imports them by
their plain names, as a script would.
"""

import importlib.util
import os
import sys
from pathlib import Path

from redpoint_env.util.users_code import is_installed

_NEVER_NEIGHBOURS = ("redpoint_env", "redpoint_agents", "redpoint_training", "builtins", "__main__")
_MODULE_SUFFIXES = (".py", ".so", ".pyd")


def location_of(name: str) -> Path | None:
    """The file or folder that an ordinary import of a top-level name finds, if any."""
    try:
        spec = importlib.util.find_spec(name)
    except ValueError:  # It was put into `sys.modules` by hand.
        return None
    if spec is None or spec.name != name:
        return None
    package_folders = list(spec.submodule_search_locations or ())
    location = package_folders[0] if package_folders else spec.origin
    return Path(location).resolve() if location else None


def is_library(name: str) -> bool:
    """Whether a top-level name belongs to Python, to us or to an installed library."""
    if name in _NEVER_NEIGHBOURS or name in sys.stdlib_module_names:
        return True
    return is_installed(str(location_of(name)))


def neighbours(folder: Path) -> set[str]:
    """The top-level names that mean a module in this folder, to a bot that lies in it."""
    return {_module_name(path) for path in folder.iterdir() if _is_neighbour(path)}


def _module_name(path: Path) -> str:
    return path.name.partition(".")[0]


def _is_neighbour(path: Path) -> bool:
    """Whether a file or folder beside a bot is loaded as a module of that bot's own."""
    name = _module_name(path)
    is_module = path.suffix in _MODULE_SUFFIXES or os.path.isfile(path / "__init__.py")
    is_plain_folder = not is_module and os.path.isdir(path)
    if not name.isidentifier() or not (is_module or is_plain_folder):
        return False
    if is_library(name):  # A library of the same name comes first.
        return False
    location = location_of(name)
    if is_plain_folder and location is not None and _is_regular_module(location):
        return False  # As in Python itself, a folder without `__init__.py` comes last.
    # The bot shares a module that the user has imported already, and gets no copy of its own.
    is_imported_already = name in sys.modules and location == path
    return not is_imported_already


def _is_regular_module(location: Path) -> bool:
    return location.is_file() or (location / "__init__.py").is_file()


def check_own_paths(bot: Path) -> None:
    """Refuse a bot that has put a folder of its own on `sys.path`, and would get another's modules.

    Python keeps one module of each name. So if two copies of a bot each add their own `lib` folder,
    the second would silently play with the first one's code.
    """
    for folder in _subfolders_on_sys_path(bot.parent):
        for name in neighbours(folder):
            location = location_of(name)
            if location is not None and location.exists() and bot.parent not in location.parents:
                raise ValueError(
                    f"{bot} would get {location} in place of its own {name}; import that by its "
                    f"path from the bot's folder, as in `from {folder.name} import {name}`"
                )


def _subfolders_on_sys_path(parent: Path) -> list[Path]:
    """The user's own folders in `sys.path` that lie somewhere beneath `parent`."""
    # On Windows, the environment's own folder is in `sys.path` too. It often lies beside the bot.
    entries = [entry for entry in sys.path if entry != sys.prefix and not is_installed(entry)]
    folders = [Path(entry).resolve() for entry in entries]
    return [folder for folder in folders if parent in folder.parents and folder.is_dir()]
