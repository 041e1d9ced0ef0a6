"""A policy with a network for each table. Its settings are their addresses, by `table_of`."""

import numpy as np

from redpoint_agents.kernels.guided import Tuning, read_table, search_by
from redpoint_agents.kernels.network import follow_network
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, scratch
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.rules.cards import MAX_PLAYERS, MIN_PLAYERS, Card
from redpoint_env.core.rules.settlement import has_no_points
from redpoint_env.core.rules.state import OPTIONAL, Deal

TABLES = 2 * (MAX_PLAYERS - MIN_PLAYERS + 1)
# These gained most within a millisecond. Early, the network errs least and rollouts cost most.
_EARLY = tuple(Tuning(first_turn, 48, True, 1.0, 0.25) for first_turn in (5, 3, 0))  # By players.
_LATE = Tuning(12, 48, True, 1.7, 0.6)
_BONUS = Tuning(12, 8, True, 2.0, 100.0, 6000.0)  # Where it is at stake, both are far less sure.


@compiled(inline=True)
def table_of(players: int, may_decline: bool) -> int:
    return 2 * (players - MIN_PLAYERS) + may_decline


@compiled(inline=True)
def _sit_down(view: Deal, workspace: Workspace) -> None:
    table = table_of(view.players, view.capture == OPTIONAL)
    workspace.settings = array_at(workspace.settings, TABLES, np.int64)[table]


@compiled
def follow_tables_network(view: Deal, workspace: Workspace) -> Card:
    _sit_down(view, workspace)
    return follow_network(view, workspace)


@compiled
def search_while_greedy(view: Deal, workspace: Workspace) -> Card:
    """Rollouts model no other opponent well enough, unless the seat's own bonus is at stake."""
    _sit_down(view, workspace)
    is_greedy = read_table(view, scratch(1, BELIEFS)[0]) == GREEDY
    if view.no_points_bonus and view.turn >= _BONUS.first_turn:
        for seat in range(view.players):
            if has_no_points(view, seat) and (is_greedy or seat == view.player):
                return search_by(view, workspace, _BONUS)
    if not is_greedy:
        return follow_network(view, workspace)
    is_late = view.turn >= _LATE.first_turn
    return search_by(view, workspace, _LATE if is_late else _EARLY[view.players - MIN_PLAYERS])
