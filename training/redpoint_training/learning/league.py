"""A run's opponents, among whom "self" stands for a pool of the learner's past snapshots."""

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Agent, AgentLike, Rules
from redpoint_env.seats.baselines import Greedy
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_training.arena.entrants import Entrant, enter

SELF = "self"

Mix = dict[tuple[Agent, ...], float]


class League:
    def __init__(self, opponents: OpponentsLike, rules: Rules, pool_size: int) -> None:
        self._lineup, self._pool_size = Lineup(opponents, rules, _unless_self), pool_size
        self.entrants = [each for each in self._lineup.members if each is not None]
        self.plays_itself = len(self.entrants) < len(self._lineup.members)
        self.pool: list[Weights] = []

    def add(self, snapshot: Weights) -> None:
        if self.plays_itself:
            self.pool = [*self.pool, snapshot][-self._pool_size :]

    def opponents(self) -> Mix:
        """The mix for the next round. Until there is a snapshot, `greedy` stands in."""
        selves: list[Agent] = [NetworkAgent(weights, SELF) for weights in self.pool] or [Greedy()]
        mix: Mix = {}
        for choice, weight in zip(self._lineup.choices, self._lineup.weights, strict=True):
            table = [self._lineup.members[index] for index in dict.fromkeys(choice)]
            snapshots = selves if None in table else selves[:1]
            for snapshot in snapshots:
                filled = tuple(snapshot if each is None else each.agent for each in table)
                mix[filled] = mix.get(filled, 0) + weight / len(snapshots)
        return mix


def _unless_self(agent: AgentLike) -> Entrant | None:
    return None if agent == SELF else enter(agent)
