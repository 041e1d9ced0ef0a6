"""Having agents play the rows of `Games` to their end, and mixing random moves into play."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.core.loops.seated import apply_epsilon_to_rows
from redpoint_env.game.arrays import action_array
from redpoint_env.game.chance import branches
from redpoint_env.game.games import Games
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Chance, draw_key
from redpoint_env.util.threads import available_cores, in_slices

_ROWS_WORTH_A_THREAD = 4096
_BOT_ROWS_AT_ONCE = 256  # Each row needs its own copies of a Python bot while it is under way.


def play_out(games: Games, agents: OpponentsLike, seed: Chance, first: ArrayLike) -> Games:
    """Play these games to their end, in place, and return them.

    `agents` fill the whole table, in playing order from the seat `first`, which may differ by row.
    """
    size = len(games)
    first_seats = _checked_first_seats(first, games)
    lineup = Lineup(
        agents,
        games.rules,
        make=lambda agent: as_player(agent, copies=_BOT_ROWS_AT_ONCE),
        seats=games.rules.players,
    )
    rng_key = draw_key(seed, "bots")
    rng_keys = branches(rng_key, 0, size)
    driver = Driver(games, lineup.draw(games, rng_keys, first_seats), rng_keys, lineup.members)
    threads = driver.workload.threads(_threads_repaid(size))
    rows_at_once = max(driver.workload.rows_at_once(size, _BOT_ROWS_AT_ONCE), 1)

    def play(start: int, stop: int) -> None:
        for row in range(start, stop, rows_at_once):
            driver.run(row, min(row + rows_at_once, stop))

    with running(driver.players, None if seed is None else int(rng_key)):
        in_slices(play, size, threads)
    return games


def _checked_first_seats(first: ArrayLike, games: Games) -> NDArray[np.int64]:
    """A seat for each row, from one for all of them or one for each."""
    by_row = np.full(len(games), first) if np.ndim(first) == 0 else first
    seats = action_array(by_row, len(games), "first")
    players = games.rules.players
    if not ((seats >= 0) & (seats < players)).all():
        raise ValueError(f"first must be a seat from 0 to {players - 1}, not {shown(first)}")
    return seats


def _threads_repaid(rows: int) -> int:
    """How many threads so many rows are worth, within the cores that there are."""
    threads = rows // _ROWS_WORTH_A_THREAD
    if threads <= 1:
        return 1  # Counting the cores is slow beside playing a few rows.
    return min(threads, available_cores())


def with_random_moves(
    games: Games, rng_keys: NDArray[np.uint64], epsilon: float, cards: NDArray[np.integer]
) -> NDArray[np.int64]:
    """A copy of each row's card, in which a random legal one replaces it with chance `epsilon`."""
    played = cards.astype(np.int64)
    apply_epsilon_to_rows(games.raw, rng_keys, epsilon, played)
    return played
