"""Who fills the other seats of a table: one agent, a line-up, or a mix drawn for each deal."""

import math
import numbers
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from redpoint_env.core.loops import batch
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import AgentLike
from redpoint_env.util.checks import shown

Member = TypeVar("Member")
OpponentsLike = AgentLike | Sequence[AgentLike] | Mapping[Any, float]

# It parts the agents of a line-up that is written as text, as it must be for a key in TOML.
BETWEEN_SEATS = " | "
_MOST_AGENTS = 127  # Seats hold their indices as int8.


class Lineup(Generic[Member]):
    """The opponents that a user asked for, in one form: a mix of entries, each with a weight.

    Args:
        opponents: One agent, alone or in a list, fills every other seat. A longer list names one
            for each, in playing order. Either is a mix of one entry. A mapping gives weights to
            several such entries, and one of them is drawn for each deal.
        rules: They say how many seats there are.
        make: Turns an agent, as the user gave it, into a member, such as a `Player`. It is called
            once for each agent, however often that agent is named.
        seats: How many seats to fill. By default, all but one.

    Attributes:
        members: What `make` gave for each agent.
        weights: The weight of each entry.
        choices: By entry and then in playing order, the index of the member who sits there.
        shares: The cumulative chances of the entries, so the last is 1.
    """

    def __init__(
        self,
        opponents: OpponentsLike | Member,
        rules: Rules,
        make: Callable[[Any], Member],
        seats: int | None = None,
    ) -> None:
        mix = opponents.items() if isinstance(opponents, Mapping) else [(opponents, 1.0)]
        self.weights = [weight for _, weight in mix]
        _check_weights(self.weights)
        self.shares = np.cumsum(self.weights, dtype=np.float64) / float(sum(self.weights))

        self.members: list[Member] = []
        member_indices: dict[Hashable, int] = {}
        choices = []
        for entry, _ in mix:
            choice = []
            for agent in _agent_for_each_seat(entry, rules, seats):
                identity = agent_key(agent)
                if identity not in member_indices:
                    if len(self.members) == _MOST_AGENTS:
                        raise ValueError(f"a mix holds at most {_MOST_AGENTS} different agents")
                    member_indices[identity] = len(self.members)
                    self.members.append(make(agent))
                choice.append(member_indices[identity])
            choices.append(choice)
        self.choices = np.array(choices, np.int8)

    @property
    def tables(self) -> list[tuple[Member, ...]]:
        """For each entry, who sits in each of its seats, in playing order."""
        return [tuple(self.members[index] for index in choice) for choice in self.choices]

    def draw(
        self, games: Games, rng_keys: NDArray[np.uint64], seats: ArrayLike
    ) -> NDArray[np.int8]:
        """Draw an entry for each row. Return, by row and seat, an index into `members`.

        `seats` has a seat for each row. It gets CALLER, and the entry fills the seats after it. An
        entry for the whole table begins in that seat instead. The draw depends on the row's RNG
        key alone.
        """
        lineups = np.zeros((len(games), MAX_PLAYERS), np.int8)
        first_seats = np.array(seats, np.int8)
        batch.seat_rows(games.raw, lineups, rng_keys, first_seats, self.choices, self.shares)
        return lineups

    def drawn(self, rng_keys: NDArray[np.uint64]) -> NDArray[np.int64]:
        """The number of the entry that `draw` takes for each of these RNG keys."""
        entries = np.empty(len(rng_keys), np.int64)
        batch.list_drawn(rng_keys, self.shares, entries)
        return entries


def _check_weights(weights: Sequence[float]) -> None:
    are_usable = all(
        isinstance(weight, numbers.Real) and 0 <= float(weight) < math.inf for weight in weights
    )
    if not are_usable or sum(weights) == 0:
        raise ValueError(f"a mix needs weights of 0 or more, not all 0: got {shown(weights)}")


def _agent_for_each_seat(entry: object, rules: Rules, seats: int | None) -> Sequence[object]:
    """The agents of one entry of a mix, with a lone one repeated for every seat."""
    count = seats or rules.players - 1
    agents = listed(entry)
    if len(agents) == 1:
        return [agents[0]] * count
    if len(agents) != count:
        kind = "agents" if seats else "opponents"
        raise ValueError(
            f"with {rules.players} players, a line-up names {count} {kind}, "
            f"not {len(agents)}; one alone fills every seat"
        )
    return agents


def is_agent_list(agents: object) -> bool:
    """Whether this is a list or a tuple of agents, and not an agent that happens to be a tuple."""
    return isinstance(agents, list | tuple) and not hasattr(agents, "act")


def agent_key(agent: object) -> Hashable:
    """A dict's key that is equal for two mentions of one agent: its name, or the object's id."""
    is_name = isinstance(agent, str | os.PathLike)
    return agent if is_name else id(agent)


def listed(lineup: Any) -> Sequence[Any]:
    """The agents of a line-up, which may be a list, text such as "a | b | c", or a single agent."""
    if isinstance(lineup, str) and BETWEEN_SEATS in lineup and not os.path.exists(lineup):
        return lineup.split(BETWEEN_SEATS)
    return lineup if is_agent_list(lineup) else [lineup]
