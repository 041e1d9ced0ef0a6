"""Worlds: whole deals drawn from those that agree with a view.

Under compulsory capture a hand is known to lack whole ranks, and drawing until a world fits can
take millions of tries. So the ways to fill the hands are counted first, and a world is then
drawn a card at a time, each with its exact chance.
"""

from typing import Annotated, Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Array, record_type
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind, unseen
from redpoint_env.core.rules.cards import (
    DECK_SIZE,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    matching_any,
    only,
)
from redpoint_env.core.rules.dealing import is_worthless
from redpoint_env.core.rules.generator import fraction, shuffle
from redpoint_env.core.rules.state import (
    COMPULSORY,
    DEAL,
    NOBODY,
    OPENING_TABLE,
    PLAY,
    TURNS,
    Deal,
    flips_made,
    hand_size,
    peeked,
    seat_after,
)
from redpoint_env.core.rules.turn import act

OPPONENTS = MAX_PLAYERS - 1
_MAX_UNSEEN = DECK_SIZE - OPENING_TABLE - TURNS // MAX_PLAYERS
_MAX_NEEDS = (TURNS // MAX_PLAYERS + 1) ** OPPONENTS  # The cards that each hand still needs.
_ALL_NEEDS = OPPONENTS * _MAX_NEEDS
_MAX_TRIES = 10_000


class Sampler:
    """Opponents are indexed by how many places after the viewer they sit, less one."""

    size: int
    needs: Annotated[Array, np.int64, OPPONENTS]
    played: Annotated[Array, np.int64, OPPONENTS]
    strides: Annotated[Array, np.int64, OPPONENTS + 1]
    odds: Annotated[Array, np.float32, (OPPONENTS, DECK_SIZE)]  # Of each card, for a hand.
    stock_odds: Annotated[Array, np.float32, DECK_SIZE]
    ways: Annotated[Array, np.float32, (_MAX_UNSEEN + 1, _MAX_NEEDS)]
    cards: Annotated[Array, np.int8, _MAX_UNSEEN]
    weighted: bool


SAMPLER = record_type(Sampler)


@compiled
def prepare_sampler(view: Deal, sampler: Sampler) -> None:
    """Make every world that the rules allow equally likely."""
    sampler.size = 0
    for card in each(unseen(view, view.viewer)):
        sampler.cards[sampler.size] = card
        sampler.stock_odds[card] = 1.0
        sampler.size += 1
    replay, lacking = scratch(1, DEAL)[0], scratch(MAX_PLAYERS, np.int64)
    rewind(view, replay)
    for other in range(view.players - 1):
        seat = seat_after(view, view.viewer, other + 1)
        sampler.needs[other] = hand_size(view, seat)
        sampler.played[other] = replay.hands[seat]
        lacking[seat] = NO_CARDS
    while view.capture == COMPULSORY and is_behind(replay, view):
        action, matching = recorded_action(replay, view), matching_any(replay.table)
        is_evidence = replay.player != view.viewer and replay.turn >= view.known_from
        if is_evidence and replay.phase == PLAY and not matching & only(action):
            lacking[replay.player] |= matching
        act(replay, action)
    for other in range(view.players - 1):
        lacks = lacking[seat_after(view, view.viewer, other + 1)]
        for card in range(DECK_SIZE):
            sampler.odds[other, card] = 0.0 if lacks & only(card) else 1.0
    sampler.weighted = False
    if view.capture == COMPULSORY:
        count_ways(view, sampler)


@compiled
def count_ways(view: Deal, sampler: Sampler) -> None:
    """Make worlds follow `odds`: ways[n, needs] weighs the ways to fill `needs` from n cards."""
    opponents, ways, strides = view.players - 1, sampler.ways, sampler.strides
    sampler.weighted = True
    strides[0] = 1
    for other in range(opponents):
        strides[other + 1] = strides[other] * (sampler.needs[other] + 1)
    states = strides[opponents]
    wants = scratch(_ALL_NEEDS, np.float32)  # In place of a branch: 1 or 0.
    for needs in range(states):
        ways[0, needs] = needs == 0
    for other in range(opponents):
        for block in range(0, states, strides[other + 1]):
            for needs in range(strides[other + 1]):
                wants[other * _MAX_NEEDS + block + needs] = needs >= strides[other]
    for index in range(sampler.size):
        card, before, after = sampler.cards[index], ways[index], ways[index + 1]
        odds = sampler.stock_odds[card]
        for needs in range(states):
            after[needs] = odds * before[needs]
        for other in range(opponents):
            odds, stride = sampler.odds[other, card], strides[other]
            for needs in range(stride, states):
                after[needs] += odds * wants[other * _MAX_NEEDS + needs] * before[needs - stride]


@compiled
def draw_by_odds(view: Deal, sampler: Sampler, dice: Any, cards: np.ndarray) -> bool:
    """Order the unseen cards as each opponent's hand in turn, and then the stock."""
    opponents = view.players - 1
    left, place = scratch(OPPONENTS, np.int64), scratch(MAX_PLAYERS, np.int64)
    place[0] = 0
    for other in range(opponents):
        left[other] = sampler.needs[other]
        place[other + 1] = place[other] + left[other]
    stock, needs = place[opponents], sampler.strides[opponents] - 1
    if sampler.ways[sampler.size, needs] == 0:
        return False
    for index in range(sampler.size - 1, -1, -1):
        card, holder = sampler.cards[index], opponents
        # Only a holder with some way left is ever chosen, whatever the rounding.
        ticket = fraction(dice) * sampler.ways[index + 1, needs]
        ticket -= sampler.stock_odds[card] * sampler.ways[index, needs]
        for other in range(opponents):
            if ticket >= 0 and left[other] > 0:
                ways = sampler.ways[index, needs - sampler.strides[other]]
                if ways * sampler.odds[other, card] > 0:
                    ticket -= ways * sampler.odds[other, card]
                    holder = other
        if holder < opponents:
            left[holder] -= 1
            needs -= sampler.strides[holder]
        cards[place[holder]] = card
        place[holder] += 1
    shuffle(dice, cards, stock, sampler.size)
    return True


@compiled
def fill_world(view: Deal, sampler: Sampler, cards: np.ndarray, world: Deal) -> bool:
    """Give out the unseen cards in this order; say whether no hand would have been redealt."""
    copy_record(view, world)
    world.viewer = NOBODY
    position, playable = 0, True
    for other in range(view.players - 1):
        hand = NO_CARDS
        for _ in range(sampler.needs[other]):
            hand |= only(cards[position])
            position += 1
        world.hands[seat_after(view, view.viewer, other + 1)] = hand
        playable &= not is_worthless(view, hand | sampler.played[other])
    first = flips_made(view) - position
    for index in range(position, sampler.size):
        world.stock[first + index] = cards[index]
    return playable


@compiled
def sample_world(view: Deal, sampler: Sampler, dice: Any, world: Deal) -> bool:
    """Draw a world. It fails only for a view that no real deal could have shown."""
    cards = scratch(_MAX_UNSEEN, np.int8)
    for _ in range(_MAX_TRIES):
        if not sampler.weighted:
            for index in range(sampler.size):
                cards[index] = sampler.cards[index]
            shuffle(dice, cards, 0, sampler.size)
        elif not draw_by_odds(view, sampler, dice, cards):
            return False
        if fill_world(view, sampler, cards, world):
            return True
    return False


@compiled
def reshuffle_stock(deal: Deal, seat: int, dice: Any) -> None:
    """Shuffle the part of the stock that this seat has not seen."""
    shuffle(dice, deal.stock, flips_made(deal), TURNS - (peeked(deal, seat) != NO_CARD))


@compiled
def discount_cards(view: Deal, sampler: Sampler, cards_of: np.ndarray, odds: float) -> None:
    """Multiply the odds of each opponent holding a set of cards, and count the ways again."""
    for other in range(view.players - 1):
        for card in each(cards_of[other]):
            sampler.odds[other, card] *= odds
    count_ways(view, sampler)
