"""A proxy for a player from a file, in a process that must not run that file.

A tournament with a time limit runs users' files only in its workers, where a hang or a crash can
be stopped. A worker loads the player and sends back a proxy, which has the facts that the parent
plans by. The parent sends the proxy out with each task, and there it loads the player again.
"""

import contextlib
from collections.abc import Callable
from functools import cache
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from redpoint_env.seats.agents import AgentError
from redpoint_env.seats.players.adapting import as_player
from redpoint_env.seats.players.base import Player, Query
from redpoint_env.seats.supervision import clock

FilesDigest = Callable[[str], str | None]  # From a source to a hash of the files it stands for.

_COPIED_ATTRIBUTES = (
    "name",
    "typed",
    "source",
    "cheats",
    "searches",
    "learned_rules",
    "is_compiled",
    "is_batched",
    "is_python_bot",
    "is_instant",
    "is_trusted",
    "has_shared_copies",
)


def load_proxy(typed: str, source: str, files_digest: FilesDigest) -> Player:
    """Load a player in this worker, and return the proxy that the parent may hold in its place."""
    player = _load_once(typed, source, files_digest, files_digest(source))
    return _ProxyPlayer(player, files_digest)


class _ProxyPlayer(Player):
    """It knows all about a player but how to move. `fresh` loads the real one, in a worker."""

    def __init__(self, player: Player, files_digest: FilesDigest) -> None:
        super().__init__(None)
        for name in _COPIED_ATTRIBUTES:
            setattr(self, name, getattr(player, name))
        self._files_digest = files_digest
        self._digest = files_digest(str(player.source))

    def _new_player(self, copies: int | None, is_seeded: bool) -> Player:
        try:
            player = _load_once(self.typed, self.source, self._files_digest, self._digest)
        except ValueError as error:
            raise AgentError(f"{self.name} failed in a new worker: {error}", self.name) from error
        return player.fresh(copies, is_seeded)

    def _choose(self, query: Query) -> NoReturn:
        raise TypeError(f"a proxy for {self.name} cannot move; `fresh` gives a player that can")

    def _write_values(self, query: Query, values: NDArray[np.float32]) -> NoReturn:
        self._choose(query)


@cache
def _load_once(typed: str, source: str, files_digest: FilesDigest, digest: str | None) -> Player:
    """This process's player of a source, whose files must still have this digest."""
    if files_digest(source) != digest:
        raise ValueError("its files have changed since the tournament began")
    time_limit = contextlib.nullcontext() if clock.in_use is None else clock.in_use.loading()
    with time_limit:
        return as_player(typed, source=source)
