"""Finding the random generators that a Python agent may draw from, and seeding them for a while."""

import contextlib
import copy
import functools
import inspect
import random
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from redpoint_env.seats.agents import name_of
from redpoint_env.util.code_names import names_in
from redpoint_env.util.seeding import generator_kinds, reseed
from redpoint_env.util.users_code import is_users

Generator = Any  # Python's, NumPy's or torch's. They share no base class.


def copy_with_generators(agent: object) -> tuple[Any, list[tuple[Generator, Generator]]]:
    """A deep copy of an agent, and each generator that was copied with it, beside its copy."""
    copies: dict[int, Any] = {}
    try:
        twin = copy.deepcopy(agent, copies)
    except Exception as error:
        advice = "each seat needs its own copy, so give it a __deepcopy__"
        raise TypeError(f"{name_of(agent)} cannot be copied ({error}); {advice}") from error
    originals = copies.get(id(copies), [])  # `deepcopy` keeps them alive there.
    kinds = generator_kinds()
    return twin, [(each, copies[id(each)]) for each in originals if isinstance(each, kinds)]


def generators_of(holder: object) -> list[Generator]:
    """The generators in the attributes of an object and its classes, and those that its code names.

    The object may be a function. Other objects that it holds are not looked into.
    """
    things: list[Any] = []
    if isinstance(holder, functools.partial):
        things += [*holder.args, *holder.keywords.values()]
        holder = holder.func
    if inspect.ismethod(holder):
        holder = holder.__self__
    things += [holder, *getattr(holder, "__dict__", {}).values()]
    for kind in type(holder).__mro__:
        things += [member for _, member in sorted(vars(kind).items())]
    followed = set()
    for thing in things:  # The list grows, by what each of the user's functions names.
        function = thing.__func__ if isinstance(thing, staticmethod | classmethod) else thing
        if not isinstance(function, FunctionType) or function in followed:
            continue
        followed.add(function)
        if is_users(function.__globals__.get("__file__") or function.__code__.co_filename):
            things += _named_by(function)
    # After `from random import choice`, the name stands for a method of a generator.
    owners = [thing.__self__ if _is_bound(thing) else thing for thing in things]
    kinds = generator_kinds()
    return [each for each in owners if isinstance(each, kinds)]


def _is_bound(thing: object) -> bool:
    return inspect.ismethod(thing) or inspect.isbuiltin(thing)


def _named_by(function: FunctionType) -> list[object]:
    """The values of a function's closure, and of the globals that it names, as in `helper.RNG`."""
    values = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # A cell may still be empty.
            values.append(cell.cell_contents)
    names = names_in(function.__code__)
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType) and _is_users_module(value):
            values += [vars(value).get(member) for member in names]
        else:
            values.append(value)
    return values


def _is_users_module(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return file is not None and is_users(file)


@contextlib.contextmanager
def seeded(seed: int, others: Iterable[Generator] = ()) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and these; then put all back."""
    distinct = {id(each): each for each in others if not isinstance(each, random.SystemRandom)}
    with contextlib.ExitStack() as undo:
        for stream, generator in enumerate([random, np.random, *distinct.values()]):
            _remember(generator, undo)
            reseed(generator, seed, stream)
        for stream, generator in enumerate(_generators_of_torch()):
            _remember(generator, undo)
            reseed(generator, seed + 1, stream)
        yield


def _generators_of_torch() -> list[Generator]:
    torch = sys.modules.get("torch")
    if torch is None:
        return []
    gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [torch.default_generator, *gpus]


def _remember(generator: Generator, undo: contextlib.ExitStack) -> None:
    if isinstance(generator, np.random.Generator):
        undo.callback(setattr, generator.bit_generator, "state", generator.bit_generator.state)
    elif hasattr(generator, "getstate"):
        undo.callback(generator.setstate, generator.getstate())
    else:
        undo.callback(generator.set_state, generator.get_state())
