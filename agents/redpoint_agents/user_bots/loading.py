"""Running a user's Python file, and finding the bot in it."""

import contextlib
import importlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

import cloudpickle

from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_agents.user_bots.neighbours import check_own_paths
from redpoint_agents.user_bots.packages import package_for
from redpoint_env import Agent
from redpoint_env.util.checks import unknown_name


@contextlib.contextmanager
def factory_in(file: Path, member: str) -> Iterator[Callable[..., object]]:
    """Run a file, and yield the class or function that makes its bot.

    Call that within the block, where the bot's `__init__` can unpickle classes of the modules
    beside it. `member` names a class, a function or an agent; if empty, the file's one bot class.
    """
    importlib.invalidate_caches()  # The file may have been written a moment ago.
    package = package_for(file, version=str(files_digest(file)))
    try:
        module = importlib.import_module(package.bot_module)
    except Exception as error:
        raise ValueError(f"{file} failed to load: {type(error).__name__}: {error}") from error
    check_own_paths(file)
    cloudpickle.register_pickle_by_value(module)  # Workers need not have the file.
    factory = _as_factory(_find_member(module, file, member))
    with package.plain_names():
        yield factory


def _find_member(module: ModuleType, file: Path, member: str) -> object:
    """What `member` names in the file's module, or without a name, its one bot class."""
    classes = _bot_classes(module)
    if not member and len(classes) != 1:
        listed = ", ".join(classes) or "none"
        raise ValueError(f"name the class, as in {file}:MyBot; those with act(view): {listed}")
    found = getattr(module, member or classes[0], None)
    if found is None:
        raise unknown_name(f"class in {file}", member, classes)
    return found


def _bot_classes(module: ModuleType) -> list[str]:
    """The names of the classes with `act` that a module defines itself, and does not import."""
    return [
        name
        for name, value in vars(module).items()
        if isinstance(value, type) and hasattr(value, "act") and value.__module__ == module.__name__
    ]


def _as_factory(member: object) -> Callable[..., object]:
    """A class or a function as it is. For anything else, a function that returns it."""
    is_ready_agent = isinstance(member, Agent) and not isinstance(member, type)
    if callable(member) and not is_ready_agent:
        return member
    return lambda: member
