"""The one loop that has players move, at many deals at once."""

from collections.abc import Callable, Collection, Sequence
from time import perf_counter
from typing import Any

import numpy as np

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import seated
from redpoint_env.core.loops.games import act_in_rows
from redpoint_env.core.policies.signature import FINISHED, POLICY
from redpoint_env.game.games import Games
from redpoint_env.seats.players import Player
from redpoint_env.seats.workload import Workload

_NO_PLAYER = set(range(128, 256))  # What stands for no player is negative, and these are its bytes.
_gather, _act = Shortcut(seated.gather), Shortcut(act_in_rows)


class Driver:
    """Plays for the seated players until each deal ends or comes to the caller's turn.

    `lineups[row, seat]` is an index into `players`, or CALLER, as `Lineup.draw` gives them.
    `rng_keys[row]` is the key of all chance that players use in that row. Compiled players move
    inside one compiled loop, unless they are `watched`: then play stops at each of their moves, as
    it does for Python. Those moves are added up in `seconds` and `decisions`.
    """

    def __init__(
        self,
        games: Games,
        lineups: np.ndarray,
        rng_keys: np.ndarray,
        players: Sequence[Player],
        watched: Collection[int] = (),
    ) -> None:
        self.games, self.lineups, self.rng_keys = games, lineups, rng_keys
        self.players, self._watched = list(players), watched
        self.workload = Workload(players)
        self._stops = self.workload.calls_python or bool(watched)
        self._shows_ends = any(player.sees_the_end for player in players)
        self.seconds, self.decisions = 0.0, 0
        for player in players:
            player.check_rules(games.rules)
        self._link()

    def _link(self) -> None:
        self._policies = np.array([player.policy() for player in self.players], POLICY)
        for index in self._watched:
            self._policies["address"][index] = 0
            self.players[index].warm_up(self.games)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._link()  # Addresses do not survive a copy.

    def run(self, start: int = 0, stop: int | None = None) -> None:
        """Play on in a range of rows. With compiled players alone, threads may share the rows."""
        deals = self.games.raw
        waiting = np.empty((len(deals) if stop is None else stop) - start, np.int8)
        rows = None
        while True:
            seated.play_rows_on(deals, self.lineups, self.rng_keys, self._policies, waiting, start)
            if not self._stops:
                return
            if not (movers := sorted(set(waiting.tobytes()) - _NO_PLAYER)):
                break
            rows = np.empty(len(waiting) + 1, np.int64) if rows is None else rows
            for index in movers:
                self._move(index, rows[: _gather.call(waiting, index, start, rows)])
        if self._shows_ends:
            for row in np.flatnonzero(waiting == FINISHED).tolist():
                self._show_end(start + row)

    def _show_end(self, row: int) -> None:
        for seat in range(self.games.rules.players):
            index = self.lineups[row, seat]
            if index >= 0:
                self.players[index].finish(self.games, row, seat)

    def _move(self, index: int, rows: np.ndarray) -> None:
        player, began = self.players[index], perf_counter()
        choices = _act.call(self.games.raw, rows, player.choose(self.games, self.rng_keys, rows))
        if index in self._watched:
            self.seconds += perf_counter() - began
            self.decisions += choices if player.skips_forced_moves else len(rows)

    def names(self, lineup: np.ndarray) -> list[str | None]:
        """Who sits in each seat of a row's line-up. None stands for the caller."""
        seats = lineup[: self.games.rules.players]
        return [None if index < 0 else self.players[index].name for index in seats]

    def undoably(self, step: Callable[[], object], *arrays: np.ndarray) -> None:
        """Call `step`. If it fails or is stopped, put back the deals and these arrays."""
        if self.workload.calls_python:
            arrays = (self.games.raw, self.lineups, self.rng_keys, *arrays)
        else:
            arrays = (self.games.raw,)
        saved = [array.tobytes() for array in arrays]
        try:
            step()
        except BaseException:
            for array, old in zip(arrays, saved, strict=True):
                array[:] = np.frombuffer(old, array.dtype).reshape(array.shape)
            raise
