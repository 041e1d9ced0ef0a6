"""Checks for the arguments that many functions share.

A check takes the argument's name, for its error, and a user's value. It returns the value as a
plain Python one.
"""

import difflib
import math
import numbers
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

_LONGEST_SHOWN = 80  # Characters of one value in a message.
_LONGEST_COMPARED = 100  # Characters of an unknown name that are compared with the known ones.


def shown(value: object) -> str:
    """A value as it may stand in a message: quoted, escaped and short."""
    printer = reprlib.Repr()
    printer.maxstring = _LONGEST_SHOWN
    printer.maxother = _LONGEST_SHOWN
    return printer.repr(unboxed(value))


def unboxed(value: Any) -> Any:
    """The number inside an array or a tensor of one element; any other value as it is.

    Samplers and trainers often send an action in that form.
    """
    shape = getattr(value, "shape", None)
    is_boxed = isinstance(shape, tuple) and math.prod(shape) == 1 and hasattr(value, "item")
    return value.item() if is_boxed else value


def is_whole(value: object) -> bool:
    """Whether a value is an integer, Python's or NumPy's. True and False are not."""
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def int_if_whole(number: float) -> float:
    """The same number, as an int if it has no fraction, so that 70.0 prints as 70."""
    return int(number) if number % 1 == 0 else number


def whole_number(name: str, value: object, low: int = 0, high: int | None = None) -> int:
    """The value as an int, if it is one from `low` to `high` inclusive."""
    if not isinstance(value, int | np.integer) or isinstance(value, bool):
        raise TypeError(f"{name} must be a whole number, not {shown(value)}")
    if value < low or (high is not None and value > high):
        expected = f"at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be {expected}, not {shown(int(value))}")
    return int(value)


def real_number(name: str, value: object, low: float, high: float) -> float:
    """The value as a float, if it is a number from `low` to `high` inclusive."""
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {shown(value)}")
    if not low <= float(value) <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {shown(value)}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """The value as a bool, if it is one. 0 and 1 are refused."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {shown(value)}")
    return bool(value)


def one_of(name: str, value: object, choices: Sequence[T]) -> T:
    """The choice that equals the value, which must be text or None."""
    if not isinstance(value, str | None) or value not in choices:
        expected = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {expected}, not {shown(value)}")
    # The choice itself is returned, since the value may be a subclass such as NumPy's string.
    return choices[choices.index(value)]


def unknown_name(kind: str, name: object, known: Iterable[str]) -> ValueError:
    """The error for a name that is not known, with the nearest one and the whole list."""
    known = list(known)
    typed = str(name)[:_LONGEST_COMPARED].lower()
    nearest = difflib.get_close_matches(typed, known, n=1)
    hint = f" (did you mean {nearest[0]!r}?)" if nearest else ""
    listed = ", ".join(known) or "none"
    return ValueError(f"unknown {kind} {shown(name)}{hint}; known: {listed}")


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The pairs of a JSON object as a dict, or an error if a key is given twice.

    Use it as an `object_pairs_hook`. Without one, `json` silently keeps a key's last value.
    """
    fields = dict(pairs)
    if len(fields) < len(pairs):
        times_given = Counter(key for key, _ in pairs)
        repeated = next(key for key, times in times_given.items() if times > 1)
        raise ValueError(f"the key {shown(repeated)} is given twice")
    return fields


def at_most(limit: int, name: str, values: Iterable[T]) -> list[T]:
    """The values as a list. Too many, or an endless stream, are refused without reading on."""
    listed = list(islice(values, limit + 1))
    if len(listed) > limit:
        raise ValueError(f"{name} has more than {limit:,} entries: {shown(listed)}")
    return listed
