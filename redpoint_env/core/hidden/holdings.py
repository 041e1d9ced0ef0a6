"""Holdings: what one opponent knows now and the viewer does not.

That is their hand, and the bottom card if they have the peek. A holding is one word: the set of all
those cards, and above it the bottom card's number plus one.
"""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.hidden.knowledge import unseen
from redpoint_env.core.hidden.worlds import OPPONENTS, Sampler, count_ways, draw_by_odds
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
from redpoint_env.core.rules.generator import shuffle
from redpoint_env.core.rules.state import (
    LAST_TURN,
    NOBODY,
    TURNS,
    Deal,
    flips_made,
    hand_size,
    order_of,
    seat_after,
)

Holding = int


@compiled(inline=True)
def holding_of(hand: Cards, bottom: Card) -> Holding:
    return hand | maybe(bottom) | (bottom + 1) << DECK_SIZE


@compiled(inline=True)
def bottom_in(holding: Holding) -> Card:
    return (holding >> DECK_SIZE) - 1


@compiled(inline=True)
def hand_in(holding: Holding) -> Cards:
    return holding & ALL_CARDS & ~maybe(bottom_in(holding))


@compiled(inline=True)
def knows_bottom(deal: Deal, seat: int) -> bool:
    """Whether a seat has seen the bottom card, and that card is still in the stock."""
    is_last = order_of(deal, seat) == deal.players - 1
    return deal.peek != 0 and is_last and flips_made(deal) < TURNS


@compiled
def prepare_holdings(view: Deal, seat: int, odds: np.ndarray, sampler: Sampler) -> float:
    """Make a prepared sampler draw one seat's hand alone, by the product of its cards' odds.

    It returns the sum of those products over all of the seat's holdings.
    """
    size = hand_size(view, seat)
    for other in range(OPPONENTS):
        sampler.needs[other] = 0
    sampler.needs[0] = size
    for card in range(DECK_SIZE):
        sampler.odds[0, card] = odds[card]
    count_ways(view, sampler)
    bottoms = sampler.size - size if knows_bottom(view, seat) else 1
    return float(sampler.ways[sampler.size, size]) * bottoms


@compiled
def draw_holding(view: Deal, seat: int, sampler: Sampler, dice: Any) -> Holding:
    """Draw from a sampler for which `prepare_holdings` found some holding."""
    cards = scratch(DECK_SIZE, np.int8)
    draw_by_odds(view, sampler, dice, cards)
    hand = NO_CARDS
    for index in range(sampler.needs[0]):
        hand |= only(cards[index])
    bottom = cards[sampler.size - 1] if knows_bottom(view, seat) else NO_CARD
    return holding_of(hand, bottom)


@compiled(inline=True)
def pose(choice: Deal, holding: Holding, position: Deal) -> None:
    """Write the position of a past choice as its mover saw it, had they this holding now."""
    copy_record(choice, position)
    position.hands[choice.player] |= hand_in(holding)
    if bottom_in(holding) != NO_CARD:
        position.stock[LAST_TURN] = bottom_in(holding)


@compiled
def deal_holdings(view: Deal, holdings: np.ndarray, dice: Any, world: Deal) -> None:
    """Make a world of a holding for each opponent, in playing order, and a shuffled stock."""
    copy_record(view, world)
    world.viewer = NOBODY
    left = unseen(view, view.viewer)
    for other in range(view.players - 1):
        holding = holdings[other]
        world.hands[seat_after(view, view.viewer, other + 1)] = hand_in(holding)
        left &= ~holding
        if bottom_in(holding) != NO_CARD:
            world.stock[LAST_TURN] = bottom_in(holding)
    end = flips_made(view)
    for card in each(left):
        world.stock[end] = card
        end += 1
    shuffle(dice, world.stock, flips_made(view), end)
