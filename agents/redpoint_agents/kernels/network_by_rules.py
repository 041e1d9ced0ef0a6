"""A policy with a network for each table. Its settings are their addresses, by `table_of`."""

import numpy as np

from redpoint_agents.kernels.guided import FIRST_TURN_FOR_TWO, read_table, search_guided
from redpoint_agents.kernels.network import follow_network
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, scratch
from redpoint_env.core.hidden.beliefs import BELIEFS, GREEDY
from redpoint_env.core.policies.signature import Mind
from redpoint_env.core.rules.cards import MAX_PLAYERS, MIN_PLAYERS, Card
from redpoint_env.core.rules.state import OPTIONAL, Deal

TABLES = 2 * (MAX_PLAYERS - MIN_PLAYERS + 1)


@compiled(inline=True)
def table_of(players: int, may_decline: bool) -> int:
    return 2 * (players - MIN_PLAYERS) + may_decline


@compiled(inline=True)
def _sit_down(view: Deal, mind: Mind) -> None:
    table = table_of(view.players, view.capture == OPTIONAL)
    mind.settings = array_at(mind.settings, TABLES, np.int64)[table]


@compiled
def follow_tables_network(view: Deal, mind: Mind) -> Card:
    _sit_down(view, mind)
    return follow_network(view, mind)


@compiled
def search_while_greedy(view: Deal, mind: Mind) -> Card:
    """Rollouts model no other opponent well enough to be worth their time."""
    _sit_down(view, mind)
    is_too_early = view.players == MIN_PLAYERS and view.turn < FIRST_TURN_FOR_TWO
    if is_too_early or read_table(view, scratch(1, BELIEFS)[0]) != GREEDY:
        return follow_network(view, mind)
    return search_guided(view, mind)
