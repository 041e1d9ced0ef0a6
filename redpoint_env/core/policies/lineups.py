"""Drawing a deal's line-up from a mix, and seating it.

A line-up has an entry for each seat, as `signature.py` describes. A mix comes as two arrays:
`choices` has a row of agents, in playing order, for each line-up that may be drawn, and `shares`
has the running totals of their chances.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import scratch
from redpoint_env.compiler.records import Key
from redpoint_env.core.policies.signature import CALLER
from redpoint_env.core.rules.generator import GENERATOR, fraction
from redpoint_env.core.rules.state import Deal, seat_after


@compiled
def caller_seat(lineup: np.ndarray) -> int:
    """The seat that a line-up leaves to the environment's caller. There must be one."""
    seat = 0
    while lineup[seat] > CALLER:
        seat += 1
    return seat


@compiled
def draw_from_mix(rng_key: Key, shares: np.ndarray) -> int:
    """Draw the number of one of a mix's choices."""
    generator = scratch(1, GENERATOR)[0]
    generator.rng = rng_key
    uniform = fraction(generator)
    choice = 0
    while choice < len(shares) - 1 and uniform >= shares[choice]:
        choice += 1
    return choice


@compiled
def seat_opponents(
    deal: Deal, lineup: np.ndarray, rng_key: Key, seat: int, choices: np.ndarray, shares: np.ndarray
) -> None:
    """Fill a line-up with agents drawn from a mix, starting at this seat.

    If the mix has one agent fewer than the deal has players, the caller takes that first seat.
    """
    choice = draw_from_mix(rng_key, shares)
    callers = deal.players - choices.shape[1]
    lineup[seat] = CALLER
    for places in range(callers, deal.players):
        lineup[seat_after(deal, seat, places)] = choices[choice, places - callers]
