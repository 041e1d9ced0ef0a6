"""The start of a deal: the draw for the lead, the shuffle, and the layouts that are redealt."""

import numpy as np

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


@compiled
def draw_round(deal: Deal, contenders: int, drawn: np.ndarray) -> int:
    """Each contender (a bit for each seat) draws a card; return those who drew the highest."""
    left, highest, winners = ALL_CARDS, 0, 0
    for seat in range(deal.players):
        if contenders >> seat & 1:
            card = below(deal, DECK_SIZE)
            while not left & only(card):
                card = below(deal, DECK_SIZE)
            left ^= only(card)
            drawn[seat] = card
            if rank_of(card) > highest:
                highest, winners = rank_of(card), 0
            if rank_of(card) == highest:
                winners |= 1 << seat
    return winners


@compiled
def draw_for_lead(deal: Deal) -> int:
    drawn = scratch(MAX_PLAYERS, np.int8)
    contenders = (1 << deal.players) - 1
    while not is_single(contenders):
        contenders = draw_round(deal, contenders, drawn)
    return lowest(contenders)


@compiled
def crowded_rank(table: Cards) -> Cards:
    """The three or four cards of one self-matching rank on an opening table, if there are."""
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
def lay_out(deal: Deal, deck: np.ndarray, leader: int) -> None:
    """Deal a deck: the hands a card at a time from the leader, the table, then the stock."""
    deal.leader = leader
    deal.known_from = deal.taken_up = 0
    for order in range(deal.players):
        hand, position = NO_CARDS, order
        while position < TURNS:
            hand |= only(deck[position])
            position += deal.players
        deal.hands[seat_after(deal, leader, order)] = hand
    table = NO_CARDS
    for position in range(TURNS, TURNS + OPENING_TABLE):
        table |= only(deck[position])
    for turn in range(TURNS):
        deal.stock[turn] = deck[TURNS + OPENING_TABLE + turn]
    open_table(deal, table)


@compiled(inline=True)
def is_worthless(deal: Deal, hand: Cards) -> bool:
    """Whether these rules redeal such a starting hand. One that was made up is not judged."""
    is_judged = deal.redeal != FOUR_ONLY and not deal.known_from
    return is_judged and not hand & SCORING_CARDS[deal.black_aces]


@compiled
def redeal_reason(deal: Deal) -> int:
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
    drawn = draw_for_lead(deal)  # Always drawn, so that a seed's deck is the same for any leader.
    deck = scratch(DECK_SIZE, np.int8)
    for card in range(DECK_SIZE):
        deck[card] = card
    while True:
        shuffle(deal, deck, 0, DECK_SIZE)
        lay_out(deal, deck, drawn if leader == NOBODY else leader)
        if redeal_reason(deal) == PLAYABLE:
            return
