"""Which of a seat's positions an agent with a memory has yet to be shown.

Such an agent must see each of its seat's positions once, in order. But it may be asked about any
position: after an undone move, in another deal, or after some of its moves were made for it.

So each position has a hash of all that led to it, and a `Memory` holds the hash of the last one
that the agent was shown. Replaying the deal finds that position, and the seat's next is the one to
show. If the deal never passed through it, the agent must forget, and start from the beginning.
"""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.records import Key, Records, record_type
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules.generator import Keys, branch
from redpoint_env.core.rules.state import Deal, Deals, first_real_moment, moment
from redpoint_env.core.rules.turn import act


class Memory:
    """How far one copy of an agent has got in a deal, as hashes."""

    opening: Key  # Of what the seat saw as the deal began.
    shown: Key  # Of the last position that the agent was shown.
    next: Key  # What `shown` becomes, once the agent has taken in the next position.


MEMORY = record_type(Memory)

# What `next_position` finds, as flags.
EARLIER = 1  # The position comes before the one that the deal is in.
AFRESH = 2  # The memory must be cleared first.
AGAIN = 4  # What must be cleared is of this very deal.

_NOT_FOUND = np.uint64(0)
_FLIPS_STREAM = -1  # For hashing the flipped cards in. An action's stream is its card.


@compiled
def _find_next(deal: Deal, start_hash: Key, shown_hash: Key, position: Deal) -> Key:
    """Replay into `position` the mover's first real position after the one that was shown.

    It returns that position's hash, or _NOT_FOUND if the deal has no such position.
    """
    rewind(deal, position)
    position_hash = start_hash
    is_past_shown = position_hash == shown_hash
    while True:
        position_hash = branch(position_hash ^ np.uint64(position.flipped), _FLIPS_STREAM)
        is_present = not is_behind(position, deal)
        is_real = moment(position) >= first_real_moment(deal)
        is_for_agent = is_present or (is_real and position.player == deal.player)
        if is_for_agent:
            if is_past_shown:
                return position_hash
            is_past_shown = position_hash == shown_hash
        if is_present:
            return _NOT_FOUND
        action = recorded_action(position, deal)
        position_hash = branch(position_hash, action)
        act(position, action)


@compiled
def next_position(
    deals: Deals, rng_keys: Keys, row: int, memories: Records, slot: int, out: Deals
) -> int:
    """Write into `out[0]` what `memories[slot]` must be shown next, to reach a row's position.

    It returns those of the flags that apply.
    """
    deal = deals[row]
    memory = memories[slot]
    position = out[0]
    rewind(deal, position)
    opening = branch(branch(position.table, position.hands[deal.player]), deal.leader)
    start_hash = opening ^ rng_keys[row]
    flags = 0
    memory.next = _find_next(deal, start_hash, memory.shown, position)
    if memory.next == _NOT_FOUND:
        flags |= AFRESH
        if memory.opening == opening:
            flags |= AGAIN
        memory.opening = opening
        memory.shown = start_hash
        memory.next = _find_next(deal, start_hash, memory.shown, position)
    if is_behind(position, deal):
        flags |= EARLIER
    return flags


@compiled
def next_positions(
    deals: Deals,
    rng_keys: Keys,
    rows: np.ndarray,
    memories: Records,
    slots: np.ndarray,
    out: Deals,
    found: np.ndarray,
) -> None:
    """Call `next_position` for each of these rows and its slot. `found` gets the flags."""
    for index in range(len(rows)):
        row = rows[index]
        found[index] = next_position(deals, rng_keys, row, memories, slots[index], out[index:])


@compiled
def mark_shown(memories: Records, slot: int) -> None:
    """Record that the agent has taken in what `next_position` last wrote for it."""
    memories[slot].shown = memories[slot].next
