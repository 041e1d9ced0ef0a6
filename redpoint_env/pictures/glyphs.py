"""Suits, ranks and digits as outlines, so that a card needs no font."""

from functools import cache

from redpoint_env.pictures.colours import BLACK, RED
from redpoint_env.pictures.shapes import Figure, Outline, Paint

# SVG path data. Each suit fills about 20 by 20 around the origin.
_SUITS = {
    "S": "M0 -10.5C2.5 -6 9 -3 9 2.2C9 7.2 3.2 8 0.9 4.2Q1.2 8.4 3.8 10.5L-3.8 10.5"
    "Q-1.2 8.4 -0.9 4.2C-3.2 8 -9 7.2 -9 2.2C-9 -3 -2.5 -6 0 -10.5Z",
    "H": "M0 10C-2.6 5 -9.6 1 -9.6 -4.4C-9.6 -10.6 -1.6 -11.4 0 -5"
    "C1.6 -11.4 9.6 -10.6 9.6 -4.4C9.6 1 2.6 5 0 10Z",
    "D": "M0 -11Q3.6 -5 8.4 0Q3.6 5 0 11Q-3.6 5 -8.4 0Q-3.6 -5 0 -11Z",
    "C": "M0 -10.4C5 -10.4 6 -4.8 2.5 -1.6C6 -3.8 10 -1.6 10 2.4C10 7.8 3 8.6 0.9 3.8"
    "Q1.2 8.4 3.8 10.5L-3.8 10.5Q-1.2 8.4 -0.9 3.8C-3 8.6 -10 7.8 -10 2.4"
    "C-10 -1.6 -6 -3.8 -2.5 -1.6C-6 -4.8 -5 -10.4 0 -10.4Z",
}

# Pen strokes about 10 wide and 16 high around the origin.
_STROKES = {
    "0": "M0 -8C3.2 -8 4.2 -4.6 4.2 0C4.2 4.6 3.2 8 0 8C-3.2 8 -4.2 4.6 -4.2 0"
    "C-4.2 -4.6 -3.2 -8 0 -8Z",
    "1": "M-1.4 -6L1.2 -8L1.2 8",
    "2": "M-4.4 -4.2C-4.2 -9.2 4.4 -9.4 4.4 -3.8C4.4 0 -2 3 -4.6 8L4.8 8",
    "3": "M-4 -8L4.2 -8L-0.6 -1.6C6.4 -2 6.2 8 0 8C-2.2 8 -3.8 7 -4.6 5.2",
    "4": "M2.6 8L2.6 -8L-5.2 3.8L5.4 3.8",
    "5": "M4 -8L-3.2 -8L-4 -0.8C0 -3.6 4.8 -1.6 4.8 3C4.8 9 -3 9.4 -4.6 5.4",
    "6": "M3.4 -7.2C-2 -9.8 -4.7 -4 -4.7 2C-4.7 10 4.7 9.8 4.7 3C4.7 -3 -3.6 -3.2 -4.7 2",
    "7": "M-4.6 -8L4.8 -8C1.4 -3 -0.6 2 -1.2 8",
    "8": "M0 -0.8C-5.4 -0.8 -5.4 -8 0 -8C5.4 -8 5.4 -0.8 0 -0.8C-6.4 -0.8 -6.4 8 0 8"
    "C6.4 8 6.4 -0.8 0 -0.8Z",
    "9": "M-3.4 7.2C2 9.8 4.7 4 4.7 -2C4.7 -10 -4.7 -9.8 -4.7 -3C-4.7 3 3.6 3.2 4.7 -2",
    "A": "M-5.6 8L0 -8L5.6 8M-3.8 3.4L3.8 3.4",
    "J": "M0.4 -8L5 -8M3 -8L3 3.6C3 9.4 -4.4 9.4 -4.4 3.8",
    "Q": "M0 -8C4 -8 5.4 -4.6 5.4 0C5.4 4.6 4 8 0 8C-4 8 -5.4 4.6 -5.4 0"
    "C-5.4 -4.6 -4 -8 0 -8ZM0.8 3.4L6 9.2",
    "K": "M-4.4 -8L-4.4 8M4.6 -8L-4.4 2.4M-1.2 -1.2L5.2 8",
}
_PEN_WIDTH = 2.7


def ink(suit: str) -> str:
    """The colour of the suit with this letter."""
    return RED if suit in "HD" else BLACK


@cache
def pip(suit: str) -> Figure:
    """The symbol of the suit with this letter."""
    return Figure(suit, (Outline(_SUITS[suit], Paint(ink(suit))),))


@cache
def lettering(text: str, colour: str) -> Figure:
    """A rank, or a number of one or two digits, centred on the origin."""
    name = f"{'red' if colour == RED else 'black'}{text}"
    if len(text) == 1:
        return Figure(name, (Outline(_STROKES[text], Paint(line=colour, width=_PEN_WIDTH)),))
    if text[0] == "1":  # It is narrow, so the second digit moves closer.
        first_x, second_x = -6.4, 3.6
    else:
        first_x, second_x = -6, 6.2
    first = lettering(text[0], colour).at(first_x)
    second = lettering(text[1], colour).at(second_x)
    return Figure(name, (first, second))
