"""What a card gains at once, and play that looks no further.

It is in the core because the features and the luck-cancelled reward are defined by it.
"""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.core.rules.cards import (
    DECK_SIZE,
    FIRST_MATCH,
    FIVE,
    MATCHES,
    NO_CARD,
    POINTS,
    RANK_BEST_POINTS,
    Card,
    points_of,
    rank_of,
    suits_held,
)
from redpoint_env.core.rules.state import PLAY, Deal
from redpoint_env.core.rules.turn import earns_double_red_five, haul, legal_cards

# A capture's appeal is its gain plus this; a card laid down has minus its points.
CAPTURE_APPEAL = 1
_CARD_SPAN = 64


@compiled
def capture_gain(deal: Deal, seat: int, card: Card, target: Card) -> int:
    """The points that a capture takes, and the double red five if it earns it."""
    taken = haul(deal, card, target)
    earns = earns_double_red_five(deal, deal.piles[seat], taken)
    bonus = earns * deal.red_five_payment * (deal.players - 1)
    return points_of(taken, deal.black_aces) + bonus


@compiled
def best_target(deal: Deal, seat: int, card: Card) -> Card:
    """The table card that gains a card the most, the lowest of equals; NO_CARD without a match."""
    best, best_gain = NO_CARD, -1
    for target in each(deal.table & MATCHES[card]):
        gained = capture_gain(deal, seat, card, target)
        if gained > best_gain:
            best, best_gain = target, gained
    return best


@compiled(inline=True)
def play_appeal(deal: Deal, seat: int, card: Card) -> int:
    """How much a greedy seat would like to play a card on this table."""
    match, points = FIRST_MATCH[card], POINTS[deal.black_aces, card]
    targets = suits_held(deal.table, match)
    if (targets != 0) & ((rank_of(card) == FIVE) | (rank_of(card) == deal.sweep)):
        return CAPTURE_APPEAL + capture_gain(deal, seat, card, best_target(deal, seat, card))
    # Any other capture is worth its two cards, and a lookup finds the best without a branch.
    capture = (
        CAPTURE_APPEAL + points + RANK_BEST_POINTS[deal.black_aces, rank_of(match) - 1, targets]
    )
    return capture if targets else -points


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
