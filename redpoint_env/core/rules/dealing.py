"""The start of a deal: the draw for the lead, the shuffle, and the layouts that are redealt."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import count, lowest, scratch
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    DECK_SIZE,
    MATCHES,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    RED_CARDS,
    SCORING_CARDS,
    Cards,
    is_single,
    only,
    rank_of,
    same_rank,
    without_lowest,
)
from redpoint_env.core.rules.generator import below, shuffle
from redpoint_env.core.rules.state import (
    ANY_THREE,
    FOUR_ONLY,
    MOVES,
    NO_SWEEP,
    NOBODY,
    OPENING_TABLE,
    PLAY,
    STANDARD,
    TURNS,
    Deal,
    seat_after,
)

# Why a layout is dealt again.
PLAYABLE, FOUR_OF_A_RANK, THREE_OF_A_RANK, WORTHLESS_HAND = range(4)

# Places in a deck. The hands come first, with a card for each turn.
_TABLE_START = TURNS
_STOCK_START = _TABLE_START + OPENING_TABLE


@compiled
def draw_once(deal: Deal, contenders: int, drawn: NDArray[np.int8]) -> int:
    """Have each contender for the lead draw a card, and return those who drew the highest rank.

    Both are sets of seats, with a bit for each. `drawn` gets each contender's card, by seat.
    """
    undrawn = ALL_CARDS
    highest_rank = 0
    winners = 0
    for seat in range(deal.players):
        if contenders & (1 << seat):
            card = below(deal, DECK_SIZE)
            while not undrawn & only(card):
                card = below(deal, DECK_SIZE)
            undrawn ^= only(card)
            drawn[seat] = card
            if rank_of(card) > highest_rank:
                highest_rank = rank_of(card)
                winners = 0
            if rank_of(card) == highest_rank:
                winners |= 1 << seat
    return winners


@compiled
def draw_for_lead(deal: Deal) -> int:
    """Draw until one seat alone has the highest rank, and return that seat."""
    drawn = scratch(MAX_PLAYERS, np.int8)
    contenders = (1 << deal.players) - 1
    while not is_single(contenders):
        contenders = draw_once(deal, contenders, drawn)
    return lowest(contenders)


@compiled
def crowded_rank(table: Cards) -> Cards:
    """The three or four cards of one self-matching rank on an opening table, or else NO_CARDS."""
    # Any three of the four cards include one of the lowest two.
    for card in (lowest(table), lowest(without_lowest(table))):
        crowd = table & same_rank(card) & MATCHES[card]
        if count(crowd) >= 3:
            return crowd
    return NO_CARDS


@compiled
def open_table(deal: Deal, table: Cards) -> None:
    """Clear all play from a deal whose leader is set, and lay out its opening table."""
    for seat in range(MAX_PLAYERS):
        deal.piles[seat] = NO_CARDS
        deal.laid[seat] = NO_CARDS
    for turn in range(TURNS):
        deal.plays[turn] = NO_CARD
    for move in range(MOVES):
        deal.targets[move] = NO_CARD
    crowd = crowded_rank(table)
    deal.sweep = rank_of(lowest(crowd)) if crowd else NO_SWEEP
    deal.table = table
    deal.flipped = NO_CARDS
    deal.player = deal.leader
    deal.turn = 0
    deal.phase = PLAY
    deal.pending = NO_CARD
    deal.five_owner = NOBODY
    deal.viewer = NOBODY


@compiled
def lay_out(deal: Deal, deck: NDArray[np.int8], leader: int) -> None:
    """Deal a deck: the hands a card at a time from the leader, the table, then the stock."""
    deal.leader = leader
    deal.known_from = 0
    deal.taken_up = 0
    for order in range(deal.players):
        hand = NO_CARDS
        position = order
        while position < _TABLE_START:
            hand |= only(deck[position])
            position += deal.players
        deal.hands[seat_after(deal, leader, order)] = hand
    table = NO_CARDS
    for position in range(_TABLE_START, _STOCK_START):
        table |= only(deck[position])
    for turn in range(TURNS):
        deal.stock[turn] = deck[_STOCK_START + turn]
    open_table(deal, table)


@compiled(inline=True)
def is_worthless(deal: Deal, hand: Cards) -> bool:
    """Whether these rules redeal a starting hand for having no card worth points."""
    is_made_up = deal.known_from > 0
    if deal.redeal == FOUR_ONLY or is_made_up:
        return False
    return hand & SCORING_CARDS[deal.black_aces] == NO_CARDS


@compiled
def redeal_reason(deal: Deal) -> int:
    """Why a fresh layout must be dealt again, or PLAYABLE."""
    crowd = crowded_rank(deal.table)
    if count(crowd) == 4:
        return FOUR_OF_A_RANK
    if crowd and deal.redeal == ANY_THREE:
        return THREE_OF_A_RANK
    if count(crowd & RED_CARDS) == 2 and deal.redeal == STANDARD:
        return THREE_OF_A_RANK
    for seat in range(deal.players):
        if is_worthless(deal, deal.hands[seat]):
            return WORTHLESS_HAND
    return PLAYABLE


@compiled
def start_deal(deal: Deal, leader: int) -> None:
    """Start the next deal of this record's generator; with NOBODY, draw for the lead."""
    winner = draw_for_lead(deal)  # Always drawn, so that a seed's deck is the same for any leader.
    if leader == NOBODY:
        leader = winner
    deck = scratch(DECK_SIZE, np.int8)
    for card in range(DECK_SIZE):
        deck[card] = card
    while True:
        shuffle(deal, deck, 0, DECK_SIZE)
        lay_out(deal, deck, leader)
        if redeal_reason(deal) == PLAYABLE:
            return
