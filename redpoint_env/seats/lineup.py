"""Who fills the other seats of a table: one agent, a line-up, or a mix drawn for each deal."""

import math
import numbers
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from redpoint_env.core.loops import batch
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import AgentLike
from redpoint_env.util.checks import shown

Member = TypeVar("Member")
OpponentsLike = AgentLike | Sequence[AgentLike] | Mapping[Any, float]

BETWEEN_SEATS = " | "  # A line-up as text, which is all that a key in TOML can be.
_MOST_AGENTS = 127  # Seats hold their indices as int8.


class Lineup(Generic[Member]):
    """The opponents of one seat, each made into a member by `make`.

    One agent, alone or in a list, fills every other seat. A longer list names one for each, in
    playing order. A mapping weighs such agents or tuples, and one is drawn for each deal. An
    agent that stands in several is one member. With `seats`, it may fill the whole table.
    """

    def __init__(
        self,
        opponents: OpponentsLike | Member,
        rules: Rules,
        make: Callable[[Any], Member],
        seats: int | None = None,
    ) -> None:
        mix = opponents.items() if isinstance(opponents, Mapping) else [(opponents, 1.0)]
        self.weights = weights = [weight for _, weight in mix]
        usable = all(isinstance(w, numbers.Real) and 0 <= float(w) < math.inf for w in weights)
        if not usable or not sum(weights):
            raise ValueError(f"a mix needs weights of 0 or more, not all 0: got {shown(weights)}")
        seats, who = (seats, "agents") if seats else (rules.players - 1, "opponents")
        self.members: list[Member] = []
        known: dict[object, int] = {}
        choices = []
        for given in (listed(each) for each, _ in mix):
            if len(given) not in (1, seats):
                raise ValueError(
                    f"with {rules.players} players, a line-up names {seats} {who}, "
                    f"not {len(given)}; one alone fills every seat"
                )
            keys = [agent_key(each) for each in given]
            for key, each in zip(keys, given, strict=True):
                if known.setdefault(key, len(known)) == _MOST_AGENTS:
                    raise ValueError(f"a mix holds at most {_MOST_AGENTS} different agents")
                if len(self.members) < len(known):
                    self.members.append(make(each))
            choices.append([known[keys[place % len(keys)]] for place in range(seats)])
        self.choices = np.array(choices, np.int8)
        self.shares = np.cumsum(weights, dtype=np.float64) / float(sum(weights))

    @property
    def tables(self) -> list[tuple[Member, ...]]:
        """For each weight, who sits in each of the other seats, in playing order."""
        return [tuple(self.members[index] for index in choice) for choice in self.choices]

    def draw(self, games: Games, rng_keys: np.ndarray, seats: Any) -> np.ndarray:
        """For each deal and seat, an index into `members`, or CALLER in the deal's one of `seats`.

        A line-up for the whole table begins in that seat instead. Rows with the same `rng_keys`
        draw the same line-up.
        """
        seated, seats = np.zeros((len(games), MAX_PLAYERS), np.int8), np.array(seats, np.int8)
        batch.seat_rows(games.raw, seated, rng_keys, seats, self.choices, self.shares)
        return seated

    def drawn(self, rng_keys: np.ndarray) -> np.ndarray:
        """Which entry of the mix each row draws."""
        entries = np.empty(len(rng_keys), np.int64)
        batch.list_drawn(rng_keys, self.shares, entries)
        return entries


def is_listed(agents: object) -> bool:
    """Whether this is several agents, and not an agent that happens to be a tuple."""
    return isinstance(agents, list | tuple) and not hasattr(agents, "act")


def agent_key(agent: Any) -> Hashable:
    """Equal for two mentions of one agent: the same name, or the very same object."""
    is_name = isinstance(agent, str | os.PathLike)
    return agent if is_name else id(agent)


def listed(lineup: Any) -> Sequence[Any]:
    """The agents of a line-up, which may be text, or a single agent."""
    if isinstance(lineup, str) and BETWEEN_SEATS in lineup and not os.path.exists(lineup):
        return lineup.split(BETWEEN_SEATS)
    return lineup if is_listed(lineup) else [lineup]
