"""The features: a row of small whole numbers for each legal card, to score every card alike.

The first half of this file declares the columns, and names where each run of them starts. The
second half writes them, in the same order.

"own" is the rank of the card that moves, and "match" the rank that it matches. Both, and the
table, are described as they stand after the card has landed and before the flip.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.encodings.columns import LARGEST, Column
from redpoint_env.core.greed import (
    CAPTURE_APPEAL,
    appeal,
    best_target,
    gain_of,
    greediest,
    play_appeal,
)
from redpoint_env.core.hidden.beliefs import (
    ASSUMPTIONS,
    BELIEFS,
    HOLDERS,
    STOCK,
    Beliefs,
    chance_of,
    infer,
)
from redpoint_env.core.hidden.knowledge import OPPONENTS
from redpoint_env.core.rules.cards import (
    ACE,
    FIRST_MATCH,
    FIVE,
    MATCHES,
    MAX_PLAYERS,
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
    first_of_rank,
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

COLUMNS: list[Column] = []  # Each scale is a typical size, for a network to divide by.
ALIKE: list[Column] = []  # For the docs: one for all columns that differ only in their prefixes.

# The prefixes of columns' names, by the placeholder that stands for them in the docs.
_PREFIXES = {
    "RANK": ("own", "match"),
    "PLACE": ("hand", "table", "unseen", "peek"),
    "STYLE": ("sensible", "greedy"),  # The assumptions of `beliefs.py`.
    "HOLDER": ("next1", "next2", "next3", "stock"),
    "OPPONENT": ("next1", "next2", "next3"),
    "PLAYER": ("self", "next1", "next2", "next3"),
    "ORDER": ("order0", "order1", "order2", "order3"),
}


def _prefixed(prefixes: tuple[str, ...], ending: Column) -> Column:
    parts = [*prefixes, ending.name] if ending.name else prefixes
    return ending._replace(name="_".join(parts))


def _add_columns(placeholders: tuple[str, ...], *endings: Column) -> int:
    """Add each ending under every choice of prefixes, and return the first new column's index."""
    start = len(COLUMNS)
    for prefixes in product(*(_PREFIXES[placeholder] for placeholder in placeholders)):
        COLUMNS.extend(_prefixed(prefixes, ending) for ending in endings)
    ALIKE.extend(_prefixed(placeholders, ending) for ending in endings)
    return start


def _add_column(name: str, scale: float, meaning: str) -> int:
    """Add one column, and return its index."""
    return _add_columns((), Column(name, scale, meaning))


CARD = _add_column("card", 52, "the legal card's number plus 1; 0 marks a row without a card")
CARD_POINTS = _add_column("points", 10, "its points")
GAIN = _add_column("gain", 20, "the points that it takes at once, with a double red five")
CAPTURES = _add_column("captures", 1, "1 if it captures")
SHORTFALL = _add_column("shortfall", 20, "the best gain of any legal card, less this one's")
GREEDY_CHOICE = _add_column("greedy_choice", 1, "1 if `greedy` would choose it")
SELF_MATCHING = _add_column("self_matching", 1, "1 if the moving card is a 5, 10, J, Q or K")
IS_FIVE = _add_column("five", 1, "1 if the moving card is a 5")
ACE_OR_NINE = _add_column("ace_or_nine", 1, "1 if the moving card is an ace or a 9")
TABLE_COUNT = _add_column("table_count", 4, "how many cards the table holds afterwards")
TABLE_POINTS = _add_column("table_points", 30, "their points")
PLACES = _add_columns(
    ("RANK", "PLACE"),
    Column("count", 1.5, "how many cards of that rank are there"),
    Column("points", 20, "their points"),
    Column("best", 15, "the best one's points"),
)
HOLDINGS = _add_columns(
    ("RANK", "STYLE", "HOLDER"),
    Column("expected", 60, "100 × the cards of that rank expected there"),
    Column("expected_points", 20, "2 × their points"),
)
THREATS = _add_columns(
    ("STYLE", "OPPONENT"),
    Column("other_gain", 20, "2 × the expected total gain of its cards of other ranks"),
)
_SITUATION_START = len(COLUMNS)  # The columns from here on are the same in every row.
CHOOSING_TARGET = _add_column("choosing_target", 1, "1 if a card awaits its target")
TURN = _add_column("turn", 12, "turns completed")
HAND_COUNT = _add_column("hand_count", 3, "cards in hand")
LAST_CARDS = _add_column("last_two_cards", 1, "1 if the hand holds two cards or fewer")
ORDER = _add_columns(("ORDER",), Column("", 1, "1 if that is the seat's order"))
NO_POINTS = _add_columns(("PLAYER",), Column("no_points", 1, "1 if it has no points"))
RED_FIVES_LEFT = _add_column("red_fives_left", 2, "red fives that are in no pile")
UNSEEN_POINTS = _add_column("unseen_points_halved", 40, "half the points of the unseen cards")
SURPRISES = _add_columns(
    ("STYLE", "OPPONENT"),
    Column("surprises", 1, "cards that it has played and should not have held"),
)
WIDTH = len(COLUMNS)

_RANKS_DESCRIBED = len(_PREFIXES["RANK"])
_COLUMNS_PER_PLACE = 3
_COLUMNS_PER_HOLDER = 2
_PLACE_COLUMNS_PER_RANK = len(_PREFIXES["PLACE"]) * _COLUMNS_PER_PLACE
_HOLDING_COLUMNS_PER_RANK = ASSUMPTIONS * HOLDERS * _COLUMNS_PER_HOLDER
_THREAT_COLUMNS = ASSUMPTIONS * OPPONENTS

_PERCENT = 100  # Expected cards are counted in hundredths.
_HALVES = 2  # Expected points are counted in halves.
_STOCK_SCALE = 1 / 3  # The stock holds most of the unseen cards, so it is counted more coarsely.


@compiled(inline=True)
def _rounded(number: float) -> int:
    """The nearest value that a column can hold, to a number that is not negative."""
    return min(int(number + 0.5), LARGEST)


@compiled(inline=True)
def _write_place(cards: Cards, card: Card, aces: int, row: NDArray[np.int8], at: int) -> None:
    """Write the count, the points and the best points of those cards that have a card's rank."""
    suits = suits_held(cards, card)
    row[at] = count(suits)
    row[at + 1] = RANK_POINTS[aces, rank_of(card) - 1, suits]
    row[at + 2] = RANK_BEST_POINTS[aces, rank_of(card) - 1, suits]


@compiled(inline=True)
def _write_holdings(
    beliefs: Beliefs, card: Card, aces: int, row: NDArray[np.int8], at: int
) -> None:
    """Write how many cards of a card's rank each holder is expected to have, and their points."""
    first = first_of_rank(card)
    for assumption in range(ASSUMPTIONS):
        for holder in range(HOLDERS):
            expected_cards = np.float32(0)
            expected_points = np.float32(0)
            for suit in range(SUITS):
                chance = chance_of(beliefs, first + suit, assumption, holder)
                expected_cards += chance
                expected_points += chance * np.float32(POINTS[aces, first + suit])
            scale = _STOCK_SCALE if holder == STOCK else 1.0
            column = at + _COLUMNS_PER_HOLDER * (assumption * HOLDERS + holder)
            row[column] = _rounded(np.float64(expected_cards) * _PERCENT * scale)
            row[column + 1] = _rounded(np.float64(expected_points) * _HALVES * scale)


@compiled(inline=True)
def _add_threats(
    threats: NDArray[np.float32], deal: Deal, beliefs: Beliefs, cards: Cards, sign: int
) -> None:
    """Add or subtract what each opponent is expected to be able to gain with these cards."""
    for card in each(cards & beliefs.unseen):
        gain = np.float32(sign * gain_of(play_appeal(deal, deal.player, card)))
        for assumption in range(ASSUMPTIONS):
            for opponent in range(OPPONENTS):
                chance = chance_of(beliefs, card, assumption, opponent)
                threats[assumption * OPPONENTS + opponent] += gain * chance


@compiled
def _write_situation(deal: Deal, beliefs: Beliefs, row: NDArray[np.int8]) -> None:
    """Write the columns that are the same in every row."""
    seat = deal.player
    row[CHOOSING_TARGET] = deal.phase != PLAY
    row[TURN] = deal.turn
    row[HAND_COUNT] = count(deal.hands[seat])
    row[LAST_CARDS] = count(deal.hands[seat]) <= 2
    for index in range(MAX_PLAYERS):
        row[ORDER + index] = index == order_of(deal, seat)
        row[NO_POINTS + index] = 0
    taken = NO_CARDS
    for places in range(deal.players):
        other = seat_after(deal, seat, places)
        row[NO_POINTS + places] = has_no_points(deal, other)
        taken |= deal.piles[other]
    row[RED_FIVES_LEFT] = count(RED_FIVES & ~taken)
    row[UNSEEN_POINTS] = min(points_of(beliefs.unseen, deal.black_aces) // 2, LARGEST)
    for assumption in range(ASSUMPTIONS):
        for opponent in range(OPPONENTS):
            surprises = beliefs.surprises[assumption, opponent]
            row[SURPRISES + assumption * OPPONENTS + opponent] = count(surprises)


@compiled(inline=True)
def _table_after(deal: Deal, card: Card, action: Card) -> Cards:
    """The table once an action has moved this card. A play is taken to find its best target."""
    target = best_target(deal, deal.player, card) if deal.phase == PLAY else action
    is_unmatched = target == NO_CARD
    is_declined = target == card
    if is_unmatched or is_declined:
        return deal.table | only(card)
    return deal.table & ~haul(deal, card, target)


@compiled
def _write_move(
    deal: Deal, beliefs: Beliefs, action: Card, card: Card, row: NDArray[np.int8]
) -> None:
    """Write the columns that describe an action, the card that it moves, and what it leaves."""
    aces = deal.black_aces
    action_appeal = appeal(deal, action)
    table = _table_after(deal, card, action)
    row[CARD] = action + 1
    row[CARD_POINTS] = POINTS[aces, action]
    row[GAIN] = gain_of(action_appeal)
    row[CAPTURES] = action_appeal >= CAPTURE_APPEAL
    row[SELF_MATCHING] = MATCHES[card] == same_rank(card)
    row[IS_FIVE] = rank_of(card) == FIVE
    row[ACE_OR_NINE] = rank_of(card) == ACE or rank_of(card) == NINE
    row[TABLE_COUNT] = count(table)
    row[TABLE_POINTS] = min(points_of(table, aces), LARGEST)
    hand = deal.hands[deal.player] & ~only(card)
    peek = maybe(peeked(deal, deal.player))
    own_and_match = (card, FIRST_MATCH[card])  # A card of each of the two ranks.
    for index in range(_RANKS_DESCRIBED):
        of_rank = own_and_match[index]
        at = PLACES + index * _PLACE_COLUMNS_PER_RANK
        _write_place(hand, of_rank, aces, row, at)
        _write_place(table, of_rank, aces, row, at + _COLUMNS_PER_PLACE)
        _write_place(beliefs.unseen, of_rank, aces, row, at + 2 * _COLUMNS_PER_PLACE)
        _write_place(peek, of_rank, aces, row, at + 3 * _COLUMNS_PER_PLACE)
        _write_holdings(beliefs, of_rank, aces, row, HOLDINGS + index * _HOLDING_COLUMNS_PER_RANK)


@compiled
def write_features(deal: Deal, out: NDArray[np.int8]) -> int:
    """Write a row for each legal card, lowest first, into a flat array; return how many."""
    beliefs = scratch(1, BELIEFS)[0]
    infer(deal, deal.player, beliefs)
    return write_features_given(deal, beliefs, out)


@compiled
def write_features_given(deal: Deal, beliefs: Beliefs, out: NDArray[np.int8]) -> int:
    """As `write_features`, given the mover's beliefs."""
    # A row's threats leave out its own two ranks. So all are added up once, and each row subtracts.
    capturing = matching_any(deal.table)
    all_threats = scratch(_THREAT_COLUMNS, np.float32)
    threats = scratch(_THREAT_COLUMNS, np.float32)
    for index in range(_THREAT_COLUMNS):
        all_threats[index] = 0
    _add_threats(all_threats, deal, beliefs, capturing, sign=1)

    _write_situation(deal, beliefs, out)  # This is the first row's, which the others copy.
    greedy_choice = greediest(deal)
    best_gain = gain_of(appeal(deal, greedy_choice))
    rows = 0
    for action in each(legal_cards(deal)):
        row = out[rows * WIDTH :]
        for column in range(_SITUATION_START, WIDTH):
            row[column] = out[column]
        card = action if deal.phase == PLAY else deal.pending
        _write_move(deal, beliefs, action, card, row)
        row[SHORTFALL] = best_gain - row[GAIN]
        row[GREEDY_CHOICE] = action == greedy_choice
        for index in range(_THREAT_COLUMNS):
            threats[index] = all_threats[index]
        own_ranks = same_rank(card) | MATCHES[card]
        _add_threats(threats, deal, beliefs, capturing & own_ranks, sign=-1)
        for index in range(_THREAT_COLUMNS):
            row[THREATS + index] = _rounded(np.float64(threats[index]) * _HALVES)
        rows += 1
    return rows
