"""What a column of an encoding is. The tables in docs/observations.md are made from these."""

from typing import NamedTuple


class Column(NamedTuple):
    """`low` and `high` bound the value before it is divided by `scale`."""

    name: str
    scale: float
    meaning: str
    low: float = 0
    high: float = 127
