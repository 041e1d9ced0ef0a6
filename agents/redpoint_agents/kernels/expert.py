"""The policies of `expert`, which has a network for each kind of table.

A kind of table is a number of players, with or without optional capture. The settings of both
policies are the networks' addresses, in the order of `network_index`.
"""

import numpy as np

from redpoint_agents.kernels.guided import Tuning, assumption_from, search_by
from redpoint_agents.kernels.network import follow_network
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, scratch
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY, infer
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.rules.cards import MAX_PLAYERS, MIN_PLAYERS, Card
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import OPTIONAL, Deal

_NETWORK_COUNT = 2 * (MAX_PLAYERS - MIN_PLAYERS + 1)

# These tunings gained the most within a millisecond a move.
# Early in a deal the network errs least, and rollouts cost most. There is one for each table size.
_EARLY_FIRST_TURNS = (5, 3, 0)  # With two, three and four players.
_EARLY = tuple(
    Tuning(
        first_turn=first_turn,
        batch_worlds=48,
        corrects_targets=True,
        clear_errors=1.0,
        network_variance=0.25,
    )
    for first_turn in _EARLY_FIRST_TURNS
)
_LATE = Tuning(
    first_turn=12, batch_worlds=48, corrects_targets=True, clear_errors=1.7, network_variance=0.6
)
# Where the no-points bonus is at stake, the network and the rollouts are both far less sure.
_BONUS = Tuning(
    first_turn=12,
    batch_worlds=8,
    corrects_targets=True,
    clear_errors=2.0,
    network_variance=100.0,
    world_variance=6000.0,
)


@compiled(inline=True)
def network_index(players: int, may_decline: bool) -> int:
    """The networks come in pairs, by players. The second of a pair is for optional capture."""
    first_of_pair = 2 * (players - MIN_PLAYERS)
    return first_of_pair + 1 if may_decline else first_of_pair


@compiled(inline=True)
def _select_network(view: Deal, workspace: Workspace) -> None:
    """Point the workspace's settings at the network for this table."""
    addresses = array_at(workspace.settings, _NETWORK_COUNT, np.int64)
    workspace.settings = addresses[network_index(view.players, view.capture == OPTIONAL)]


@compiled(inline=True)
def _anyone_has_no_points(view: Deal) -> bool:
    for seat in range(view.players):  # noqa: SIM110 (compiled code has no generators)
        if has_no_points(view, seat):
            return True
    return False


@compiled
def follow_network_for_table(view: Deal, workspace: Workspace) -> Card:
    """The policy without a search."""
    _select_network(view, workspace)
    return follow_network(view, workspace)


@compiled
def search_where_it_helps(view: Deal, workspace: Workspace) -> Card:
    """The policy with a search, which it makes only where rollouts improve on the network.

    They do while every opponent has played as `greedy` would, since they model no other opponent
    well enough. They also do, against anyone, once the seat's own no-points bonus is at stake.
    """
    _select_network(view, workspace)
    beliefs = scratch(1, BELIEFS)[0]
    infer(view, view.viewer, beliefs)
    bonus_matters = view.no_points_bonus != 0 and view.turn >= _BONUS.first_turn

    if bonus_matters and has_no_points(view, view.player):
        return search_by(view, workspace, beliefs, _BONUS)
    if assumption_from(view, beliefs) != GREEDY:
        return follow_network(view, workspace)
    if bonus_matters and _anyone_has_no_points(view):
        return search_by(view, workspace, beliefs, _BONUS)
    if view.turn >= _LATE.first_turn:
        return search_by(view, workspace, beliefs, _LATE)
    return search_by(view, workspace, beliefs, _EARLY[view.players - MIN_PLAYERS])
