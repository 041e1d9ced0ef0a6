"""What helps a person to choose: the adviser's values, a hint, and where the unseen cards are."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from redpoint_agents.expert import Expert
from redpoint_env import Card, View
from redpoint_env.seats.players import Player
from redpoint_training.table.commentary import phrase_for_choice
from redpoint_training.table.sittings.hints import Hint
from redpoint_training.table.web.replies import JsonObject

_VALUE_DIGITS = 3
# Rounding to so many drops the error of a sum of floats, and leaves a small chance above 0.
_CHANCE_DIGITS = 7


class CardValue(NamedTuple):
    """A legal card, and what the adviser thinks of it."""

    card: Card
    value: float | None  # None if the adviser gave it no finite value.


def adviser_data(adviser: Player, is_judge: bool) -> JsonObject:
    """Whose values are shown. The judge's are in points, and another agent's in its own units."""
    return {"name": adviser.label, "cheats": adviser.cheats, "judge": is_judge}


def ranked_values(values: Mapping[Card, float], cards: Iterable[Card]) -> list[CardValue]:
    """The cards with their values, the best first and those with none last. Ties keep order."""
    valued = []
    unvalued = []
    for card in cards:
        if card in values and math.isfinite(values[card]):
            valued.append(card)
        else:
            unvalued.append(card)
    valued.sort(key=lambda card: -values[card])
    ranked = [CardValue(card, round(values[card], _VALUE_DIGITS)) for card in valued]
    return ranked + [CardValue(card, None) for card in unvalued]


def hint_data(hint: Hint, view: View) -> JsonObject:
    values = []
    if hint.values:
        # The adviser's card is put first, so that it stays ahead of any that ties with it.
        others = [card for card in view.legal_actions if card != hint.best]
        values = ranked_values(hint.values, [hint.best, *others])
    return {
        "best": hint.best,
        "doing": phrase_for_choice(view, hint.best),
        "values": values,
        "margins": list(hint.margins.items()),
    }


def beliefs_data(view: View) -> JsonObject:
    """For each card, the chance that each seat holds it, and the chance that the stock does."""
    in_hands = Expert(worlds=0).beliefs(view)  # A row for each seat.
    in_stock = (1 - in_hands.sum(axis=0)).clip(min=0)
    return {
        "seats": in_hands.round(_CHANCE_DIGITS).tolist(),
        "stock": in_stock.round(_CHANCE_DIGITS).tolist(),
    }
