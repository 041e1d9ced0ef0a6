"""Valuing cards in the last turns of a deal, where every possible world can be listed and solved.

Each order of the unseen cards is one world. A card's value is its mean score over those that the
rules allow, with every seat playing its best as if all cards were open.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.solver import EVERY_SEAT, UNLIMITED_LINES, add_solved_values
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import scratch
from redpoint_env.core.hidden.worlds import Sampler, fill_world
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import clear_values, divide_values, stay_stoppable
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.core.rules.state import DEAL, Deal, seat_after
from redpoint_env.core.rules.turn import legal_cards


@compiled
def _next_order(cards: NDArray[np.int8], size: int) -> None:
    """Make `cards[:size]` their next permutation in dictionary order, unless this is the last.

    It is Algorithm L of Knuth's The Art of Computer Programming, section 7.2.1.2.
    """
    # The pivot is the card before the falling run at the end.
    pivot = size - 2
    while pivot >= 0 and cards[pivot] > cards[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return
    # Swap it with the next larger card of that run, and then reverse the run.
    larger = size - 1
    while cards[larger] < cards[pivot]:
        larger -= 1
    cards[pivot], cards[larger] = cards[larger], cards[pivot]
    left = pivot + 1
    right = size - 1
    while left < right:
        cards[left], cards[right] = cards[right], cards[left]
        left += 1
        right -= 1


@compiled
def _hands_are_possible(view: Deal, sampler: Sampler, world: Deal) -> bool:
    """Whether no opponent in a world holds a card that their play has ruled out."""
    for other in range(view.players - 1):
        seat = seat_after(view, view.viewer, other + 1)
        for card in each(world.hands[seat]):
            if sampler.odds[other, card] == 0:
                return False
    return True


@compiled
def solve_endgame(view: Deal, sampler: Sampler, most_worlds: int, workspace: Workspace) -> bool:
    """Value each legal card over every world, unless there are too many. Say whether it did."""
    cards = scratch(DECK_SIZE, np.int8)
    orders = 1  # It grows to the factorial of the number of unseen cards.
    for index in range(sampler.size):
        cards[index] = sampler.cards[index]  # They come lowest first, which is the first order.
        orders *= index + 1
        if orders > most_worlds:
            return False

    world = scratch(1, DEAL)[0]
    worlds = 0
    clear_values(legal_cards(view), workspace)
    for order in range(orders):
        stay_stoppable(order)
        is_playable = fill_world(view, sampler, cards, world)
        if is_playable and _hands_are_possible(view, sampler, world):
            add_solved_values(world, EVERY_SEAT, UNLIMITED_LINES, workspace)
            worlds += 1
        _next_order(cards, sampler.size)
    divide_values(legal_cards(view), workspace, worlds)
    return True
