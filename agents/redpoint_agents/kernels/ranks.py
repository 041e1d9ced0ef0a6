"""A network's inputs from the raw cards: a row for each legal card, with the planes sorted by rank.

A *plane* is a set of cards in the observation, such as the hand or a seat's pile. For each, a row
has its cards and their points: in all, of the card's own rank, and of the rank that it matches.
Then come some facts of the card and of the moment. So a row knows which ranks match and what cards
are worth, and nothing of how to play. `RankNetwork` makes the same rows from an observation.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    FIRST_MATCH,
    MAX_PLAYERS,
    POINTS,
    RANK_POINTS,
    Card,
    Cards,
    maybe,
    points_of,
    rank_of,
    suits_held,
)
from redpoint_env.core.rules.state import PLAY, Deal, made_up, order_of, peeked, seat_or_empty_after
from redpoint_env.core.rules.turn import legal_cards

Row = NDArray[np.int8]  # It may run on past its own columns, into the next rows.

_HAND, _TABLE, _PENDING, _PEEK, _FLIPPED, _FIRST_LAID = range(6)
_FIRST_PILE = _FIRST_LAID + MAX_PLAYERS
PLANES = _FIRST_PILE + MAX_PLAYERS  # Those of the observation, but for the legal cards.
MOST_POINTS = 127  # A total stops here, to fit a byte.

# What each input is divided by.
TWO_RANKS_SCALES = (1, 10, 1, 10)
_PLANE_SCALES = (8, 50, *TWO_RANKS_SCALES)
_FACT_SCALES = (10, 20, 20, 1, 1, 1, 4, 2, 8, 1)  # In the order of `_write_facts`.
SCALES = _PLANE_SCALES * PLANES + _FACT_SCALES

TWO_RANKS_COLUMNS = len(TWO_RANKS_SCALES)
PLANE_COLUMNS = len(_PLANE_SCALES)
WIDTH = len(SCALES)


@compiled(inline=True)
def _rank_points(deal: Deal, cards: Cards, card: Card) -> int:
    """The points of those of some cards that have this card's rank."""
    return RANK_POINTS[deal.black_aces, rank_of(card) - 1, suits_held(cards, card)]


@compiled(inline=True)
def _list_planes(deal: Deal, planes: NDArray[np.int64]) -> None:
    seat = deal.player
    known = ~made_up(deal)  # A typed position does not say who laid or flipped its cards.
    planes[_HAND] = deal.hands[seat]
    planes[_TABLE] = deal.table
    planes[_PENDING] = maybe(deal.pending)
    planes[_PEEK] = maybe(peeked(deal, seat))
    planes[_FLIPPED] = deal.flipped & known
    for places in range(MAX_PLAYERS):
        other = seat_or_empty_after(deal, seat, places)
        planes[_FIRST_LAID + places] = deal.laid[other] & known
        planes[_FIRST_PILE + places] = deal.piles[other]


@compiled(inline=True)
def write_two_ranks(deal: Deal, cards: Cards, card: Card, row: Row, column: int) -> None:
    """Write how many of some cards have a card's rank, and their points; then those it matches."""
    match = FIRST_MATCH[card]
    row[column] = count(suits_held(cards, card))
    row[column + 1] = _rank_points(deal, cards, card)
    row[column + 2] = count(suits_held(cards, match))
    row[column + 3] = _rank_points(deal, cards, match)


@compiled(inline=True)
def write_plane(deal: Deal, cards: Cards, card: Card, row: Row, column: int) -> None:
    """Write a plane's count and points, and then `write_two_ranks` of it."""
    row[column] = count(cards)
    row[column + 1] = min(points_of(cards, deal.black_aces), MOST_POINTS)
    write_two_ranks(deal, cards, card, row, column + 2)


@compiled(inline=True)
def _write_facts(deal: Deal, card: Card, facts: Row) -> None:
    match = FIRST_MATCH[card]
    facts[0] = POINTS[deal.black_aces, card]
    facts[1] = _rank_points(deal, ALL_CARDS, card)
    facts[2] = _rank_points(deal, ALL_CARDS, match)
    facts[3] = rank_of(card) == rank_of(match)
    facts[4] = rank_of(card) == deal.sweep
    facts[5] = card == deal.pending
    facts[6] = deal.players
    facts[7] = order_of(deal, deal.player)
    facts[8] = deal.turn
    facts[9] = deal.phase != PLAY


@compiled
def write_ranks(deal: Deal, out: Row, row_width: int) -> int:
    """Write the mover's rows into a flat array, lowest card first, and return how many there are.

    A row starts every `row_width` columns. Any beyond WIDTH are left for the caller to fill.
    """
    planes = scratch(PLANES, np.int64)
    _list_planes(deal, planes)
    rows = 0
    for card in each(legal_cards(deal)):
        row = out[rows * row_width :]
        for plane in range(PLANES):
            write_plane(deal, planes[plane], card, row, PLANE_COLUMNS * plane)
        _write_facts(deal, card, row[PLANE_COLUMNS * PLANES :])
        rows += 1
    return rows
