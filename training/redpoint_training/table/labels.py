"""What each seat is called: a short form of its name, and a nickname if that is not enough."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from redpoint_env.util.text import printable

_LONGEST = 18
_AT_A_GLANCE = 6  # So many characters of a label fit on a phone.


class Label(NamedTuple):
    name: str
    nickname: str | None  # The key of its words.


def labels_of(names: Sequence[str]) -> list[Label]:
    parts = _telling_parts([printable(name) for name in names])
    short = [_shortened(part, parts) for part in parts]
    starts = [each[:_AT_A_GLANCE] for each in short]
    return [
        Label(name, f"nick{seat}" if starts.count(starts[seat]) > 1 else None)
        for seat, name in enumerate(short)
    ]


def _telling_parts(names: list[str]) -> list[str]:
    """Of a long path, the parts that tell it from the others."""
    long = {n: re.split(r"[/\\]|\.(?=[a-z]+$)", n) for n in names if len(n) > _LONGEST}
    own = {
        name: "/".join(part for part in parts if not all(part in each for each in long.values()))
        for name, parts in long.items()
    }
    return [own.get(name) or name for name in names]


def _shortened(name: str, names: list[str]) -> str:
    """Its start, and the place where it differs from its likest, or else its end."""
    if len(name) <= _LONGEST:
        return name
    head, tail = _LONGEST // 3, _LONGEST - _LONGEST // 3 - 1
    others = [each for each in names if each != name]
    shared = sum(any(each.startswith(name[:n]) for each in others) for n in range(1, len(name)))
    start = min(shared - 2 if shared >= head else len(name), len(name) - tail)
    return f"{name[:head]}…{name[max(start, head) :][:tail]}"
