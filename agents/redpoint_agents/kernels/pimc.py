"""Perfect-information Monte Carlo: try every card in the same sampled worlds."""

import numpy as np

from redpoint_agents.kernels.solver import solve_ending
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
from redpoint_env.core.rules.cards import Card, Cards
from redpoint_env.core.rules.state import DEAL, Deal
from redpoint_env.core.rules.turn import legal_cards


@compiled
def draw_world(view: Deal, sampler: Sampler, workspace: Workspace, world: Deal) -> None:
    stay_stoppable(workspace.rng)
    if not sample_world(view, sampler, workspace, world):
        raise ValueError("no deal under these rules could have led to this position")


@compiled
def average_rollouts(
    view: Deal, sampler: Sampler, cards: Cards, worlds: int, workspace: Workspace
) -> None:
    """Value these cards by their mean rollout. Sharing the worlds cancels most of the luck."""
    world = scratch(1, DEAL)[0]
    clear_values(cards, workspace)
    for _ in range(worlds):
        draw_world(view, sampler, workspace, world)
        for card in each(cards):
            workspace.values[card] += greedy_value(world, card, world.player)
    divide_values(cards, workspace, worlds)


@compiled
def search_worlds(view: Deal, workspace: Workspace) -> Card:
    worlds, sampler = array_at(workspace.settings, 1, np.int64)[0], scratch(1, SAMPLER)[0]
    prepare_sampler(view, sampler)
    if not solve_ending(view, sampler, worlds, workspace):
        average_rollouts(view, sampler, legal_cards(view), worlds, workspace)
    return best_valued(legal_cards(view), workspace)
