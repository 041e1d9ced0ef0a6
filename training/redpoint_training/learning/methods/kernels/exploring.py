"""Exploring: in some deals, the learner begins by taking as little as it can.

That leads to where good play seldom goes, and so to plans that take several moves to pay.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.network import follow_network
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import scratch
from redpoint_env.core.greed import appeal, gain_of
from redpoint_env.core.policies.signature import WORKSPACE, Workspace
from redpoint_env.core.policies.values import best_valued
from redpoint_env.core.rules.cards import Card
from redpoint_env.core.rules.generator import GENERATOR, below, fraction
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import PLAY, TURNS, Deal, Deals, moment
from redpoint_env.core.rules.turn import act, legal_cards

# In self-play, the turn to stop at is drawn from so many. A third of explorers go on to the end.
_STOPPING_TURNS = TURNS * 3 // 2


@compiled
def explores_until(deal: Deal, share: float, turns: int) -> int:
    """The turn at which the learner stops exploring: in a share of deals any below `turns`, else 0.

    It follows from the deal alone, so it is the same each time that it is asked for.
    """
    generator = scratch(1, GENERATOR)[0]
    generator.rng = deal.rng
    if fraction(generator) < share:
        return below(generator, turns)
    return 0


@compiled
def least_gainful(deal: Deal, workspace: Workspace) -> Card:
    """The legal card that takes the fewest points. Chance breaks ties."""
    for card in each(legal_cards(deal)):
        workspace.values[card] = fraction(workspace) - gain_of(appeal(deal, card))
    return best_valued(legal_cards(deal), workspace)


@compiled
def play_explored_turns(deals: Deals, seats: NDArray[np.int64], share: float, network: int) -> None:
    """Play the start of the deals in which the seat `seats[row]` explores, for self-play.

    The network at an address plays the other seats. An explorer stops early once it has points.
    Each deal's `taken_up` then says where ordinary play begins.
    """
    workspace = scratch(1, WORKSPACE)[0]
    workspace.settings = network
    for row in range(len(deals)):
        deal = deals[row]
        explorer = seats[row]
        workspace.rng = ~deal.rng
        until = min(explores_until(deal, share, _STOPPING_TURNS), TURNS)
        while deal.turn < until and (has_no_points(deal, explorer) or deal.phase != PLAY):
            if deal.player == explorer:
                act(deal, least_gainful(deal, workspace))
            else:
                act(deal, follow_network(deal, workspace))
        deal.taken_up = moment(deal)
