"""The cards, each drawn around its centre."""

from functools import cache

from redpoint_env.game.cards import RANK_NAMES, Card
from redpoint_env.pictures.courts import BLUE, court
from redpoint_env.pictures.glyphs import BLACK, GOLD, PAPER, RED, ink, lettering, pip
from redpoint_env.pictures.shapes import Figure, Outline, Paint, Shape, centred, disc

CARD = centred(100, 140)
CHIP = centred(29, 17)
_RADIUS = 8

_COLUMN, _ROW = 16.5, 43
_CORNERS = [(x, y) for x in (-_COLUMN, _COLUMN) for y in (-_ROW, _ROW)]
_SIX = [*_CORNERS, (-_COLUMN, 0), (_COLUMN, 0)]
_EIGHT = [*_CORNERS, *((x, y / 3) for x, y in _CORNERS)]
_PIPS: dict[int, list[tuple[float, float]]] = {
    2: [(0, -_ROW), (0, _ROW)],
    3: [(0, -_ROW), (0, 0), (0, _ROW)],
    4: [*_CORNERS],
    5: [*_CORNERS, (0, 0)],
    6: [*_SIX],
    7: [*_SIX, (0, -_ROW / 2)],
    8: [*_SIX, (0, -_ROW / 2), (0, _ROW / 2)],
    9: [*_EIGHT, (0, 0)],
    10: [*_EIGHT, (0, -_ROW * 2 / 3), (0, _ROW * 2 / 3)],
}

_BLANK = Figure(
    "blank",
    (
        centred(104, 143, 0, 2).box(_RADIUS + 2, Paint("#000000", opacity=0.22)),
        CARD.box(_RADIUS, Paint(PAPER, "#b4b0a6")),
    ),
)
RING = Figure("ring", (CARD.inset(-3).box(_RADIUS + 3, Paint(line=GOLD, width=6)),))
SHADE = Figure("shade", (CARD.box(_RADIUS, Paint("#0c2a1e", opacity=0.42)),))
SLOT = Figure("slot", (CARD.box(_RADIUS, Paint(line="#ffffff", width=2, opacity=0.25)),))


@cache
def face(card: Card, points: int) -> Figure:
    """The badge is at the lower left, which stays in sight when cards overlap."""
    rank = RANK_NAMES[card.rank - 1]
    corner = [lettering(rank, ink(card.suit)).at(-38, -54, 1.06), pip(card.suit).at(-38, -33, 0.7)]
    middle: list[Shape] = []
    if card.rank == 1:
        middle = [pip(card.suit).at(scale=2.5)]
    elif card.rank in _PIPS:
        scale = 1 if card.rank < 9 else 0.9
        middle = [pip(card.suit).at(x, y, scale, 180 * (y > 0)) for x, y in _PIPS[card.rank]]
    else:
        middle = [centred(54, 112).box(2, Paint("#fbf1d3", BLUE))]
        corner += [court(rank, card.is_red).at(), pip(card.suit).at(-19, -46, 0.58)]
    half = Figure(f"{card.name}-half", tuple(corner))
    badge = [_badge(points).at(-36.5, 56)] if points else []
    return Figure(card.name, (_BLANK.at(), *middle, half.at(), half.at(angle=180), *badge))


def _badge(points: int) -> Figure:
    number = lettering(str(points), BLACK).at(scale=0.72 if points < 10 else 0.66)
    return Figure(f"worth{points}", (disc(0, 0, 11, Paint(GOLD, "#b98a10")), number))


@cache
def back() -> Figure:
    # Diagonals that bounce between the sides of the panel make a lattice with no clipping.
    half_width, half_height, step = 40, 60, 10
    lattice = ""
    for offset in range(step - half_width - half_height, half_width + half_height, step):
        left, right = max(-half_width, offset - half_height), min(half_width, offset + half_height)
        for sign in (1, -1):
            lattice += f"M{left} {sign * (left - offset)}L{right} {sign * (right - offset)}"
    shapes = (
        _BLANK.at(),
        CARD.inset(6).box(4, Paint(BLUE)),
        Outline(lattice, Paint(line="#6f8fd0", width=0.9)),
        CARD.inset(10).box(0, Paint(line="#c9d6f0", width=1.2)),
        Outline("M0 -30L30 0L0 30L-30 0Z", Paint(BLUE, "#c9d6f0", 1.2)),
        Outline("M0 -20Q5 -5 20 0Q5 5 0 20Q-5 5 -20 0Q-5 -5 0 -20Z", Paint(GOLD)),
        disc(0, 0, 4.5, Paint(RED)),
    )
    return Figure("back", shapes)


@cache
def chip(card: Card) -> Figure:
    """A card small enough to stand in a line of text."""
    blank = Figure("chip", (CHIP.box(3, Paint(PAPER)),))
    rank = lettering(RANK_NAMES[card.rank - 1], ink(card.suit)).at(-6.2, 0, 0.62)
    return Figure(f"{card.name}-chip", (blank.at(), rank, pip(card.suit).at(7, 0, 0.54)))
