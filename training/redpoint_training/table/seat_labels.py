"""What each seat is called: a short form of its name, and a nickname if that is not enough."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from redpoint_env.util.text import printable

_LONGEST_LABEL = 18
_FITS_ON_A_PHONE = 6  # Labels that begin with so many like characters get nicknames.

# A name that is too long becomes a head, an ellipsis and a tail.
_HEAD = _LONGEST_LABEL // 3
_TAIL = _LONGEST_LABEL - _HEAD - len("…")
_LEAD_IN = 2  # How many shared characters a tail shows before the first that differs.

_PATH_SEPARATOR = re.compile(r"[/\\]|\.(?=[a-z]+$)")  # A slash, or the dot before a file's suffix.


class Label(NamedTuple):
    """A seat's short name, and the key of its nickname's phrase if it needs one."""

    name: str
    nickname: str | None


def labels_of(names: Sequence[str]) -> list[Label]:
    """A label for each seat, from the players' full names."""
    trimmed = _without_shared_path_parts([printable(name) for name in names])
    short_names = [_shortened(name, trimmed) for name in trimmed]
    starts = [name[:_FITS_ON_A_PHONE] for name in short_names]
    labels = []
    for seat, name in enumerate(short_names):
        looks_like_another = starts.count(starts[seat]) > 1
        labels.append(Label(name, f"nick{seat}" if looks_like_another else None))
    return labels


def _without_shared_path_parts(names: list[str]) -> list[str]:
    """The names, each long path cut down to the parts that tell it from the other long ones."""
    parts_of = {name: _PATH_SEPARATOR.split(name) for name in names if len(name) > _LONGEST_LABEL}

    def is_shared(part: str) -> bool:
        return all(part in parts for parts in parts_of.values())

    trimmed = []
    for name in names:
        own_parts = [part for part in parts_of.get(name, []) if not is_shared(part)]
        trimmed.append("/".join(own_parts) or name)
    return trimmed


def _shortened(name: str, all_names: list[str]) -> str:
    """A name that fits a label.

    The tail shows where it first differs from the name that is most like it. If the head shows
    that already, the tail is the end of the name.
    """
    if len(name) <= _LONGEST_LABEL:
        return name
    others = [other for other in all_names if other != name]
    shared_length = max((_length_of_shared_start(name, other) for other in others), default=0)
    tail_start = len(name) - _TAIL
    if shared_length >= _HEAD:
        tail_start = min(tail_start, max(shared_length - _LEAD_IN, _HEAD))
    return f"{name[:_HEAD]}…{name[tail_start : tail_start + _TAIL]}"


def _length_of_shared_start(one: str, other: str) -> int:
    length = 0
    while length < min(len(one), len(other)) and one[length] == other[length]:
        length += 1
    return length
