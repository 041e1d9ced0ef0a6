"""The menu: the legal cards in the order that `greedy` prefers them, each a row of floats.

A flat network on card planes has to learn the matching rule 52 times, and then route each card's
worth to its own output. The menu does both for it. Its rows are narrow on purpose: these few
columns best explained a strong network's values, and more slow an untuned learner down.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.encodings.columns import Column
from redpoint_env.core.greed import CAPTURE_APPEAL, appeal, appeal_in, card_in, gain_of, preference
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
    Column("score", 20, "the seat's score so far: its points over the mean, and bonus", -300, 300),
    Column("hand_points", 30, "the points in its hand", high=240),
    Column("partner_shares", 30, "the sum of `partner_share` over the menu", high=240),
    Column("table_points", 30, "the points on the table", high=300),
    Column("unseen_points", 200, "the points of the cards that it has not seen", high=300),
    Column("no_points", 1, "1 if its pile has no points", high=1),
    Column("choosing_target", 1, "1 if a card awaits its target", high=1),
    Column("turn", TURNS, "turns completed", high=TURNS),
    Column("order", 3, "how many seats play before it", high=3),
)
WIDTH, SITUATION_SIZE = len(ROW), len(SITUATION)
_ROW_FACTORS, _SITUATION_FACTORS = (
    tuple(np.float32(1 / column.scale) for column in columns) for columns in (ROW, SITUATION)
)
_ONE_OVER = np.array([0, *(1 / n for n in range(1, SUITS + 2))], np.float32)
_LAST = -(1 << 30)


@compiled(inline=True)
def _rank_choices(deal: Deal, seat: int, ranked: np.ndarray) -> int:
    """Write the `preference` of each legal card, highest first, and return how many there are."""
    keys, size = scratch(MAX_LEGAL, np.int32), 0
    for place in range(MAX_LEGAL):
        keys[place] = _LAST
    for card in each(legal_for(deal, seat)):
        keys[size] = preference(appeal(deal, card), card)
        size += 1
    for place in range(size):  # Counting has no branch to mispredict, as sorting would.
        slot = 0
        for other in range(MAX_LEGAL):
            slot += keys[other] > keys[place]
        ranked[slot] = keys[place]
    return size


@compiled
def list_menu(deal: Deal, seat: int, cards: np.ndarray) -> int:
    """Write each slot's card, and NO_CARD in the slots that are left; return how many are used."""
    ranked = scratch(MAX_LEGAL, np.int32)
    size = _rank_choices(deal, seat, ranked)
    for slot in range(len(cards)):
        cards[slot] = card_in(ranked[slot]) if slot < size else NO_CARD
    return size


@compiled(inline=True)
def _row(
    deal: Deal, card: Card, appealing: int, hand: Cards, peek: Cards, hidden: Cards
) -> tuple[np.float32, ...]:
    """The columns of ROW, for a choice that moves this card. `hand` is what stays in hand."""
    captures, match = np.float32(appealing >= CAPTURE_APPEAL), FIRST_MATCH[card]
    gain, points = np.float32(gain_of(appealing)), np.float32(POINTS[deal.black_aces, card])
    partners, rivals = count(hidden & MATCHES[card]), count(hidden & same_rank(card))
    to_come = np.float32(
        RANK_POINTS[deal.black_aces, rank_of(match) - 1, suits_held(hidden, match)]
    )
    has_twin = (only(card) & RED_FIVES != NO_CARDS) & ((hand | hidden) & RED_FIVES != NO_CARDS)
    has_partner = np.float32((hand | peek) & MATCHES[card] != NO_CARDS)
    at_stake = to_come * _ONE_OVER[partners] + points - points * captures
    return (
        np.float32(1),
        captures,
        gain,
        points,
        (gain - points * captures) * _ONE_OVER[rivals + 1],
        to_come * _ONE_OVER[partners + 1],
        np.float32(has_twin & (deal.double_red_five != NO_FIVE_BONUS)),
        has_partner * at_stake * _ONE_OVER[partners + 1],
    )


_PARTNER_SHARE = [column.name for column in ROW].index("partner_share")


@compiled(inline=True)
def write_menu(deal: Deal, seat: int, out: np.ndarray, mask: np.ndarray, cards: np.ndarray) -> int:
    """Write a seat's rows and situation, its mask and each slot's card; return the slots used."""
    ranked, slots, shares = scratch(MAX_LEGAL, np.int32), len(mask), np.float32(0)
    size, hand = _rank_choices(deal, seat, ranked), deal.hands[seat]
    hidden, peek = unseen(deal, seat), maybe(peeked(deal, seat))
    for slot in range(slots):
        mask[slot], cards[slot] = slot < size, NO_CARD
        for column in range(WIDTH):
            out[slot * WIDTH + column] = 0
    for slot in range(size):
        cards[slot] = card_in(ranked[slot])
        card = card_in(ranked[slot]) if deal.phase == PLAY else deal.pending
        row = _row(deal, card, appeal_in(ranked[slot]), hand & ~only(card), peek, hidden)
        shares += row[_PARTNER_SHARE]
        for column in range(WIDTH):
            out[slot * WIDTH + column] = row[column] * _ROW_FACTORS[column]
    situation = (
        np.float32(score_so_far(deal, seat)),
        np.float32(points_of(hand, deal.black_aces)),
        shares,
        np.float32(points_of(deal.table, deal.black_aces)),
        np.float32(points_of(hidden, deal.black_aces)),
        np.float32(has_no_points(deal, seat)),
        np.float32(deal.pending != NO_CARD),
        np.float32(deal.turn),
        np.float32(order_of(deal, seat)),
    )
    for column in range(SITUATION_SIZE):
        out[slots * WIDTH + column] = situation[column] * _SITUATION_FACTORS[column]
    return size
