"""Holdings: what one opponent knows now and the viewer does not.

That is their hand, and the stock's bottom card if they have peeked at it. A holding is one word.
Its low 52 bits are the set of all those cards, so that two holdings are quick to check for a shared
card. The bits above are the bottom card's number plus one, or zero.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.hidden.knowledge import OPPONENTS, opponent_seat, unseen
from redpoint_env.core.hidden.worlds import Sampler, count_ways, draw_by_odds
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    DECK_SIZE,
    NO_CARD,
    NO_CARDS,
    Card,
    Cards,
    maybe,
    only,
)
from redpoint_env.core.rules.generator import Generator, shuffle
from redpoint_env.core.rules.state import (
    LAST_TURN,
    NOBODY,
    Deal,
    flips_made,
    hand_size,
    knows_bottom,
)

Holding = int


@compiled(inline=True)
def holding_of(hand: Cards, bottom: Card) -> Holding:
    """The holding of a hand and a bottom card, which may be NO_CARD."""
    return hand | maybe(bottom) | ((bottom + 1) << DECK_SIZE)


@compiled(inline=True)
def bottom_in(holding: Holding) -> Card:
    """A holding's bottom card, or NO_CARD."""
    return (holding >> DECK_SIZE) - 1


@compiled(inline=True)
def hand_in(holding: Holding) -> Cards:
    return holding & ALL_CARDS & ~maybe(bottom_in(holding))


@compiled
def prepare_holdings(view: Deal, seat: int, odds: NDArray[np.float32], sampler: Sampler) -> float:
    """Make a prepared sampler draw one seat's hand alone, by the product of its cards' odds.

    It returns the sum of those products over all of the seat's holdings.
    """
    size = hand_size(view, seat)
    # The seat takes the place of the sampler's first opponent, and the others get no cards.
    for opponent in range(OPPONENTS):
        sampler.needs[opponent] = 0
    sampler.needs[0] = size
    for card in range(DECK_SIZE):
        sampler.odds[0, card] = odds[card]
    count_ways(view, sampler)
    sum_over_hands = float(sampler.ways[sampler.size, size])
    possible_bottoms = sampler.size - size if knows_bottom(view, seat) else 1
    return sum_over_hands * possible_bottoms


@compiled
def draw_holding(view: Deal, seat: int, sampler: Sampler, generator: Generator) -> Holding:
    """Draw a holding, from a sampler for which `prepare_holdings` returned more than 0."""
    cards = scratch(DECK_SIZE, np.int8)
    draw_by_odds(view, sampler, generator, cards)
    hand = NO_CARDS
    for index in range(sampler.needs[0]):
        hand |= only(cards[index])
    bottom = cards[sampler.size - 1] if knows_bottom(view, seat) else NO_CARD
    return holding_of(hand, bottom)


@compiled(inline=True)
def position_with(choice: Deal, holding: Holding, position: Deal) -> None:
    """Write the position of a past choice as its mover saw it, if this is their holding now.

    In `choice`, the mover's hand has only the cards that they have played since.
    """
    copy_record(choice, position)
    position.hands[choice.player] |= hand_in(holding)
    if bottom_in(holding) != NO_CARD:
        position.stock[LAST_TURN] = bottom_in(holding)


@compiled
def deal_holdings(
    view: Deal, holdings: NDArray[np.int64], generator: Generator, world: Deal
) -> None:
    """Make a world of a holding for each opponent, in playing order, and a shuffled stock."""
    copy_record(view, world)
    world.viewer = NOBODY
    remaining = unseen(view, view.viewer)
    for opponent in range(view.players - 1):
        holding = holdings[opponent]
        world.hands[opponent_seat(view, view.viewer, opponent)] = hand_in(holding)
        remaining &= ~holding
        if bottom_in(holding) != NO_CARD:
            world.stock[LAST_TURN] = bottom_in(holding)
    start = flips_made(view)
    stop = start
    for card in each(remaining):
        world.stock[stop] = card
        stop += 1
    shuffle(generator, world.stock, start, stop)
