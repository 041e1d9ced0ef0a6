"""Panels under the table: what an agent thinks of each card, and who it thinks holds what."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.game.facts import PublicFacts
from redpoint_env.pictures import deck
from redpoint_env.pictures.glyphs import BLACK, GOLD
from redpoint_env.pictures.seats import PALE, PANEL, WHITE
from redpoint_env.pictures.shapes import Area, Paint, Scene, Shape, Text, centred, shortened
from redpoint_env.pictures.table import seat_labels

_MARGIN, _TITLE, _LINE, _NAME_WIDTH, _COLUMNS = 24, 34, 21, 110, 22


def _under(scene: Scene, title: str, lines: int, shapes: list[Shape], words: str) -> Scene:
    area = Area(_MARGIN, scene.height + 4, scene.width - 2 * _MARGIN, _TITLE + lines * _LINE + 4)
    heading = Text(title, area.left + 14, area.top + 21, 13, PALE, bold=True)
    shapes = [*scene.shapes, area.box(14, Paint(PANEL)), heading, *shapes]
    return Scene(scene.width, int(area.bottom) + 4, tuple(shapes), f"{scene.description}\n{words}")


def with_values(scene: Scene, values: Mapping[Any, float]) -> Scene:
    ranked = sorted(((Card(card), float(v)) for card, v in values.items()), key=lambda p: -p[1])
    step = min((scene.width - 4 * _MARGIN) / len(ranked), 72)
    shapes: list[Shape] = []
    for place, (card, value) in enumerate(ranked):
        x, y = 2 * _MARGIN + (place + 0.3) * step, scene.height + _TITLE + 12
        colour, number = GOLD if value == ranked[0][1] else WHITE, f"{value + 0.0:+.1f}"
        shapes.append(deck.chip(card).at(x, y, 1.25))
        shapes.append(Text(number.replace("-", "−"), x, y + 28, 14, colour, "middle", bold=True))
    words = "Values: " + ", ".join(f"{card.symbol} {value:+.1f}" for card, value in ranked)
    return _under(scene, "The value of each choice, best first", 2, shapes, words)


def _percent(chance: float) -> str:
    """A chance in percent. Only what is impossible or certain is shown as 0 or 100."""
    number = round(100 * chance)
    if number == 0 and chance > 0:
        return "<1"
    return ">99" if number == 100 and chance < 1 else str(number)


def with_beliefs(
    scene: Scene, view: PublicFacts, names: Sequence[str] | None, beliefs: np.ndarray
) -> Scene:
    players = view.rules.players
    if not isinstance(view, View) or np.shape(beliefs) != (players, DECK_SIZE):
        raise ValueError("beliefs go with the View that they are of, by seat and by card")
    labels, seats = seat_labels(names, players), [(view.seat + n) % players for n in range(players)]
    unseen, shapes = view.unseen, list[Shape]()
    step, title = (scene.width - 3 * _MARGIN - _NAME_WIDTH) / _COLUMNS, "Chance of each unseen card"
    for place, card in enumerate(unseen):
        block, column = divmod(place, _COLUMNS)
        x = 1.5 * _MARGIN + _NAME_WIDTH + (column + 0.5) * step
        top = scene.height + _TITLE + 12 + block * players * _LINE
        shapes.append(deck.chip(card).at(x, top))
        for line, seat in enumerate(seats[1:], 1):
            chance, y = float(beliefs[seat, card]), top + line * _LINE
            shade = Paint(GOLD, opacity=min(0.04 + chance, 1))
            shapes.append(centred(step - 3, _LINE - 3, x, y).box(3, shade))
            colour = BLACK if chance > 0.5 else WHITE
            shapes.append(Text(_percent(chance), x, y + 4, 12, colour, "middle"))
            if not column:
                shapes.append(Text(shortened(labels[seat], 8), _MARGIN + 14, y + 4, 12, WHITE))
    lines = -(-len(unseen) // _COLUMNS) * players
    return _under(scene, f"{title} being in each hand, in percent", lines, shapes, title)
