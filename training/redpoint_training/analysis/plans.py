"""Who plays on for each seat when the judge tries a card.

Only the network goes for the no-points bonus by itself, and it may misjudge it. So a seat that has
no points yet is tried both ways, and plays the way that pays. The trials' worlds depend on the
position alone, so that hints, analyses and reviews all estimate the same values.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from redpoint_agents.bots import Counter
from redpoint_agents.expert import Expert
from redpoint_agents.kernels.no_points import take_no_points
from redpoint_env import Card, Games, View
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.seats.baselines import Greedy
from redpoint_training.results.statistics import Moments

NETWORK, COUNTER, GREEDY = Expert(0), Counter(), Greedy()
_TRIAL_WORLDS = (128, 4096)  # The second only if the first leave doubt.


class _NoPoints(CompiledAgent):
    """Goes for the bonus while it can, and then plays as another agent."""

    policy = staticmethod(take_no_points)

    def __init__(self, otherwise: CompiledAgent) -> None:
        super().__init__(np.array(otherwise.entry()[:2], np.int64))


_going_for_it = cache(_NoPoints)


def lineup_after(view: View, card: Card, own: CompiledAgent) -> list[CompiledAgent]:
    """An agent for each seat. `own` is the viewer's, unless another does better in trials."""
    lineup = list(_usual_lineup(view))
    lineup[view.seat] = _best_after(view, card, own)
    return lineup


@lru_cache(maxsize=256)
def _usual_lineup(view: View) -> tuple[CompiledAgent, ...]:
    lineup: list[CompiledAgent] = [COUNTER if t else GREEDY for t in NETWORK.thinkers(view)]
    for seat, agent in enumerate(lineup):
        if seat != view.seat and may_earn_bonus(view, seat):
            lineup[seat] = _better(view, None, lineup, seat, agent, _going_for_it(agent))
    return tuple(lineup)


@lru_cache(maxsize=1024)
def _best_after(view: View, card: Card, own: CompiledAgent) -> CompiledAgent:
    if not may_earn_bonus(view, view.seat):
        return own
    if own is not COUNTER and _best_after(view, card, COUNTER) is COUNTER:
        return own  # Its trials are slow, so they are held only where `counter`'s show promise.
    return _better(view, card, _usual_lineup(view), view.seat, own, _going_for_it(own))


def may_earn_bonus(view: View, seat: int) -> bool:
    return view.rules.no_points_bonus and not view.points[seat]


def _better(
    view: View,
    card: Card | None,
    lineup: Sequence[CompiledAgent],
    seat: int,
    usual: CompiledAgent,
    other: CompiledAgent,
) -> CompiledAgent:
    """Which of two agents scores more in a seat: from here, or after the viewer's card."""
    tables = [[*lineup[:seat], each, *lineup[seat + 1 :]] for each in (usual, other)]
    gains = Moments()
    for size in _TRIAL_WORLDS:
        worlds = Games([view.sample(0)]).sample(size, size, NETWORK)
        if card is not None:
            worlds.step(np.full(size, card))
        gains.add(worlds.play_out(tables[1], 0) - worlds.play_out(tables[0], 0))
        gain = gains.estimate(seat)
        if abs(gain.mean) >= 2 * gain.ci95:
            break
    return other if gain.mean > 0 else usual
