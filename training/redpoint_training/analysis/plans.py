"""Who plays on for each seat when the judge tries a card.

No agent here goes for the no-points bonus by itself. So a seat that has no points yet is tried
both ways, and plays the way that pays. The trials' worlds depend on the position alone, so that
hints, analyses and reviews all estimate the same values.
"""

from functools import cache, lru_cache

import numpy as np

from redpoint_agents import make
from redpoint_agents.expert import Expert
from redpoint_agents.kernels.no_points import take_no_points
from redpoint_env import Card, Games, View
from redpoint_env.seats.agents import CompiledAgent
from redpoint_training.results.statistics import Moments

NETWORK, COUNTER, GREEDY = Expert(0), make("counter"), make("greedy")
_TRIAL_WORLDS = (128, 4096)  # The second only if the first leave doubt.


class _NoPoints(CompiledAgent):
    """Goes for the bonus while it can, and then plays as another agent."""

    policy = staticmethod(take_no_points)

    def __init__(self, otherwise: CompiledAgent) -> None:
        super().__init__(np.array(otherwise.entry()[:2], np.int64))


_going_for_it = cache(_NoPoints)


def lineup_after(view: View, card: Card, own: CompiledAgent) -> list[CompiledAgent]:
    """An agent for each seat. `own` is the viewer's, unless the bonus pays better."""
    lineup = list(_usual_lineup(view))
    lineup[view.seat] = _going_for_it(own) if _pays_after(view, card) else own
    return lineup


@lru_cache(maxsize=256)
def _usual_lineup(view: View) -> tuple[CompiledAgent, ...]:
    lineup = [COUNTER if thinks else GREEDY for thinks in NETWORK.thinkers(view)]
    for seat, agent in enumerate(lineup):
        if seat != view.seat and _bonus_pays(view, None, lineup, seat):
            lineup[seat] = _going_for_it(agent)
    return tuple(lineup)


@lru_cache(maxsize=1024)
def _pays_after(view: View, card: Card) -> bool:
    return _bonus_pays(view, card, list(_usual_lineup(view)), view.seat)


def _bonus_pays(view: View, card: Card | None, lineup: list[CompiledAgent], seat: int) -> bool:
    """Whether a seat scores more by going for the bonus: from here, or after the viewer's card."""
    if view.points[seat] or not view.rules.no_points_bonus:
        return False
    daring, gains = lineup.copy(), Moments()
    daring[seat] = _going_for_it(lineup[seat])
    for size in _TRIAL_WORLDS:
        worlds = Games([view.sample(0)]).sample(size, size, NETWORK)
        if card is not None:
            worlds.step(np.full(size, card))
        gains.add(worlds.play_out(daring, 0) - worlds.play_out(lineup, 0))
        gain = gains.estimate(seat)
        if abs(gain.mean) >= 2 * gain.ci95:
            break
    return gain.mean > 0
