"""Records as arrays for offline learning."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from redpoint_env.game.encodings import CARDS
from redpoint_env.game.games import Games
from redpoint_env.game.layout import Layout
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import MAX_PLAYERS, Rules
from redpoint_env.records.decisions import Decisions, decisions_in
from redpoint_env.records.reader import RecordSource
from redpoint_env.util.checks import shown, unknown_name
from redpoint_env.util.text import printable
from redpoint_env.util.unpacking import LaterFields

_NAMES_SHOWN = 20  # In the error for a player's name that no record has.


class _Unpacked(NamedTuple):
    """The fields that an `OfflineArrays` unpacks to."""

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
    player_counts: set[int] = set()
    for chunk in decisions_in(source, reward_code(reward)):
        names.update(name for record in chunk.records for name in record.players)
        player_counts.update(record.rules.players for record in chunk.records)
        layout = _layout_for_all(layout, player_counts)
        rows = _rows_of_player(chunk, player)
        parts.append(arrays_of(chunk.positions[rows], chunk.facts[rows], chunk.first, layout))
    if player is not None and player not in names:
        raise unknown_name("player", player, map(printable, sorted(names)[:_NAMES_SHOWN]))
    arrays_by_field = zip(*parts, strict=True)
    return OfflineArrays(*map(np.concatenate, arrays_by_field))


def _layout_for_all(layout: Layout, player_counts: set[int]) -> Layout:
    """A layout with the same options that suits games with each of these numbers of players."""
    if not player_counts:
        return layout
    for_fewest = replace(layout, players=min(player_counts))
    for_most = replace(layout, players=max(player_counts))
    if for_fewest.size != for_most.size:
        raise ValueError("features and the menu need games with the same number of players")
    return for_most


def _rows_of_player(chunk: Decisions, player: str | None) -> np.ndarray:
    """The rows of one player's decisions, or with None of everyone's, in order `by_episode`."""
    rows = by_episode(chunk.positions, chunk.facts)
    if player is None:
        return rows
    is_players = np.array([name == player for name in chunk.names()], bool)
    return rows[is_players[rows]]


def _episode_numbers(positions: np.ndarray, facts: np.ndarray) -> np.ndarray:
    """For each decision, a number that only its seat's other decisions in its game share."""
    return facts["game"] * MAX_PLAYERS + positions["player"]


def by_episode(positions: np.ndarray, facts: np.ndarray) -> np.ndarray:
    """The rows of some `Decisions`, sorted by game, then by seat, and then in order of play."""
    return np.argsort(_episode_numbers(positions, facts), kind="stable")


def arrays_of(
    positions: np.ndarray, facts: np.ndarray, first: int, layout: Layout
) -> OfflineArrays:
    """The arrays of decisions that are in order `by_episode`, with games numbered from `first`."""
    # No episode has the number -1, so the very last row ends one too.
    terminals = np.diff(_episode_numbers(positions, facts), append=-1) != 0
    returns = facts["to_come"]
    next_returns = np.where(terminals, 0.0, np.roll(returns, -1))
    observations, masks = layout.observe(positions)
    # Each record holds its own rules. Of these, the encoder needs only the size of a hand.
    games = Games.of(Rules(players=layout.players), positions)
    return OfflineArrays(
        observations=observations,
        masks=masks,
        actions=layout.encoder.actions(games, facts["action"]),
        rewards=(returns - next_returns).astype(np.float32),
        returns=returns.astype(np.float32),
        terminals=terminals,
        games=facts["game"] + first,
        seats=positions["player"].copy(),
    )
