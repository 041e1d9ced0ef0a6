"""The `pimc` bot: perfect-information Monte Carlo.

It draws worlds evenly, plays each legal card in every one, lets `greedy` finish the deal for all
seats, and takes the card with the best mean score. The cards share their worlds, which cancels most
of the luck. Once so few cards are unseen that it can solve every world, it does that instead.
"""

import numpy as np

from redpoint_agents.kernels.endgame import solve_endgame
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import array_at, scratch
from redpoint_env.core.hidden.worlds import SAMPLER, Sampler, prepare_sampler, sample_world
from redpoint_env.core.policies.playout import greedy_value
from redpoint_env.core.policies.signature import Workspace
from redpoint_env.core.policies.values import (
    best_valued,
    clear_values,
    divide_values,
    stay_stoppable,
)
from redpoint_env.core.rules.cards import Card
from redpoint_env.core.rules.state import DEAL, Deal
from redpoint_env.core.rules.turn import legal_cards


@compiled
def draw_world(view: Deal, sampler: Sampler, workspace: Workspace, world: Deal) -> None:
    """Write a search's next world into `world`. Ctrl-C may end the search here."""
    stay_stoppable(workspace.rng)
    if not sample_world(view, sampler, workspace, world):
        raise ValueError("no deal under these rules could have led to this position")


@compiled
def _average_rollouts(view: Deal, sampler: Sampler, worlds: int, workspace: Workspace) -> None:
    """Value each legal card by its mean score in so many worlds."""
    cards = legal_cards(view)
    world = scratch(1, DEAL)[0]
    clear_values(cards, workspace)
    for _ in range(worlds):
        draw_world(view, sampler, workspace, world)
        for card in each(cards):
            workspace.values[card] += greedy_value(world, card, world.player)
    divide_values(cards, workspace, worlds)


@compiled
def search_worlds(view: Deal, workspace: Workspace) -> Card:
    """The bot's policy. Its one setting is the number of worlds."""
    worlds = array_at(workspace.settings, 1, np.int64)[0]
    sampler = scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    if not solve_endgame(view, sampler, worlds, workspace):
        _average_rollouts(view, sampler, worlds, workspace)
    return best_valued(legal_cards(view), workspace)
