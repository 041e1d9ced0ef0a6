"""Deals that start from a chosen position: a whole deal as it is, or a view filled in afresh."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Records
from redpoint_env.core.encodings.rewards import carry_over
from redpoint_env.core.hidden.worlds import SAMPLER, prepare_sampler, sample_world
from redpoint_env.core.rules.generator import GENERATOR, below, branch
from redpoint_env.core.rules.state import NOBODY, Deals, moment

DRAWN = -1


@compiled
def start_from(
    starts: Deals, first: int, deals: Deals, rows: np.ndarray, reward: int, ledgers: Records
) -> None:
    """Replace the fresh deals in these rows by positions from `starts`.

    If `first` is DRAWN, each row draws its position evenly. Otherwise they take the positions in
    turn, and row 0 takes number `first`. All chance comes from the row's own generator.
    """
    sampler = scratch(1, SAMPLER)[0]
    generator = scratch(1, GENERATOR)[0]
    for index in range(len(rows)):
        row = rows[index]
        deal = deals[row]
        dealing_rng = deal.rng  # The row keeps it, so that its later deals do not change.
        generator.rng = branch(dealing_rng, 0)
        if first == DRAWN:
            start = starts[below(generator, len(starts))]
        else:
            start = starts[(first + row) % len(starts)]
        if start.viewer == NOBODY:
            copy_record(start, deal)
        else:
            prepare_sampler(start, sampler)
            if not sample_world(start, sampler, generator, deal):
                raise ValueError("no deal under these rules could have led to this position")
        deal.rng = dealing_rng
        deal.taken_up = moment(deal)
        carry_over(reward, ledgers, row)
