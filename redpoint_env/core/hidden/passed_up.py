"""The cards that a player passed up by making a play: those that would have done better.

This could ask `play_appeal` about every card of the deck. It is asked of every play of a deal, so
it instead looks whole sets up in tables. A capture gains the card's points plus the target's, and a
target's points follow from its class. So the cards that would gain more than some amount are, for
each class, those that match a table card of that class and are in one precomputed set.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.greed import CAPTURE_APPEAL, gain_of, play_appeal, preference
from redpoint_env.core.rules.cards import (
    ACE_OF_CLUBS,
    ACE_OF_SPADES,
    DECK_SIZE,
    FIRST_MATCH,
    FIVES,
    HEARTS,
    MATCHES,
    NO_CARDS,
    POINTS,
    RED_CARDS,
    RED_FIVES,
    Card,
    Cards,
    as_sets,
    matching_any,
    only,
)
from redpoint_env.core.rules.state import IN_PILE, Deal, swept

# The classes of target are: any card, a red card, the ace of spades and the ace of clubs.
# By class, the black aces and the card that takes it: the least that such a target is worth.
_TARGET_POINTS = (
    0,
    POINTS[:, FIRST_MATCH + HEARTS],
    POINTS[:, [ACE_OF_SPADES]],
    POINTS[:, [ACE_OF_CLUBS]],
)
_CLASSES = len(_TARGET_POINTS)
_ANY_TARGET = 0
# By the black aces, the class and the card: the least that the capture gains.
_GAINS = np.stack([POINTS + target_points for target_points in _TARGET_POINTS], axis=1)
_HIGHEST_GAIN = int(_GAINS.max())
# By the black aces, an amount from 0 to one above any gain, and the class: the cards that gain it.
_AMOUNTS = np.arange(_HIGHEST_GAIN + 2)
_GAINING_AT_LEAST = as_sets(_GAINS[:, None] >= _AMOUNTS[:, None, None])

# By the black aces and a card: the cards that `greedy` would lay down before it.
_LAYING_ORDER = POINTS * DECK_SIZE + np.arange(DECK_SIZE)
_LAID_BEFORE = as_sets(_LAYING_ORDER[:, None, :] < _LAYING_ORDER[:, :, None])


@compiled(inline=True)
def _takers_by_class(table: Cards) -> tuple[Cards, Cards, Cards, Cards]:
    """For each class of target, the cards that could take one from this table."""
    return (
        matching_any(table),
        matching_any(table & RED_CARDS),
        MATCHES[ACE_OF_SPADES] if table & only(ACE_OF_SPADES) else NO_CARDS,
        MATCHES[ACE_OF_CLUBS] if table & only(ACE_OF_CLUBS) else NO_CARDS,
    )


@compiled(inline=True)
def _gaining_at_least(black_aces: int, takers: tuple[Cards, ...], amount: int) -> Cards:
    """The cards that could make a capture whose two cards are worth at least this much."""
    row = min(max(amount, 0), _HIGHEST_GAIN + 1)
    cards = NO_CARDS
    for target_class in range(_CLASSES):
        cards |= takers[target_class] & _GAINING_AT_LEAST[black_aces, row, target_class]
    return cards


@compiled(inline=True)
def irregular_cards(deal: Deal) -> Cards:
    """The cards that may, by taking each other, gain more than their points: by bonus or sweep."""
    fives = FIVES if deal.double_red_five == IN_PILE else RED_FIVES
    return fives | swept(deal)


@compiled(inline=True)
def cards_passed_up(deal: Deal, seat: int, played: Card, irregular: Cards) -> tuple[Cards, Cards]:
    """The cards that would gain a seat more than the played one, and those that `greedy` prefers.

    The deal stands as it did before the play. `irregular` is its `irregular_cards`.
    """
    aces = deal.black_aces
    takers = _takers_by_class(deal.table)
    played_appeal = play_appeal(deal, seat, played)
    played_gain = gain_of(played_appeal)
    gaining_more = _gaining_at_least(aces, takers, played_gain + 1)

    # For a card that was laid down this is negative, so that every capture does better.
    equal_gain = played_appeal - CAPTURE_APPEAL
    lower_cards = only(played) - 1  # They win a tie.
    preferred = _gaining_at_least(aces, takers, equal_gain + 1)
    preferred |= _gaining_at_least(aces, takers, equal_gain) & lower_cards
    if played_appeal < CAPTURE_APPEAL:
        preferred |= _LAID_BEFORE[aces, played]

    # The tables know of no bonus or sweep, so the few cards that may have one are tried singly.
    if deal.table & irregular:
        for rival in each(irregular & takers[_ANY_TARGET] & ~deal.table):
            rival_appeal = play_appeal(deal, seat, rival)
            if gain_of(rival_appeal) > played_gain:
                gaining_more |= only(rival)
            if preference(rival_appeal, rival) > preference(played_appeal, played):
                preferred |= only(rival)
    return gaining_more, preferred
