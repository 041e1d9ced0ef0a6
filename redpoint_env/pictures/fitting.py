"""Making things fit: cards into an area, and words into a width.

Widths of text are in ems. An em is the size of the font.
"""

import math
from typing import NamedTuple

from redpoint_env.pictures.shapes import Area

_WIDE_LETTERS = "MWmw@%&"
_NARROW_LETTERS = "iljI.,:;'| "
_ELLIPSIS_EMS = 1


class Grid(NamedTuple):
    columns: int
    scale: float


def best_grid(
    count: int, area: Area, cell_width: float, cell_height: float, largest_scale: float
) -> Grid:
    """The grid in which `count` cells are largest in an area. Of equals, it has the fewest rows."""
    grids = []
    for rows in range(1, max(count, 1) + 1):
        columns = max(math.ceil(count / rows), 1)
        scale_across = area.width / (columns * cell_width)
        scale_down = area.height / (rows * cell_height)
        grids.append(Grid(columns, min(largest_scale, scale_across, scale_down)))
    return max(grids, key=lambda grid: (grid.scale, grid.columns))


def width_in_ems(words: str) -> float:
    """A generous guess at the width of some words, since the viewer's font is not known."""
    return sum(map(_letter_width, words))


def _letter_width(letter: str) -> float:
    from wcwidth import wcwidth

    is_full_width = wcwidth(letter) == 2  # As a Chinese character is.
    if is_full_width or letter in _WIDE_LETTERS:
        return 1.1
    if letter in _NARROW_LETTERS:
        return 0.4
    return 0.8 if letter.isupper() else 0.68


def shortened(words: str, ems: float) -> str:
    """The words, cut with an ellipsis if they are wider than so many ems."""
    if width_in_ems(words) <= ems:
        return words
    used = 0.0
    for length, letter in enumerate(words):
        used += _letter_width(letter)
        if used > ems - _ELLIPSIS_EMS:
            return words[:length] + "…"
    return words
