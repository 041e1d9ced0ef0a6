"""Finding the random generators that a Python agent may draw from, and seeding them for a while."""

import contextlib
import copy
import functools
import inspect
import random
import sys
from collections.abc import Iterable, Iterator
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from redpoint_env.seats.agents import name_of
from redpoint_env.util.code_names import names_in
from redpoint_env.util.seeding import generator_kinds, reseed
from redpoint_env.util.users_code import is_users

Copied = TypeVar("Copied")
# A user's generator from Python, NumPy or torch. They share no base class, and no method.
LibraryGenerator = Any


class CopiedGenerator(NamedTuple):
    """A generator inside an agent, and its counterpart inside a copy of that agent."""

    original: LibraryGenerator
    copy: LibraryGenerator


def copy_with_generators(agent: Copied) -> tuple[Copied, list[CopiedGenerator]]:
    """A deep copy of an agent, and all the generators that were copied with it."""
    copies_by_id: dict[int, Any] = {}
    try:
        duplicate = copy.deepcopy(agent, copies_by_id)
    except Exception as error:
        advice = "each seat needs its own copy, so give it a __deepcopy__"
        raise TypeError(f"{name_of(agent)} cannot be copied ({error}); {advice}") from error
    # To keep the originals alive, `deepcopy` lists them in its memo, under the memo's own id.
    originals = copies_by_id.get(id(copies_by_id), [])
    kinds = generator_kinds()
    generators = [
        CopiedGenerator(original, copies_by_id[id(original)])
        for original in originals
        if isinstance(original, kinds)
    ]
    return duplicate, generators


def reseeded_copy(agent: Copied, seed: int | None) -> Copied:
    """A deep copy of an agent, with its generators seeded. With None, all copies draw alike."""
    duplicate, generators = copy_with_generators(agent)
    if seed is not None:
        for stream, generator in enumerate(generators):
            reseed(generator.copy, seed, stream)
    return duplicate


def generators_of(holder: object) -> list[LibraryGenerator]:
    """The generators that an object or a function may draw from, besides the global ones.

    They are looked for in its attributes, in those of its classes, and in what the user's code
    there refers to. Other objects that it holds are not looked into.
    """
    candidates = _held_by(holder)
    followed: set[FunctionType] = set()
    for candidate in candidates:  # The list grows, by what each of the user's functions refers to.
        is_wrapped = isinstance(candidate, staticmethod | classmethod)
        function = candidate.__func__ if is_wrapped else candidate
        if isinstance(function, FunctionType) and function not in followed:
            followed.add(function)
            if _is_users_function(function):
                candidates += _referred_to_by(function)
    # After `from random import choice`, the name stands for a method of a generator.
    owners = [_owner_if_method(candidate) for candidate in candidates]
    kinds = generator_kinds()
    return [owner for owner in owners if isinstance(owner, kinds)]


def _held_by(holder: object) -> list[Any]:
    """An object, its attributes and those of its classes. A partial adds its arguments."""
    held: list[object] = []
    if isinstance(holder, functools.partial):
        held += holder.args
        held += holder.keywords.values()
        holder = holder.func
    if inspect.ismethod(holder):
        holder = holder.__self__
    held.append(holder)
    held += getattr(holder, "__dict__", {}).values()
    for kind in type(holder).__mro__:
        # A generator's stream depends on its place, and a class that was pickled has another order.
        held += [member for _, member in sorted(vars(kind).items())]
    return held


def _owner_if_method(thing: object) -> object:
    if inspect.ismethod(thing) or inspect.isbuiltin(thing):
        return thing.__self__
    return thing


def _referred_to_by(function: FunctionType) -> list[object]:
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


def _is_users_function(function: FunctionType) -> bool:
    # Code that was sent to a worker by value has lost its own file name.
    file = function.__globals__.get("__file__") or function.__code__.co_filename
    return is_users(file)


def _is_users_module(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return file is not None and is_users(file)


@contextlib.contextmanager
def seeded(seed: int, others: Iterable[LibraryGenerator] = ()) -> Iterator[None]:
    """Seed the global generators of Python, NumPy and torch, and these; then put all back."""
    distinct = {
        id(generator): generator
        for generator in others
        if not isinstance(generator, random.SystemRandom)  # It has no state to seed.
    }
    with contextlib.ExitStack() as undo:
        for stream, generator in enumerate([random, np.random, *distinct.values()]):
            _restore_on_exit(generator, undo)
            reseed(generator, seed, stream)
        # Torch's are numbered apart, so that importing it changes no other generator's stream.
        for stream, generator in enumerate(_global_generators_of_torch()):
            _restore_on_exit(generator, undo)
            reseed(generator, seed + 1, stream)
        yield


def _global_generators_of_torch() -> list[LibraryGenerator]:
    """Those that are in use already. This neither imports torch nor starts CUDA."""
    torch = sys.modules.get("torch")
    if torch is None:
        return []
    on_gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
    return [torch.default_generator, *on_gpus]


def _restore_on_exit(generator: LibraryGenerator, undo: contextlib.ExitStack) -> None:
    """Have `undo` put a generator back in the state that it has now."""
    if isinstance(generator, np.random.Generator):
        undo.callback(setattr, generator.bit_generator, "state", generator.bit_generator.state)
    elif hasattr(generator, "getstate"):  # Python's.
        undo.callback(generator.setstate, generator.getstate())
    else:  # NumPy's `RandomState`, and torch's.
        undo.callback(generator.set_state, generator.get_state())
