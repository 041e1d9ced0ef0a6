"""Making Python bots repeat, whichever generator they draw from."""

import contextlib
import functools
import random
import sys
import sysconfig
import types
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from redpoint_env.seats.agents import runs_compiled

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_OURS = ("redpoint_env", "redpoint_agents", "redpoint_training", "builtins")
_DEEPEST = 8
_LONGEST = 64  # A longer list or dict is data, and is not searched.


@contextlib.contextmanager
def seeded_chance(seed: int, agents: Collection[object] = ()) -> Iterator[None]:
    """Seed the global generators and those that the agents can reach; then put all back.

    Compiled agents use none of these, so for them alone nothing is touched, and threads may run.
    """
    if agents and all(map(runs_compiled, agents)):
        yield
        return
    torch = sys.modules.get("torch")
    generators = [random, np.random, *_reachable_generators(agents)]
    with contextlib.ExitStack() as stack:
        for index, generator in enumerate(generators):
            _reseed(generator, _seed_for(seed, index), stack)
        if torch is not None:
            gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
            for index, generator in enumerate((torch.default_generator, *gpus)):
                _reseed(generator, _seed_for(seed + 1, index), stack)
        yield


def _seed_for(seed: int, index: int) -> int:
    return int(np.random.SeedSequence([seed, index]).generate_state(1)[0])


def _reseed(generator: Any, seed: int, undo: contextlib.ExitStack) -> None:
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        undo.callback(setattr, bits, "state", bits.state)
        bits.state = type(bits)(seed).state
    elif hasattr(generator, "getstate"):
        undo.callback(generator.setstate, generator.getstate())
        generator.seed(seed)
    else:
        undo.callback(generator.set_state, generator.get_state())
        (getattr(generator, "manual_seed", None) or generator.seed)(seed)


def _reachable_generators(agents: Iterable[Any]) -> list[Any]:
    """Generators in attributes, closures and the globals of users' code, in a fixed order."""
    kinds: tuple[type, ...] = (random.Random, np.random.Generator, np.random.RandomState)
    if torch := sys.modules.get("torch"):
        kinds += (torch.Generator,)
    found, seen, level = [], {}, list(agents)
    for _ in range(_DEEPEST):
        deeper: list[Any] = []
        for thing in level:
            if id(thing) not in seen and not isinstance(thing, random.SystemRandom):
                seen[id(thing)] = thing
                if isinstance(thing, kinds):
                    found.append(thing)
                else:
                    deeper += _parts(thing)
        level = deeper
    return found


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
    if module.partition(".")[0] in _OURS:
        return False
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not file.startswith(_LIBRARIES)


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
