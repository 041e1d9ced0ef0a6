"""Going through a recorded deal again: forward from its deck, or back from its end."""

import numpy as np

from redpoint_env.compiler import compiled
from redpoint_env.compiler.intrinsics import copy_record, scratch
from redpoint_env.core.encodings.rewards import LEDGER, note_potentials, payoff
from redpoint_env.core.greed import appeal, gain_of
from redpoint_env.core.hidden.knowledge import is_behind, recorded_action, rewind
from redpoint_env.core.rules.cards import only, points_of
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import DEAL, MOVES, OVER, TURNS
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
def play_through(deals: np.ndarray, actions: np.ndarray, scores: np.ndarray) -> int:
    """Take actions in range(52) while they are legal, and count them. Score a finished deal."""
    deal, taken = deals[0], 0
    while taken < len(actions) and legal_cards(deal) & only(actions[taken]):
        act(deal, actions[taken])
        taken += 1
    if deal.phase == OVER:
        for seat in range(deal.players):
            scores[seat] = score(deal, seat)
    return taken


@compiled
def unfold(deals: np.ndarray, reward: int, positions: np.ndarray, decisions: np.ndarray) -> int:
    """Write every decision of finished deals and the position before it; return how many."""
    replay, ledger, made = scratch(1, DEAL)[0], scratch(1, LEDGER)[0], 0
    for game in range(len(deals)):
        deal = deals[game]
        rewind(deal, replay)
        while is_behind(replay, deal):
            decision, seat, action = decisions[made], replay.player, recorded_action(replay, deal)
            copy_record(replay, positions[made])
            note_potentials(replay, reward, ledger)
            decision.game, decision.legal, decision.action = game, legal_cards(replay), action
            decision.gain = gain_of(appeal(replay, action))
            decision.points = points_of(replay.piles[seat], replay.black_aces)
            decision.score = score(deal, seat)
            decision.to_come = payoff(deal, reward, seat) - ledger.paid[seat]
            act(replay, action)
            made += 1
    return made
