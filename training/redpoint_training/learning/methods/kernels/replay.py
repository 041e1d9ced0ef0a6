"""Self-play's data: the learner's decisions in finished deals, with what each came to."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.kernels.history import WIDTH, write_history_rows
from redpoint_env.compiler import compiled
from redpoint_env.compiler.bits import each
from redpoint_env.compiler.intrinsics import count, scratch
from redpoint_env.compiler.records import Records, record_type
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules.cards import MATCHES, Card, Cards, maybe, only, points_of, same_rank
from redpoint_env.core.rules.settlement import score, score_so_far
from redpoint_env.core.rules.state import DEAL, MAX_LEGAL, PLAY, TURNS, Deal, Deals, face_up, moment
from redpoint_env.core.rules.turn import act, legal_cards

_MOST_DECISIONS_A_TURN = 3  # A card, its target, and the flipped card's target.


class Turn:
    """One of the learner's turns."""

    score_so_far: float  # At its start.
    final_score: float
    is_explored: bool  # Whether the seat was exploring, and not playing by its network.


class Decision:
    """One of the learner's decisions."""

    legal_count: int  # How many rows it has.
    chosen: int  # Which of them was taken.
    turn: int  # Which of the learner's turns it is in, counting through all the deals.
    starts_turn: bool  # Whether it chooses a card from the hand, and not a target.


_TURN = record_type(Turn)
_DECISION = record_type(Decision)


class Replay(NamedTuple):
    """The learner's part in some finished deals, in the order of play.

    Attributes:
        turns: A `Turn` by deal, the seat's own turn, and seat.
        decisions: A `Decision` for each.
        rows: The network's inputs for each legal card of each decision.
        rank_outcomes: For each row, `_rank_outcome`.
    """

    turns: Records
    decisions: Records
    rows: NDArray[np.int8]
    rank_outcomes: NDArray[np.float32]


def replay(deals: Deals, seats: NDArray[np.int64], every_seat: bool) -> Replay:
    """Go through finished deals again, from the side of every seat, or of `seats[row]` alone.

    Either way, that is the seat which explored, up to the deal's `taken_up`.
    """
    players = int(deals[0]["players"])
    turns = np.empty((len(deals), TURNS // players, players if every_seat else 1), _TURN)
    decisions = np.empty(_MOST_DECISIONS_A_TURN * turns.size, _DECISION)
    rows = np.empty((len(decisions) * MAX_LEGAL, WIDTH), np.int8)
    outcomes = np.empty(len(rows), np.float32)
    made = _replay(deals, seats, every_seat, turns.ravel(), decisions, rows.ravel(), outcomes)
    row_count = decisions["legal_count"][:made].sum()
    return Replay(turns, decisions[:made], rows[:row_count], outcomes[:row_count])


@compiled(inline=True)
def _taken(deal: Deal) -> Cards:
    """The cards in all the piles."""
    return face_up(deal) & ~(deal.table | maybe(deal.pending))


@compiled
def _rank_outcome(position: Deal, card: Card, end: Deal) -> float:
    """What the mover goes on to score from the cards of this card's rank and the matching one."""
    at_stake = (same_rank(card) | MATCHES[card]) & _taken(end) & ~_taken(position)
    won = points_of(at_stake & end.piles[position.player], end.black_aces)
    return won - points_of(at_stake, end.black_aces) / end.players


@compiled
def _replay(
    deals: Deals,
    seats: NDArray[np.int64],
    every_seat: bool,
    turns: Records,
    decisions: Records,
    rows: NDArray[np.int8],
    outcomes: NDArray[np.float32],
) -> int:
    """Fill in the arrays of a `Replay`, and return how many decisions there were."""
    position = scratch(1, DEAL)[0]
    turns_made = 0
    decisions_made = 0
    rows_made = 0
    for index in range(len(deals)):
        deal = deals[index]
        rewind(deal, position)
        while is_behind(position, deal):
            seat = position.player
            card = recorded_action(position, deal)
            if every_seat or seat == seats[index]:
                if position.phase == PLAY:
                    turn = turns[turns_made]
                    turn.score_so_far = score_so_far(position, seat)
                    turn.final_score = score(deal, seat)
                    turn.is_explored = seat == seats[index] and moment(position) < deal.taken_up
                    turns_made += 1

                legal = legal_cards(position)
                decision = decisions[decisions_made]
                decision.legal_count = write_history_rows(position, rows[rows_made * WIDTH :])
                decision.chosen = count(legal & (only(card) - 1))  # The legal cards below it.
                decision.turn = turns_made - 1
                decision.starts_turn = position.phase == PLAY
                decisions_made += 1
                for candidate in each(legal):
                    outcomes[rows_made] = _rank_outcome(position, candidate, deal)
                    rows_made += 1
            act(position, card)
    return decisions_made
