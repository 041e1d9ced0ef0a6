"""A hint: the adviser's card, and figures that say how exact they are."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from redpoint_env import Card, View
from redpoint_training.analysis.judge import RARE_SWING, Judge, widened


class Hint(NamedTuple):
    """The card that the adviser would choose, and its value for each legal card."""

    best: Card
    values: Mapping[Card, float]  # Empty if the adviser has none.
    margins: Mapping[Card, int]  # Half of each 95% interval. Only the judge's values have them.


def hint_with_margins(view: View, best: Card) -> Hint:
    """Measure how far each legal card is behind the judge's choice, in whole points.

    The judge's own values are too rough to show, since it gives up early on a card that cannot be
    the best. So the gaps are measured as a review measures a mistake: by rollouts in other worlds
    than those that chose the best card.
    """
    others = [card for card in view.legal_actions if card != best]
    if not others:
        return Hint(best, values={best: 0.0}, margins={})
    _scores, gaps = Judge().roll_out(view, [best, *others], "hint price")
    values = {best: 0.0}
    margins = {}
    for index, card in enumerate(others, 1):
        gap_to_best = gaps.estimate((index, 0))
        gap = widened(gap_to_best, gaps.count, RARE_SWING)
        values[card] = min(round(gap.mean), 0)  # No card is shown as better than the best.
        rounding_error = abs(gap.mean - values[card])
        margins[card] = math.ceil(gap.ci95 + rounding_error)
    return Hint(best, values, margins)
