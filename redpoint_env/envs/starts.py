"""Starting from a chosen position, in place of a fresh deal."""

from collections.abc import Iterable
from typing import Any

import numpy as np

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
OPTIONS = ("deck", "leader", "start")
_MOST_STARTS = 1_000_000


def checked_starts(starts: Position | Iterable[Position], rules: Rules) -> Games:
    """One position or several, views among them, each unfinished and under these rules."""
    is_one = isinstance(starts, str) or not isinstance(starts, Iterable)
    listed: Any = [starts] if is_one else starts
    given = at_most(_MOST_STARTS, "starts", listed)
    positions = [parse_position(each) if isinstance(each, str) else each for each in given]
    if not positions:
        raise ValueError("starts is empty; give at least one position, or leave it out")
    for number, position in enumerate(positions):
        which = "the start" if is_one else f"start {number}"
        if not isinstance(position, Game | View):
            raise TypeError(f"{which} must be a Game, a View or its text, not {shown(position)}")
        if position.rules != rules:
            raise ValueError(f"{which} is under {position.rules} rules, and these are {rules}")
        if position.is_over:
            raise ValueError(f"{which} is a finished deal, with nothing left to play")
    return Games.of(rules, joined(positions))


def take_up(games: Games, starts: Games, first: int) -> None:
    """Replace fresh deals by the starts in turn, from number `first`, with no reward to pay."""
    start_from(starts.raw, first, games.raw, np.arange(len(games)), FINAL, ledgers_for(FINAL, 0))


def opening_game(
    rules: Rules,
    previous: Game | None,
    seed: Seed,
    options: dict[str, Any],
    reward: int,
    ledgers: np.ndarray,
) -> Game:
    """The game for a single environment's reset, whose ledger this prepares."""
    if "start" not in options:
        return Game.following(rules, previous, seed, **options)
    if len(options) > 1:
        raise ValueError("a start has its own deck and leader; give it alone")
    starts, game = checked_starts(options["start"], rules), Game.following(rules, previous, seed)
    start_from(starts.raw, DRAWN, game.raw, np.zeros(1, np.int64), reward, ledgers)
    return Game.of(rules, game.raw)  # Nobody drew for its lead.
