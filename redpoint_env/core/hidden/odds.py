"""The chance of each card as a deal is dealt, given that the deal is not one that is redealt.

OpenSpiel needs this, because it deals a card at a time and cannot deal again. By Bayes' rule, a
card's weight is the chance that the deal turns out playable if that card comes next.

Cards come in this order: the table's, and then one at a time to each hand. A part-dealt record has
those cards in `table` and `hands`, and nothing else.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, lowest, scratch
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    MAX_PLAYERS,
    NO_CARDS,
    SCORING_CARDS,
    Cards,
    only,
    without_lowest,
)
from redpoint_env.core.rules.dealing import PLAYABLE, is_worthless, redeal_reason
from redpoint_env.core.rules.state import DEAL, OPENING_TABLE, TURNS, Deal, Deals

_SCORING_COUNTS = OPENING_TABLE + 1  # A table has from none to four cards that are worth points.
_NOT_YET_KNOWN = -1.0
_ROUNDING = 1e-12  # Terms that should cancel may leave this much.


@compiled
def _undealt(deal: Deal) -> Cards:
    cards = ALL_CARDS & ~deal.table
    for seat in range(deal.players):
        cards &= ~deal.hands[seat]
    return cards


@compiled
def _chance_all_worthless(deal: Deal, seats: int) -> float:
    """The chance that these seats, with a bit for each, all end with a hand that is redealt."""
    undealt = _undealt(deal)
    without_points = count(undealt & ~SCORING_CARDS[deal.black_aces])
    chance = 1.0
    drawn = 0
    for seat in range(deal.players):
        if seats & (1 << seat):
            if not is_worthless(deal, deal.hands[seat]):
                return 0.0
            for _ in range(TURNS // deal.players - count(deal.hands[seat])):
                chance *= max(without_points - drawn, 0) / (count(undealt) - drawn)
                drawn += 1
    return chance


@compiled
def _chance_of_playable_hands(deal: Deal) -> float:
    """The chance that no hand ends worthless, by inclusion and exclusion over sets of seats."""
    chance = 0.0
    for seats in range(1 << deal.players):
        sign = 1 if count(seats) % 2 == 0 else -1
        chance += sign * _chance_all_worthless(deal, seats)
    return chance if chance > _ROUNDING else 0.0


@compiled
def _chance_with_table(deal: Deal, table: Cards, known: NDArray[np.float64]) -> float:
    """The chance of playable hands, for a deal that has none yet, with this opening table.

    It depends only on how many of the table's cards score, so `known` caches it by that number.
    """
    scoring = count(table & SCORING_CARDS[deal.black_aces])
    if known[scoring] == _NOT_YET_KNOWN:
        with_table = scratch(1, DEAL)[0]
        copy_record(deal, with_table)
        with_table.table = table
        known[scoring] = _chance_of_playable_hands(with_table)
    return known[scoring]


@compiled
def _weight_of_tables(deal: Deal) -> float:
    """The chance of a playable deal, added up over each way to fill its part-dealt table."""
    known = scratch(_SCORING_COUNTS, np.float64)
    for scoring in range(_SCORING_COUNTS):
        known[scoring] = _NOT_YET_KNOWN
    trial = scratch(1, DEAL)[0]
    copy_record(deal, trial)
    for seat in range(MAX_PLAYERS):
        trial.hands[seat] = ALL_CARDS  # So that only its table can be a reason to redeal.

    # A depth-first search adds cards in rising order, so it meets each table once. At each depth,
    # the lowest of the candidates is the card that is being tried.
    candidates = scratch(OPENING_TABLE, np.int64)
    candidates[0] = ALL_CARDS & ~deal.table
    depth = 0
    total = 0.0
    while True:
        if count(trial.table) == OPENING_TABLE:
            if redeal_reason(trial) == PLAYABLE:
                total += _chance_with_table(deal, trial.table, known)
        elif candidates[depth] != NO_CARDS:
            trial.table |= only(lowest(candidates[depth]))
            candidates[depth + 1] = without_lowest(candidates[depth])
            depth += 1
            continue
        # All is tried from here, so take the last card back and go on to its next candidate.
        if depth == 0:
            return total
        depth -= 1
        trial.table ^= only(lowest(candidates[depth]))
        candidates[depth] = without_lowest(candidates[depth])


@compiled
def next_card_weights(deals: Deals, seat: int, weights: NDArray[np.float64]) -> None:
    """Weigh each card as the next of `deals[0]`: for the table until it is full, then a seat."""
    deal = deals[0]
    trial = scratch(1, DEAL)[0]
    for card in each(_undealt(deal)):
        copy_record(deal, trial)
        if count(deal.table) < OPENING_TABLE:
            trial.table |= only(card)
            weights[card] = _weight_of_tables(trial)
        else:
            trial.hands[seat] |= only(card)
            weights[card] = _chance_of_playable_hands(trial)
