"""One seat's panel: its name, points, last turn, pile and hand."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from redpoint_env.game.cards import Card
from redpoint_env.game.facts import Move, Settlement
from redpoint_env.pictures import deck
from redpoint_env.pictures.glyphs import BLACK, GOLD, RED
from redpoint_env.pictures.shapes import Area, Paint, Shape, Text, best_grid, ems, shortened

WHITE, PALE = "#ffffff", "#c4e3d2"
PANEL = "#0d4530"
_MARGIN = 12
_NOTES_WIDTH, _NOTES_HEIGHT = 176, 118
_CHIP_STEP = deck.CHIP.width + 2


@dataclass(frozen=True)
class Seat:
    """What the picture may show of a seat. Cards come with their points; None is face down."""

    name: str
    points: int
    hand: Sequence[tuple[Card, int] | None]
    barred: Sequence[Card]  # Hand cards that compulsory capture rules out.
    scoring_pile: Sequence[Card]
    last_turn: Sequence[Move]
    settlement: Settlement | None
    is_leader: bool
    is_to_move: bool
    has_double_red_five: bool


def panel(seat: Seat, area: Area, card_scale: float) -> Iterator[Shape]:
    """The hand lies beside the notes in a wide area, and below them in a tall one."""
    yield area.box(14, Paint(PANEL, GOLD, 2) if seat.is_to_move else Paint(PANEL))
    yield from _tags(seat, area)
    inner = area.inset(_MARGIN)
    if area.width > area.height:
        notes = inner._replace(width=_NOTES_WIDTH)
        rest = inner._replace(left=notes.right + 20, width=inner.width - notes.width - 24)
    else:
        notes = inner._replace(height=_NOTES_HEIGHT)
        rest = inner._replace(top=notes.bottom + 6, height=inner.height - notes.height - 6)
    yield from _notes(seat, notes)
    if seat.settlement is None:
        yield from _hand(seat, rest, card_scale)
    else:
        yield from _score(seat.settlement, rest)


def _tags(seat: Seat, area: Area) -> Iterator[Shape]:
    left = area.left + _MARGIN
    for applies, words, width, fill, colour in (
        (seat.is_leader, "leader", 50, PALE, BLACK),
        (seat.has_double_red_five, "double red five", 100, RED, WHITE),
    ):
        if applies:
            tag = Area(left, area.top - 8, width, 16)
            yield tag.box(8, Paint(fill))
            yield Text(words, tag.x, tag.y + 3.8, 11, colour, "middle", bold=True)
            left += width + 5


def _notes(seat: Seat, area: Area) -> Iterator[Shape]:
    baseline, room = area.top + 14, area.width - 34 - 11 * len(str(seat.points))
    size = max(min(15, room / max(ems(seat.name), 1)), 11)
    name = shortened(seat.name, room / size + 0.01)
    yield Text(name, area.left, baseline, size, WHITE, bold=True)
    yield Text(str(seat.points), area.right - 21, baseline, 17, GOLD, "end", bold=True)
    yield Text("pts", area.right, baseline, 11, PALE, "end")
    for line, move in enumerate(seat.last_turn):
        yield from _move(move, area.left, area.top + 32 + 20 * line)
    if seat.scoring_pile:
        yield Area(area.left, area.top + 65, area.width, 1).box(0, Paint(WHITE, opacity=0.16))
        pile = Area(area.left, area.top + 70, area.width + 2, area.height - 68)
        cell = (_CHIP_STEP, deck.CHIP.height + 2)
        columns, scale = best_grid(len(seat.scoring_pile), pile, cell, 0.92)
        columns = max(columns, int(pile.width / (cell[0] * scale)))
        for place, card in enumerate(seat.scoring_pile):
            row, column = divmod(place, columns)
            x = pile.left + (column * cell[0] + deck.CHIP.width / 2) * scale
            yield deck.chip(card).at(x, pile.top + (row + 0.5) * cell[1] * scale, scale)


def _move(move: Move, left: float, y: float) -> Iterator[Shape]:
    yield Text("flipped" if move.flipped else "played", left, y + 4, 12, PALE)
    yield deck.chip(move.card).at(left + 59, y)
    if move.captured:
        yield Text("took", left + 79, y + 4, 12, PALE)
        scale = min(1, 70 / (_CHIP_STEP * len(move.captured)))
        for place, card in enumerate(move.captured):
            yield deck.chip(card).at(left + 108 + (place + 0.5) * _CHIP_STEP * scale, y, scale)


def _hand(seat: Seat, area: Area, scale: float) -> Iterator[Shape]:
    """A fan, as tight as it must be to fit."""
    gaps, width = max(len(seat.hand) - 1, 1), deck.CARD.width * scale
    widest = width * (0.45 if None in seat.hand else 0.82)
    step = min(widest, (area.width - width - 6) / gaps)
    bend = min(0.12 / (step * gaps), 0.0009)  # The curvature of the arc that the centres lie on.
    sag = bend * (step * gaps / 2) ** 2 / 2
    for place, held in enumerate(seat.hand):
        along = (place - (len(seat.hand) - 1) / 2) * step
        y = area.y + bend * along**2 / 2 - sag / 2 - 1
        pose = (area.x + along, y, scale, math.degrees(bend * along))
        yield (deck.back() if held is None else deck.face(*held)).at(*pose)
        if held is not None and held[0] in seat.barred:
            yield deck.SHADE.at(*pose)


def _score(settlement: Settlement, area: Area) -> Iterator[Shape]:
    terms = {
        "against the base": settlement.over_base,
        "double red five": settlement.double_red_five,
        "no points": settlement.no_points,
    }
    lines = [f"{_signed(amount)} {reason}" for reason, amount in terms.items() if amount]
    if not (settlement.double_red_five or settlement.no_points):
        lines = []  # The one term would only repeat the score.
    baseline = area.y + 12 - 8 * len(lines)
    colour = GOLD if settlement.score > 0 else WHITE
    yield Text(_signed(settlement.score), area.x, baseline, 36, colour, "middle", bold=True)
    for line, words in enumerate(lines):
        yield Text(words, area.x, baseline + 21 + 16 * line, 12, PALE, "middle")


def _signed(score: float) -> str:
    return f"{round(score, 2):+g}".replace("-", "−") if score else "0"
