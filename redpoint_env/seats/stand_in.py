"""A player from a file, for a process that must not run that file."""

import contextlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from redpoint_env.game.games import Games
from redpoint_env.seats.agents import AgentError
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.supervision import clock

_FACTS = (
    "name",
    "typed",
    "source",
    "cheats",
    "searches",
    "learned_rules",
    "is_compiled",
    "is_batched",
    "is_plain",
    "is_instant",
    "is_trusted",
    "has_shared_copies",
)


FilesDigest = Callable[[str], str | None]  # Of the files that a source stands for.


def stand_in_for(typed: str, source: str, files_digest: FilesDigest) -> Player:
    """Load a player in this worker, and return what its parent may hold in its place."""
    return _StandIn(_loaded(typed, source, files_digest, files_digest(source)), files_digest)


class _StandIn(Player):
    """It knows all about a player but how to move. `fresh` loads the real one, in a worker."""

    def __init__(self, player: Player, files_digest: FilesDigest) -> None:
        super().__init__(None)
        for fact in _FACTS:
            setattr(self, fact, getattr(player, fact))
        self._files_digest = files_digest
        self._digest = files_digest(str(player.source))

    def _anew(self, copies: int | None, is_seeded: bool) -> Player:
        try:
            player = _loaded(self.typed, self.source, self._files_digest, self._digest)
        except ValueError as error:
            raise AgentError(f"{self.name} failed in a new worker: {error}", self.name) from error
        return player.fresh(copies, is_seeded)

    def _choose(self, games: Games, rng_keys: Any, rows: Any, threads: int) -> np.ndarray:
        raise TypeError(f"a stand-in for {self.name} cannot move; `fresh` gives a player that can")

    def _value(
        self, games: Games, rng_keys: Any, rows: Any, threads: int, values: np.ndarray
    ) -> None:
        self._choose(games, rng_keys, rows, threads)


@cache
def _loaded(typed: str, source: str, files_digest: FilesDigest, digest: str | None) -> Player:
    if files_digest(source) != digest:
        raise ValueError("its files have changed since the tournament began")
    with contextlib.nullcontext() if clock.in_use is None else clock.in_use.loading():
        return as_player(typed, source=source)
