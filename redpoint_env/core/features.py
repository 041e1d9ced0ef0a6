"""A row of small whole numbers for each legal card, for networks that score every card alike.

"own" is the rank of the card that moves, and "match" the rank that it matches. Both, and the
table, are described as they stand after the card has landed and before the flip.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count, lowest, scratch
from redpoint_env.core.beliefs import (
    BELIEFS,
    HOLDERS,
    OPPONENTS,
    READINGS,
    Beliefs,
    infer,
    kind_of,
)
from redpoint_env.core.cards import (
    ACE,
    FIRST_MATCH,
    FIVE,
    MATCHES,
    NINE,
    NO_CARD,
    NO_CARDS,
    POINTS,
    RANK_BEST_POINTS,
    RANK_POINTS,
    RED_FIVES,
    Card,
    Cards,
    matching_any,
    maybe,
    only,
    points_of,
    rank_of,
    same_rank,
    suits_held,
    without_lowest,
)
from redpoint_env.core.greed import (
    CAPTURE_APPEAL,
    appeal,
    best_target,
    gain_of,
    greediest,
    play_appeal,
)
from redpoint_env.core.settlement import has_no_points
from redpoint_env.core.state import PLAY, Deal, order_of, peeked, seat_after
from redpoint_env.core.turn import haul, legal_cards

LARGEST = 127
_PERCENT = 100
_HALVES = 2  # Expected points are counted in halves.

NAMES: list[str] = []
SCALES: list[float] = []  # A typical size of each column, for a network to divide by.


def _columns(prefixes: list[str], **scales: float) -> int:
    """Add columns to the row, and return where they start."""
    start = len(NAMES)
    for prefix in prefixes:
        NAMES.extend(prefix + name for name in scales)
        SCALES.extend(scales.values())
    return start


def _column(name: str, scale: float = 1) -> int:
    return _columns([""], **{name: scale})


_SIDES = ["own_", "match_"]
_READINGS = ["sensible_", "greedy_"]
_OPPONENTS = ["next1_", "next2_", "next3_"]

CARD = _column("card", 52)  # The action plus one; 0 marks a row without a card.
CARD_POINTS = _column("points", 10)
GAIN = _column("gain", 20)
CAPTURES = _column("captures")
SHORTFALL = _column("shortfall", 20)
GREEDY_CHOICE = _column("greedy_choice")
SELF_MATCHING = _column("self_matching")
IS_FIVE = _column("five")
ACE_OR_NINE = _column("ace_or_nine")
TABLE_COUNT = _column("table_count", 4)
TABLE_POINTS = _column("table_points", 30)
PLACES = _columns(
    [side + place for side in _SIDES for place in ("hand_", "table_", "unseen_", "peek_")],
    count=1.5,
    points=20,
    best=15,
)
HOLDINGS = _columns(
    [s + r + h for s in _SIDES for r in _READINGS for h in [*_OPPONENTS, "stock_"]],
    expected=60,
    expected_points=20,
)
THREATS = _columns([r + o for r in _READINGS for o in _OPPONENTS], other_gain=20)
# The columns from here on are the same in every row.
CHOOSING_TARGET = _column("choosing_target")
TURN = _column("turn", 12)
HAND_COUNT = _column("hand_count", 3)
LAST_CARDS = _column("last_two_cards")
ORDER = _columns([f"order{order}" for order in range(4)], **{"": 1})
NO_POINTS = _columns(["self_", *_OPPONENTS], no_points=1)
RED_FIVES_LEFT = _column("red_fives_left", 2)
UNSEEN_POINTS = _column("unseen_points_halved", 40)
SURPRISES = _columns([r + o for r in _READINGS for o in _OPPONENTS], surprises=1)
WIDTH = len(NAMES)

_PLACE_WIDTH = 3
_PLACES_WIDTH = 4 * _PLACE_WIDTH
_HOLDINGS_WIDTH = READINGS * HOLDERS * 2
_THREATS_WIDTH = READINGS * OPPONENTS


@compiled(inline=True)
def _clipped(value: float) -> int:
    return min(int(value + 0.5), LARGEST)


@compiled(inline=True)
def _write_place(cards: Cards, card: Card, players: int, row: np.ndarray, at: int) -> None:
    suits = suits_held(cards, card)
    row[at] = count(suits)
    row[at + 1] = RANK_POINTS[players, rank_of(card) - 1, suits]
    row[at + 2] = RANK_BEST_POINTS[players, rank_of(card) - 1, suits]


@compiled(inline=True)
def _write_holdings(beliefs: Beliefs, card: Card, players: int, row: np.ndarray, at: int) -> None:
    """How many cards of a rank each holder is expected to have, in hundredths, and their points."""
    cards, points = scratch(HOLDERS, np.float32), scratch(HOLDERS, np.float32)
    for reading in range(READINGS):
        for holder in range(HOLDERS):
            cards[holder] = points[holder] = 0
        left = beliefs.unseen & same_rank(card)
        while left:
            kind = kind_of(beliefs, reading, lowest(left))
            worth = np.float32(POINTS[players, lowest(left)])
            for holder in range(HOLDERS):
                cards[holder] += beliefs.chances[reading, kind, holder]
                points[holder] += beliefs.chances[reading, kind, holder] * worth
            left = without_lowest(left)
        for holder in range(HOLDERS):
            # The stock holds most of the unseen cards, so it is counted on a coarser scale.
            scale = 1 / 3 if holder == OPPONENTS else 1.0
            row[at] = _clipped(cards[holder] * _PERCENT * scale)
            row[at + 1] = _clipped(points[holder] * _HALVES * scale)
            at += 2


@compiled(inline=True)
def _add_threats(deal: Deal, beliefs: Beliefs, cards: Cards, sign: int, out: np.ndarray) -> None:
    """Add what each opponent is expected to be able to gain from the table with these cards."""
    cards &= beliefs.unseen
    while cards:
        card = lowest(cards)
        gained = np.float32(sign * gain_of(play_appeal(deal, deal.player, card)))
        for reading in range(READINGS):
            kind = kind_of(beliefs, reading, card)
            for other in range(OPPONENTS):
                out[reading * OPPONENTS + other] += gained * beliefs.chances[reading, kind, other]
        cards = without_lowest(cards)


@compiled
def _write_situation(deal: Deal, beliefs: Beliefs, row: np.ndarray) -> None:
    seat, taken = deal.player, NO_CARDS
    row[CHOOSING_TARGET] = deal.phase != PLAY
    row[TURN] = deal.turn
    row[HAND_COUNT] = count(deal.hands[seat])
    row[LAST_CARDS] = count(deal.hands[seat]) <= 2
    for places in range(OPPONENTS + 1):
        row[ORDER + places] = places == order_of(deal, seat)
        row[NO_POINTS + places] = 0
        if places < deal.players:
            row[NO_POINTS + places] = has_no_points(deal, seat_after(deal, seat, places))
            taken |= deal.piles[places]
    row[RED_FIVES_LEFT] = count(RED_FIVES & ~taken)
    row[UNSEEN_POINTS] = min(points_of(beliefs.unseen, deal.players) // 2, LARGEST)
    for reading in range(READINGS):
        for other in range(OPPONENTS):
            row[SURPRISES + reading * OPPONENTS + other] = beliefs.surprises[reading, other]


@compiled
def _write_move(deal: Deal, beliefs: Beliefs, action: Card, row: np.ndarray) -> Card:
    """Describe an action and what it leaves; return the card that it moves."""
    seat, players = deal.player, deal.players
    card, target = deal.pending, action
    if deal.phase == PLAY:
        card, target = action, best_target(deal, seat, action)
    table = deal.table | only(card)
    if target != NO_CARD and target != card:
        table &= ~haul(deal, card, target)
    appealing = appeal(deal, action)
    row[CARD] = action + 1
    row[CARD_POINTS] = POINTS[players, action]
    row[GAIN] = gain_of(appealing)
    row[CAPTURES] = appealing >= CAPTURE_APPEAL
    row[SELF_MATCHING] = MATCHES[card] == same_rank(card)
    row[IS_FIVE] = rank_of(card) == FIVE
    row[ACE_OR_NINE] = rank_of(card) == ACE or rank_of(card) == NINE
    row[TABLE_COUNT] = count(table)
    row[TABLE_POINTS] = min(points_of(table, players), LARGEST)
    hand, peek = deal.hands[seat] & ~only(card), maybe(peeked(deal, seat))
    for side in range(2):
        subject = FIRST_MATCH[card] if side else card
        at = PLACES + side * _PLACES_WIDTH
        _write_place(hand, subject, players, row, at)
        _write_place(table, subject, players, row, at + _PLACE_WIDTH)
        _write_place(beliefs.unseen, subject, players, row, at + 2 * _PLACE_WIDTH)
        _write_place(peek, subject, players, row, at + 3 * _PLACE_WIDTH)
        _write_holdings(beliefs, subject, players, row, HOLDINGS + side * _HOLDINGS_WIDTH)
    return card


@compiled
def write_features(deal: Deal, out: np.ndarray) -> int:
    """Write a row for each legal card, lowest first, into a flat array; return how many."""
    beliefs = scratch(1, BELIEFS)[0]
    infer(deal, deal.player, beliefs)
    threats, others = scratch(_THREATS_WIDTH, np.float32), scratch(_THREATS_WIDTH, np.float32)
    for column in range(_THREATS_WIDTH):
        threats[column] = 0
    capturing = matching_any(deal.table)
    _add_threats(deal, beliefs, capturing, 1, threats)
    _write_situation(deal, beliefs, out)
    choice = greediest(deal)
    best_gain = gain_of(appeal(deal, choice))
    actions, rows = legal_cards(deal), 0
    while actions:
        row = out[rows * WIDTH :]
        for column in range(CHOOSING_TARGET, WIDTH):
            row[column] = out[column]
        card = _write_move(deal, beliefs, lowest(actions), row)
        row[SHORTFALL] = best_gain - row[GAIN]
        row[GREEDY_CHOICE] = lowest(actions) == choice
        for column in range(_THREATS_WIDTH):
            others[column] = threats[column]
        _add_threats(deal, beliefs, capturing & (same_rank(card) | MATCHES[card]), -1, others)
        for column in range(_THREATS_WIDTH):
            row[THREATS + column] = _clipped(others[column] * _HALVES)
        actions, rows = without_lowest(actions), rows + 1
    return rows
