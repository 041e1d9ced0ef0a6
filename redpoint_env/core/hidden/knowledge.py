"""What a seat may know of a deal, and the way back through its public history."""

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record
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
    flips_made,
    peeked,
    plays_made,
    seat_after,
)


@compiled
def conceal(deal: Deal, seat: int, view: Deal) -> None:
    """Copy a deal into `view` without the other hands, the stock and the generator."""
    copy_record(deal, view)
    view.viewer = seat
    view.rng = view.taken_up = 0
    for other in range(MAX_PLAYERS):
        view.hands[other] = deal.hands[other] if other == seat else NO_CARDS
    flips = flips_made(deal)
    for turn in range(TURNS):
        view.stock[turn] = deal.stock[turn] if turn < flips else NO_CARD
    if peeked(deal, seat) != NO_CARD:
        view.stock[LAST_TURN] = peeked(deal, seat)


@compiled
def unseen(deal: Deal, seat: int) -> Cards:
    """The cards that, for all this seat knows, are in another hand or the stock."""
    return ALL_CARDS & ~(face_up(deal) | deal.hands[seat] | maybe(peeked(deal, seat)))


@compiled
def rewind(deal: Deal, start: Deal) -> None:
    """Write into `start` the deal before its first play. Of a view, what is known of it."""
    copy_record(deal, start)
    table, seat = face_up(deal) & ~deal.flipped, deal.leader
    for turn in range(plays_made(deal)):
        start.hands[seat] |= only(deal.plays[turn])
        table ^= only(deal.plays[turn])
        seat = seat_after(deal, seat, 1)
    open_table(start, table)


@compiled(inline=True)
def is_behind(replay: Deal, deal: Deal) -> bool:
    """Whether a replay that began at `rewind` has yet to reach the deal's position."""
    return replay.turn < deal.turn or (replay.turn == deal.turn and replay.phase < deal.phase)


@compiled(inline=True)
def recorded_action(replay: Deal, deal: Deal) -> Card:
    """The action that the deal took where its replay now stands."""
    if replay.phase == PLAY:
        return deal.plays[replay.turn]
    target = deal.targets[2 * replay.turn + (replay.phase == FLIP_TARGET)]
    return replay.pending if target == NO_CARD else target
