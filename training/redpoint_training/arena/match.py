"""One agent against a line-up, played a block of deals at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from redpoint_env import AgentError, Rules
from redpoint_env.core.loops import batch
from redpoint_env.core.policies.signature import CALLER
from redpoint_env.core.rules.generator import branch
from redpoint_env.game.games import Games
from redpoint_env.position import format_position
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup
from redpoint_training.arena import kernels as kernel
from redpoint_training.arena.deals import Deals, seed_text
from redpoint_training.arena.entrants import Entrant
from redpoint_training.arena.supervision import origin, supervised

SCORED = 0  # The scored agent's index among a match's entrants.
# Results are added up a round of deals at a time, whoever played its blocks.
ROUND = 256
# Python bots start afresh in each block, so their block is part of what a seed means. Compiled
# agents keep no state, and theirs only spreads the work, and bounds the wait after Ctrl-C.
_PYTHON_BLOCK, _NETWORK_BLOCK, _SEARCH_BLOCK = 64, 64, 8
# Deals under way at once where plain bots, which need a copy for each, sit with batched agents.
_MIXED_DEALS = 16
# Reshuffles for the control variate: about as much work as the game itself.
_FEW_RESHUFFLES, _MANY_RESHUFFLES = 4, 32


class Block(NamedTuple):
    """What came of some consecutive deals."""

    first: int  # The number of the first.
    outcomes: np.ndarray  # A row for each deal; see kernels.py.
    seconds: float  # In the scored agent's decisions.
    decisions: int
    games: np.ndarray | None  # The finished records, by deal and then by the agent's seat.


@dataclass(frozen=True, eq=False)
class Match:
    agent: Entrant
    opponents: Lineup[Entrant]
    rules: Rules
    deals: Deals
    control_variate: bool = True
    keep_games: bool = False

    def __post_init__(self) -> None:
        for entrant in self.entrants:
            entrant.player.check_rules(self.rules)

    @property
    def entrants(self) -> tuple[Entrant, ...]:
        return (self.agent, *self.opponents.members)

    @property
    def seatings(self) -> int:
        """How many games each deal makes."""
        return self.rules.players if self.deals.starts is None else 1

    @property
    def is_compiled(self) -> bool:
        return all(entrant.is_compiled for entrant in self.entrants)

    @property
    def has_plain_bot(self) -> bool:
        return any(entrant.is_plain for entrant in self.entrants)

    @property
    def block_size(self) -> int:
        if self.has_plain_bot:
            return _PYTHON_BLOCK
        if not self.is_compiled or all(each.is_instant for each in self.entrants):
            return ROUND
        return _SEARCH_BLOCK if any(each.searches for each in self.entrants) else _NETWORK_BLOCK

    @property
    def reshuffles(self) -> int:
        """Zero unless the stock's order is both a secret and a matter of chance."""
        is_fair = self.deals.starts is None and not any(each.cheats for each in self.entrants)
        if not (self.control_variate and is_fair):
            return 0
        is_instant = all(entrant.is_instant for entrant in self.entrants)
        return _FEW_RESHUFFLES if is_instant else _MANY_RESHUFFLES

    def set_up(self, first: int, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each of these deals once for each seat of the agent's: the games, line-ups and dice.

        A line-up has an index into `entrants` for each seat. A deal's games share their dice, and
        so their draw from a mix.
        """
        seats, dice = self.deals.seats(self.rules, first, count).ravel(), np.empty(count, np.uint64)
        batch.branch_rows(dice, self.deals.key("bots"), first)
        games = np.repeat(self.deals.rows(self.rules, first, count), self.seatings)
        dice = np.repeat(dice, self.seatings)
        return (
            games,
            self.opponents.draw(Games.of(self.rules, games), dice, seats) + (SCORED - CALLER),
            dice,
        )

    def play(self, first: int, count: int) -> Block:
        """Play these deals, each once from every one of the agent's seats."""
        games, lineups, dice = self.set_up(first, count)
        at_once = self._games_at_once(len(games))
        copies = max(at_once, self.rules.players)  # No copy of a bot sees a deal from two seatings.
        agents = [entrant.player.fresh(copies) for entrant in self.entrants]
        with supervised(int(branch(self.deals.key("globals"), first)), agents):
            driver = Driver(Games.of(self.rules, games), lineups, dice, agents, [SCORED])
            try:
                for start in range(0, len(games), at_once):
                    driver.run(start, min(start + at_once, len(games)))
            except AgentError as error:
                raise self._located(error, first, lineups) from error.__cause__
        outcomes = np.zeros((count, kernel.COLUMNS))
        seats = self.deals.seats(self.rules, first, count)
        kernel.judge_rows(games, seats, self.deals.key("luck"), first, self.reshuffles, outcomes)
        kept = games if self.keep_games else None
        return Block(first, outcomes, driver.seconds, driver.decisions, kept)

    def _games_at_once(self, games: int) -> int:
        if not self.has_plain_bot:
            return games
        is_mixed = any(entrant.is_batched for entrant in self.entrants)
        return _MIXED_DEALS * self.rules.players if is_mixed else 1

    def _located(self, error: AgentError, first: int, lineups: np.ndarray) -> AgentError:
        """The error again, with all that it takes to meet it once more."""
        view, deal = error.view, first + error.row // self.seatings
        assert view is not None
        entrant = self.entrants[lineups[error.row, view.seat]]
        lines = [
            str(error),
            *origin(error.__cause__),
            f"Agent: {entrant.label}, in seat {view.seat}; {seed_text(self.deals)}, deal {deal}",
            f"Position: {format_position(view)}",
            str(view),
            f"The deal: {self.deals.recipe(self.rules, deal)}",
            f"Actions so far: {' '.join(map(str, view.actions)) or 'none'}",
        ]
        located = AgentError("\n".join(lines), entrant.name, error.row, view)
        vars(located).update(seed=self.deals.seed, deal=deal)
        return located
