"""What a column of an encoding is. The tables in docs/observations.md are made from these."""

from typing import NamedTuple

LARGEST = 127  # The most that an int8 holds.


class Column(NamedTuple):
    """One number of an observation. `low` and `high` bound it before it is divided by `scale`."""

    name: str
    scale: float
    meaning: str
    low: float = 0
    high: float = LARGEST
