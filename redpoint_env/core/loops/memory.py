"""Which of a seat's positions an agent with a memory has yet to be shown.

A position's mark is a hash of all that led to it. A memory holds the mark of the last one that it
was shown. If a deal never passed through that, the memory is of another deal, or of an undone move.
"""

from typing import Any

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.records import Key, record_type
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules.cards import NO_CARD
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import Deal, first_real_moment, moment
from redpoint_env.core.rules.turn import act


class Memory:
    opening: Key  # A hash of what the seat saw as the deal began.
    shown: Key
    next: Key  # What `shown` becomes, once the agent has taken in the next position.


MEMORY = record_type(Memory)

# What `next_position` finds, as flags.
EARLIER = 1  # The position comes before the one that the deal is in.
AFRESH = 2  # The memory must be cleared first.
AGAIN = 4  # What must be cleared is of this very deal.


@compiled
def _go_past(deal: Deal, mark: Any, shown: Any, position: Deal) -> Any:
    """Replay to the mover's first real position after `shown`, and return its mark; or else 0."""
    rewind(deal, position)
    is_past = mark == shown
    while True:
        is_last = not is_behind(position, deal)
        mark = branch(mark ^ np.uint64(position.flipped), NO_CARD)
        is_real = moment(position) >= first_real_moment(deal)
        if is_last or (is_real and position.player == deal.player):
            if is_past:
                return mark
            is_past = mark == shown
        if is_last:
            return np.uint64(0)
        action = recorded_action(position, deal)
        mark = branch(mark, action)
        act(position, action)


@compiled
def next_position(
    deals: np.ndarray, dice: np.ndarray, row: int, memories: np.ndarray, slot: int, out: np.ndarray
) -> int:
    """Write into `out[0]` what a memory must be shown next, on its way to a row's position."""
    deal, memory, position, found = deals[row], memories[slot], out[0], 0
    rewind(deal, position)
    opening = branch(branch(position.table, position.hands[deal.player]), deal.leader)
    start = opening ^ dice[row]
    memory.next = _go_past(deal, start, memory.shown, position)
    if not memory.next:
        found = AFRESH | AGAIN * (memory.opening == opening)
        memory.opening, memory.shown = opening, start
        memory.next = _go_past(deal, start, start, position)
    return found | EARLIER * is_behind(position, deal)


@compiled
def next_positions(
    deals: np.ndarray,
    dice: np.ndarray,
    rows: np.ndarray,
    memories: np.ndarray,
    slots: np.ndarray,
    out: np.ndarray,
    found: np.ndarray,
) -> None:
    for index in range(len(rows)):
        found[index] = next_position(deals, dice, rows[index], memories, slots[index], out[index:])


@compiled
def note_shown(memories: np.ndarray, slot: int) -> None:
    memories[slot].shown = memories[slot].next
