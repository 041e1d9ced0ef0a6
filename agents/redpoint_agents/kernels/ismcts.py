"""The `ismcts` bot: information-set Monte Carlo tree search, over the searcher's own decisions.

It is a variant of the search of Cowling, Powley and Whitehouse ("Information Set Monte Carlo Tree
Search", 2012). Each iteration draws a world, and tries every card that is still in the running:

1. Play the card, and let the opponents play greedily up to the searcher's next choice.
2. Find that choice's node, pick a card there by its upper confidence bound (UCB), and go on down.
3. Stop at a node that is new, or at the end of the deal. `greedy` plays out whatever is left.

Several flips lie between two choices, so no exact information set would be met twice. A node
therefore stands for all those with the same hand, and the same table cards that the hand matches.

Luck is cancelled at every level. All cards at the root are tried in the same worlds, and a deeper
node learns how much a card beats greedy's choice in the same world.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.endgame import solve_endgame
from redpoint_agents.kernels.pimc import draw_world
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, copy_record, count, scratch
from redpoint_env.compiler.records import Array, Key, record_type
from redpoint_env.core.greed import appeal, greediest
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler
from redpoint_env.core.policies.playout import greedy_value, play_out_by
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import best_valued, clear_values
from redpoint_env.core.rules.cards import (
    DECK_SIZE,
    NO_CARD,
    Card,
    Cards,
    is_single,
    matching_any,
    maybe,
    nth,
    only,
)
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, MOVES, OVER, Deal
from redpoint_env.core.rules.turn import act, legal_cards

# A card starts at a node as if it had had so many visits. In each, it trailed greedy's choice by a
# share of the points that it gives up at once, and by a penalty more.
_PRIOR_VISITS = 24.0
_PRIOR_SHARE = 0.5
_PRIOR_PENALTY = 2.0
_EXPLORATION = 12.0  # UCB's constant, in points.
_EXTRA_NODE_VISITS = 2.0  # So that the logarithm in UCB is above 0 from the first.
# Every so many iterations, the root drops the cards that trail the best by more than the margin
# over the square root of the iterations.
_PRUNING_INTERVAL = 32
_PRUNING_MARGIN = 50.0

# The tree is a hash table of nodes, with linear probing.
_NODES_AN_ITERATION = 4
_MAX_NODES = 1 << 18
_MAX_PROBES = 4
_UNUSED = 0  # The hash of a place that holds no node.
_NO_NODE = -1


class Node:
    """One of the searcher's later choices. Its arrays are by place among the legal cards."""

    choice_hash: Key
    visits: Annotated[Array, np.float32, MAX_LEGAL]
    gains: Annotated[Array, np.float32, MAX_LEGAL]  # Over greedy's choice, added up over visits.


NODE = record_type(Node)


@compiled(inline=True)
def _hash_of_choice(root_card: Card, deal: Deal) -> np.uint64:
    """A hash of all that tells one node from another. `branch` mixes two words into one."""
    hand = deal.hands[deal.player]
    matched_table = deal.table & matching_any(hand | maybe(deal.pending))
    root_and_phase = root_card * OVER + deal.phase  # A phase is less than OVER.
    mixed = branch(np.uint64(hand), matched_table)
    mixed = branch(mixed, legal_cards(deal))
    return branch(mixed, root_and_phase)


@compiled
def _find_or_add(tree: NDArray[np.void], root_card: Card, deal: Deal) -> int:
    """The index of this choice's node, or _NO_NODE. A new one is added, for its next visit."""
    choice_hash = _hash_of_choice(root_card, deal)
    first_index = np.int64(choice_hash >> np.uint64(1)) % len(tree)  # The shift keeps it positive.
    for probe in range(_MAX_PROBES):
        index = (first_index + probe) % len(tree)
        if tree[index].choice_hash == choice_hash:
            return int(index)
        if tree[index].choice_hash == _UNUSED:
            tree[index].choice_hash = choice_hash
            break
    return _NO_NODE


@compiled
def _select(node: Node, deal: Deal) -> tuple[int, int]:
    """Two places among the legal cards: that of the highest UCB, and that of the highest mean."""
    cards = legal_cards(deal)
    greedy = greediest(deal)
    node_visits = _EXTRA_NODE_VISITS
    for place in range(count(cards)):
        node_visits += node.visits[place]

    place_to_try = 0
    best_place = 0
    highest_bound = -np.inf
    highest_mean = -np.inf
    for place in range(count(cards)):
        card = nth(cards, place)
        if card == greedy:  # Gains are measured from it, so its own is known.
            mean = 0.0
            bound = 0.0
        else:
            visits = node.visits[place] + _PRIOR_VISITS
            prior = _PRIOR_SHARE * (appeal(deal, card) - appeal(deal, greedy)) - _PRIOR_PENALTY
            mean = (node.gains[place] + _PRIOR_VISITS * prior) / visits
            bound = mean + _EXPLORATION * np.sqrt(np.log(node_visits) / visits)
        if bound > highest_bound:
            place_to_try = place
            highest_bound = bound
        if mean > highest_mean:
            best_place = place
            highest_mean = mean
    return place_to_try, best_place


@compiled(inline=True)
def _greedy_until_choice(deal: Deal, seat: int) -> Card:
    """Greedy's card; or NO_CARD, which stops the play, where this seat has a choice."""
    if deal.player == seat and not is_single(legal_cards(deal)):
        return NO_CARD
    return greediest(deal)


_play_to_choice = play_out_by(_greedy_until_choice)


@compiled
def _simulate(tree: NDArray[np.void], world: Deal, root_card: Card) -> float:
    """Walk down the tree in one world, update its nodes, and return the root card's score."""
    seat = world.player
    deal = scratch(1, DEAL)[0]
    copy_record(world, deal)
    card = root_card
    line_score = greedy_value(world, root_card, seat)  # If `greedy` plays on after `card`.
    for _ in range(MOVES):
        act(deal, card)
        _play_to_choice(deal, seat)
        if deal.phase == OVER:
            break
        index = _find_or_add(tree, root_card, deal)
        if index == _NO_NODE:
            break
        node = tree[index]
        place, best_place = _select(node, deal)
        card = nth(legal_cards(deal), place)
        node.visits[place] += 1
        if card != greediest(deal):
            new_score = greedy_value(deal, card, seat)
            node.gains[place] += new_score - line_score
            if place != best_place:  # What is only explored is not held against the cards above it.
                break
            line_score = new_score
    return line_score


@compiled
def _prune(cards: Cards, iterations: int, lags: NDArray[np.float64], workspace: Workspace) -> Cards:
    """Those of these cards that are not clearly worse. `lags` gets how far each trails the best."""
    best_total = workspace.values[best_valued(cards, workspace)]
    kept = cards
    for card in each(cards):
        lags[card] = (best_total - workspace.values[card]) / iterations
        if lags[card] * np.sqrt(iterations) > _PRUNING_MARGIN:
            kept &= ~only(card)
    return kept


@compiled(allocates=True)
def search_tree(view: Deal, workspace: Workspace) -> Card:
    """The bot's policy. Its one setting is the most iterations."""
    most_iterations = array_at(workspace.settings, 1, np.int64)[0]
    legal = legal_cards(view)
    sampler = scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    if solve_endgame(view, sampler, most_iterations, workspace):
        return best_valued(legal, workspace)

    tree = np.zeros(min(_NODES_AN_ITERATION * most_iterations, _MAX_NODES), NODE)
    world = scratch(1, DEAL)[0]
    lags = scratch(DECK_SIZE, np.float64)
    clear_values(legal, workspace)  # During the search, they are each card's total score.
    running = legal
    iterations = 0
    is_decided = False
    while not is_decided:
        draw_world(view, sampler, workspace, world)
        for card in each(running):
            workspace.values[card] += _simulate(tree, world, card)
        iterations += 1
        is_last = iterations == most_iterations
        if is_last or iterations % _PRUNING_INTERVAL == 0:
            running = _prune(running, iterations, lags, workspace)
            is_decided = is_last or is_single(running)

    # A card that was dropped stays as far behind the best as it was then.
    best = best_valued(running, workspace)
    best_mean = workspace.values[best] / iterations
    for card in each(legal):
        workspace.values[card] = best_mean - lags[card]
    return best
