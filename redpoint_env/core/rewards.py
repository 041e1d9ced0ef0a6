"""Each kind of reward is the change in a potential, which can be read off the deal."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.playout import finish_greedily
from redpoint_env.core.settlement import score, score_so_far
from redpoint_env.core.state import DEAL, OVER, Deal, has_moved

FINAL, DENSE, LUCK_CANCELLED = range(3)


@compiled
def potentials(deal: Deal, kind: int, out: np.ndarray) -> None:
    """What each seat has been paid so far, up to a constant of the deal."""
    if kind == LUCK_CANCELLED:
        ending = scratch(1, DEAL)[0]
        copy_record(deal, ending)
        finish_greedily(ending)
        deal = ending
    for seat in range(deal.players):
        if deal.phase == OVER:
            out[seat] = score(deal, seat)
        elif kind == DENSE and has_moved(deal, seat):  # Until then it is carried.
            out[seat] = score_so_far(deal, seat)
        else:
            out[seat] = 0.0


@compiled
def pay(deal: Deal, kind: int, before: np.ndarray, rewards: np.ndarray) -> None:
    """Write each seat's reward for the play since its potential was `before`, and update that."""
    potentials(deal, kind, rewards)
    for seat in range(deal.players):
        change, before[seat] = rewards[seat] - before[seat], rewards[seat]
        rewards[seat] = change if has_moved(deal, seat) else 0.0
