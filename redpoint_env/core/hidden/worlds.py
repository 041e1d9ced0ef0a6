"""Worlds: whole deals drawn from those that agree with a view.

Usually a world is a shuffle of the unseen cards. But under compulsory capture a hand is known to
lack whole ranks, and shuffling until a world fits can take millions of tries. A search may also
want some cards to be likelier than others in a hand. Then each card has odds for each holder, and
a world's weight is the product of its cards' odds.

Such a world is drawn exactly, by dynamic programming. `count_ways` goes forward through the cards,
and adds up the weights of all the ways in which the first n of them can give the hands any given
numbers of cards. `draw_by_odds` then goes backward, and gives each card to a holder in proportion
to the weight of the ways that this leaves.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Array, record_type
from redpoint_env.core.hidden.knowledge import (
    OPPONENTS,
    is_behind,
    opponent_seat,
    recorded_action,
    rewind,
    unseen,
)
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARDS, matching_any, only
from redpoint_env.core.rules.dealing import is_worthless
from redpoint_env.core.rules.generator import Generator, fraction, shuffle
from redpoint_env.core.rules.state import (
    COMPULSORY,
    DEAL,
    LAST_TURN,
    NOBODY,
    OPENING_TABLE,
    PLAY,
    TURNS,
    Deal,
    flips_made,
    hand_size,
    knows_bottom,
)
from redpoint_env.core.rules.turn import act

_SMALLEST_STARTING_HAND = TURNS // MAX_PLAYERS
_MAX_UNSEEN = DECK_SIZE - OPENING_TABLE - _SMALLEST_STARTING_HAND
_MAX_STATES = (_SMALLEST_STARTING_HAND + 1) ** OPPONENTS  # Fewer players have fewer states.
_STATES_OF_ALL_OPPONENTS = OPPONENTS * _MAX_STATES
_MAX_TRIES = 10_000


class Sampler:
    """All that is worked out once for a view, so that many worlds can be drawn for it.

    A *state* says how many cards each opponent is still to be given. As one number, it is the sum
    of those counts, each times the opponent's stride.
    """

    size: int  # How many cards are unseen.
    needs: Annotated[Array, np.int64, OPPONENTS]  # How many cards each opponent holds.
    played: Annotated[Array, np.int64, OPPONENTS]  # The set of cards that each has played.
    strides: Annotated[Array, np.int64, OPPONENTS + 1]  # After the last, the number of states.
    odds: Annotated[Array, np.float32, (OPPONENTS, DECK_SIZE)]
    stock_odds: Annotated[Array, np.float32, DECK_SIZE]
    # By n and a state: the total weight of the ways to give out the first n cards in that state.
    ways: Annotated[Array, np.float32, (_MAX_UNSEEN + 1, _MAX_STATES)]
    cards: Annotated[Array, np.int8, _MAX_UNSEEN]  # The unseen cards, lowest first.
    weighted: bool  # Whether worlds are drawn by `ways`, and not by a shuffle.


SAMPLER = record_type(Sampler)


@compiled
def prepare_sampler(view: Deal, sampler: Sampler) -> None:
    """Set a sampler up for a view, so that every world that the rules allow is equally likely."""
    sampler.size = 0
    for card in each(unseen(view, view.viewer)):
        sampler.cards[sampler.size] = card
        sampler.stock_odds[card] = 1.0
        sampler.size += 1
    start = scratch(1, DEAL)[0]
    rewind(view, start)
    for opponent in range(view.players - 1):
        seat = opponent_seat(view, view.viewer, opponent)
        sampler.needs[opponent] = hand_size(view, seat)
        sampler.played[opponent] = start.hands[seat]  # A view knows no more of a starting hand.
        for card in range(DECK_SIZE):
            sampler.odds[opponent, card] = 1.0
    sampler.weighted = False
    if view.capture == COMPULSORY:
        _rule_out_missed_captures(view, start, sampler)
        count_ways(view, sampler)


@compiled
def _rule_out_missed_captures(view: Deal, replay: Deal, sampler: Sampler) -> None:
    """Give no odds to any card that an opponent would have had to capture with, and did not.

    `replay` comes as the view's start, and is played forward.
    """
    lacking = scratch(MAX_PLAYERS, np.int64)
    for seat in range(MAX_PLAYERS):
        lacking[seat] = NO_CARDS
    while is_behind(replay, view):
        action = recorded_action(replay, view)
        capturing = matching_any(replay.table)
        is_real_play = replay.phase == PLAY and replay.turn >= view.known_from
        if is_real_play and not capturing & only(action):
            lacking[replay.player] |= capturing
        act(replay, action)
    for opponent in range(view.players - 1):
        for card in each(lacking[opponent_seat(view, view.viewer, opponent)]):
            sampler.odds[opponent, card] = 0.0


@compiled
def count_ways(view: Deal, sampler: Sampler) -> None:
    """Fill in a sampler's `ways`, so that from now on its worlds follow its odds."""
    opponents = view.players - 1
    sampler.weighted = True
    strides = sampler.strides
    strides[0] = 1
    for opponent in range(opponents):
        strides[opponent + 1] = strides[opponent] * (sampler.needs[opponent] + 1)
    states = strides[opponents]

    # By opponent and state: whether they are still to be given a card. Looking that up spares the
    # innermost loop below a division.
    wants_card = scratch(_STATES_OF_ALL_OPPONENTS, np.bool_)
    for opponent in range(opponents):
        period = strides[opponent + 1]
        for start in range(0, states, period):
            for offset in range(period):
                wants_card[opponent * _MAX_STATES + start + offset] = offset >= strides[opponent]

    ways = sampler.ways
    for state in range(states):
        ways[0, state] = 0.0
    ways[0, 0] = 1.0  # With no cards, the only way is to give none.
    for index in range(sampler.size):
        card = sampler.cards[index]
        without_card = ways[index]
        with_card = ways[index + 1]
        odds = sampler.stock_odds[card]
        for state in range(states):
            with_card[state] = odds * without_card[state]
        for opponent in range(opponents):
            odds = sampler.odds[opponent, card]
            stride = strides[opponent]
            for state in range(stride, states):
                if wants_card[opponent * _MAX_STATES + state]:
                    with_card[state] += odds * without_card[state - stride]


@compiled
def draw_by_odds(
    view: Deal, sampler: Sampler, generator: Generator, cards: NDArray[np.int8]
) -> bool:
    """Draw an order of the unseen cards: each opponent's hand in turn, and then the stock.

    It returns False if the odds allow no way at all.
    """
    opponents = view.players - 1
    stock = opponents  # As a holder, the stock comes after them.
    still_needs = scratch(OPPONENTS, np.int64)
    next_place = scratch(MAX_PLAYERS, np.int64)  # Where in `cards` each holder's next one goes.
    next_place[0] = 0
    for opponent in range(opponents):
        still_needs[opponent] = sampler.needs[opponent]
        next_place[opponent + 1] = next_place[opponent] + still_needs[opponent]
    stock_start = next_place[stock]
    state = sampler.strides[opponents] - 1  # The last state, in which every hand needs all.
    if sampler.ways[sampler.size, state] == 0:
        return False

    for index in range(sampler.size - 1, -1, -1):
        card = sampler.cards[index]
        # The holder is the one whose weight takes the threshold below zero. If rounding leaves
        # some over, it is the last that has any weight, so that the rest can always be given out.
        threshold = fraction(generator) * sampler.ways[index + 1, state]
        holder = stock
        threshold -= sampler.stock_odds[card] * sampler.ways[index, state]
        for opponent in range(opponents):
            if threshold >= 0 and still_needs[opponent] > 0:
                ways_left = sampler.ways[index, state - sampler.strides[opponent]]
                weight = ways_left * sampler.odds[opponent, card]
                if weight > 0:
                    threshold -= weight
                    holder = opponent
        if holder != stock:
            still_needs[holder] -= 1
            state -= sampler.strides[holder]
        cards[next_place[holder]] = card
        next_place[holder] += 1
    shuffle(generator, cards, stock_start, sampler.size)
    return True


@compiled
def fill_world(view: Deal, sampler: Sampler, cards: NDArray[np.int8], world: Deal) -> bool:
    """Make a world by giving out the unseen cards in this order: to the hands, then the stock.

    It returns False if the rules would have dealt one of those hands again.
    """
    copy_record(view, world)
    world.viewer = NOBODY
    given = 0
    is_playable = True
    for opponent in range(view.players - 1):
        hand = NO_CARDS
        for _ in range(sampler.needs[opponent]):
            hand |= only(cards[given])
            given += 1
        world.hands[opponent_seat(view, view.viewer, opponent)] = hand
        if is_worthless(view, hand | sampler.played[opponent]):
            is_playable = False
    top_of_stock = flips_made(view)
    for index in range(sampler.size - given):
        world.stock[top_of_stock + index] = cards[given + index]
    return is_playable


@compiled
def sample_world(view: Deal, sampler: Sampler, generator: Generator, world: Deal) -> bool:
    """Draw a world. It returns False only for a view that no real deal could have shown."""
    cards = scratch(_MAX_UNSEEN, np.int8)
    for _ in range(_MAX_TRIES):
        if sampler.weighted:
            if not draw_by_odds(view, sampler, generator, cards):
                return False
        else:
            for index in range(sampler.size):
                cards[index] = sampler.cards[index]
            shuffle(generator, cards, 0, sampler.size)
        if fill_world(view, sampler, cards, world):
            return True
    return False


@compiled
def reshuffle_stock(deal: Deal, seat: int, generator: Generator) -> None:
    """Shuffle the part of the stock that this seat has not seen."""
    stop = LAST_TURN if knows_bottom(deal, seat) else TURNS
    shuffle(generator, deal.stock, flips_made(deal), stop)


@compiled
def discount_cards(view: Deal, sampler: Sampler, cards_of: NDArray[np.int64], odds: float) -> None:
    """Multiply each opponent's odds of holding their set in `cards_of`, and count ways again."""
    for opponent in range(view.players - 1):
        for card in each(cards_of[opponent]):
            sampler.odds[opponent, card] *= odds
    count_ways(view, sampler)
