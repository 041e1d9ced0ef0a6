"""A match: one table of agents, which plays numbered deals a block at a time.

A *place* counts round the table in playing order, from the scored agent at place 0. A *seating*
puts place 0 in one of the seats. Each deal is usually played once in every seating, so that no
side is luckier in its cards than another.
"""

import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_env import AgentError, Games, Rules
from redpoint_env.game.chance import branch, branches
from redpoint_env.game.rules import MAX_PLAYERS
from redpoint_env.position import format_position
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import LARGEST_BLOCK, Workload
from redpoint_training.arena import kernels
from redpoint_training.arena.captions import seed_text
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.group import Group
from redpoint_training.arena.matches.sides import Member, Side, players_in

# By deal, scored place and column. `arena/kernels.py` names the columns.
Outcomes = NDArray[np.float64]
Runs = tuple[Player, ...]  # Those of one group. Two groups with the same runs count as one.

# Outcomes are added up in chunks of this many deals. Every size of block divides it, so that all
# matches can be added up side by side, and sums round alike however the deals were shared out.
CHUNK_DEALS = LARGEST_BLOCK
# Reshuffles for the control variate. Either is about as much work as the games themselves.
_RESHUFFLES_FOR_INSTANT_PLAYERS = 4
_RESHUFFLES_FOR_SLOWER_PLAYERS = 32
_MOST_MEMBERS = np.iinfo(np.int8).max + 1  # Line-ups hold their indices as int8.


class Block(NamedTuple):
    """What came of some consecutive deals."""

    first: int  # The number of the first deal.
    outcomes: Outcomes
    seconds: float  # Spent in the scored agent's decisions.
    decisions: int  # How many those were.
    games: Games | None  # If they are kept: the finished games, by deal and then by seating.


class Setup(NamedTuple):
    """The games of some deals before any play, in a row for each deal and then each seating."""

    games: Games
    lineups: NDArray[np.int8]  # By row and seat, an index into the match's `members`.
    rng_keys: NDArray[np.uint64]  # By row, the key of all chance that the players use.


@dataclass(frozen=True, eq=False)
class Match:
    """Some sides at one table. It can be played once `with_run` has replaced every `Group`.

    Attributes:
        sides: They fill the places in order: the scored side, and then its opponents.
        rules: The house rules.
        deals: The deals to play.
        control_variate: Whether to subtract the luck of the stock, where that is possible.
        keep_games: Whether every block holds its finished games.
        scores_all: Whether each place has a side of its own, and is scored. If not, there are two
            sides, and only place 0 is scored.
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
    def members(self) -> list[Member]:
        """Those of each side in turn."""
        return [member for side in self.sides for member in side.members]

    @property
    def players(self) -> list[Player]:
        """Each single player. In a match that can be played, these are its `members`."""
        return players_in(*self.members)

    @property
    def groups(self) -> list[Runs]:
        """The runs of each different group at the table."""
        groups = [member.runs for member in self.members if isinstance(member, Group)]
        return list(dict.fromkeys(groups))

    def with_run(self, group: Runs, run: Player) -> "Match":
        """This match, with one run in every place that its group has."""

        def replaced(member: Member) -> Member:
            is_the_group = isinstance(member, Group) and member.runs == group
            return run if is_the_group else member

        sides = tuple(copy.copy(side) for side in self.sides)
        for side in sides:
            side.members = [replaced(member) for member in side.members]
        return replace(self, sides=sides)

    @property
    def seatings(self) -> int:
        """How many games each deal makes."""
        return self.rules.players if self.deals.rotates else 1

    @property
    def workload(self) -> Workload:
        return Workload(self.players)

    @property
    def reshuffles(self) -> int:
        """How often the control variate reshuffles the stock; zero if there is none.

        It needs the stock's order to be a matter of chance, and a secret from every player.
        """
        has_chosen_starts = self.deals.starts is not None
        has_cheat = any(player.cheats for player in self.players)
        if not self.control_variate or has_chosen_starts or has_cheat:
            return 0
        if self.workload.is_instant:
            return _RESHUFFLES_FOR_INSTANT_PLAYERS
        return _RESHUFFLES_FOR_SLOWER_PLAYERS

    def set_up(self, first: int, count: int) -> Setup:
        """Deal `count` deals from number `first`, and seat the members in each seating.

        The games of one deal share their RNG key, and what was drawn from each mix.
        """
        rng_keys = branches(self.deals.rng_key("bots"), first, count)
        member_by_place = self._draw_members(first, rng_keys)
        deal_of_row = np.arange(count).repeat(self.seatings)
        scored_seat = self.deals.seats(self.rules, first, count).reshape(-1, 1)
        place_of_seat = (np.arange(MAX_PLAYERS) - scored_seat) % self.rules.players
        return Setup(
            games=self.deals.games(self.rules, first, count)[deal_of_row],
            lineups=member_by_place[deal_of_row[:, None], place_of_seat],
            rng_keys=rng_keys[deal_of_row],
        )

    def _draw_members(self, first: int, rng_keys: NDArray[np.uint64]) -> NDArray[np.int8]:
        """By deal and place, an index into `members`.

        The last side draws from its mix with the deals' own RNG keys, as an environment's opponents
        do. Each other side has keys of its own, so that the draws are independent.
        """
        drawn_by_side = []
        members_before = 0
        for number, side in enumerate(self.sides):
            if number == len(self.sides) - 1:
                mix_rng_keys = rng_keys
            else:
                mix_rng_keys = branches(self.deals.rng_key(f"mix {number}"), first, len(rng_keys))
            lineups = side.choices[side.drawn(mix_rng_keys)]
            drawn_by_side.append(lineups + members_before)
            members_before += len(side.members)
        return np.hstack(drawn_by_side)

    def play(self, first: int, count: int) -> Block:
        """Play `count` deals from number `first`, each once in every seating."""
        setup = self.set_up(first, count)
        driver = self._play_out(setup, first)
        # A tournament knows its players again by the games of their first block.
        keeps_games = self.keep_games or first == 0
        return Block(
            first=first,
            outcomes=self._outcomes(setup.games, first, count),
            seconds=driver.seconds,
            decisions=driver.decisions,
            games=setup.games if keeps_games else None,
        )

    def _play_out(self, setup: Setup, first: int) -> Driver:
        """Finish a block's games with fresh players. The driver has timed the scored side."""
        rows = len(setup.games)
        at_once = self.workload.games_at_once(rows, self.rules.players)
        # With a copy for each seating, no copy of a bot sees one deal from two seats.
        copies = max(at_once, self.rules.players)
        players = [player.fresh(copies, is_seeded=True) for player in self.players]
        timed_members = () if self.scores_all else range(len(self.sides[0].members))
        global_seed = int(branch(self.deals.rng_key("globals"), first))
        with running(players, global_seed):
            driver = Driver(setup.games, setup.lineups, setup.rng_keys, players, timed_members)
            try:
                for start in range(0, rows, at_once):
                    driver.run(start, min(start + at_once, rows))
            except AgentError as error:
                raise self.with_details(error, first) from error.__cause__
        return driver

    def _outcomes(self, games: Games, first: int, count: int) -> Outcomes:
        """The figures of each deal, from its finished games."""
        scored_places = len(self.sides) if self.scores_all else 1
        outcomes = np.zeros((count, scored_places, kernels.COLUMNS))
        seats = self.deals.seats(self.rules, first, count)
        rng_key = self.deals.rng_key("luck")
        kernels.write_outcomes(games.raw, seats, rng_key, first, self.reshuffles, outcomes)
        return outcomes

    def player_in(self, first: int, row: int, seat: int) -> Player:
        """Who has a seat in a row of the block that begins with deal `first`."""
        deals_before, seating = divmod(row, self.seatings)
        lineups = self.set_up(first + deals_before, 1).lineups
        return self.players[lineups[seating, seat]]

    def with_details(self, error: AgentError, first: int) -> AgentError:
        """Add to an error from the block that begins with deal `first` how to reproduce it."""
        view = error.view
        assert view is not None
        deal = first + error.row // self.seatings
        player = self.player_in(first, error.row, view.seat)
        seed = seed_text(self.deals.seed, self.deals.stream)
        actions = " ".join(str(action) for action in view.actions)
        lines = [
            str(error),
            f"Agent: {player.label}, in seat {view.seat}; {seed}, deal {deal}",
            f"Position: {format_position(view)}",
            str(view),
            f"The deal: {self.deals.code_to_deal(self.rules, deal)}",
            f"Actions so far: {actions or 'none'}",
        ]
        error.args = ("\n".join(lines),)
        vars(error).update(seed=self.deals.seed, deal=deal)  # Only the arena's errors have these.
        return error


def against_greedy(player: Player, rules: Rules, deals: Deals) -> Match:
    """A match for trying an agent out, whose blocks hold their games."""
    scored: Side = Lineup(player, rules, as_player, seats=1)
    opponents: Side = Lineup("greedy", rules, as_player)
    return Match((scored, opponents), rules, deals, control_variate=False, keep_games=True)
