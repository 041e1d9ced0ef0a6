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
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import LARGEST_BLOCK, Workload
from redpoint_training.arena import kernels as kernel
from redpoint_training.arena.deals import Deals, seed_text
from redpoint_training.arena.group import Group

Member = Player | Group
Side = Lineup[Member]

# Results are added up a round of deals at a time, whoever played its blocks.
ROUND = LARGEST_BLOCK
# Reshuffles for the control variate: about as much work as the game itself.
_FEW_RESHUFFLES, _MANY_RESHUFFLES = 4, 32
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
        if len(self.members) > _MOST_MEMBERS:
            raise ValueError(f"the mixes at one table hold at most {_MOST_MEMBERS} agents in all")

    @property
    def members(self) -> list[Any]:
        return [member for side in self.sides for member in side.members]

    @property
    def groups(self) -> list[tuple[Player, ...]]:
        """The runs of each group at the table."""
        return list(dict.fromkeys(each.runs for each in self.members if isinstance(each, Group)))

    def with_run(self, runs: tuple[Player, ...], run: Player) -> "Match":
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
    def workload(self) -> Workload:
        return Workload(self.members)

    @property
    def reshuffles(self) -> int:
        """Zero unless the stock's order is both a secret and a matter of chance."""
        is_fair = self.deals.starts is None and not any(each.cheats for each in self.members)
        if not (self.control_variate and is_fair):
            return 0
        return _FEW_RESHUFFLES if self.workload.is_instant else _MANY_RESHUFFLES

    def set_up(self, first: int, count: int) -> tuple[Games, np.ndarray, np.ndarray]:
        """Each of these deals once for each seating: the games, line-ups and rng_keys.

        A line-up has an index into `members` for each seat. A deal's games share their rng_keys,
        and their draw from each mix. The last side draws with those rng_keys, and each other with
        its own.
        """
        purposes = [*(f"mix {place}" for place in range(len(self.sides) - 1)), "bots"]
        places, members = [], 0
        for side, purpose in zip(self.sides, purposes, strict=True):
            rng_keys = branches(self.deals.key(purpose), first, count)
            places.append(side.choices[side.drawn(rng_keys)] + members)
            members += len(side.members)
        rows = np.arange(count).repeat(self.seatings)
        seats = self.deals.seats(self.rules, first, count)
        place_of = (np.arange(MAX_PLAYERS) - seats.reshape(-1, 1)) % self.rules.players
        lineups = np.hstack(places)[rows[:, None], place_of]
        return self.deals.games(self.rules, first, count)[rows], lineups, rng_keys[rows]

    def play(self, first: int, count: int) -> Block:
        """Play these deals, each once in every seating."""
        games, lineups, rng_keys = self.set_up(first, count)
        at_once = self.workload.games_at_once(len(games), self.rules.players)
        copies = max(at_once, self.rules.players)  # No copy of a bot sees a deal from two seatings.
        players = [player.fresh(copies, is_seeded=True) for player in self.members]
        timed = () if self.scores_all else range(len(self.sides[0].members))
        with running(players, int(branch(self.deals.key("globals"), first))):
            driver = Driver(games, lineups, rng_keys, players, timed)
            try:
                for start in range(0, len(games), at_once):
                    driver.run(start, min(start + at_once, len(games)))
            except AgentError as error:
                raise self.located(error, first) from error.__cause__
        outcomes = np.zeros((count, len(self.sides) if self.scores_all else 1, kernel.COLUMNS))
        seats, key = self.deals.seats(self.rules, first, count), self.deals.key("luck")
        kernel.judge_rows(games.raw, seats, key, first, self.reshuffles, outcomes)
        # A tournament knows its players again by the games of their first block.
        kept = games if self.keep_games or first == 0 else None
        return Block(first, outcomes, driver.seconds, driver.decisions, kept)

    def player_in(self, first: int, row: int, seat: int) -> Player:
        """Who has a seat in one of the games of the block that begins with this deal."""
        deal, seating = divmod(row, self.seatings)
        _, lineups, _ = self.set_up(first + deal, 1)
        return self.members[lineups[seating, seat]]

    def located(self, error: AgentError, first: int) -> AgentError:
        """An error from a block, with all that it takes to meet it once more."""
        view = error.view
        assert view is not None
        deal = first + error.row // self.seatings
        player = self.player_in(first, error.row, view.seat)
        lines = [
            str(error),
            f"Agent: {player.label}, in seat {view.seat}; {seed_text(self.deals)}, deal {deal}",
            f"Position: {format_position(view)}",
            str(view),
            f"The deal: {self.deals.recipe(self.rules, deal)}",
            f"Actions so far: {' '.join(map(str, view.actions)) or 'none'}",
        ]
        error.args = ("\n".join(lines),)
        vars(error).update(seed=self.deals.seed, deal=deal)
        return error


def against_greedy(player: Player, rules: Rules, deals: Deals) -> Match:
    """A match for trying an agent out, whose blocks hold their games."""
    sides: Any = Lineup(player, rules, as_player, seats=1), Lineup("greedy", rules, as_player)
    return Match(sides, rules, deals, control_variate=False, keep_games=True)
