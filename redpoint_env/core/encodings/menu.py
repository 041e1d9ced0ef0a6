"""The menu: the legal cards in the order that `greedy` prefers them, each a row of floats.

A flat network on card planes has to learn the matching rule 52 times, and then route each card's
worth to its own output. The menu does both for it. Its rows are narrow on purpose: these few
columns best explained a strong network's values, and more slow an untuned learner down.

A *slot* is a place in the menu, and is also the action that takes the card there. The *moving card*
is the one that is played, or the one that awaits its target. Its *partners* are the cards that it
matches, and its *rivals* are the others of its own rank, which could take the same targets.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.encodings.columns import Column
from redpoint_env.core.greed import (
    BELOW_ANY_PREFERENCE,
    CAPTURE_APPEAL,
    appeal,
    appeal_in,
    card_in,
    gain_of,
    preference,
)
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.rules.cards import (
    FIRST_MATCH,
    MATCHES,
    NO_CARD,
    NO_CARDS,
    POINTS,
    RANK_POINTS,
    RED_FIVES,
    SUITS,
    Card,
    Cards,
    maybe,
    only,
    points_of,
    rank_of,
    same_rank,
    suits_held,
)
from redpoint_env.core.rules.settlement import has_no_points, score_so_far
from redpoint_env.core.rules.state import (
    MAX_LEGAL,
    NO_FIVE_BONUS,
    PLAY,
    TURNS,
    Deal,
    order_of,
    peeked,
)
from redpoint_env.core.rules.turn import legal_for

# The columns of each slot's row. After all the rows come those of the situation, once.
ROW = (
    Column("legal", 1, "1 if the slot holds a card; otherwise the whole row is 0", high=1),
    Column("captures", 1, "1 if the choice captures", high=1),
    Column("gain", 10, "the points that it takes at once, with a double red five", high=120),
    Column("points", 10, "the points of the moving card", high=40),
    Column(
        "can_wait",
        10,
        "`gain` less `points`, over 1 + the unseen rivals: the part that may still be there later",
        high=120,
    ),
    Column(
        "partner_share",
        10,
        "the unseen partners' points, over 1 + their number: what the card might win if kept",
        high=40,
    ),
    Column("splits_fives", 1, "1 for a red five while the other is unseen or in hand", high=1),
    Column(
        "backed_up",
        10,
        "with a partner in hand or peeked: the unseen partners' mean points, plus `points` if it "
        "is laid down, over 1 + their number; otherwise 0",
        high=60,
    ),
)
SITUATION = (
    Column(
        "score",
        20,
        "the seat's score so far: its points over the mean, and bonus",
        low=-300,
        high=300,
    ),
    Column("hand_points", 30, "the points in its hand", high=240),
    Column("partner_shares", 30, "the sum of `partner_share` over the menu", high=240),
    Column("table_points", 30, "the points on the table", high=300),
    Column("unseen_points", 200, "the points of the cards that it has not seen", high=300),
    Column("no_points", 1, "1 if its pile has no points", high=1),
    Column("choosing_target", 1, "1 if a card awaits its target", high=1),
    Column("turn", TURNS, "turns completed", high=TURNS),
    Column("order", 3, "how many seats play before it", high=3),
)
WIDTH = len(ROW)
SITUATION_SIZE = len(SITUATION)
_PARTNER_SHARE = [column.name for column in ROW].index("partner_share")

# Multiplying is quicker than dividing, so every divisor is kept as its reciprocal.
_ROW_FACTORS = tuple(np.float32(1 / column.scale) for column in ROW)
_SITUATION_FACTORS = tuple(np.float32(1 / column.scale) for column in SITUATION)
# By n, up to one more than a rank's cards: 1 / n. For 0 it is 0, so that the mean of nothing is 0.
_ONE_OVER = np.array([0] + [1 / n for n in range(1, SUITS + 2)], np.float32)

_ZERO = np.float32(0)


@compiled(inline=True)
def _rank_choices(deal: Deal, seat: int, ranked: NDArray[np.int32]) -> int:
    """Write the `preference` of each legal card, highest first, and return how many there are."""
    preferences = scratch(MAX_LEGAL, np.int32)
    for index in range(MAX_LEGAL):
        preferences[index] = BELOW_ANY_PREFERENCE
    size = 0
    for card in each(legal_for(deal, seat)):
        preferences[size] = preference(appeal(deal, card), card)
        size += 1
    # A card's slot is the number of cards that are preferred to it. Counting those over the whole
    # buffer compiles to code with no branch to mispredict, which a sort would have.
    for index in range(size):
        slot = 0
        for other in range(MAX_LEGAL):
            if preferences[other] > preferences[index]:
                slot += 1
        ranked[slot] = preferences[index]
    return size


@compiled
def list_menu(deal: Deal, seat: int, cards: NDArray[np.int8]) -> int:
    """Write each slot's card, and NO_CARD in the slots that are left; return how many are used."""
    ranked = scratch(MAX_LEGAL, np.int32)
    size = _rank_choices(deal, seat, ranked)
    for slot in range(len(cards)):
        cards[slot] = card_in(ranked[slot]) if slot < size else NO_CARD
    return size


@compiled(inline=True)
def _splits_fives(deal: Deal, card: Card, others: Cards) -> bool:
    """Whether a card is one red five, the other is among these cards, and the two earn a bonus."""
    is_red_five = only(card) & RED_FIVES != NO_CARDS
    return is_red_five and others & RED_FIVES != NO_CARDS and deal.double_red_five != NO_FIVE_BONUS


@compiled(inline=True)
def _row(
    deal: Deal, card: Card, action_appeal: int, hand: Cards, peek: Cards, hidden: Cards
) -> tuple[np.float32, ...]:
    """The columns of ROW, unscaled, for a choice that moves this card. `hand` is what stays."""
    aces = deal.black_aces
    captures = action_appeal >= CAPTURE_APPEAL
    gain = np.float32(gain_of(action_appeal))
    points = np.float32(POINTS[aces, card])
    points_saved = points if captures else _ZERO

    rivals = count(hidden & same_rank(card))
    can_wait = (gain - points_saved) * _ONE_OVER[rivals + 1]

    match = FIRST_MATCH[card]
    partners = count(hidden & MATCHES[card])
    partner_points = np.float32(RANK_POINTS[aces, rank_of(match) - 1, suits_held(hidden, match)])
    partner_share = partner_points * _ONE_OVER[partners + 1]

    # Released observations are rounded as this sum is, so its order must stay.
    at_stake = partner_points * _ONE_OVER[partners] + points - points_saved
    has_partner = (hand | peek) & MATCHES[card] != NO_CARDS
    backed_up = at_stake * _ONE_OVER[partners + 1] if has_partner else _ZERO

    is_legal = np.float32(1)
    splits_fives = np.float32(_splits_fives(deal, card, hand | hidden))
    return (
        is_legal,
        np.float32(captures),
        gain,
        points,
        can_wait,
        partner_share,
        splits_fives,
        backed_up,
    )


@compiled(inline=True)
def _situation(
    deal: Deal, seat: int, hidden: Cards, partner_shares: np.float32
) -> tuple[np.float32, ...]:
    """The columns of SITUATION, unscaled."""
    return (
        np.float32(score_so_far(deal, seat)),
        np.float32(points_of(deal.hands[seat], deal.black_aces)),
        partner_shares,
        np.float32(points_of(deal.table, deal.black_aces)),
        np.float32(points_of(hidden, deal.black_aces)),
        np.float32(has_no_points(deal, seat)),
        np.float32(deal.pending != NO_CARD),
        np.float32(deal.turn),
        np.float32(order_of(deal, seat)),
    )


@compiled(inline=True)
def write_menu(
    deal: Deal, seat: int, out: NDArray[np.float32], mask: NDArray[np.int8], cards: NDArray[np.int8]
) -> int:
    """Write a seat's rows and situation, its mask and each slot's card; return the slots used."""
    ranked = scratch(MAX_LEGAL, np.int32)
    size = _rank_choices(deal, seat, ranked)
    hand = deal.hands[seat]
    hidden = unseen(deal, seat)
    peek = maybe(peeked(deal, seat))

    slots = len(mask)
    for slot in range(slots):
        mask[slot] = slot < size
        cards[slot] = NO_CARD
        for column in range(WIDTH):
            out[slot * WIDTH + column] = 0

    partner_shares = _ZERO
    for slot in range(size):
        action = card_in(ranked[slot])
        cards[slot] = action
        card = action if deal.phase == PLAY else deal.pending
        row = _row(deal, card, appeal_in(ranked[slot]), hand & ~only(card), peek, hidden)
        partner_shares += row[_PARTNER_SHARE]
        for column in range(WIDTH):
            out[slot * WIDTH + column] = row[column] * _ROW_FACTORS[column]

    situation = _situation(deal, seat, hidden, partner_shares)
    for column in range(SITUATION_SIZE):
        out[slots * WIDTH + column] = situation[column] * _SITUATION_FACTORS[column]
    return size
