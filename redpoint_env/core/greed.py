"""What a card gains at once, and `greedy`'s play, which looks no further.

An action has three measures, each built on the one before:

- Its *gain* is the points that it takes now, with any double red five.
- Its *appeal* ranks every capture, by its gain, above every card that is laid on the table. Of
  those, the one that gives away the fewest points appeals most.
- Its *preference* breaks ties of appeal in favour of the lower card, and holds the card too.

This is in the core because the features and the luck-cancelled reward are defined by it.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.rules.cards import (
    ALL_SUITS,
    DECK_SIZE,
    FIRST_MATCH,
    FIVES,
    IS_SUIT_HELD,
    MATCHES,
    NO_CARD,
    NO_CARDS,
    POINTS,
    SUITS,
    Card,
    points_of,
)
from redpoint_env.core.rules.state import PLAY, Deal, swept
from redpoint_env.core.rules.turn import earns_double_red_five, haul, legal_cards

# A capture's appeal is its gain plus this. A card that is laid down has minus its points.
CAPTURE_APPEAL = 1
BELOW_ANY_PREFERENCE = -(1 << 30)
_CARD_BITS = 6  # The low bits of a preference, which stand for its card.
_CARD_MASK = (1 << _CARD_BITS) - 1


def _tables_of_plays() -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """The best target and the appeal of every play that is not `_is_irregular`.

    Both are indexed by the black aces, the card, and its `_target_suits`.
    """
    # A last axis runs over the four cards that the card matches. One that is not there has -1.
    matches = FIRST_MATCH[:, None, None] + np.arange(SUITS)
    target_points = np.where(IS_SUIT_HELD, POINTS[:, matches], -1)
    best_targets = FIRST_MATCH[:, None] + target_points.argmax(axis=-1)
    appeals = CAPTURE_APPEAL + POINTS[:, :, None] + target_points.max(axis=-1)
    best_targets[:, :, NO_CARDS] = NO_CARD
    appeals[:, :, NO_CARDS] = -POINTS
    return best_targets.astype(np.int8), appeals.astype(np.int8)


_BEST_TARGETS, _APPEALS = _tables_of_plays()


@compiled
def capture_gain(deal: Deal, seat: int, card: Card, target: Card) -> int:
    """The points that a capture takes, and the double red five if it earns it."""
    taken = haul(deal, card, target)
    gain = points_of(taken, deal.black_aces)
    if earns_double_red_five(deal, deal.piles[seat], taken):
        gain += deal.red_five_payment * (deal.players - 1)
    return gain


@compiled(inline=True)
def _target_suits(deal: Deal, card: Card) -> int:
    """The suits of the table cards that a card matches, as four bits."""
    return (deal.table >> FIRST_MATCH[card]) & ALL_SUITS


@compiled(inline=True)
def _is_irregular(deal: Deal, card: Card) -> bool:
    """Whether a card may gain more than it and its target are worth: by a bonus, or a sweep."""
    special_targets = deal.table & (FIVES | swept(deal))
    return special_targets & MATCHES[card] != NO_CARDS


@compiled
def _best_target_by_trial(deal: Deal, seat: int, card: Card) -> Card:
    best = NO_CARD
    best_gain = -1
    for target in each(deal.table & MATCHES[card]):
        gain = capture_gain(deal, seat, card, target)
        if gain > best_gain:
            best = target
            best_gain = gain
    return best


@compiled(inline=True)
def best_target(deal: Deal, seat: int, card: Card) -> Card:
    """The table card that gains a card the most, the lowest of equals; NO_CARD without a match."""
    if _is_irregular(deal, card):
        return _best_target_by_trial(deal, seat, card)
    return _BEST_TARGETS[deal.black_aces, card, _target_suits(deal, card)]


@compiled(inline=True)
def play_appeal(deal: Deal, seat: int, card: Card) -> int:
    """The appeal to a seat of playing a card on this table, whoever holds it or is to move."""
    if _is_irregular(deal, card):
        target = _best_target_by_trial(deal, seat, card)
        return CAPTURE_APPEAL + capture_gain(deal, seat, card, target)
    return _APPEALS[deal.black_aces, card, _target_suits(deal, card)]


@compiled(inline=True)
def appeal(deal: Deal, action: Card) -> int:
    """The appeal of a legal action to the player to move."""
    if deal.phase == PLAY:
        return play_appeal(deal, deal.player, action)
    if action == deal.pending:  # The capture is declined.
        return -POINTS[deal.black_aces, action]
    return CAPTURE_APPEAL + capture_gain(deal, deal.player, deal.pending, action)


@compiled(inline=True)
def gain_of(action_appeal: int) -> int:
    """The gain of an action that has this appeal."""
    return max(action_appeal - CAPTURE_APPEAL, 0)


@compiled(inline=True)
def preference(card_appeal: int, card: Card) -> int:
    """One number that orders cards by appeal, and then the lower card first."""
    return (card_appeal << _CARD_BITS) + DECK_SIZE - card


@compiled(inline=True)
def card_in(card_preference: int) -> Card:
    """The card that a `preference` was made from."""
    return DECK_SIZE - (card_preference & _CARD_MASK)


@compiled(inline=True)
def appeal_in(card_preference: int) -> int:
    """The appeal that a `preference` was made from."""
    return card_preference >> _CARD_BITS


@compiled(inline=True)
def greediest(deal: Deal) -> Card:
    """The action that `greedy` takes: the one of the highest preference."""
    best = BELOW_ANY_PREFERENCE
    for card in each(legal_cards(deal)):
        best = max(best, preference(appeal(deal, card), card))
    return card_in(best)
