"""A row for each legal card that says no more than the raw planes do, sorted by rank.

It knows which ranks match and what cards are worth, and nothing of how to play. `RankNetwork`
makes the same rows from an observation.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.core.rules.cards import (
    ALL_SUITS,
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
from redpoint_env.core.rules.state import PLAY, Deal, made_up, order_of, peeked, seat_after
from redpoint_env.core.rules.turn import legal_cards

PLANES = 5 + 2 * MAX_PLAYERS  # Those of the observation, but for the legal cards.
MOST_POINTS = 127  # A total stops here, to fit a byte.
# What an input is divided by. Each plane has its cards and their points: in all, of the card's own
# rank, and of the rank that it matches. Then come the card and the moment.
SCALES = (8, 50, 1, 10, 1, 10) * PLANES + (10, 20, 20, 1, 1, 1) + (4, 2, 8, 1)
WIDTH = len(SCALES)


@compiled(inline=True)
def _rank_points(deal: Deal, card: Card, suits: int) -> int:
    return RANK_POINTS[deal.black_aces, rank_of(card) - 1, suits]


@compiled(inline=True)
def _list_planes(deal: Deal, planes: np.ndarray) -> None:
    seat, known = deal.player, ~made_up(deal)
    planes[0], planes[1], planes[2] = deal.hands[seat], deal.table, maybe(deal.pending)
    planes[3], planes[4] = maybe(peeked(deal, seat)), deal.flipped & known
    for places in range(MAX_PLAYERS):
        other = seat_after(deal, seat, places) if places < deal.players else places
        planes[5 + places] = deal.laid[other] & known
        planes[5 + MAX_PLAYERS + places] = deal.piles[other]


@compiled(inline=True)
def _write_rank(deal: Deal, cards: Cards, card: Card, row: np.ndarray, at: int) -> None:
    suits = suits_held(cards, card)
    row[at], row[at + 1] = count(suits), _rank_points(deal, card, suits)


@compiled
def write_ranks(deal: Deal, out: np.ndarray) -> int:
    """Write the mover's rows into a flat int8 array, lowest card first, and count them."""
    planes, rows = scratch(PLANES, np.int64), 0
    _list_planes(deal, planes)
    for card in each(legal_cards(deal)):
        row, match = out[rows * WIDTH :], FIRST_MATCH[card]
        for plane in range(PLANES):
            cards, at = planes[plane], 6 * plane
            row[at], row[at + 1] = count(cards), min(points_of(cards, deal.black_aces), MOST_POINTS)
            _write_rank(deal, cards, card, row, at + 2)
            _write_rank(deal, cards, match, row, at + 4)
        row = row[6 * PLANES :]
        row[0] = POINTS[deal.black_aces, card]
        row[1], row[2] = _rank_points(deal, card, ALL_SUITS), _rank_points(deal, match, ALL_SUITS)
        row[3], row[4] = rank_of(card) == rank_of(match), rank_of(card) == deal.sweep
        row[5] = card == deal.pending
        row[6], row[7], row[8] = deal.players, order_of(deal, deal.player), deal.turn
        row[9] = deal.phase != PLAY
        rows += 1
    return rows
