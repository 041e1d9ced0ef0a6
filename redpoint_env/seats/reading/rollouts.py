"""Playing cards out in worlds, with each opponent playing on as the kind that it is there."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from redpoint_env.game.cards import Card
from redpoint_env.game.chance import branches
from redpoint_env.game.deal import View
from redpoint_env.game.games import Games
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.players import Player
from redpoint_env.seats.reading.belief import Worlds
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE


def play_cards(
    worlds: Worlds, cards: Sequence[Card], players: Sequence[Player], rng_key: np.uint64
) -> NDArray[np.float64]:
    """The mover's final score after each card in each world, by card and world.

    `worlds.seated` says which of the `players` each opponent is, and the last of them plays on for
    the mover. In one world, the players draw the same random numbers after every card.
    """
    world_count = len(worlds.games)
    seat = worlds.games.player[0]
    world_of_row = np.tile(np.arange(world_count), len(cards))
    games = worlds.games[world_of_row]
    games.step(np.repeat(cards, world_count))
    seated = worlds.seated[world_of_row]
    seated[:, seat] = len(players) - 1
    rng_keys = branches(rng_key, 0, world_count)[world_of_row]
    scores = finish(games, seated, rng_keys, players)
    return scores[:, seat].reshape(len(cards), world_count)


def finish(
    games: Games, seated: NDArray[np.int8], rng_keys: NDArray[np.uint64], players: Sequence[Player]
) -> NDArray[np.float64]:
    """Play these games to their ends, in place, and return the scores by row and seat.

    `seated` has an index into `players` for each row and seat.
    """
    driver = Driver(games, seated, rng_keys, players)
    at_once = driver.workload.rows_at_once(len(games), ROWS_AT_ONCE)
    for start in range(0, len(games), at_once):
        driver.run(start, min(start + at_once, len(games)))
    return games.scores


def work_of_a_rollout(view: View) -> int:
    """About how many cards the players look at, from here to the end. Time follows it closely.

    A seat looks at its whole hand in each turn, and sometimes at a choice of targets too.
    """
    looks = sum(held * (held + 2) // 2 for held in view.hand_sizes)
    return looks + 1  # Never 0, since budgets are divided by it.
