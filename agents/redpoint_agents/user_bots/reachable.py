"""What a Python bot can reach: through attributes, closures and the globals of users' code."""

import contextlib
import functools
import types
from collections.abc import Iterable, Iterator
from typing import Any

from redpoint_agents.user_bots.sources import is_users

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
    match thing:
        case list() | tuple() | dict() if len(thing) > _LONGEST:
            return []
        case list() | tuple():
            return list(thing)
        case dict():
            return list(thing.values())
        case types.ModuleType():
            return []
        case types.MethodType() | types.BuiltinMethodType() | staticmethod() | classmethod():
            return [getattr(thing, name, None) for name in ("__self__", "__func__")]
        case functools.partial():
            return [thing.func, thing.args, thing.keywords]
        case types.FunctionType():
            return _used_by(thing) if is_users(thing.__module__) else []
        case type():
            return [member for _, member in _members(thing)]
    slots = (name for name, m in _members(type(thing)) if isinstance(m, types.MemberDescriptorType))
    attributes = getattr(thing, "__dict__", None)
    parts = list(attributes.values()) if isinstance(attributes, dict) else []
    return [*parts, *(getattr(thing, name, None) for name in slots), type(thing)]


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    """What the user's own classes give to a class."""
    for base in kind.__mro__:
        for name in sorted(vars(base)) if is_users(base.__module__) else ():
            if not name.startswith("__") or name == "__call__":
                yield name, vars(base)[name]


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
