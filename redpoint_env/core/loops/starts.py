"""Deals that start from a chosen position: a whole deal as it is, or a view filled in afresh."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.encodings.rewards import carry_over
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler, sample_world
from redpoint_env.core.policies.signature import WORKSPACE
from redpoint_env.core.rules.generator import below, branch
from redpoint_env.core.rules.state import NOBODY, moment

DRAWN = -1


@compiled
def start_from(
    starts: np.ndarray,
    first: int,
    deals: np.ndarray,
    rows: np.ndarray,
    reward: int,
    ledgers: np.ndarray,
) -> None:
    """Replace the fresh deals in these rows, by chance that each row's generator gives.

    The positions are DRAWN evenly, or else taken in turn from number `first`.
    """
    sampler, dice = scratch(1, SAMPLER)[0], scratch(1, WORKSPACE)[0]
    for row in rows:
        deal = deals[row]
        stream, dice.rng = deal.rng, branch(deal.rng, 0)
        start = starts[below(dice, len(starts)) if first == DRAWN else (first + row) % len(starts)]
        if start.viewer == NOBODY:
            copy_record(start, deal)
        else:
            prepare_sampler(start, sampler)
            if not sample_world(start, sampler, dice, deal):
                raise ValueError("no deal under these rules could have led to this position")
        deal.rng, deal.taken_up = stream, moment(deal)
        carry_over(reward, ledgers, row)
