"""Checks for the arguments that many functions share."""

import difflib
import math
import numbers
import reprlib
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


def shown(value: object) -> str:
    """A value as it may stand in a message: quoted, escaped and short."""
    printer = reprlib.Repr()
    printer.maxstring = printer.maxother = 80
    return printer.repr(unboxed(value))


def unboxed(value: Any) -> Any:
    """The number in an array or a tensor of one element, as samplers and trainers send."""
    shape = getattr(value, "shape", None)
    is_boxed = isinstance(shape, tuple) and math.prod(shape) == 1 and hasattr(value, "item")
    return value.item() if is_boxed else value


def is_whole(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def int_if_whole(number: float) -> float:
    return int(number) if number % 1 == 0 else number


def whole_number(name: str, value: Any, low: int = 0, high: int | None = None) -> int:
    """The value as an int, if it is one from `low` to `high` inclusive."""
    if not is_whole(value):
        raise TypeError(f"{name} must be a whole number, not {shown(value)}")
    if value < low or (high is not None and value > high):
        expected = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be {expected}, not {shown(int(value))}")
    return int(value)


def real_number(name: str, value: Any, low: float, high: float) -> float:
    """The value as a float, if it is a number from `low` to `high` inclusive."""
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {shown(value)}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {shown(value)}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def one_of(name: str, value: Any, choices: Sequence[T]) -> T:
    if not isinstance(value, str | None) or value not in choices:
        expected = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {expected}, not {shown(value)}")
    return choices[choices.index(value)]


def unknown_name(kind: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not known, with the nearest one and the whole list."""
    known = list(known)
    near = difflib.get_close_matches(str(name)[:100].lower(), known, n=1)
    hint = f" (did you mean {near[0]!r}?)" if near else ""
    return ValueError(f"unknown {kind} {shown(name)}{hint}; known: {', '.join(known) or 'none'}")


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """An `object_pairs_hook` for JSON, which would otherwise keep a key's last value."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        last = {key: place for place, (key, _) in enumerate(pairs)}
        repeated = next(key for place, (key, _) in enumerate(pairs) if last[key] != place)
        raise ValueError(f"the key {shown(repeated)} is given twice")
    return fields


def at_most(limit: int, name: str, values: Iterable[T]) -> list[T]:
    """The values as a list. Too many, or an endless stream, are refused without reading on."""
    listed = list(islice(values, limit + 1))
    if len(listed) > limit:
        raise ValueError(f"{name} has more than {limit:,} entries: {shown(listed)}")
    return listed
