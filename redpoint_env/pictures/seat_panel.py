"""One seat's panel: a summary of its name, points, last turn and pile, and its hand or score."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redpoint_env.game.cards import Card
from redpoint_env.game.facts import Move, Settlement
from redpoint_env.pictures import deck
from redpoint_env.pictures.colours import BLACK, DARK_GREEN, GOLD, PALE_GREEN, RED, WHITE
from redpoint_env.pictures.fitting import best_grid, shortened, width_in_ems
from redpoint_env.pictures.shapes import Area, Paint, Shape, Text

_MARGIN = 12
_SUMMARY_WIDTH = 176  # In a wide panel.
_SUMMARY_HEIGHT = 118  # In a tall one.
_CHIP_CELL_WIDTH = deck.CHIP.width + 2
_CHIP_CELL_HEIGHT = deck.CHIP.height + 2
_SMALLEST_NAME = 11  # Font sizes.
_LARGEST_NAME = 15

# How far apart the cards of a hand lie at most, as a share of a card's width.
_SPREAD_FACE_UP = 0.82
_SPREAD_FACE_DOWN = 0.45
_WIDEST_FAN = 0.12  # In radians, between the first card and the last.
_MOST_CURVATURE = 0.0009  # In radians a pixel.


class OpenCard(NamedTuple):
    """A card that lies face up, and its points under the rules in play."""

    card: Card
    points: int


@dataclass(frozen=True)
class Seat:
    """What the picture may show of a seat."""

    name: str
    points: int
    hand: Sequence[OpenCard | None]  # None is a card that lies face down.
    barred: Sequence[Card]  # Hand cards that compulsory capture rules out.
    scoring_pile: Sequence[Card]
    last_turn: Sequence[Move]
    settlement: Settlement | None  # Once the deal is over.
    is_leader: bool
    is_to_move: bool
    has_double_red_five: bool


class _Tag(NamedTuple):
    """A label on a panel's upper edge."""

    words: str
    width: float
    fill: str
    text_colour: str


_LEADER_TAG = _Tag("leader", width=50, fill=PALE_GREEN, text_colour=BLACK)
_RED_FIVE_TAG = _Tag("double red five", width=100, fill=RED, text_colour=WHITE)


def panel(seat: Seat, area: Area, card_scale: float) -> Iterator[Shape]:
    """A seat's panel. The hand lies beside the summary in a wide area, and otherwise below it."""
    border = Paint(DARK_GREEN, line=GOLD, width=2) if seat.is_to_move else Paint(DARK_GREEN)
    yield area.box(14, border)
    yield from _tags(seat, area)
    inner = area.inset(_MARGIN)
    if area.width > area.height:
        summary = inner._replace(width=_SUMMARY_WIDTH)
        rest = inner._replace(left=summary.right + 20, width=inner.width - summary.width - 24)
    else:
        summary = inner._replace(height=_SUMMARY_HEIGHT)
        rest = inner._replace(top=summary.bottom + 6, height=inner.height - summary.height - 6)
    yield from _name_and_points(seat, summary)
    for line, move in enumerate(seat.last_turn):
        yield from _move(move, summary.left, summary.top + 32 + 20 * line)
    if seat.scoring_pile:
        yield from _pile(seat.scoring_pile, summary)
    if seat.settlement is None:
        yield from _hand(seat, rest, card_scale)
    else:
        yield from _score(seat.settlement, rest)


def _tags(seat: Seat, area: Area) -> Iterator[Shape]:
    tags = []
    if seat.is_leader:
        tags.append(_LEADER_TAG)
    if seat.has_double_red_five:
        tags.append(_RED_FIVE_TAG)
    left = area.left + _MARGIN
    for tag in tags:
        place = Area(left, area.top - 8, tag.width, height=16)
        yield place.box(8, Paint(tag.fill))
        y = place.y + 3.8
        yield Text(
            tag.words, place.x, y, size=11, colour=tag.text_colour, anchor="middle", bold=True
        )
        left += tag.width + 5


def _name_and_points(seat: Seat, summary: Area) -> Iterator[Shape]:
    """The summary's first line. A long name is made smaller, and then cut short."""
    baseline = summary.top + 14
    points = str(seat.points)
    name_width = summary.width - 34 - 11 * len(points)
    size_that_fits = name_width / max(width_in_ems(seat.name), 1)
    size = max(min(_LARGEST_NAME, size_that_fits), _SMALLEST_NAME)
    name = shortened(seat.name, ems=name_width / size + 0.01)  # Rounding must not cut an exact fit.
    yield Text(name, summary.left, baseline, size=size, colour=WHITE, bold=True)
    yield Text(points, summary.right - 21, baseline, size=17, colour=GOLD, anchor="end", bold=True)
    yield Text("pts", summary.right, baseline, size=11, colour=PALE_GREEN, anchor="end")


def _move(move: Move, left: float, y: float) -> Iterator[Shape]:
    """A line such as "played 9♦ took A♠", with chips for the cards."""
    verb = "flipped" if move.flipped else "played"
    yield Text(verb, left, y + 4, size=12, colour=PALE_GREEN)
    yield deck.chip(move.card).at(left + 59, y)
    if move.captured:
        yield Text("took", left + 79, y + 4, size=12, colour=PALE_GREEN)
        width_left = 70
        scale = min(1, width_left / (_CHIP_CELL_WIDTH * len(move.captured)))
        for place, card in enumerate(move.captured):
            x = left + 108 + (place + 0.5) * _CHIP_CELL_WIDTH * scale
            yield deck.chip(card).at(x, y, scale)


def _pile(cards: Sequence[Card], summary: Area) -> Iterator[Shape]:
    """A thin line across the summary, and rows of chips under it."""
    divider = Area(summary.left, summary.top + 65, summary.width, height=1)
    yield divider.box(0, Paint(WHITE, opacity=0.16))
    area = Area(summary.left, summary.top + 70, summary.width + 2, summary.height - 68)
    columns, scale = best_grid(
        len(cards), area, _CHIP_CELL_WIDTH, _CHIP_CELL_HEIGHT, largest_scale=0.92
    )
    columns_that_fit = int(area.width / (_CHIP_CELL_WIDTH * scale))
    columns = max(columns, columns_that_fit)  # Fill each row before starting the next.
    for place, card in enumerate(cards):
        row, column = divmod(place, columns)
        x = area.left + (column * _CHIP_CELL_WIDTH + deck.CHIP.width / 2) * scale
        y = area.top + (row + 0.5) * _CHIP_CELL_HEIGHT * scale
        yield deck.chip(card).at(x, y, scale)


def _hand(seat: Seat, area: Area, scale: float) -> Iterator[Shape]:
    """A hand as a fan, as tight as it must be to fit.

    The cards' centres lie on a shallow parabola, and each card is turned to follow it.
    """
    gaps = max(len(seat.hand) - 1, 1)
    card_width = deck.CARD.width * scale
    spread = _SPREAD_FACE_DOWN if None in seat.hand else _SPREAD_FACE_UP
    step = min(card_width * spread, (area.width - card_width - 6) / gaps)
    span = step * gaps
    curvature = min(_WIDEST_FAN / span, _MOST_CURVATURE)
    drop_at_ends = curvature * (span / 2) ** 2 / 2
    for place, held in enumerate(seat.hand):
        from_middle = (place - (len(seat.hand) - 1) / 2) * step
        drop = curvature * from_middle**2 / 2
        x = area.x + from_middle
        y = area.y + drop - drop_at_ends / 2 - 1
        angle = math.degrees(curvature * from_middle)
        if held is None:
            yield deck.back().at(x, y, scale, angle)
            continue
        yield deck.face(held.card, held.points).at(x, y, scale, angle)
        if held.card in seat.barred:
            yield deck.SHADE.at(x, y, scale, angle)


def _score(settlement: Settlement, area: Area) -> Iterator[Shape]:
    """The score in large figures, above its terms if a bonus is among them."""
    lines = []
    if settlement.double_red_five or settlement.no_points:
        terms = {
            "against the base": settlement.over_base,
            "double red five": settlement.double_red_five,
            "no points": settlement.no_points,
        }
        lines = [f"{_signed(amount)} {reason}" for reason, amount in terms.items() if amount]
    baseline = area.y + 12 - 8 * len(lines)
    colour = GOLD if settlement.score > 0 else WHITE
    score = _signed(settlement.score)
    yield Text(score, area.x, baseline, size=36, colour=colour, anchor="middle", bold=True)
    for line, words in enumerate(lines):
        y = baseline + 21 + 16 * line
        yield Text(words, area.x, y, size=12, colour=PALE_GREEN, anchor="middle")


def _signed(score: float) -> str:
    """A score with a plus or a true minus sign."""
    if score == 0:
        return "0"
    return f"{round(score, 2):+g}".replace("-", "−")
