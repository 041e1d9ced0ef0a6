"""What opponents' moves suggest: whether each plays as `greedy`, and what each may hold.

The odds are round figures, counted in games against `counter` and `expert`.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import lowest, scratch
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, SENSIBLE, infer
from redpoint_env.core.hidden.worlds import (
    SAMPLER,
    Sampler,
    count_ways,
    prepare_sampler,
    sample_world,
)
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, only, without_lowest
from redpoint_env.core.rules.state import DEAL, Deal, seat_after

# That a thinking player holds a card, against 1 for one that says nothing: if it would have gained
# more than their play (by the number of players), and if `greedy` would merely have preferred it.
_RICHER_ODDS = (0.0, 0.0, 0.37, 0.29, 0.24)
_PREFERRED_ODDS = 0.56
# The odds that a table thinks start even, and each play that fits `greedy` multiplies them by this.
_FITTING_PLAY = 0.87
_ONE_OF_THEM = 0.8  # The chance that a player thinks, once another at the table has shown it.


@compiled
def thinkers(view: Deal) -> int:
    """A bit for each opponent's seat that has played a card which `greedy` could not have held."""
    beliefs, seats = scratch(1, BELIEFS)[0], 0
    infer(view, view.viewer, beliefs)
    for other in range(view.players - 1):
        if beliefs.surprises[GREEDY, other]:
            seats |= 1 << seat_after(view, view.viewer, other + 1)
    return seats


@compiled
def weigh_hands(view: Deal, sampler: Sampler) -> int:
    """Make a prepared sampler favour the hands that fit the play so far; return the `thinkers`."""
    beliefs, shown = scratch(1, BELIEFS)[0], thinkers(view)
    infer(view, view.viewer, beliefs)
    odds = _FITTING_PLAY ** (view.turn * (view.players - 1) / view.players)
    doubt = _ONE_OF_THEM if shown else odds / (1 + odds)
    for other in range(view.players - 1):
        thinks = 1.0 if shown >> seat_after(view, view.viewer, other + 1) & 1 else doubt
        for card in range(DECK_SIZE):
            if beliefs.passed_up[SENSIBLE, other] & only(card):
                sampler.odds[other, card] *= thinks * _RICHER_ODDS[view.players]
            elif beliefs.passed_up[GREEDY, other] & only(card):
                sampler.odds[other, card] *= thinks * _PREFERRED_ODDS
    count_ways(view, sampler)
    return shown


@compiled
def count_holders(views: np.ndarray, worlds: int, counts: np.ndarray) -> bool:
    """Count, by seat and card, the weighted worlds in which that seat holds that card."""
    view, sampler = views[0], scratch(1, SAMPLER)[0]
    world, dice = scratch(1, DEAL)[0], scratch(1, DEAL)[0]
    dice.rng = 0
    prepare_sampler(view, sampler)
    weigh_hands(view, sampler)
    for _ in range(worlds):
        if not sample_world(view, sampler, dice, world):
            return False
        for seat in range(MAX_PLAYERS):
            hand = world.hands[seat]
            while hand:
                counts[seat, lowest(hand)] += 1
                hand = without_lowest(hand)
    return True
