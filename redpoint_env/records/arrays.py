"""Records as arrays for offline learning."""

from typing import NamedTuple

import numpy as np

from redpoint_env.checks import shown, unknown_name
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.observation import Layout, observe_many
from redpoint_env.records.decisions import Decisions, decisions_in
from redpoint_env.records.reader import RecordSource
from redpoint_env.rewards import reward_code
from redpoint_env.text import printable

_NAMES_SHOWN = 20


class OfflineArrays(NamedTuple):
    """A row for each decision. An episode is one seat's decisions in one game, in a run of rows."""

    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    returns: np.ndarray
    terminals: np.ndarray
    games: np.ndarray
    seats: np.ndarray


def offline_arrays(
    source: RecordSource,
    *,
    player: str | None = None,
    reward: str = "final",
    history: bool = False,
    features: bool = False,
) -> OfflineArrays:
    """What each mover saw, did and was paid, as the environments would have shown it.

    `player` keeps one name's decisions. Returns are undiscounted, from the decision on.
    """
    if not isinstance(player, str | None):
        raise TypeError(f"player is a name, not {shown(player)}")
    layout = Layout(history=history, features=features)
    parts: list[OfflineArrays] = []
    names: set[str] = set()
    sizes: set[int] = set()
    for block in decisions_in(source, reward_code(reward)):
        names.update(name for record in block.records for name in record.players)
        sizes.update(record.rules.players for record in block.records)
        if features and sizes:
            if len(sizes) > 1:
                raise ValueError("features need games that all have the same number of players")
            layout = Layout(players=min(sizes), history=history, features=True)
        parts.append(_episodes(block, layout, player))
    if player is not None and player not in names:
        raise unknown_name("player", player, map(printable, sorted(names)[:_NAMES_SHOWN]))
    return OfflineArrays(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _episodes(block: Decisions, layout: Layout, player: str | None) -> OfflineArrays:
    episodes = block.facts["game"] * MAX_PLAYERS + block.positions["player"]
    rows = np.argsort(episodes, kind="stable")
    if player is not None:
        rows = rows[np.array([name == player for name in block.names()], bool)[rows]]
    positions, facts = block.positions[rows], block.facts[rows]
    terminals = np.diff(episodes[rows], append=-1) != 0
    returns = facts["to_come"]
    rewards = returns - np.where(terminals, 0.0, np.roll(returns, -1))
    return OfflineArrays(
        *observe_many(layout, positions, positions["player"]),
        actions=facts["action"].copy(),
        rewards=rewards.astype(np.float32),
        returns=returns.astype(np.float32),
        terminals=terminals,
        games=facts["game"] + block.first,
        seats=positions["player"].copy(),
    )
