"""Playing cards out in worlds that agree with a view."""

from collections.abc import Sequence

import numpy as np

from redpoint_env import Card, View
from redpoint_env.core import batch
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.core.generator import branch
from redpoint_env.core.state import DEAL
from redpoint_env.seats.driver import Driver
from redpoint_env.util.checks import whole_number
from redpoint_env.util.threads import available_cores, in_slices
from redpoint_training.analysis.kernels import try_cards
from redpoint_training.arena.entrants import Entrant
from redpoint_training.arena.supervision import supervised
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Moments

ROLLOUT = "counter"
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
_BLOCK = 256


def checked_worlds(worlds: int) -> int:
    return whole_number("worlds", worlds, FEWEST_WORLDS, 10**9)


def roll_out(
    view: View,
    cards: Sequence[Card],
    player: Entrant,
    worlds: int,
    key: np.uint64,
    progress: bool | None = False,
) -> tuple[Moments, Moments]:
    """The seat's final score after each card, and the difference between each two cards."""
    scores, differences = Moments(), Moments()
    threads = available_cores() if player.is_compiled else 1
    with progress_bar("analysing", worlds, progress, unit=" worlds") as bar:
        for first in range(0, worlds, _BLOCK):
            block = _scores(view, cards, player, first, min(_BLOCK, worlds - first), key, threads)
            scores.add(block)
            differences.add(block[:, :, None] - block[:, None, :])
            bar.update(len(block))
    return scores, differences


def _scores(
    view: View,
    cards: Sequence[Card],
    player: Entrant,
    first: int,
    worlds: int,
    key: np.uint64,
    threads: int,
) -> np.ndarray:
    rows = worlds * len(cards)
    deals, dice = np.empty(rows, DEAL), np.empty(rows, np.uint64)
    if not try_cards(view._deal, np.array(cards, np.int64), key, first, deals, dice):
        raise ValueError("no deal under these rules could have led to this position")
    lineups = np.zeros((rows, MAX_PLAYERS), np.int8)
    agents = [player.fresh_agent()]
    with supervised(int(branch(key, -1 - first)), agents):
        driver = Driver(view.rules, deals, lineups, dice, agents)
        in_slices(driver.run, rows, threads)
    scores = np.empty(rows)
    batch.results(deals, np.full(rows, view.seat, np.int8), np.empty(rows, np.int64), scores)
    return scores.reshape(worlds, len(cards))


def described(view: View, card: Card) -> str:
    """An action in words."""
    if view.pending is None:
        return f"play {card.symbol}"
    return f"lay down {card.symbol}" if card == view.pending else f"take {card.symbol}"
