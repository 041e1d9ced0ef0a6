"""Going through a recorded deal again: forward from its deck, or back from its end."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.encodings.rewards import DENSE, LEDGER, note_potentials, payoff
from redpoint_env.core.greed import appeal, gain_of
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules import dealing
from redpoint_env.core.rules.cards import only, points_of
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, MOVES, OVER, TURNS, moment
from redpoint_env.core.rules.turn import act, legal_cards

MAX_DECISIONS = TURNS + MOVES

# What is known, after the deal, of one decision in it. All is from the mover's side.
DECISION = np.dtype(
    [
        ("game", np.int64),
        ("legal", np.int64),
        ("action", np.int64),
        ("gain", np.int64),
        ("points", np.int64),
        ("score", np.float64),
        ("to_come", np.float64),  # The sum of the rewards from here on.
    ],
    align=True,
)


@compiled
def lay_out(deals: np.ndarray, deck: np.ndarray, leader: int, known_from: int) -> int:
    """Deal a deck whose first turns may be made up, and say why the rules would deal again."""
    dealing.lay_out(deals[0], deck, leader)
    deals[0].known_from = known_from
    return dealing.redeal_reason(deals[0])


@compiled
def play_through(deals: np.ndarray, actions: np.ndarray, given: int, scores: np.ndarray) -> int:
    """Take actions in range(52) while they are legal, and count them. Score a finished deal."""
    deal, taken = deals[0], 0
    while taken < len(actions) and legal_cards(deal) & only(actions[taken]):
        act(deal, actions[taken])
        taken += 1
        if taken == given:
            deal.taken_up = min(moment(deal), TURNS * OVER)
    if deal.phase == OVER:
        for seat in range(deal.players):
            scores[seat] = score(deal, seat)
    return taken


@compiled
def unfold(deals: np.ndarray, reward: int, positions: np.ndarray, decisions: np.ndarray) -> int:
    """Write each decision of finished deals' own players, and its position; return how many."""
    replay, ledger, made = scratch(1, DEAL)[0], scratch(1, LEDGER)[0], 0
    for game in range(len(deals)):
        deal = deals[game]
        rewind(deal, replay)
        while moment(replay) < deal.taken_up:
            act(replay, recorded_action(replay, deal))
        while is_behind(replay, deal):
            decision, seat, action = decisions[made], replay.player, recorded_action(replay, deal)
            copy_record(replay, positions[made])
            note_potentials(replay, reward, ledger)
            is_carried = reward == DENSE and moment(replay) == deal.taken_up  # See `carry_over`.
            decision.game, decision.legal, decision.action = game, legal_cards(replay), action
            decision.gain = gain_of(appeal(replay, action))
            decision.points = points_of(replay.piles[seat], replay.black_aces)
            decision.score = score(deal, seat)
            decision.to_come = payoff(deal, reward, seat) - (0 if is_carried else ledger.paid[seat])
            act(replay, action)
            made += 1
    return made
