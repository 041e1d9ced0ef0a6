"""Records as arrays for offline learning."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from redpoint_env.game.encodings import CARDS
from redpoint_env.game.games import Games
from redpoint_env.game.layout import Layout
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import MAX_PLAYERS, Rules
from redpoint_env.records.decisions import decisions_in
from redpoint_env.records.reader import RecordSource
from redpoint_env.util.checks import shown, unknown_name
from redpoint_env.util.text import printable
from redpoint_env.util.unpacking import LaterFields

_NAMES_SHOWN = 20


class _Unpacked(NamedTuple):
    observations: np.ndarray
    masks: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    returns: np.ndarray
    terminals: np.ndarray
    games: np.ndarray
    seats: np.ndarray


class OfflineArrays(LaterFields, _Unpacked):  # type: ignore[misc]
    """What `offline_arrays` returns. An episode is a run of rows: one seat's part in one game.

    It unpacks to its first eight arrays.

    Attributes:
        observations: What the seat saw.
        masks: Its legal actions.
        actions: What it chose.
        rewards: What it was paid from this action to its next.
        returns: The sum of its rewards from this action on.
        terminals: Whether this is the last row of an episode.
        games: Which game, from 1.
        seats: Which seat.
        values: From `generate`, on request: the agent's value of each action, or -inf.
        states: From `generate`, on request: the whole deal from the seat's side.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> int(offline_arrays("games.jsonl").terminals.sum())
    16
    """

    values: np.ndarray | None = None
    states: np.ndarray | None = None


def offline_arrays(
    source: RecordSource,
    *,
    player: str | None = None,
    reward: str = "final",
    encoding: str = CARDS,
    history: bool = False,
    features: bool = False,
    planes: bool = False,
) -> OfflineArrays:
    """What each mover saw, did and was paid, as the environments would have shown it.

    The actions that came with a start are left out.

    Args:
        source: A file of records, one `Record`, or several.
        player: Keep only this name's decisions.
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed.
        encoding: "cards", where an action is a card, or "menu", where it is a slot in a menu of
            the legal cards.
        planes: Add the card planes to the menu.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> offline_arrays("games.jsonl", player="counter").observations.shape[1]
    736
    """
    if not isinstance(player, str | None):
        raise TypeError(f"player is a name, not {shown(player)}")
    layout = Layout(encoding=encoding, history=history, features=features, planes=planes)
    parts: list[OfflineArrays] = []
    names: set[str] = set()
    sizes: set[int] = set()
    for block in decisions_in(source, reward_code(reward)):
        names.update(name for record in block.records for name in record.players)
        sizes.update(record.rules.players for record in block.records)
        layouts = [replace(layout, players=size) for size in sorted(sizes)] or [layout]
        if (layout := layouts[-1]).size != layouts[0].size:
            raise ValueError("features and the menu need games with the same number of players")
        rows = by_episode(block.positions, block.facts)
        if player is not None:
            rows = rows[np.array([name == player for name in block.names()], bool)[rows]]
        parts.append(arrays_of(block.positions[rows], block.facts[rows], block.first, layout))
    if player is not None and player not in names:
        raise unknown_name("player", player, map(printable, sorted(names)[:_NAMES_SHOWN]))
    return OfflineArrays(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def by_episode(positions: np.ndarray, facts: np.ndarray) -> np.ndarray:
    """The rows of some decisions, by game and then by seat."""
    return np.argsort(facts["game"] * MAX_PLAYERS + positions["player"], kind="stable")


def arrays_of(
    positions: np.ndarray, facts: np.ndarray, first: int, layout: Layout
) -> OfflineArrays:
    """From decisions that are in order `by_episode`, of games that count from `first`."""
    terminals = np.diff(facts["game"] * MAX_PLAYERS + positions["player"], append=-1) != 0
    returns = facts["to_come"]
    rewards = returns - np.where(terminals, 0.0, np.roll(returns, -1))
    return OfflineArrays(
        *layout.observe(positions),
        actions=layout.encoder.actions(
            Games.of(Rules(players=layout.players), positions), facts["action"]
        ),
        rewards=rewards.astype(np.float32),
        returns=returns.astype(np.float32),
        terminals=terminals,
        games=facts["game"] + first,
        seats=positions["player"].copy(),
    )
