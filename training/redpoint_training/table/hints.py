"""A hint: the adviser's card, and figures that say how exact they are."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from redpoint_env import Card, View
from redpoint_training.analysis.judge import RARE_SWING, Judge, widened


class Hint(NamedTuple):
    best: Card
    values: Mapping[Card, float]  # Empty if the adviser has none.
    margins: Mapping[Card, int]  # Half of each 95% interval. Only the judge's values have them.


def priced_hint(view: View, best: Card) -> Hint:
    """How far each card is behind the judge's choice, in whole points.

    The judge's own values give up early on a card that cannot be the best. These are measured as
    a review measures a mistake, on other worlds than those that chose the best.
    """
    others = [card for card in view.legal_actions if card != best]
    values = {best: 0.0}
    margins = {}
    if others:
        _, gaps = Judge().roll_out(view, [best, *others], "hint price")
        for place, card in enumerate(others, 1):
            gap = widened(gaps.estimate((place, 0)), gaps.count, RARE_SWING)
            values[card] = min(round(gap.mean), 0)
            margins[card] = math.ceil(gap.ci95 + abs(gap.mean - values[card]))
    return Hint(best, values, margins)
