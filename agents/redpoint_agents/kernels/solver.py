"""Solving a deal whose cards are all known, by a depth-first search of its lines of play.

Some seats search, and the others play greedily. At each choice of a searching seat, every legal
card is tried, and that seat takes the one after which its own score is highest. The scores of all
seats are passed up from that card. This is the max^n algorithm (Luckhardt and Irani, "An
Algorithmic Solution of N-Person Games", 1986), which with two players is minimax.

A limit on lines keeps the search small. Each choice shares its limit evenly between its cards, and
a choice with more cards than its limit is made greedily.
"""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import copy_record, count, lowest, scratch
from redpoint_env.core.greed import greediest
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import stay_stoppable
from redpoint_env.core.rules.cards import MAX_PLAYERS, NO_CARD, NO_CARDS, Card, without_lowest
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, MOVES, OVER, TURNS, Deal
from redpoint_env.core.rules.turn import act, legal_cards

Seats = int  # A set of seats, with a bit for each.

EVERY_SEAT = (1 << MAX_PLAYERS) - 1
UNLIMITED_LINES = 1 << 62
_MAX_DEPTH = TURNS + MOVES + 1  # A card for each turn, a target for each move, and the end.
_MAX_SCORES = _MAX_DEPTH * MAX_PLAYERS


@compiled(inline=True)
def only_seat(seat: int) -> Seats:
    """The set of one seat."""
    return 1 << seat


@compiled(inline=True)
def _greedy_until_choice(deal: Deal, searchers: Seats, lines: int) -> Card:
    """Greedy's card; or NO_CARD, which stops the play, at a choice that is to be searched."""
    if searchers & only_seat(deal.player) and 1 < count(legal_cards(deal)) <= lines:
        return NO_CARD
    return greediest(deal)


_play_to_choice = play_out_by(_greedy_until_choice)


@compiled(inline=True)
def _start_scores(deal: Deal, scores: NDArray[np.float64]) -> None:
    """Write each seat's score if the deal is over, and otherwise one that any line will beat."""
    for seat in range(deal.players):
        scores[seat] = score(deal, seat) if deal.phase == OVER else -np.inf


@compiled(inline=True)
def _keep_if_better(choice: Deal, found: NDArray[np.float64], best: NDArray[np.float64]) -> None:
    """Make the scores of a line the best so far, if the seat that chooses prefers them."""
    if found[choice.player] > best[choice.player]:
        for seat in range(choice.players):
            best[seat] = found[seat]


@compiled(inline=True)
def _first_step_number(deal: Deal, seat: int) -> int:
    """Any number that differs from deal to deal.

    `stay_stoppable` looks for Ctrl-C only at rare numbers, which short searches would never reach
    if they all counted their steps from 0.
    """
    return deal.table ^ (deal.hands[seat] << 11)


@compiled
def solve(start: Deal, seat: int, searchers: Seats, lines: int) -> float:
    """A seat's score when the `searchers` make their own best choices, within so many lines."""
    # Numba cannot cache a recursive function, so these four are its stack, each by depth.
    deals = scratch(_MAX_DEPTH, DEAL)
    untried = scratch(_MAX_DEPTH, np.int64)
    line_limits = scratch(_MAX_DEPTH, np.int64)
    best_scores = scratch(_MAX_SCORES, np.float64)  # MAX_PLAYERS of them at each depth.

    copy_record(start, deals[0])
    line_limits[0] = lines
    depth = 0
    step_number = _first_step_number(start, seat)
    while True:
        step_number += 1
        stay_stoppable(step_number)

        # Play on to the next choice, or to the end, where no card is legal.
        _play_to_choice(deals[depth], searchers, line_limits[depth])
        untried[depth] = legal_cards(deals[depth])
        _start_scores(deals[depth], best_scores[depth * MAX_PLAYERS :])

        # Pass the scores up, as far as a choice that has a card left to try.
        while untried[depth] == NO_CARDS:
            if depth == 0:
                return best_scores[seat]
            found = best_scores[depth * MAX_PLAYERS :]
            depth -= 1
            _keep_if_better(deals[depth], found, best_scores[depth * MAX_PLAYERS :])

        # Go down by that card.
        copy_record(deals[depth], deals[depth + 1])
        act(deals[depth + 1], lowest(untried[depth]))
        untried[depth] = without_lowest(untried[depth])
        line_limits[depth + 1] = line_limits[depth] // count(legal_cards(deals[depth]))
        depth += 1


@compiled
def add_solved_values(world: Deal, searchers: Seats, lines: int, workspace: Workspace) -> None:
    """Add to each legal card's value the mover's score after it, solved within so many lines."""
    after = scratch(1, DEAL)[0]
    for card in each(legal_cards(world)):
        copy_record(world, after)
        act(after, card)
        workspace.values[card] += solve(after, world.player, searchers, lines)
