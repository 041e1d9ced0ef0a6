"""Between a view and its snapshot: the hand, the table and the piles, with no history.

A `View` always has a history, so one is made up for a snapshot. `BackwardSearch` proposes some,
the core plays each of them forward, and the first that arrives at the snapshot is kept.
"""

import dataclasses

from redpoint_env.core.rules.cards import FIVE, SUITS
from redpoint_env.core.rules.state import MOVES, OPENING_TABLE
from redpoint_env.game.cards import Card, symbols
from redpoint_env.game.deal import View
from redpoint_env.game.rules import Rules
from redpoint_env.position.backward_search import BackwardSearch
from redpoint_env.position.history import SeatError, view_from_history
from redpoint_env.position.notation import Fields, WrittenMove


def snapshot_of(view: View) -> str:
    """A view whose seat is to move, as a line of text without its moves."""
    parts = [_labelled("hand", view.hand), _labelled("table", view.table)]
    for seat, pile in enumerate(view.piles):
        if pile:
            parts.append(_labelled(f"pile{seat}", pile))
    if view.pending is not None:
        label = "flipped" if view.history[-1].flipped else "played"
        parts.append(f"{label} {view.pending}")
    if view.peek is not None:
        parts.append(f"peek {view.peek}")
    if view.double_red_five is not None:
        parts.append(f"fives {view.double_red_five}")
    if view.seat != 0:
        parts.append(f"seat {view.seat}")
    if view.rules != Rules():
        parts.append(f"rules {view.rules}")
    return " / ".join(parts)


def _labelled(label: str, cards: tuple[Card, ...]) -> str:
    return " ".join([label, *map(str, cards)])


def view_from_snapshot(fields: Fields) -> View:
    """A view with this hand, table and piles, which knows that its history is made up."""
    _check_piles_are_pairs(fields)
    moves_done = _count_moves_done(fields)
    _check_pending_has_a_choice(fields)

    players = fields.rules.players
    seat = fields.seat or 0
    turns_done = moves_done // 2
    leader = (seat - turns_done) % players
    if fields.leader not in (None, leader):
        raise ValueError(f"seat {seat} is to move after {turns_done} turns, so seat {leader} led")
    plays_done = (moves_done + 1) // 2
    fields = dataclasses.replace(fields, leader=leader, seat=seat, invented=plays_done)

    movers = [(leader + move // 2) % players for move in range(moves_done)]
    search = BackwardSearch(movers, may_decline=fields.rules.capture == "optional")
    pending_move = () if fields.pending is None else (WrittenMove(fields.pending),)
    fault = "no order of play was found that leads to this table and these piles"
    for past in search.pasts(fields.table, fields.piles):
        proposal = dataclasses.replace(fields, start=past.start, moves=past.moves + pending_move)
        try:
            view = view_from_history(proposal)
            _check_arrives_at_snapshot(view, fields)
        except SeatError:  # No other past would mend that.
            raise
        except ValueError as error:
            fault = str(error)
        else:
            return view
    raise ValueError(fault)


def _check_piles_are_pairs(fields: Fields) -> None:
    """Refuse a pile with a card that matches no other in it, since cards are taken in pairs."""
    for seat, pile in enumerate(fields.piles):
        unpaired: list[Card] = []
        for card in pile:
            matches = [other for other in unpaired if card.matches(other)]
            if matches:
                unpaired.remove(matches[0])
            else:
                unpaired.append(card)
        if unpaired:
            raise ValueError(
                f"pile{seat} has no match for {symbols(unpaired)}; list its black cards too"
            )


def _count_moves_done(fields: Fields) -> int:
    """How many plays and flips are complete. Each adds one card to those that are face up."""
    if fields.played is not None and fields.flipped is not None:
        raise ValueError("one card awaits its target: give played or flipped, not both")
    face_up = len(fields.table) + sum(map(len, fields.piles))
    moves_done = face_up - OPENING_TABLE
    is_mid_turn = moves_done % 2 == 1  # A play is complete, so a flipped card must be pending.
    if not 0 <= moves_done < MOVES or is_mid_turn != (fields.flipped is not None):
        raise ValueError(
            f"the table and the piles hold {face_up} cards; on a player's turn they hold "
            f"{OPENING_TABLE}, and 2 for each turn played; list every captured card, like "
            "pile0 5D 5S"
        )
    return moves_done


def _check_pending_has_a_choice(fields: Fields) -> None:
    pending = fields.pending
    if pending is None:
        return
    choices = len([card for card in fields.table if pending.matches(card)])
    if fields.played is not None and fields.rules.capture == "optional":
        choices += 1  # It may be laid down.
    if choices < 2:
        raise _no_choice(pending)


def _no_choice(card: Card) -> ValueError:
    return ValueError(f"{card.symbol} has no choice of target on this table")


def _check_arrives_at_snapshot(view: View, fields: Fields) -> None:
    """Refuse the view of a proposed past, if the rules took its moves somewhere else."""
    if fields.pending is not None and view.pending != fields.pending:
        raise _no_choice(fields.pending)
    if [set(pile) for pile in view.piles] != [set(pile) for pile in fields.piles]:
        raise ValueError("no order of play was found that leads to these piles")
    must_match_fives = fields.fives is not None or _leaves_red_fives_open(fields)
    if must_match_fives and view.double_red_five != fields.fives:
        raise ValueError("fives must name the seat that took both red fives at once, if any did")


def _leaves_red_fives_open(fields: Fields) -> bool:
    """Whether the piles do not tell if the red fives were taken together: one has all four."""
    if fields.rules.double_red_five != "together":
        return False
    return any([card.rank for card in pile].count(FIVE) == SUITS for pile in fields.piles)
