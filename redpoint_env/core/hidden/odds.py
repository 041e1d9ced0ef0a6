"""The chance of each card as a deal is dealt, given that the deal is not one that is redealt.

Cards come in this order: the table's, and then one at a time to each hand. A part-dealt record has
those cards in `table` and `hands`, and nothing else.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, lowest, scratch
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    MAX_PLAYERS,
    SCORING_CARDS,
    Cards,
    only,
    without_lowest,
)
from redpoint_env.core.rules.dealing import PLAYABLE, is_worthless, redeal_reason
from redpoint_env.core.rules.state import DEAL, OPENING_TABLE, TURNS, Deal

_SCORING_COUNTS = OPENING_TABLE + 1


@compiled
def _undealt(deal: Deal) -> Cards:
    cards = ALL_CARDS & ~deal.table
    for seat in range(deal.players):
        cards &= ~deal.hands[seat]
    return cards


@compiled
def _chance_of_playable_hands(deal: Deal) -> float:
    """That each hand ends with a card worth points: by inclusion and exclusion over the seats."""
    left, chance = _undealt(deal), 0.0
    blanks = count(left & ~SCORING_CARDS[deal.black_aces])
    for seats in range(1 << deal.players):
        term, drawn = 1.0, 0
        for seat in range(deal.players):
            if seats >> seat & 1:
                term *= -1.0 if is_worthless(deal, deal.hands[seat]) else 0.0
                for _ in range(TURNS // deal.players - count(deal.hands[seat])):
                    term *= max(blanks - drawn, 0) / (count(left) - drawn)
                    drawn += 1
        chance += term
    return chance if chance > 1e-12 else 0.0


@compiled
def _weight_of_tables(deal: Deal) -> float:
    """The chance of playable hands, added up over each playable way to fill the table."""
    trial, laid = scratch(1, DEAL)[0], deal.table
    places, total = scratch(OPENING_TABLE, np.int64), 0.0
    by_scoring = scratch(_SCORING_COUNTS, np.float64)  # The hands' chance depends on no more.
    copy_record(deal, trial)
    for scoring in range(_SCORING_COUNTS):
        by_scoring[scoring] = -1.0
    for seat in range(MAX_PLAYERS):
        trial.hands[seat] = ALL_CARDS  # So that only the table can be at fault.
    depth, places[0] = 0, ALL_CARDS & ~laid
    while depth >= 0:
        if count(trial.table) == OPENING_TABLE:
            scoring = count(trial.table & SCORING_CARDS[deal.black_aces])
            if by_scoring[scoring] < 0:
                deal.table = trial.table
                by_scoring[scoring] = _chance_of_playable_hands(deal)
            total += by_scoring[scoring] * (redeal_reason(trial) == PLAYABLE)
        elif places[depth]:
            trial.table |= only(lowest(places[depth]))
            depth += 1
            places[depth] = without_lowest(places[depth - 1])
            continue
        depth -= 1
        if depth >= 0:
            trial.table ^= only(lowest(places[depth]))
            places[depth] = without_lowest(places[depth])
    return total


@compiled
def next_card_weights(deals: np.ndarray, seat: int, weights: np.ndarray) -> None:
    """Weigh each card as the next one: for the table until that is full, and then for a seat."""
    deal, trial = deals[0], scratch(1, DEAL)[0]
    for card in each(_undealt(deal)):
        copy_record(deal, trial)
        if count(deal.table) < OPENING_TABLE:
            trial.table |= only(card)
            weights[card] = _weight_of_tables(trial)
        else:
            trial.hands[seat] |= only(card)
            weights[card] = _chance_of_playable_hands(trial)
