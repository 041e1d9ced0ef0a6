"""What a Python bot can reach: through attributes, closures and the globals of users' code."""

import contextlib
import functools
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator
from typing import Any

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
OURS = ("redpoint_env", "redpoint_agents", "redpoint_training", "builtins")
_DEEPEST = 8
_LONGEST = 64  # A longer list or dict is data, and is not searched.


def reachable(agents: Iterable[Any], closed: tuple[type, ...] = ()) -> Iterator[Any]:
    """Each thing once, in a fixed order. Those of a `closed` type are not looked into."""
    seen, level = {}, list(agents)
    for _ in range(_DEEPEST):
        deeper: list[Any] = []
        for thing in level:
            if id(thing) not in seen:
                seen[id(thing)] = thing
                yield thing
                deeper += [] if isinstance(thing, closed) else _parts(thing)
        level = deeper


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, list | tuple | dict):
        values = thing.values() if isinstance(thing, dict) else thing
        return list(values) if len(thing) <= _LONGEST else []
    if isinstance(thing, types.ModuleType):
        return []
    if isinstance(thing, types.MethodType):
        return [thing.__self__, thing.__func__]
    if isinstance(thing, types.BuiltinMethodType):
        return [thing.__self__]
    if isinstance(thing, functools.partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    if isinstance(thing, types.FunctionType):
        return _used_by(thing) if is_users(thing.__module__) else []
    if isinstance(thing, type):
        members = (vars(kind) for kind in thing.__mro__ if is_users(kind.__module__))
        return [each[name] for each in members for name in sorted(each) if not _is_dunder(name)]
    attributes = getattr(thing, "__dict__", None)
    parts = list(attributes.values()) if isinstance(attributes, dict) else []
    for kind in type(thing).__mro__:
        if "__slots__" in vars(kind) and is_users(kind.__module__):
            slots = (k for k, v in vars(kind).items() if isinstance(v, types.MemberDescriptorType))
            parts += [getattr(thing, name, None) for name in sorted(slots)]
    return [*parts, type(thing)]


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name != "__call__"


def is_users(module: str | None) -> bool:
    """Whether a module is neither ours nor an installed library's."""
    module = str(module)
    if module.partition(".")[0] in OURS:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not is_installed(file)


def is_installed(file: str) -> bool:
    return file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file


def _used_by(function: types.FunctionType) -> list[Any]:
    used = [function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # A cell may still be empty.
            used.append(cell.cell_contents)
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        named = [function.__globals__.get(name) for name in code.co_names]
        modules = [m for m in named if isinstance(m, types.ModuleType) and is_users(m.__name__)]
        used += named + [vars(module).get(name) for module in modules for name in code.co_names]
    return used
