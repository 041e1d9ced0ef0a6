"""Solving a deal whose cards are all known, and with that the last turns of any deal."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, copy_record, count, lowest, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.hidden.worlds import Sampler, fill_world
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import (
    best_valued,
    clear_values,
    divide_values,
    stay_stoppable,
)
from redpoint_env.core.rules.cards import DECK_SIZE, MAX_PLAYERS, NO_CARD, Card, without_lowest
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, MOVES, OVER, TURNS, Deal, seat_after
from redpoint_env.core.rules.turn import act, legal_cards

EVERY_SEAT = (1 << MAX_PLAYERS) - 1
_UNLIMITED = 1 << 62
_MAX_DEPTH = TURNS + MOVES + 1
_MAX_SCORES = _MAX_DEPTH * MAX_PLAYERS


@compiled(inline=True)
def _greedy_unless_thinking(deal: Deal, thinkers: int, room: int) -> Card:
    thinks = thinkers >> deal.player & 1 and 1 < count(legal_cards(deal)) <= room
    return NO_CARD if thinks else greediest(deal)


_play_to_branch = play_out_by(_greedy_unless_thinking)


@compiled
def solve(start: Deal, seat: int, thinkers: int, lines: int) -> float:
    """A seat's score when the `thinkers` (a bit for each seat) make their own best choices.

    The others play greedily, and so does everyone once the choices so far multiply to more than
    `lines`. The stack is explicit because Numba cannot cache a recursive function.
    """
    deals, best = scratch(_MAX_DEPTH, DEAL), scratch(_MAX_SCORES, np.float64)
    untried, room = scratch(_MAX_DEPTH, np.int64), scratch(_MAX_DEPTH, np.int64)
    copy_record(start, deals[0])
    depth, room[0], ticket = 0, lines, start.table ^ start.hands[seat] << 11
    while True:
        ticket += 1
        stay_stoppable(ticket)
        deal = deals[depth]
        _play_to_branch(deal, thinkers, room[depth])
        untried[depth] = legal_cards(deal)
        for other in range(deal.players):
            ended = deal.phase == OVER
            best[depth * MAX_PLAYERS + other] = score(deal, other) if ended else -np.inf
        while not untried[depth]:
            if depth == 0:
                return best[seat]
            depth -= 1
            here, below = best[depth * MAX_PLAYERS :], best[(depth + 1) * MAX_PLAYERS :]
            if below[deals[depth].player] > here[deals[depth].player]:
                for other in range(deal.players):
                    here[other] = below[other]
        copy_record(deals[depth], deals[depth + 1])
        act(deals[depth + 1], lowest(untried[depth]))
        untried[depth] = without_lowest(untried[depth])
        room[depth + 1] = room[depth] // count(legal_cards(deals[depth]))
        depth += 1


@compiled
def add_solved_values(world: Deal, thinkers: int, lines: int, workspace: Workspace) -> None:
    after = scratch(1, DEAL)[0]
    for card in each(legal_cards(world)):
        copy_record(world, after)
        act(after, card)
        workspace.values[card] += solve(after, world.player, thinkers, lines)


@compiled
def see_everything(view: Deal, workspace: Workspace) -> Card:
    """The oracle, whose view is the whole deal: its best line of play if the others are greedy."""
    cards, lines = legal_cards(view), array_at(workspace.settings, 1, np.int64)[0]
    clear_values(cards, workspace)
    add_solved_values(view, 1 << view.player, lines // count(cards), workspace)
    return best_valued(cards, workspace)


@compiled
def _next_order(cards: np.ndarray, size: int) -> bool:
    """Step to the next permutation in dictionary order, unless this is the last."""
    pivot = size - 2
    while pivot >= 0 and cards[pivot] > cards[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    larger = size - 1
    while cards[larger] < cards[pivot]:
        larger -= 1
    cards[pivot], cards[larger] = cards[larger], cards[pivot]
    for step in range(1, (size - pivot + 1) // 2):
        cards[pivot + step], cards[size - step] = cards[size - step], cards[pivot + step]
    return True


@compiled
def _may_be_held(view: Deal, sampler: Sampler, world: Deal) -> bool:
    for other in range(view.players - 1):
        for card in each(world.hands[seat_after(view, view.viewer, other + 1)]):
            if sampler.odds[other, card] == 0:
                return False
    return True


@compiled
def solve_ending(view: Deal, sampler: Sampler, budget: int, workspace: Workspace) -> bool:
    """Value each card over every possible world, each solved, if `budget` worlds cover them all."""
    orders, cards = 1, scratch(DECK_SIZE, np.int8)
    for index in range(sampler.size):
        orders *= index + 1
        cards[index] = sampler.cards[index]
        if orders > budget:
            return False
    world, worlds = scratch(1, DEAL)[0], 0
    clear_values(legal_cards(view), workspace)
    for order in range(orders):
        stay_stoppable(order)
        if fill_world(view, sampler, cards, world) and _may_be_held(view, sampler, world):
            add_solved_values(world, EVERY_SEAT, _UNLIMITED, workspace)
            worlds += 1
        _next_order(cards, sampler.size)
    divide_values(legal_cards(view), workspace, worlds)
    return True
