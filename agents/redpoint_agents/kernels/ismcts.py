"""Information-set Monte Carlo tree search, over the searcher's own decisions.

Each iteration samples a world and walks the tree in it, with greedy opponents. Four flips lie
between two decisions, so no exact information set would be met twice: a node stands for all those
with the same hand and the same table cards within its reach.

Luck is cancelled at every level. All cards at the root are tried in the same worlds, and a deeper
node learns how much a card beats greedy's choice in the same world.
"""

from typing import Annotated

import numpy as np

from redpoint_agents.kernels.pimc import draw_world
from redpoint_agents.kernels.solver import solve_ending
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

# A card starts as if it had this many visits, and had lost what it gives up at once and this more.
PRIOR_VISITS, PRIOR_DOUBT = 24.0, 2.0
EXPLORATION = 12.0  # In points, as UCB's constant.
# Every so many iterations the root drops the cards that trail the best by this / sqrt(iterations).
PRUNING_INTERVAL, PRUNING_MARGIN = 32, 50.0

_MAX_NODES = 1 << 18
_PROBES = 4
_NO_NODE = -1


class Node:
    key: Key
    visits: Annotated[Array, np.float32, MAX_LEGAL]
    gains: Annotated[Array, np.float32, MAX_LEGAL]


NODE = record_type(Node)


@compiled
def _find_or_add(tree: np.ndarray, root_card: Card, deal: Deal) -> int:
    """The node of this decision. A new one is added, and used from its next visit."""
    hand = deal.hands[deal.player]
    reach = deal.table & matching_any(hand | maybe(deal.pending))
    key = branch(branch(branch(hand, reach), legal_cards(deal)), root_card * OVER + deal.phase)
    for probe in range(_PROBES):
        index = (np.int64(key >> np.uint64(1)) % len(tree) + probe) % len(tree)
        if tree[index].key == key:
            return int(index)
        if tree[index].key == 0:
            tree[index].key = key
            break
    return _NO_NODE


@compiled
def _select(node: Node, deal: Deal) -> tuple[int, int]:
    """Among the legal cards, the places of the one to try by UCB and of the best so far."""
    cards, greedy, total = legal_cards(deal), greediest(deal), 2.0
    for place in range(count(cards)):
        total += node.visits[place]
    tried, best, highest_bound, highest_mean = 0, 0, -np.inf, -np.inf
    for place in range(count(cards)):
        card, visits = nth(cards, place), node.visits[place] + PRIOR_VISITS
        mean = bound = 0.0  # Greedy's choice is the yardstick, so its own gain is known.
        if card != greedy:
            prior = (appeal(deal, card) - appeal(deal, greedy)) / 2 - PRIOR_DOUBT
            mean = (node.gains[place] + PRIOR_VISITS * prior) / visits
            bound = mean + EXPLORATION * np.sqrt(np.log(total) / visits)
        if bound > highest_bound:
            tried, highest_bound = place, bound
        if mean > highest_mean:
            best, highest_mean = place, mean
    return tried, best


@compiled(inline=True)
def _greedy_unless_choosing(deal: Deal, seat: int) -> Card:
    return NO_CARD if deal.player == seat and not is_single(legal_cards(deal)) else greediest(deal)


_play_to_choice = play_out_by(_greedy_unless_choosing)


@compiled
def _simulate(tree: np.ndarray, world: Deal, root_card: Card) -> float:
    """Walk down the tree in one world, learn from it, and return the root card's score."""
    deal, seat = scratch(1, DEAL)[0], world.player
    copy_record(world, deal)
    card, result = root_card, greedy_value(world, root_card, seat)
    for _ in range(MOVES):
        act(deal, card)
        _play_to_choice(deal, seat)
        index = _NO_NODE if deal.phase == OVER else _find_or_add(tree, root_card, deal)
        if index == _NO_NODE:
            break
        tried, best = _select(tree[index], deal)
        card = nth(legal_cards(deal), tried)
        tree[index].visits[tried] += 1
        if card != greediest(deal):
            outcome = greedy_value(deal, card, seat)
            tree[index].gains[tried] += outcome - result
            if tried != best:  # What is only explored is not held against the cards above it.
                break
            result = outcome
    return result


@compiled
def _prune(live: Cards, iterations: int, lag: np.ndarray, workspace: Workspace) -> Cards:
    """Drop the cards that are clearly worse, noting how far each trailed."""
    best = workspace.values[best_valued(live, workspace)]
    for card in each(live):
        lag[card] = (best - workspace.values[card]) / iterations
        if lag[card] * np.sqrt(iterations) > PRUNING_MARGIN:
            live ^= only(card)
    return live


@compiled(allocates=True)
def search_tree(view: Deal, workspace: Workspace) -> Card:
    budget, sampler = array_at(workspace.settings, 1, np.int64)[0], scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    legal = live = legal_cards(view)
    if solve_ending(view, sampler, budget, workspace):
        return best_valued(legal, workspace)
    tree = np.zeros(min(4 * budget, _MAX_NODES), NODE)
    world, lag = scratch(1, DEAL)[0], scratch(DECK_SIZE, np.float64)
    clear_values(legal, workspace)
    done, best = 0, NO_CARD
    while best == NO_CARD:
        draw_world(view, sampler, workspace, world)
        for card in each(live):
            workspace.values[card] += _simulate(tree, world, card)
        done += 1
        if done % PRUNING_INTERVAL == 0 or done == budget:
            live = _prune(live, done, lag, workspace)
            if done == budget or is_single(live):
                best = best_valued(live, workspace)
    value = workspace.values[best] / done
    for card in each(legal):
        workspace.values[card] = value - lag[card]
    return best
