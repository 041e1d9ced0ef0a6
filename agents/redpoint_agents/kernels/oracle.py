"""The `oracle` bot, which cheats: its view is the whole deal.

It takes its opponents to be `greedy`, so it knows where each line of its own choices ends. It tries
those lines, up to a limit that its legal cards share evenly, and plays greedily beyond that.
"""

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
    """The bot's policy: the first card of its best line. Its one setting is the limit on lines."""
    lines = array_at(workspace.settings, 1, np.int64)[0]
    cards = legal_cards(view)
    clear_values(cards, workspace)
    add_solved_values(view, only_seat(view.player), lines // count(cards), workspace)
    return best_valued(cards, workspace)
