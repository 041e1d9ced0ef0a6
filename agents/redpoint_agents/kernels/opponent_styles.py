"""What opponents' moves suggest: whether each plays as `greedy` or thinks, and what each may hold.

`greedy` never holds a card that it passed up, and a thinking player seldom does. The numbers were
fitted to games against `greedy`, `counter` and `expert`. Those in a tuple go by the players.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, SENSIBLE, Beliefs, infer
from redpoint_env.core.hidden.worlds import SAMPLER, count_ways, prepare_sampler, sample_world
from redpoint_env.core.rules.cards import DECK_SIZE, only
from redpoint_env.core.rules.state import (
    DEAL,
    NOBODY,
    Deal,
    hand_size,
    order_of,
    plays_made,
    seat_after,
)

# That a thinking player holds a card, against 1 for one that says nothing: if it would have gained
# more than their play, and if `greedy` would merely have preferred it.
_RICHER_ODDS = (0.0, 0.0, 0.48, 0.31, 0.27)
_PREFERRED_ODDS = (0.0, 0.0, 0.73, 0.66, 0.62)
# The log odds that a table thinks start at 0. Each play that fits `greedy` adds the first of these,
# and the second weighs how many more hands would let a thinking player play so.
_FITTING_PLAY = -0.64
_MORE_HANDS = (0.0, 0.0, 1.2, 1.6, 2.5)
_ONE_OF_THEM = 0.9  # The chance that a player thinks, once another at the table has shown it.
_SLIGHT = 0.002  # No chance or count is less, so that no world is ruled out.


@compiled
def _thinkers_odds(deal: Deal, beliefs: Beliefs, other: int, card: int) -> float:
    if beliefs.passed_up[SENSIBLE, other] & only(card):
        return _RICHER_ODDS[deal.players]
    return _PREFERRED_ODDS[deal.players] if beliefs.passed_up[GREEDY, other] & only(card) else 1.0


@compiled
def _more_cards(deal: Deal, beliefs: Beliefs, other: int) -> float:
    """The odds of the unseen cards, added up: for a thinking player, over those for `greedy`."""
    thinking, free = 0.0, count(beliefs.unseen & ~beliefs.passed_up[GREEDY, other])
    for card in each(beliefs.unseen):
        thinking += _thinkers_odds(deal, beliefs, other, card)
    return (thinking + _SLIGHT) / (free + _SLIGHT)


@compiled
def _doubt(deal: Deal, viewer: int, beliefs: Beliefs) -> float:
    """The chance that an opponent thinks, who has played no card that `greedy` could not hold."""
    evidence = 0.0
    for turn in range(deal.known_from, plays_made(deal)):
        evidence += _FITTING_PLAY * (turn % deal.players != order_of(deal, viewer))
    for other in range(deal.players - 1):
        if beliefs.surprises[GREEDY, other]:
            return _ONE_OF_THEM
        held = hand_size(deal, seat_after(deal, viewer, other + 1))
        evidence += _MORE_HANDS[deal.players] * held * np.log(_more_cards(deal, beliefs, other))
    return max(1 / (1 + np.exp(-evidence)), _SLIGHT)


@compiled
def read_seats(deals: np.ndarray, thinks: np.ndarray, odds: np.ndarray) -> None:
    """For each viewer's or mover's opponents: the chance that they think, and their cards' odds."""
    beliefs = scratch(1, BELIEFS)[0]
    for row in range(len(deals)):
        deal = deals[row]
        viewer = deal.player if deal.viewer == NOBODY else deal.viewer
        infer(deal, viewer, beliefs)
        doubt = _doubt(deal, viewer, beliefs)
        for other in range(deal.players - 1):
            seat = seat_after(deal, viewer, other + 1)
            thinks[row, seat] = chance = 1.0 if beliefs.surprises[GREEDY, other] else doubt
            # Each style fills the same hand, so its odds count as shares of their own sum.
            share = chance / (chance + (1 - chance) * _more_cards(deal, beliefs, other))
            for card in each(beliefs.unseen & beliefs.passed_up[GREEDY, other]):
                odds[row, seat, card] = share * _thinkers_odds(deal, beliefs, other, card)


@compiled
def count_holders(views: np.ndarray, odds: np.ndarray, worlds: int, counts: np.ndarray) -> bool:
    """Count, by seat and card, the worlds drawn by these odds in which the seat holds the card."""
    view, sampler = views[0], scratch(1, SAMPLER)[0]
    world, dice = scratch(1, DEAL)[0], scratch(1, DEAL)[0]
    dice.rng = 0
    prepare_sampler(view, sampler)
    for other in range(view.players - 1):
        for card in range(DECK_SIZE):
            sampler.odds[other, card] *= odds[seat_after(view, view.viewer, other + 1), card]
    count_ways(view, sampler)
    for _ in range(worlds):
        if not sample_world(view, sampler, dice, world):
            return False
        for seat in range(view.players):
            for card in each(world.hands[seat]):
                counts[seat, card] += 1
    return True
