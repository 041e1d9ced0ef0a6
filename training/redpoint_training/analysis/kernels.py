"""The start of paired rollouts: every card tried in the same worlds."""

import numpy as np

from redpoint_agents.kernels.opponent_styles import weigh_hands
from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler, sample_world
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import DEAL
from redpoint_env.core.rules.turn import act


@compiled
def try_cards(
    views: np.ndarray,
    cards: np.ndarray,
    key: np.uint64,
    first: int,
    reads: bool,
    deals: np.ndarray,
    dice: np.ndarray,
) -> int:
    """Fill `deals` with worlds numbered from `first`, a row for each legal card taken in each.

    The rows of a world share their `dice`, so chance in the later play is paired too.
    If it `reads` the play so far, it weighs the hands by that, and returns the `thinkers`.
    """
    sampler, holder = scratch(1, SAMPLER)[0], scratch(1, DEAL)[0]
    world = scratch(1, DEAL)[0]
    prepare_sampler(views[0], sampler)
    shown = weigh_hands(views[0], sampler) if reads else 0
    for number in range(len(deals) // len(cards)):
        holder.rng = branch(key, first + number)
        if not sample_world(views[0], sampler, holder, world):
            raise ValueError("no deal under these rules could have led to this position")
        for place in range(len(cards)):
            row = number * len(cards) + place
            copy_record(world, deals[row])
            act(deals[row], cards[place])
            dice[row] = branch(holder.rng, 0)
    return shown
