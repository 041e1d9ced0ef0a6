"""Stepping a batch in which the learner has one seat of each row, and opponents have the rest."""

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.loops import batch as kernels
from redpoint_env.envs.batching.rows import DealRows
from redpoint_env.envs.timestep import Timestep
from redpoint_env.envs.undo import step_or_undo
from redpoint_env.seats.agents import AgentError
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup
from redpoint_env.seats.players import Player, as_player


class Seating:
    """Opponents who are seated at the rows of a batch, until its next reset or `set_opponents`.

    Args:
        rows: The deals, which must have been dealt.
        opponents: The mix from which each deal draws its opponents.
        rng_keys: For each row, the key of that draw and of the opponents' random choices.
        learner_seats: The learner's seat in each row's deal in play.
        rotates: Whether the learner moves on by one seat with each new deal.
        skip_forced: Whether the learner's only legal card is played for it, after its first move.
    """

    def __init__(
        self,
        rows: DealRows,
        opponents: Lineup[Player],
        rng_keys: NDArray[np.uint64],
        learner_seats: NDArray[np.integer],
        rotates: bool,
        skip_forced: bool,
    ) -> None:
        self._rows = rows
        self._opponents = opponents
        self._rotates = rotates
        self._skip_forced = skip_forced
        # New players have seen nothing, so a seed repeats whatever the bots have met before.
        players = [as_player(member.agent).renamed(member.name) for member in opponents.members]
        lineups = opponents.draw(rows.games, rng_keys, learner_seats)
        self.driver = Driver(rows.games, lineups, rng_keys, players)
        self.calls_python = self.driver.workload.calls_python

    def reseed(self, rng_keys: NDArray[np.uint64]) -> None:
        """Give the rows other RNG keys, and seat the opponents that those keys draw."""
        games = self._rows.games
        self.driver.rng_keys = rng_keys
        self.driver.lineups = self._opponents.draw(games, rng_keys, games.player)

    def mix_entries(self) -> NDArray[np.int64]:
        """Which entry of the mix each row's deal in play drew."""
        return self._opponents.drawn(self.driver.rng_keys)

    def write_mix_entries(self, timestep: Timestep, rows: slice) -> None:
        """Write the same for some rows, into a timestep's `opponents`."""
        if timestep.opponents is not None:
            rng_keys = self.driver.rng_keys[rows]
            kernels.list_drawn(rng_keys, self._opponents.shares, timestep.opponents[rows])

    def step(self, cards: NDArray[np.int64], timestep: Timestep, start: int, stop: int) -> None:
        """Take the learner's card in these rows, play on to its next turn, and fill in a timestep.

        A row whose card is NO_CARD sits the step out.
        """
        rows = self._rows
        driver = self.driver
        deals = rows.games.raw
        chunk = slice(start, stop)

        # The learner moves, and the opponents answer.
        kernels.act_for_caller(
            deals, cards, rows.reward, rows.ledgers, driver.lineups, self._skip_forced, start, stop
        )
        driver.run(start, stop)

        # The results are written while the deals that ended are still in their rows.
        kernels.pay_rows(
            deals,
            cards,
            rows.reward,
            rows.ledgers,
            timestep.rewards,
            timestep.terminated,
            timestep.scores,
            rows.ended.raw,
            start,
            stop,
        )
        self.write_mix_entries(timestep, chunk)

        # Those rows get a new deal and new opponents, who play up to the learner's first turn.
        kernels.restart_rows(
            deals[chunk],
            driver.lineups[chunk],
            driver.rng_keys[chunk],
            self._rotates,
            self._opponents.choices,
            self._opponents.shares,
        )
        if rows.starts is not None:
            redealt = start + np.flatnonzero(timestep.terminated[chunk])
            rows.draw_starts(rows.starts, redealt)
            self._seat_learner_as_mover(redealt)
        driver.run(start, stop)

        rows.observe(timestep, start, stop)

    def _seat_learner_as_mover(self, rows: NDArray[np.int64]) -> None:
        """Seat these rows again, with the learner wherever the deal's next move is."""
        games = self._rows.games[rows]
        rng_keys = self.driver.rng_keys[rows]
        self.driver.lineups[rows] = self._opponents.draw(games, rng_keys, games.raw["player"])

    def step_all_or_none(self, cards: NDArray[np.int64], timestep: Timestep) -> None:
        """Step every row on this thread. If an opponent in Python fails, no row has moved."""
        rows = self._rows
        try:
            step_or_undo(
                lambda: self.step(cards, timestep, 0, rows.size),
                self.driver,
                rows.ledgers,
                rows.legal,
                rows.menus,
                rows.feature_cache,
            )
        except AgentError as error:
            error.args = (f"row {error.row}: {error}",)
            raise
