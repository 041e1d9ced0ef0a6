"""The middle of the table: a caption above the stock, the table's cards and any pending card."""

import math
from collections.abc import Iterator

from redpoint_env.core.rules.state import TURNS
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.pictures import deck
from redpoint_env.pictures.colours import GOLD, PALE_GREEN, WHITE
from redpoint_env.pictures.fitting import best_grid, shortened
from redpoint_env.pictures.shapes import Area, Shape, Text

_CAPTION_HEIGHT = 26
_CELL_WIDTH = deck.CARD.width + 16
_CELL_HEIGHT = deck.CARD.height + 16
_SIDE_WIDTH = 72  # Of the stock's column on the left, and the pending card's on the right.
_SIDE_GAP = 10
_STOCK_SCALE = 0.56
_CARDS_IN_A_LAYER = 6  # The stock is drawn as a stack, with one back for each so many cards.
_PEEK_BELOW_STOCK = 108


def middle(view: View, peek: Card | None, labels: list[str], area: Area) -> Iterator[Shape]:
    """The shapes of the middle. It reads only public facts from `view`. `labels` names seats."""
    caption = _caption(view, labels)
    if view.is_over and not view.table:
        y = area.y + 8
        yield Text(caption, area.x, y, size=24, colour=PALE_GREEN, anchor="middle", bold=True)
        return
    yield Text(caption, area.x, area.top + 15, size=14, colour=WHITE, anchor="middle", bold=True)
    # Each part takes its space from the area, and the table's cards get what is left.
    area = area._replace(top=area.top + _CAPTION_HEIGHT, height=area.height - _CAPTION_HEIGHT)
    if not view.is_over:
        yield from _stock(view, peek, area._replace(width=_SIDE_WIDTH))
        area = area._replace(left=area.left + _SIDE_WIDTH, width=area.width - _SIDE_WIDTH)
    if view.pending is not None:
        area = area._replace(width=area.width - _SIDE_WIDTH - _SIDE_GAP)
        yield from _pending(view, view.pending, area.right + _SIDE_GAP + _SIDE_WIDTH / 2, area.y)
    yield from _table_cards(view, area)


def _caption(view: View, labels: list[str]) -> str:
    if view.is_over:
        return "The deal is over"
    mover = shortened(labels[view.player], ems=10)
    task = "to play" if view.pending is None else "to choose a target"
    return f"Turn {view.turn + 1} of {TURNS}: {mover} {task}"


def _stock(view: View, peek: Card | None, area: Area) -> Iterator[Shape]:
    """The stock with its size, and below it the bottom card if that may be shown."""
    x = area.x - 4
    y = area.y - 8
    if peek is not None:
        y -= _PEEK_BELOW_STOCK / 2  # The two are centred together.
    if view.stock_size == 0:
        yield deck.SLOT.at(x, y, _STOCK_SCALE)
    for layer in range(math.ceil(view.stock_size / _CARDS_IN_A_LAYER)):
        shift = 1.5 * layer
        yield deck.back().at(x - shift, y - shift, _STOCK_SCALE)
    yield _label_under_card(f"stock {view.stock_size}", x, y)
    if peek is not None:
        yield deck.face(peek, view.worth(peek)).at(x, y + _PEEK_BELOW_STOCK, _STOCK_SCALE)
        yield _label_under_card("peek", x, y + _PEEK_BELOW_STOCK)


def _label_under_card(words: str, x: float, y: float) -> Text:
    below_centre = deck.CARD.height * _STOCK_SCALE / 2 + 15
    return Text(words, x, y + below_centre, size=12, colour=PALE_GREEN, anchor="middle")


def _pending(view: View, card: Card, x: float, y: float) -> Iterator[Shape]:
    """The card that awaits its target, tilted, and how it came there."""
    yield deck.face(card, view.worth(card)).at(x, y - 6, scale=0.68, angle=6)
    verb = "flipped" if view.history[-1].flipped else "played"
    yield Text(verb, x - 4, y + 62, size=13, colour=GOLD, anchor="middle", bold=True)


def _table_cards(view: View, area: Area) -> Iterator[Shape]:
    """The table's cards in centred rows, with a ring around each target of the pending card."""
    targets = () if view.pending is None else view.matches(view.pending)
    cards = view.table
    columns, scale = best_grid(len(cards), area, _CELL_WIDTH, _CELL_HEIGHT, largest_scale=0.72)
    rows = [cards[start : start + columns] for start in range(0, len(cards), columns)]
    for row, row_cards in enumerate(rows):
        y = area.y + (row - (len(rows) - 1) / 2) * _CELL_HEIGHT * scale
        for column, card in enumerate(row_cards):
            x = area.x + (column - (len(row_cards) - 1) / 2) * _CELL_WIDTH * scale
            yield deck.face(card, view.worth(card)).at(x, y, scale)
            if card in targets:
                yield deck.RING.at(x, y, scale)
