"""The one loop that has players move, at many deals at once."""

from collections.abc import Collection, Sequence
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from redpoint_env.compiler import Shortcut
from redpoint_env.core.loops import seated
from redpoint_env.core.loops.games import act_in_rows
from redpoint_env.core.policies.signature import FINISHED, POLICY
from redpoint_env.game.games import Games
from redpoint_env.seats.agents import PLAYED_BY_PYTHON
from redpoint_env.seats.players import Player
from redpoint_env.seats.workload import Workload

_gather = Shortcut(seated.gather)
_act_in_rows = Shortcut(act_in_rows)

# CALLER and FINISHED are negative, and these are the bytes of the negative values of an int8.
_NEGATIVE_BYTES = set(range(128, 256))


class Driver:
    """Plays for the seated players, until each deal ends or comes to the caller's turn.

    Compiled players move inside one compiled loop. That loop leaves a row where a Python player is
    to move. Each such player is then asked about all the rows that wait for it, and the loop goes
    on. The caller is whoever runs the driver, such as an environment for its learner.

    Args:
        games: The deals, which are played in place.
        lineups: By row and seat, an index into `players` or else CALLER, as from `Lineup.draw`.
        rng_keys: For each row, the RNG key from which its players' random choices follow.
        players: Those who play in any row.
        watched: The indices of the players to time. They are asked from Python, even if compiled.

    Attributes:
        seconds: How long the watched players have taken.
        decisions: How many moves they made in that time.
    """

    def __init__(
        self,
        games: Games,
        lineups: NDArray[np.int8],
        rng_keys: NDArray[np.uint64],
        players: Sequence[Player],
        watched: Collection[int] = (),
    ) -> None:
        self.games = games
        self.lineups = lineups
        self.rng_keys = rng_keys
        self.players = list(players)
        self.workload = Workload(players)
        self.seconds = 0.0
        self.decisions = 0
        self._watched = watched
        self._asks_from_python = self.workload.calls_python or bool(watched)
        self._shows_ends = any(player.sees_the_end for player in players)
        for player in players:
            player.check_rules(games.rules)
        self._link_policies()

    def _link_policies(self) -> None:
        """Make the table of addresses by which the compiled loop calls the players."""
        self._policies = np.array([player.policy() for player in self.players], POLICY)
        for index in self._watched:
            self._policies["address"][index] = PLAYED_BY_PYTHON.address
            self.players[index].warm_up(self.games)

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self._link_policies()  # Addresses do not survive a copy.

    def run(self, start: int = 0, stop: int | None = None) -> None:
        """Play on in a range of rows. With compiled players alone, threads may share the rows."""
        deals = self.games.raw
        if stop is None:
            stop = len(deals)
        # For each row, the line-up's entry for whoever it waits for, or else FINISHED.
        waiting = np.empty(stop - start, np.int8)
        seated.play_rows_on(deals, self.lineups, self.rng_keys, self._policies, waiting, start)
        if not self._asks_from_python:
            return

        row_buffer = np.empty(len(waiting) + 1, np.int64)  # `gather` writes one past its last row.
        while True:
            awaited = set(waiting.tobytes()) - _NEGATIVE_BYTES  # Far quicker than `np.unique`.
            if not awaited:
                break
            for index in sorted(awaited):
                count = _gather.call(waiting, index, start, row_buffer)
                self._move(index, row_buffer[:count])
            seated.play_rows_on(deals, self.lineups, self.rng_keys, self._policies, waiting, start)

        if self._shows_ends:
            for offset in np.flatnonzero(waiting == FINISHED).tolist():
                self._show_end(start + offset)

    def _move(self, index: int, rows: NDArray[np.int64]) -> None:
        """Ask one player for its card in each of these rows, and take those cards."""
        player = self.players[index]
        began = perf_counter()
        cards = player.choose(self.games, self.rng_keys, rows)
        unforced_moves = _act_in_rows.call(self.games.raw, rows, cards)
        if index in self._watched:
            self.seconds += perf_counter() - began
            self.decisions += unforced_moves if player.skips_forced_moves else len(rows)

    def _show_end(self, row: int) -> None:
        """Show a finished deal to each player who sat at it."""
        for seat in range(self.games.rules.players):
            index = self.lineups[row, seat]
            if index >= 0:
                self.players[index].finish(self.games, row, seat)

    def names(self, lineup: NDArray[np.int8]) -> list[str | None]:
        """Who sits in each seat of a row's line-up. None stands for the caller."""
        indices = lineup[: self.games.rules.players]
        return [self.players[index].name if index >= 0 else None for index in indices]
