"""The cards as figures, each drawn around its centre.

A pip is one suit symbol on a card. A chip is a card small enough to stand in a line of text.
"""

from functools import cache

from redpoint_env.core.rules.cards import ACE, NINE
from redpoint_env.game.cards import Card
from redpoint_env.game.spellings import RANK_NAMES
from redpoint_env.pictures.colours import BLACK, BLUE, GOLD, PAPER, RED, WHITE
from redpoint_env.pictures.courts import court
from redpoint_env.pictures.glyphs import ink, lettering, pip
from redpoint_env.pictures.shapes import Figure, Outline, Paint, Shape, centred, disc

CARD = centred(100, 140)
CHIP = centred(29, 17)
_CORNER_RADIUS = 8

# Where a number card's pips lie, as (x, y) from its centre.
_SIDE = 16.5
_END = 43
_FOUR = [(x, y) for x in (-_SIDE, _SIDE) for y in (-_END, _END)]
_SIX = [*_FOUR, (-_SIDE, 0), (_SIDE, 0)]
_TWO_COLUMNS_OF_FOUR = [*_FOUR, *((x, y / 3) for x, y in _FOUR)]
_PIPS_BY_RANK: dict[int, list[tuple[float, float]]] = {
    2: [(0, -_END), (0, _END)],
    3: [(0, -_END), (0, 0), (0, _END)],
    4: [*_FOUR],
    5: [*_FOUR, (0, 0)],
    6: [*_SIX],
    7: [*_SIX, (0, -_END / 2)],
    8: [*_SIX, (0, -_END / 2), (0, _END / 2)],
    9: [*_TWO_COLUMNS_OF_FOUR, (0, 0)],
    10: [*_TWO_COLUMNS_OF_FOUR, (0, -_END * 2 / 3), (0, _END * 2 / 3)],
}

_SHADOW = centred(104, 143, y=2).box(_CORNER_RADIUS + 2, Paint("#000000", opacity=0.22))
_BLANK = Figure("blank", (_SHADOW, CARD.box(_CORNER_RADIUS, Paint(PAPER, line="#b4b0a6"))))

# Around a card that may be chosen as a target.
RING = Figure("ring", (CARD.inset(-3).box(_CORNER_RADIUS + 3, Paint(line=GOLD, width=6)),))
# Over a card that may not be played.
SHADE = Figure("shade", (CARD.box(_CORNER_RADIUS, Paint("#0c2a1e", opacity=0.42)),))
# Where the stock was.
SLOT = Figure("slot", (CARD.box(_CORNER_RADIUS, Paint(line=WHITE, width=2, opacity=0.25)),))


@cache
def face(card: Card, points: int) -> Figure:
    """The face of a card, with a badge for its points if it has any."""
    half = _upper_half(card)
    shapes = [_BLANK.at(), *_middle(card), half.at(), half.at(angle=180)]
    if points:
        # At the lower left, which stays in sight when cards overlap.
        shapes.append(_badge(points).at(-36.5, 56))
    return Figure(card.name, tuple(shapes))


def _is_court(card: Card) -> bool:
    return card.rank != ACE and card.rank not in _PIPS_BY_RANK


def _rank_lettering(card: Card) -> Figure:
    return lettering(RANK_NAMES[card.rank - 1], ink(card.suit))


def _upper_half(card: Card) -> Figure:
    """What a face shows a second time upside down: its corner, and any court figure."""
    shapes = [
        _rank_lettering(card).at(-38, -54, scale=1.06),
        pip(card.suit).at(-38, -33, scale=0.7),
    ]
    if _is_court(card):
        shapes.append(court(RANK_NAMES[card.rank - 1], card.is_red).at())
        shapes.append(pip(card.suit).at(-19, -46, scale=0.58))
    return Figure(f"{card.name}-half", tuple(shapes))


def _middle(card: Card) -> list[Shape]:
    """A card's pips, or the frame behind its court figure."""
    if card.rank == ACE:
        return [pip(card.suit).at(scale=2.5)]
    if _is_court(card):
        return [centred(54, 112).box(2, Paint("#fbf1d3", line=BLUE))]
    scale = 1 if card.rank < NINE else 0.9
    pips: list[Shape] = []
    for x, y in _PIPS_BY_RANK[card.rank]:
        angle = 180 if y > 0 else 0  # Those of the lower half are upside down.
        pips.append(pip(card.suit).at(x, y, scale, angle))
    return pips


def _badge(points: int) -> Figure:
    number = lettering(str(points), BLACK).at(scale=0.72 if points < 10 else 0.66)
    return Figure(f"worth{points}", (disc(0, 0, 11, Paint(GOLD, line="#b98a10")), number))


@cache
def back() -> Figure:
    """The back of every card: a lattice in a frame, with a star in a diamond at its centre."""
    pale_blue = "#c9d6f0"
    shapes = (
        _BLANK.at(),
        CARD.inset(6).box(4, Paint(BLUE)),
        Outline(_lattice(half_width=40, half_height=60), Paint(line="#6f8fd0", width=0.9)),
        CARD.inset(10).box(0, Paint(line=pale_blue, width=1.2)),
        Outline("M0 -30L30 0L0 30L-30 0Z", Paint(BLUE, line=pale_blue, width=1.2)),
        Outline("M0 -20Q5 -5 20 0Q5 5 0 20Q-5 5 -20 0Q-5 -5 0 -20Z", Paint(GOLD)),
        disc(0, 0, 4.5, Paint(RED)),
    )
    return Figure("back", shapes)


def _lattice(half_width: int, half_height: int, spacing: int = 10) -> str:
    """Path data for the diagonals y = ±(x - offset), each cut off at a rectangle's sides."""
    reach = half_width + half_height
    path = ""
    for offset in range(spacing - reach, reach, spacing):
        left = max(-half_width, offset - half_height)
        right = min(half_width, offset + half_height)
        for sign in (1, -1):
            path += f"M{left} {sign * (left - offset)}L{right} {sign * (right - offset)}"
    return path


@cache
def chip(card: Card) -> Figure:
    """A card as a chip: its rank and its suit side by side."""
    blank = Figure("chip", (CHIP.box(3, Paint(PAPER)),))
    rank = _rank_lettering(card).at(-6.2, 0, scale=0.62)
    suit = pip(card.suit).at(7, 0, scale=0.54)
    return Figure(f"{card.name}-chip", (blank.at(), rank, suit))
