"""Panels under the table: what an agent thinks of each card, and who it thinks holds what."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.facts import PublicFacts
from redpoint_env.pictures import deck
from redpoint_env.pictures.colours import BLACK, DARK_GREEN, GOLD, PALE_GREEN, WHITE
from redpoint_env.pictures.fitting import shortened
from redpoint_env.pictures.shapes import Area, Paint, Scene, Shape, Text, centred
from redpoint_env.pictures.table import seat_labels

_MARGIN = 24
_TEXT_LEFT = _MARGIN + 14
_TITLE_HEIGHT = 34
_LINE_HEIGHT = 21
_WIDEST_VALUE = 72
_NAME_WIDTH = 110
_CARDS_ACROSS = 22


def with_values(scene: Scene, values: Mapping[Any, float]) -> Scene:
    """A scene with a panel under it that shows each card's value, the best first and in gold."""
    ranked = [(Card(card), float(value)) for card, value in values.items()]
    ranked.sort(key=lambda pair: pair[1], reverse=True)
    _, best_value = ranked[0]
    step = min((scene.width - 4 * _MARGIN) / len(ranked), _WIDEST_VALUE)
    y = _first_line_y(scene)
    shapes: list[Shape] = []
    for place, (card, value) in enumerate(ranked):
        x = 2 * _MARGIN + (place + 0.3) * step
        colour = GOLD if value == best_value else WHITE
        number = f"{value + 0.0:+.1f}".replace("-", "−")  # Adding zero turns -0.0 into 0.0.
        shapes.append(deck.chip(card).at(x, y, scale=1.25))
        shapes.append(Text(number, x, y + 28, size=14, colour=colour, anchor="middle", bold=True))
    title = "The value of each choice, best first"
    description = "Values: " + ", ".join(f"{card.symbol} {value:+.1f}" for card, value in ranked)
    return _with_panel(scene, title, shapes, lines=2, description=description)


def with_beliefs(
    scene: Scene, view: PublicFacts, names: Sequence[str] | None, beliefs: np.ndarray
) -> Scene:
    """A scene with a panel under it that shows each unseen card's chance of being in each hand.

    The cards run across it in bands. A band has a line of cards, and a line for each other seat.
    """
    players = view.rules.players
    if not isinstance(view, View) or np.shape(beliefs) != (players, DECK_SIZE):
        raise ValueError("beliefs go with the View that they are of, by seat and by card")
    labels = seat_labels(names, players)
    other_seats = [(view.seat + places) % players for places in range(1, players)]
    unseen = view.unseen
    step = (scene.width - 3 * _MARGIN - _NAME_WIDTH) / _CARDS_ACROSS
    shapes: list[Shape] = []
    for place, card in enumerate(unseen):
        band, column = divmod(place, _CARDS_ACROSS)
        x = 1.5 * _MARGIN + _NAME_WIDTH + (column + 0.5) * step
        top = _first_line_y(scene) + band * players * _LINE_HEIGHT
        shapes.append(deck.chip(card).at(x, top))
        for line, seat in enumerate(other_seats, 1):
            y = top + line * _LINE_HEIGHT
            shapes += _chance_cell(float(beliefs[seat, card]), x, y, step)
            if column == 0:
                name = shortened(labels[seat], ems=8)
                shapes.append(Text(name, _TEXT_LEFT, y + 4, size=12, colour=WHITE))
    bands = math.ceil(len(unseen) / _CARDS_ACROSS)
    description = "Chance of each unseen card"
    title = f"{description} being in each hand, in percent"
    return _with_panel(scene, title, shapes, lines=bands * players, description=description)


def _chance_cell(chance: float, x: float, y: float, width: float) -> Iterator[Shape]:
    """A chance in percent, on gold that is the stronger the likelier it is."""
    shade = Paint(GOLD, opacity=min(0.04 + chance, 1))
    yield centred(width - 3, _LINE_HEIGHT - 3, x, y).box(3, shade)
    colour = BLACK if chance > 0.5 else WHITE
    yield Text(_percent(chance), x, y + 4, size=12, colour=colour, anchor="middle")


def _percent(chance: float) -> str:
    """A chance in percent. Only what is impossible or certain is shown as 0 or 100."""
    number = round(100 * chance)
    if number == 0 and chance > 0:
        return "<1"
    if number == 100 and chance < 1:
        return ">99"
    return str(number)


def _first_line_y(scene: Scene) -> int:
    """The middle of the first line of a panel under this scene."""
    return scene.height + _TITLE_HEIGHT + 12


def _with_panel(
    scene: Scene, title: str, content: list[Shape], lines: int, description: str
) -> Scene:
    """A taller scene, with a titled panel behind some content that is so many lines high."""
    area = Area(
        left=_MARGIN,
        top=scene.height + 4,
        width=scene.width - 2 * _MARGIN,
        height=_TITLE_HEIGHT + lines * _LINE_HEIGHT + 4,
    )
    heading = Text(title, _TEXT_LEFT, area.top + 21, size=13, colour=PALE_GREEN, bold=True)
    return Scene(
        width=scene.width,
        height=int(area.bottom) + 4,
        shapes=(*scene.shapes, area.box(14, Paint(DARK_GREEN)), heading, *content),
        description=f"{scene.description}\n{description}",
    )
