"""What a card gains at once, and play that looks no further.

It is in the core because the features and the luck-cancelled reward are defined by it.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.rules.cards import (
    ALL_SUITS,
    DECK_SIZE,
    FIRST_MATCH,
    FIVES,
    HELD,
    MATCHES,
    NO_CARD,
    POINTS,
    SUITS,
    Card,
    points_of,
)
from redpoint_env.core.rules.state import PLAY, Deal, swept
from redpoint_env.core.rules.turn import earns_double_red_five, haul, legal_cards

# A capture's appeal is its gain plus this; a card laid down has minus its points.
CAPTURE_APPEAL = 1
_CARD_SPAN = 64
# By the black aces, a card, and the suits that it can take, where a capture is worth its two cards.
_TAKEN = np.where(HELD, POINTS[:, FIRST_MATCH[:, None, None] + np.arange(SUITS)], -1)
_BEST_TARGETS = (FIRST_MATCH[:, None] + _TAKEN.argmax(axis=-1)).astype(np.int8)
_APPEALS = (CAPTURE_APPEAL + POINTS[..., None] + _TAKEN.max(axis=-1)).astype(np.int8)
_BEST_TARGETS[..., 0], _APPEALS[..., 0] = NO_CARD, -POINTS


@compiled
def capture_gain(deal: Deal, seat: int, card: Card, target: Card) -> int:
    """The points that a capture takes, and the double red five if it earns it."""
    taken = haul(deal, card, target)
    earns = earns_double_red_five(deal, deal.piles[seat], taken)
    bonus = earns * deal.red_five_payment * (deal.players - 1)
    return points_of(taken, deal.black_aces) + bonus


@compiled(inline=True)
def _targets(deal: Deal, card: Card) -> tuple[int, bool]:
    """The suits that a card can take, and whether it might gain more than the two cards' points."""
    suits = deal.table >> FIRST_MATCH[card] & ALL_SUITS
    return suits, ((FIVES | swept(deal)) >> card & 1) * suits != 0


@compiled(inline=True)
def best_target(deal: Deal, seat: int, card: Card) -> Card:
    """The table card that gains a card the most, the lowest of equals; NO_CARD without a match."""
    suits, is_irregular = _targets(deal, card)
    if is_irregular:
        return _best_by_trial(deal, seat, card)
    return _BEST_TARGETS[deal.black_aces, card, suits]


@compiled
def _best_by_trial(deal: Deal, seat: int, card: Card) -> Card:
    best, best_gain = NO_CARD, -1
    for target in each(deal.table & MATCHES[card]):
        gained = capture_gain(deal, seat, card, target)
        if gained > best_gain:
            best, best_gain = target, gained
    return best


@compiled(inline=True)
def play_appeal(deal: Deal, seat: int, card: Card) -> int:
    """How much a greedy seat would like to play a card on this table."""
    suits, is_irregular = _targets(deal, card)
    if is_irregular:
        return CAPTURE_APPEAL + capture_gain(deal, seat, card, _best_by_trial(deal, seat, card))
    return _APPEALS[deal.black_aces, card, suits]


@compiled(inline=True)
def appeal(deal: Deal, action: Card) -> int:
    """How much a greedy player to move likes a legal action."""
    if deal.phase == PLAY:
        return play_appeal(deal, deal.player, action)
    if action == deal.pending:
        return -POINTS[deal.black_aces, action]
    return CAPTURE_APPEAL + capture_gain(deal, deal.player, deal.pending, action)


@compiled(inline=True)
def gain_of(appealing: int) -> int:
    """The points gained at once by an action of this appeal."""
    return max(appealing - CAPTURE_APPEAL, 0)


@compiled(inline=True)
def preference(appealing: int, card: Card) -> int:
    """A number that orders cards by appeal, and then the lower card first."""
    return appealing * _CARD_SPAN + DECK_SIZE - card


@compiled(inline=True)
def card_in(preferred: int) -> Card:
    """The card that a `preference` is of."""
    return DECK_SIZE - (preferred & (_CARD_SPAN - 1))


@compiled(inline=True)
def appeal_in(preferred: int) -> int:
    return preferred // _CARD_SPAN


@compiled(inline=True)
def greediest(deal: Deal) -> Card:
    """The action that gains the most now."""
    best = -(1 << 30)
    for card in each(legal_cards(deal)):
        best = max(best, preference(appeal(deal, card), card))
    return card_in(best)
