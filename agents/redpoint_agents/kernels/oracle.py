"""The `oracle` bot, which cheats: its view is the whole deal."""

import numpy as np

from redpoint_agents.kernels.solver import add_solved_values, only_seat
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import array_at, count
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import best_valued, clear_values
from redpoint_env.core.rules.cards import Card
from redpoint_env.core.rules.state import Deal
from redpoint_env.core.rules.turn import legal_cards


@compiled
def see_everything(view: Deal, workspace: Workspace) -> Card:
    """The first card of its best line against greedy opponents. Its setting is the most lines."""
    lines = array_at(workspace.settings, 1, np.int64)[0]
    cards = legal_cards(view)
    clear_values(cards, workspace)
    add_solved_values(view, only_seat(view.player), lines // count(cards), workspace)
    return best_valued(cards, workspace)
