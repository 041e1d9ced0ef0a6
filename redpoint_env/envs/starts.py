"""Starts: chosen positions that an environment plays from, in place of fresh deals."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoint_env.core.encodings.rewards import FINAL
from redpoint_env.core.loops.starts import DRAWN, start_from
from redpoint_env.game.deal import Game, View
from redpoint_env.game.games import Games, joined
from redpoint_env.game.rewards import ledgers_for
from redpoint_env.game.rules import Rules
from redpoint_env.position import parse_position
from redpoint_env.util.checks import at_most, shown
from redpoint_env.util.seeding import Seed

Position = Game | View | str

START_FIXES_SEAT = "the learner takes a start's mover, so leave seat out"
_MOST_STARTS = 1_000_000


def checked_starts(starts: Position | Iterable[Position], rules: Rules) -> Games:
    """A user's start or starts, as records. Each must be unfinished and under these rules.

    The record of a view stays a view. Its hidden cards are drawn each time that it is played from.
    """
    given: Iterable[Position]
    if isinstance(starts, str) or not isinstance(starts, Iterable):
        given = [starts]
        is_single = True
    else:
        given = at_most(_MOST_STARTS, "starts", starts)
        is_single = False
    positions = [parse_position(start) if isinstance(start, str) else start for start in given]
    if not positions:
        raise ValueError("starts is empty; give at least one position, or leave it out")
    for number, position in enumerate(positions):
        which = "the start" if is_single else f"start {number}"
        _check_start(position, rules, which)
    return Games.of(rules, joined(positions))


def _check_start(position: object, rules: Rules, which: str) -> None:
    """Refuse what cannot be played from. `which` is what the message calls it."""
    if not isinstance(position, Game | View):
        raise TypeError(f"{which} must be a Game, a View or its text, not {shown(position)}")
    if position.rules != rules:
        raise ValueError(f"{which} is under {position.rules} rules, and these are {rules}")
    if position.is_over:
        raise ValueError(f"{which} is a finished deal, with nothing left to play")


def replace_with_starts(games: Games, starts: Games, first: int) -> None:
    """Replace fresh deals by the starts, in order from number `first` and wrapping around.

    This is for deals that pay no rewards, such as the arena's.
    """
    every_row = np.arange(len(games))
    no_ledgers = ledgers_for(FINAL, 0)
    start_from(starts.raw, first, games.raw, every_row, FINAL, no_ledgers)


def opening_game(
    rules: Rules,
    previous: Game | None,
    seed: Seed,
    options: dict[str, Any],
    reward: int,
    ledgers: NDArray[np.void],
) -> Game:
    """The game that a single environment's reset begins: a fresh deal, or the options' start.

    Without a seed, it follows `previous` in that game's stream. A start also prepares `ledgers`,
    the record of what each seat has been paid, for the kind of reward with the code `reward`.
    """
    if "start" not in options:
        return Game.following(rules, previous, seed, **options)
    if len(options) > 1:
        raise ValueError("a start has its own deck and leader; give it alone")
    starts = checked_starts(options["start"], rules)
    game = Game.following(rules, previous, seed)
    only_row = np.zeros(1, np.int64)
    start_from(starts.raw, DRAWN, game.raw, only_row, reward, ledgers)
    # A new `Game` forgets the draw for the lead, which belonged to the deal that was replaced.
    return Game.of(rules, game.raw)
