"""From what a user gives as a method to its function, its name and the digest of its files."""

import importlib
import inspect
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from redpoint_agents.names import Name
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_agents.user_bots.loading import factory_in
from redpoint_env.util.checks import shown, unknown_name
from redpoint_env.util.files import StrPath
from redpoint_training.benchmarking.task import Task

Learn = Callable[[Task, int], object]  # It returns an agent, or yields agents.
MethodLike = Learn | StrPath

BUILT_IN = ("self_play", "ppo_mlp", "ppo_rank")  # Each is a function in baselines.py.
_USUAL_FUNCTION = "learn"


class Method(NamedTuple):
    """A learning method.

    Attributes:
        learn: Its function.
        typed: What the user wrote for it; for a function, its name.
        files: A digest of its file and of the user's files that this imports, if it has a file.
    """

    learn: Learn
    typed: str
    files: str | None


def find_method(method: MethodLike) -> Method:
    """A function as it is; or the one that a built-in name, or `file.py:function`, stands for."""
    if isinstance(method, str | os.PathLike):
        found = _method_named(os.fspath(method))
    elif callable(method):
        found = _method_of(method)
    else:
        raise TypeError(f"a method is a function learn(task, seed), not {shown(method)}")
    try:
        inspect.signature(found.learn).bind("task", "seed")
    except TypeError as error:
        raise TypeError(f"{found.typed} cannot be called as learn(task, seed): {error}") from None
    return found


def _method_named(text: str) -> Method:
    if text in BUILT_IN:
        baselines = importlib.import_module("redpoint_training.benchmarking.baselines")
        return Method(getattr(baselines, text), text, files=None)
    if ".py" not in text:
        raise ValueError(f"{unknown_name('method', text, BUILT_IN)}; or give my_method.py:learn")
    name = Name.parse(text)
    with factory_in(Path(name.source), name.member or _USUAL_FUNCTION) as function:
        learn = partial(function, **name.options())
    return Method(learn, text, files_digest(text))


def _method_of(learn: Learn) -> Method:
    function = learn.func if isinstance(learn, partial) else learn
    file = getattr(inspect.getmodule(function), "__file__", None)
    has_file = file is not None and file.endswith(".py")  # A notebook has none.
    name = getattr(function, "__name__", type(function).__name__)
    return Method(learn, name, files_digest(file) if file and has_file else None)
