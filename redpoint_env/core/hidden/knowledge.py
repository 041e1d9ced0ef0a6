"""What a seat may know of a deal, and how to replay the deal's public history.

A replay goes like this, and works for a view as well as for a whole deal:

    rewind(deal, replay)
    while is_behind(replay, deal):
        act(replay, recorded_action(replay, deal))
"""

from typing import Protocol

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record
from redpoint_env.compiler.records import Array
from redpoint_env.core.rules.cards import (
    ALL_CARDS,
    MAX_PLAYERS,
    NO_CARD,
    NO_CARDS,
    Card,
    Cards,
    maybe,
    only,
)
from redpoint_env.core.rules.dealing import open_table
from redpoint_env.core.rules.state import (
    FLIP_TARGET,
    LAST_TURN,
    PLAY,
    TURNS,
    Deal,
    face_up,
    flip_move,
    flips_made,
    peeked,
    play_move,
    plays_made,
    seat_after,
)

# The most that a seat can have. They are numbered from 0, in playing order after that seat.
OPPONENTS = MAX_PLAYERS - 1


class Moves(Protocol):
    """Any record that has these two fields of a deal."""

    plays: Array
    targets: Array


@compiled(inline=True)
def opponent_seat(deal: Deal, seat: int, opponent: int) -> int:
    """Where one of a seat's opponents sits."""
    return seat_after(deal, seat, opponent + 1)


@compiled
def conceal(deal: Deal, seat: int, view: Deal) -> None:
    """Copy a deal into `view` without the other hands, the stock and the generator."""
    copy_record(deal, view)
    view.viewer = seat
    view.rng = np.uint64(0)
    view.taken_up = 0
    for other in range(MAX_PLAYERS):
        view.hands[other] = deal.hands[other] if other == seat else NO_CARDS
    flips = flips_made(deal)
    for turn in range(TURNS):
        view.stock[turn] = deal.stock[turn] if turn < flips else NO_CARD
    bottom = peeked(deal, seat)
    if bottom != NO_CARD:
        view.stock[LAST_TURN] = bottom


@compiled
def unseen(deal: Deal, seat: int) -> Cards:
    """The cards that, for all this seat knows, are in another hand or the stock."""
    seen = face_up(deal) | deal.hands[seat] | maybe(peeked(deal, seat))
    return ALL_CARDS & ~seen


@compiled
def rewind(deal: Deal, start: Deal) -> None:
    """Write into `start` the deal before its first play. Of a view, what is known of it."""
    copy_record(deal, start)
    # The opening table is all that is face up, and was neither flipped nor played.
    table = face_up(deal) & ~deal.flipped
    seat = deal.leader
    for turn in range(plays_made(deal)):
        played = only(deal.plays[turn])
        start.hands[seat] |= played
        table ^= played
        seat = seat_after(deal, seat, 1)
    open_table(start, table)


@compiled(inline=True)
def is_behind(replay: Deal, deal: Deal) -> bool:
    """Whether a replay that began at `rewind` has yet to reach the deal's position."""
    return replay.turn < deal.turn or (replay.turn == deal.turn and replay.phase < deal.phase)


@compiled(inline=True)
def recorded_action(replay: Deal, deal: Moves) -> Card:
    """The action that the deal took where its replay now stands."""
    if replay.phase == PLAY:
        return deal.plays[replay.turn]
    move = flip_move(replay.turn) if replay.phase == FLIP_TARGET else play_move(replay.turn)
    target = deal.targets[move]
    if target == NO_CARD:  # The capture was declined, by naming the card itself.
        return replay.pending
    return target
