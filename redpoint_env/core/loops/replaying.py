"""Going through a recorded deal again: forward from its deck, or back from its end."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.compiler.records import Records, record_type
from redpoint_env.core.encodings.rewards import DENSE, LEDGER, payoff, record_potentials
from redpoint_env.core.greed import appeal, gain_of
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules import dealing
from redpoint_env.core.rules.cards import Card, Cards, only, points_of
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import (
    DEAL,
    MOMENTS_PER_TURN,
    MOVES,
    OVER,
    TURNS,
    Deal,
    Deals,
    moment,
)
from redpoint_env.core.rules.turn import act, legal_cards

MAX_DECISIONS = TURNS + MOVES  # A card for each turn, and at most a target for each move.
_END_MOMENT = TURNS * MOMENTS_PER_TURN  # The first that comes after every decision.


class Decision:
    """What is known, after the deal, of one decision in it. All is from the mover's side."""

    game: int  # The deal's row.
    legal: Cards
    action: Card
    gain: int  # What the action took at once.
    points: int  # In the pile, before the action.
    score: float  # At the end of the deal.
    to_come: float  # The sum of the rewards from here on.


DECISION = record_type(Decision)


@compiled
def lay_out(deals: Deals, deck: np.ndarray, leader: int, known_from: int) -> int:
    """Deal a deck whose first turns may be made up, and return its `redeal_reason`."""
    deal = deals[0]
    dealing.lay_out(deal, deck, leader)
    deal.known_from = known_from
    return dealing.redeal_reason(deal)


@compiled
def play_through(deals: Deals, actions: np.ndarray, given: int, scores: np.ndarray) -> int:
    """Take actions in range(52) while they are legal, and count them. Score a finished deal.

    The first `given` actions led to the position from which the deal's own players began.
    """
    deal = deals[0]
    taken = 0
    while taken < len(actions) and legal_cards(deal) & only(actions[taken]):
        act(deal, actions[taken])
        taken += 1
        if taken == given:
            deal.taken_up = min(moment(deal), _END_MOMENT)
    if deal.phase == OVER:
        for seat in range(deal.players):
            scores[seat] = score(deal, seat)
    return taken


@compiled
def _paid_so_far(position: Deal, deal: Deal, reward: int) -> float:
    """The potential from which the mover's later rewards count, at a position of a deal."""
    if reward == DENSE and moment(position) == deal.taken_up:
        return 0.0  # Nothing is paid before the players begin. See `carry_over`.
    ledger = scratch(1, LEDGER)[0]
    record_potentials(position, reward, ledger)
    return ledger.paid[position.player]


@compiled
def list_decisions(deals: Deals, reward: int, positions: Deals, decisions: Records) -> int:
    """Write each decision of finished deals' own players, and its position; return how many."""
    replay = scratch(1, DEAL)[0]
    written = 0
    for row in range(len(deals)):
        deal = deals[row]
        rewind(deal, replay)
        while moment(replay) < deal.taken_up:
            act(replay, recorded_action(replay, deal))
        while is_behind(replay, deal):
            seat = replay.player
            action = recorded_action(replay, deal)
            copy_record(replay, positions[written])
            decision = decisions[written]
            decision.game = row
            decision.legal = legal_cards(replay)
            decision.action = action
            decision.gain = gain_of(appeal(replay, action))
            decision.points = points_of(replay.piles[seat], replay.black_aces)
            decision.score = score(deal, seat)
            decision.to_come = payoff(deal, reward, seat) - _paid_so_far(replay, deal, reward)
            act(replay, action)
            written += 1
    return written
