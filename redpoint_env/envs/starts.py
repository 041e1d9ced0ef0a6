"""Starting from a chosen position, in place of a fresh deal."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from redpoint_env.core.loops.starts import DRAWN, start_from
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.deal import Game, View, next_game
from redpoint_env.game.rules import Rules
from redpoint_env.position import parse_position
from redpoint_env.util.checks import at_most, shown
from redpoint_env.util.seeding import Seed

Position = Game | View | str
OPTIONS = ("deck", "leader", "start")
_MOST_STARTS = 1_000_000


def checked_starts(starts: Position | Iterable[Position], rules: Rules) -> np.ndarray:
    """The records of one position or several, each unfinished and under these rules."""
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
    return np.frombuffer(bytearray().join(each._deal.tobytes() for each in positions), DEAL)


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
        return next_game(rules, previous, seed, **options)
    if len(options) > 1:
        raise ValueError("a start has its own deck and leader; give it alone")
    starts, game = checked_starts(options["start"], rules), next_game(rules, previous, seed)
    start_from(starts, DRAWN, game._deal, np.zeros(1, np.int64), reward, ledgers)
    game._draw_key = None
    return game
