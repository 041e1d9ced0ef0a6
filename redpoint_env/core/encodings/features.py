"""A row of small whole numbers for each legal card, for networks that score every card alike.

"own" is the rank of the card that moves, and "match" the rank that it matches. Both, and the
table, are described as they stand after the card has landed and before the flip.
"""

from itertools import product

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.encodings.columns import Column
from redpoint_env.core.greed import (
    CAPTURE_APPEAL,
    appeal,
    best_target,
    gain_of,
    greediest,
    play_appeal,
)
from redpoint_env.core.hidden.beliefs import (
    BELIEFS,
    HOLDERS,
    OPPONENTS,
    READINGS,
    STOCK,
    Beliefs,
    chance_of,
    infer,
)
from redpoint_env.core.rules.cards import (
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
    SUITS,
    Card,
    Cards,
    matching_any,
    maybe,
    only,
    points_of,
    rank_of,
    same_rank,
    suits_held,
)
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import PLAY, Deal, order_of, peeked, seat_after
from redpoint_env.core.rules.turn import haul, legal_cards

LARGEST = 127
_PERCENT = 100
_HALVES = 2  # Expected points are counted in halves.

COLUMNS: list[Column] = []  # Each scale is a typical size, for a network to divide by.
ALIKE: list[Column] = []  # For the docs: one for all that differ only in their prefixes.

# Each kind of prefix, by the word that stands for it in the docs.
_PREFIXES = {
    "RANK": ("own", "match"),
    "PLACE": ("hand", "table", "unseen", "peek"),
    "STYLE": ("sensible", "greedy"),
    "HOLDER": ("next1", "next2", "next3", "stock"),
    "OPPONENT": ("next1", "next2", "next3"),
    "PLAYER": ("self", "next1", "next2", "next3"),
    "ORDER": ("order0", "order1", "order2", "order3"),
}


def _columns(*kinds: str, **endings: tuple[float, str]) -> int:
    """Add a column for each choice of a prefix of each kind and an ending; return the first."""
    start, every = len(COLUMNS), list(product(*(_PREFIXES[kind] for kind in kinds)))
    for columns, choices in ((COLUMNS, every), (ALIKE, [kinds])):
        for prefixes, (ending, facts) in product(choices, endings.items()):
            columns.append(Column("_".join(filter(None, (*prefixes, ending))), *facts))
    return start


def _column(name: str, scale: float, meaning: str) -> int:
    return _columns(**{name: (scale, meaning)})


CARD = _column("card", 52, "the legal card's number plus 1; 0 marks a row without a card")
CARD_POINTS = _column("points", 10, "its points")
GAIN = _column("gain", 20, "the points that it takes at once, with a double red five")
CAPTURES = _column("captures", 1, "1 if it captures")
SHORTFALL = _column("shortfall", 20, "the best gain of any legal card, less this one's")
GREEDY_CHOICE = _column("greedy_choice", 1, "1 if `greedy` would choose it")
SELF_MATCHING = _column("self_matching", 1, "1 if the moving card is a 5, 10, J, Q or K")
IS_FIVE = _column("five", 1, "1 if the moving card is a 5")
ACE_OR_NINE = _column("ace_or_nine", 1, "1 if the moving card is an ace or a 9")
TABLE_COUNT = _column("table_count", 4, "how many cards the table holds afterwards")
TABLE_POINTS = _column("table_points", 30, "their points")
PLACES = _columns(
    "RANK",
    "PLACE",
    count=(1.5, "how many cards of that rank are there"),
    points=(20, "their points"),
    best=(15, "the best one's points"),
)
HOLDINGS = _columns(
    "RANK",
    "STYLE",
    "HOLDER",
    expected=(60, "100 × the cards of that rank expected there"),
    expected_points=(20, "2 × their points"),
)
THREATS = _columns(
    "STYLE", "OPPONENT", other_gain=(20, "2 × the expected total gain of its cards of other ranks")
)
# The columns from here on are the same in every row.
CHOOSING_TARGET = _column("choosing_target", 1, "1 if a card awaits its target")
TURN = _column("turn", 12, "turns completed")
HAND_COUNT = _column("hand_count", 3, "cards in hand")
LAST_CARDS = _column("last_two_cards", 1, "1 if the hand holds two cards or fewer")
ORDER = _columns("ORDER", **{"": (1, "1 if that is the seat's order")})
NO_POINTS = _columns("PLAYER", no_points=(1, "1 if it has no points"))
RED_FIVES_LEFT = _column("red_fives_left", 2, "red fives that are in no pile")
UNSEEN_POINTS = _column("unseen_points_halved", 40, "half the points of the unseen cards")
SURPRISES = _columns(
    "STYLE", "OPPONENT", surprises=(1, "cards that it has played and should not have held")
)
WIDTH = len(COLUMNS)

_PLACE_WIDTH = 3
_PLACES_WIDTH = 4 * _PLACE_WIDTH
_HOLDINGS_WIDTH = READINGS * HOLDERS * 2

_STOCK_SCALE = 1 / 3  # The stock holds most of the unseen cards, so it is counted more coarsely.
_THREAT_COUNT = READINGS * OPPONENTS


@compiled(inline=True)
def _rounded(number: float) -> int:
    return min(int(number + 0.5), LARGEST)


@compiled(inline=True)
def _write_place(cards: Cards, card: Card, aces: int, row: np.ndarray, at: int) -> None:
    suits = suits_held(cards, card)
    row[at] = count(suits)
    row[at + 1] = RANK_POINTS[aces, rank_of(card) - 1, suits]
    row[at + 2] = RANK_BEST_POINTS[aces, rank_of(card) - 1, suits]


@compiled(inline=True)
def _write_holdings(beliefs: Beliefs, card: Card, aces: int, row: np.ndarray, at: int) -> None:
    """How many cards of a rank each holder is expected to have, in hundredths, and their points."""
    for reading in range(READINGS):
        for holder in range(HOLDERS):
            cards = points = np.float32(0)
            for suit in range(SUITS):
                twin = card & -SUITS | suit
                chance = chance_of(beliefs, twin, reading, holder)
                cards += chance
                points += chance * np.float32(POINTS[aces, twin])
            scale = _STOCK_SCALE if holder == STOCK else 1.0
            column = at + 2 * (reading * HOLDERS + holder)
            row[column] = _rounded(np.float64(cards) * _PERCENT * scale)
            row[column + 1] = _rounded(np.float64(points) * _HALVES * scale)


@compiled(inline=True)
def _add_threats(
    threats: np.ndarray, deal: Deal, beliefs: Beliefs, cards: Cards, sign: int
) -> None:
    """Add what each opponent is expected to be able to gain from the table with these cards."""
    for card in each(cards & beliefs.unseen):
        gained = np.float32(sign * gain_of(play_appeal(deal, deal.player, card)))
        for reading in range(READINGS):
            for other in range(OPPONENTS):
                chance = chance_of(beliefs, card, reading, other)
                threats[reading * OPPONENTS + other] += gained * chance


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
    row[UNSEEN_POINTS] = min(points_of(beliefs.unseen, deal.black_aces) // 2, LARGEST)
    for reading in range(READINGS):
        for other in range(OPPONENTS):
            row[SURPRISES + reading * OPPONENTS + other] = count(beliefs.surprises[reading, other])


@compiled
def _write_move(deal: Deal, beliefs: Beliefs, action: Card, row: np.ndarray) -> Card:
    """Describe an action and what it leaves; return the card that it moves."""
    seat, aces = deal.player, deal.black_aces
    card, target = deal.pending, action
    if deal.phase == PLAY:
        card, target = action, best_target(deal, seat, action)
    taken = haul(deal, card, max(target, 0)) * ((target != NO_CARD) & (target != card))
    table = (deal.table | only(card)) & ~taken
    appealing = appeal(deal, action)
    row[CARD] = action + 1
    row[CARD_POINTS] = POINTS[aces, action]
    row[GAIN] = gain_of(appealing)
    row[CAPTURES] = appealing >= CAPTURE_APPEAL
    row[SELF_MATCHING] = MATCHES[card] == same_rank(card)
    row[IS_FIVE] = rank_of(card) == FIVE
    row[ACE_OR_NINE] = rank_of(card) == ACE or rank_of(card) == NINE
    row[TABLE_COUNT] = count(table)
    row[TABLE_POINTS] = min(points_of(table, aces), LARGEST)
    hand, peek = deal.hands[seat] & ~only(card), maybe(peeked(deal, seat))
    for side in range(2):
        subject = FIRST_MATCH[card] if side else card
        at = PLACES + side * _PLACES_WIDTH
        _write_place(hand, subject, aces, row, at)
        _write_place(table, subject, aces, row, at + _PLACE_WIDTH)
        _write_place(beliefs.unseen, subject, aces, row, at + 2 * _PLACE_WIDTH)
        _write_place(peek, subject, aces, row, at + 3 * _PLACE_WIDTH)
        _write_holdings(beliefs, subject, aces, row, HOLDINGS + side * _HOLDINGS_WIDTH)
    return card


@compiled
def write_features(deal: Deal, out: np.ndarray) -> int:
    """Write a row for each legal card, lowest first, into a flat array; return how many."""
    beliefs = scratch(1, BELIEFS)[0]
    infer(deal, deal.player, beliefs)
    return write_believed(deal, beliefs, out)


@compiled
def write_believed(deal: Deal, beliefs: Beliefs, out: np.ndarray) -> int:
    """As `write_features`, given the mover's beliefs."""
    capturing = matching_any(deal.table)
    all_threats = scratch(_THREAT_COUNT, np.float32)
    threats = scratch(_THREAT_COUNT, np.float32)
    for place in range(_THREAT_COUNT):
        all_threats[place] = 0
    _add_threats(all_threats, deal, beliefs, capturing, 1)
    _write_situation(deal, beliefs, out)
    choice = greediest(deal)
    best_gain = gain_of(appeal(deal, choice))
    rows = 0
    for action in each(legal_cards(deal)):
        row = out[rows * WIDTH :]
        for column in range(CHOOSING_TARGET, WIDTH):
            row[column] = out[column]
        card = _write_move(deal, beliefs, action, row)
        row[SHORTFALL] = best_gain - row[GAIN]
        row[GREEDY_CHOICE] = action == choice
        related = capturing & (same_rank(card) | MATCHES[card])
        for place in range(_THREAT_COUNT):
            threats[place] = all_threats[place]
        _add_threats(threats, deal, beliefs, related, -1)
        for place in range(_THREAT_COUNT):
            row[THREATS + place] = _rounded(np.float64(threats[place]) * _HALVES)
        rows += 1
    return rows
