"""Playing cards out in worlds that agree with a view."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from redpoint_env import Card, View, __version__
from redpoint_env.checks import whole_number
from redpoint_env.core import batch
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.core.state import DEAL
from redpoint_env.seating import Seating
from redpoint_env.threads import available_cores, in_slices
from redpoint_training.arena.entrants import Entrant
from redpoint_training.arena.statistics import Moments
from redpoint_training.kernels.analysis import try_cards

FORMAT_VERSION = 1
ROLLOUT = "counter"
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
_BLOCK = 256


def checked_worlds(worlds: int) -> int:
    return whole_number("worlds", worlds, FEWEST_WORLDS, 10**9)


def roll_out(
    view: View, cards: Sequence[Card], player: Entrant, worlds: int, key: np.uint64
) -> tuple[Moments, Moments]:
    """The seat's final score after each card, and the difference between each two cards."""
    scores, differences = Moments(), Moments()
    for first in range(0, worlds, _BLOCK):
        block = _scores(view, cards, player, first, min(_BLOCK, worlds - first), key)
        scores.add(block)
        differences.add(block[:, :, None] - block[:, None, :])
    return scores, differences


def _scores(
    view: View, cards: Sequence[Card], player: Entrant, first: int, worlds: int, key: np.uint64
) -> np.ndarray:
    rows = worlds * len(cards)
    deals, dice = np.empty(rows, DEAL), np.empty(rows, np.uint64)
    if not try_cards(view._deal, np.array(cards, np.int64), key, first, deals, dice):
        raise ValueError("no deal under these rules could have led to this position")
    lineups = np.zeros((rows, MAX_PLAYERS), np.int8)
    seating = Seating(view.rules, deals, lineups, dice, [player.agent])
    in_slices(seating.run, rows, available_cores() if player.is_compiled else 1)
    scores = np.empty(rows)
    batch.results(deals, np.full(rows, view.seat, np.int8), np.empty(rows, np.int64), scores)
    return scores.reshape(worlds, len(cards))


def heading(kind: str, result: Any) -> dict[str, Any]:
    """The keys that say what a result is, and how to get it again."""
    return {
        "format": f"redpoint-{kind}",
        "format_version": FORMAT_VERSION,
        "package_version": __version__,
        "rollout": result.rollout,
        "worlds": result.worlds,
        "seed": result.seed,
    }


def described(view: View, card: Card) -> str:
    """An action in words."""
    if view.pending is None:
        return f"play {card.symbol}"
    return f"lay down {card.symbol}" if card == view.pending else f"take {card.symbol}"
