"""Self-play's inputs: the rows of `ranks.py`, and then what the history of the deal adds.

The raw planes do not say what lay on the table when an opponent played, and without that a network
cannot infer a hand. These rows say which cards each opponent has left there. They draw no
conclusion: what that means is for the network to learn.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels import ranks
from redpoint_agents.kernels.ranks import (
    PLANE_COLUMNS,
    TWO_RANKS_COLUMNS,
    Row,
    write_plane,
    write_ranks,
    write_two_ranks,
)
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import scratch
from redpoint_env.core.hidden.knowledge import OPPONENTS, recorded_action, rewind, unseen
from redpoint_env.core.rules.cards import (
    FIRST_MATCH,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    POINTS,
    RANK_BEST_POINTS,
    SCORING_CARDS,
    Card,
    Cards,
    only,
    points_of,
    rank_of,
    suits_held,
)
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import DEAL, Deal, play_move, seat_after, seats_after
from redpoint_env.core.rules.turn import act, haul, legal_cards

# Each opponent has two planes, of the cards that it left on the table with a play...
_LEFT_FOR_NOTHING = 0  # that won no points,
_LEFT_FOR_LESS = 1  # or that won less than the card is worth.
_PLANES_AN_OPPONENT = 2
_LEFT_PLANES = _PLANES_AN_OPPONENT * OPPONENTS

# Where each part of a row starts.
_LEFT = ranks.WIDTH
_UNSEEN = _LEFT + _LEFT_PLANES * TWO_RANKS_COLUMNS
_HAS_NO_POINTS = _UNSEEN + PLANE_COLUMNS  # A flag for each seat, from the mover's on.
_BEST_TARGET = _HAS_NO_POINTS + MAX_PLAYERS  # The most that a matching table card is worth.
_BEST_UNSEEN = _BEST_TARGET + 1  # The most that an unseen card of the same rank is worth.

# What each input is divided by.
SCALES = (
    *ranks.SCALES,
    *ranks.TWO_RANKS_SCALES * _LEFT_PLANES,
    *(16, 100, 2, 10, 2, 10),
    *(1,) * MAX_PLAYERS,
    *(10, 10),
)
WIDTH = len(SCALES)


@compiled(inline=True)
def _add_left_cards(before: Deal, deal: Deal, planes: NDArray[np.int64]) -> None:
    """Add to an opponent's two planes what it left, with its play from the position `before`."""
    target = deal.targets[play_move(before.turn)]
    taken = NO_CARDS if target == NO_CARD else haul(before, deal.plays[before.turn], target)
    won = points_of(taken, deal.black_aces)
    left = before.table & ~taken
    if won == 0:
        planes[_LEFT_FOR_NOTHING] |= left
    for card in each(left & SCORING_CARDS[deal.black_aces]):
        if POINTS[deal.black_aces, card] > won:
            planes[_LEFT_FOR_LESS] |= only(card)


@compiled
def _list_left_cards(deal: Deal, planes: NDArray[np.int64]) -> None:
    """Go through the deal's past again, and fill in each opponent's two planes."""
    for plane in range(_LEFT_PLANES):
        planes[plane] = NO_CARDS
    past = scratch(1, DEAL)[0]
    rewind(deal, past)
    for turn in range(deal.turn):
        opponent = seats_after(deal, deal.player, past.player) - 1
        if opponent >= 0 and turn >= deal.known_from:  # Earlier turns were made up.
            _add_left_cards(past, deal, planes[opponent * _PLANES_AN_OPPONENT :])
        while past.turn == turn:
            act(past, recorded_action(past, deal))


@compiled(inline=True)
def _best_points(deal: Deal, cards: Cards, card: Card) -> int:
    """The most that any of some cards with this card's rank is worth."""
    return RANK_BEST_POINTS[deal.black_aces, rank_of(card) - 1, suits_held(cards, card)]


@compiled
def write_history_rows(deal: Deal, out: Row) -> int:
    """Write the mover's rows into a flat array, lowest card first, and return how many."""
    left = scratch(_LEFT_PLANES, np.int64)
    _list_left_cards(deal, left)
    hidden = unseen(deal, deal.player)
    for index, card in enumerate(each(legal_cards(deal))):
        row = out[index * WIDTH :]
        for plane in range(_LEFT_PLANES):
            write_two_ranks(deal, left[plane], card, row, _LEFT + plane * TWO_RANKS_COLUMNS)
        write_plane(deal, hidden, card, row, _UNSEEN)
        for places in range(MAX_PLAYERS):
            row[_HAS_NO_POINTS + places] = 0
        for places in range(deal.players):
            seat = seat_after(deal, deal.player, places)
            row[_HAS_NO_POINTS + places] = has_no_points(deal, seat)
        row[_BEST_TARGET] = _best_points(deal, deal.table, FIRST_MATCH[card])
        row[_BEST_UNSEEN] = _best_points(deal, hidden, card)
    return write_ranks(deal, out, WIDTH)
