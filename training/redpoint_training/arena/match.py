"""One table of agents, played a block of deals at a time."""

import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from redpoint_env import AgentError, Games, Rules
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.rules import MAX_PLAYERS
from redpoint_env.position import format_position
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup
from redpoint_training.arena import kernels as kernel
from redpoint_training.arena.deals import Deals, seed_text
from redpoint_training.arena.entrants import Entrant, Group, enter
from redpoint_training.arena.supervision import origin, supervised

Member = Entrant | Group
Side = Lineup[Member]

# Results are added up a round of deals at a time, whoever played its blocks.
ROUND = 256
# Python bots start afresh in each block, so their block is part of what a seed means. Compiled
# agents keep no state, and theirs only spreads the work, and bounds the wait after Ctrl-C.
_PYTHON_BLOCK, _NETWORK_BLOCK, _SEARCH_BLOCK = 64, 64, 8
# Deals under way at once where plain bots, which need a copy for each, sit with batched agents.
_MIXED_DEALS = 16
# Reshuffles for the control variate: about as much work as the game itself.
_FEW_RESHUFFLES, _MANY_RESHUFFLES = 4, 32
# What an agent costs is judged by its name, never timed: results depend on it.
_INSTANT = ("random", "greedy", "counter")
_MOST_MEMBERS = np.iinfo(np.int8).max + 1


class Block(NamedTuple):
    """What came of some consecutive deals."""

    first: int  # The number of the first.
    outcomes: np.ndarray  # By deal, scored place and column; see kernels.py.
    seconds: float  # In the scored agent's decisions.
    decisions: int
    games: Games | None  # Finished, by deal and then by seating.


@dataclass(frozen=True, eq=False)
class Match:
    """The `sides` fill the places of a table in playing order, from the scored agent's on.

    If it `scores_all`, each side has one place. It can be played once no member is a `Group`.
    """

    sides: tuple[Side, ...]
    rules: Rules
    deals: Deals
    control_variate: bool = True
    keep_games: bool = False
    scores_all: bool = False

    def __post_init__(self) -> None:
        if len(self.entrants) > _MOST_MEMBERS:
            raise ValueError(f"the mixes at one table hold at most {_MOST_MEMBERS} agents in all")

    @property
    def entrants(self) -> list[Any]:
        return [member for side in self.sides for member in side.members]

    @property
    def groups(self) -> list[tuple[Entrant, ...]]:
        """The runs of each group at the table."""
        return list(dict.fromkeys(each.runs for each in self.entrants if isinstance(each, Group)))

    def with_run(self, runs: tuple[Entrant, ...], run: Entrant) -> "Match":
        """This match, with one run in every place of its group."""
        sides = tuple(map(copy.copy, self.sides))
        for side in sides:
            side.members = [run if getattr(m, "runs", None) == runs else m for m in side.members]
        return replace(self, sides=sides)

    @property
    def seatings(self) -> int:
        """How many games each deal makes."""
        return self.rules.players if self.deals.rotates else 1

    @property
    def is_compiled(self) -> bool:
        return all(each.player.is_compiled for each in self.entrants)

    @property
    def _is_instant(self) -> bool:
        names = (each.player.name.partition(":")[0] for each in self.entrants)
        return self.is_compiled and all(name in _INSTANT for name in names)

    @property
    def _has_plain_bot(self) -> bool:
        return any(each.player.is_plain for each in self.entrants)

    @property
    def block_size(self) -> int:
        if self._has_plain_bot:
            return _PYTHON_BLOCK
        if not self.is_compiled or self._is_instant:
            return ROUND
        return _SEARCH_BLOCK if any(e.player.searches for e in self.entrants) else _NETWORK_BLOCK

    @property
    def reshuffles(self) -> int:
        """Zero unless the stock's order is both a secret and a matter of chance."""
        is_fair = self.deals.starts is None and not any(each.cheats for each in self.entrants)
        if not (self.control_variate and is_fair):
            return 0
        return _FEW_RESHUFFLES if self._is_instant else _MANY_RESHUFFLES

    def set_up(self, first: int, count: int) -> tuple[Games, np.ndarray, np.ndarray]:
        """Each of these deals once for each seating: the games, line-ups and dice.

        A line-up has an index into `entrants` for each seat. A deal's games share their dice, and
        their draw from each mix. The last side draws with those dice, and each other with its own.
        """
        purposes = [*(f"mix {place}" for place in range(len(self.sides) - 1)), "bots"]
        places, members = [], 0
        for side, purpose in zip(self.sides, purposes, strict=True):
            dice = branches(self.deals.key(purpose), first, count)
            places.append(side.choices[side.drawn(dice)] + members)
            members += len(side.members)
        rows = np.arange(count).repeat(self.seatings)
        seats = self.deals.seats(self.rules, first, count)
        place_of = (np.arange(MAX_PLAYERS) - seats.reshape(-1, 1)) % self.rules.players
        lineups = np.hstack(places)[rows[:, None], place_of]
        return self.deals.games(self.rules, first, count)[rows], lineups, dice[rows]

    def play(self, first: int, count: int) -> Block:
        """Play these deals, each once in every seating."""
        games, lineups, dice = self.set_up(first, count)
        at_once = self._games_at_once(len(games))
        copies = max(at_once, self.rules.players)  # No copy of a bot sees a deal from two seatings.
        players = [entrant.player.fresh(copies, is_seeded=True) for entrant in self.entrants]
        timed = () if self.scores_all else range(len(self.sides[0].members))
        with supervised(int(branch(self.deals.key("globals"), first)), players):
            driver = Driver(games, lineups, dice, players, timed)
            try:
                for start in range(0, len(games), at_once):
                    driver.run(start, min(start + at_once, len(games)))
            except AgentError as error:
                raise self._located(error, first, lineups) from error.__cause__
        outcomes = np.zeros((count, len(self.sides) if self.scores_all else 1, kernel.COLUMNS))
        seats, key = self.deals.seats(self.rules, first, count), self.deals.key("luck")
        kernel.judge_rows(games.raw, seats, key, first, self.reshuffles, outcomes)
        kept = games if self.keep_games else None
        return Block(first, outcomes, driver.seconds, driver.decisions, kept)

    def _games_at_once(self, games: int) -> int:
        if not self._has_plain_bot:
            return games
        is_mixed = any(each.player.is_batched for each in self.entrants)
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


def against_greedy(entrant: Entrant, rules: Rules, deals: Deals) -> Match:
    """A match for trying an agent out, whose blocks hold their games."""
    sides: Any = Lineup(entrant, rules, enter, seats=1), Lineup("greedy", rules, enter)
    return Match(sides, rules, deals, control_variate=False, keep_games=True)
