"""What `Games` asks of agents: playing its rows out."""

from typing import Any

import numpy as np

from redpoint_env.core.loops.seated import slip_rows
from redpoint_env.game.chance import branches
from redpoint_env.game.games import Games, action_array
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Chance, draw_key
from redpoint_env.util.threads import available_cores, in_slices

_ROWS_WORTH_A_THREAD = 4096
_ROWS_WITH_BOTS = 256  # Each needs its own copy of a Python bot while it is under way.


def play_out(games: Games, agents: OpponentsLike, seed: Chance, first: Any) -> Games:
    """Finish these very games."""
    size, players = len(games), games.rules.players
    seats = action_array(np.full(size, first) if np.ndim(first) == 0 else first, size, "first")
    if not ((seats >= 0) & (seats < players)).all():
        raise ValueError(f"first must be a seat from 0 to {players - 1}, not {shown(first)}")
    lineup = Lineup(agents, games.rules, lambda each: as_player(each, _ROWS_WITH_BOTS), players)
    key = draw_key(seed, "bots")
    rng_keys = branches(key, 0, size)
    driver = Driver(games, lineup.draw(games, rng_keys, seats), rng_keys, lineup.members)
    wanted = size // _ROWS_WORTH_A_THREAD
    threads = driver.workload.threads(min(available_cores(), wanted) if wanted > 1 else 1)
    at_once = max(driver.workload.rows_at_once(size, _ROWS_WITH_BOTS), 1)

    def play(start: int, stop: int) -> None:
        for row in range(start, stop, at_once):
            driver.run(row, min(row + at_once, stop))

    with running(driver.players, None if seed is None else int(key)):
        in_slices(play, size, threads)
    return games


def slipped(games: Games, rng_keys: np.ndarray, epsilon: float, cards: np.ndarray) -> np.ndarray:
    """These cards; but in each row, with the chance `epsilon`, any legal one."""
    cards = cards.astype(np.int64)
    slip_rows(games.raw, rng_keys, epsilon, cards)
    return cards
