"""A run's opponents, among whom "self" stands for a pool of the learner's past snapshots."""

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Agent, AgentLike, Rules
from redpoint_env.seats.baselines import Greedy
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_training.learning.config import SELF

Mix = dict[tuple[Agent, ...], float]


def players_in(mix: Mix) -> list[Player]:
    return [as_player(agent) for table in mix for agent in table]


class League:
    """Without opponents it is empty, and the learner plays every seat."""

    def __init__(self, opponents: OpponentsLike | None, rules: Rules, pool_size: int) -> None:
        lineup = None if opponents is None else Lineup(opponents, rules, _unless_self)
        self._tables = list(zip(lineup.tables, lineup.weights, strict=True)) if lineup else []
        self._pool_size, members = pool_size, lineup.members if lineup else []
        self.players = [each for each in members if each is not None]
        self.plays_itself = None in members
        self.pool: list[Weights] = []

    def add(self, snapshot: Weights | None) -> None:
        if self.plays_itself and snapshot is not None:
            self.pool = [*self.pool, snapshot][-self._pool_size :]

    def opponents(self) -> Mix:
        """The mix for the next round. Until there is a snapshot, `greedy` stands in."""
        selves: list[Agent] = [NetworkAgent(weights, SELF) for weights in self.pool] or [Greedy()]
        return self.mix_with(selves)

    def mix_with(self, selves: list[Agent]) -> Mix:
        """The mix, in which these agents share the place of "self" equally."""
        mix: Mix = {}
        for table, weight in self._tables:
            snapshots = selves if None in table else selves[:1]
            for snapshot in snapshots:
                filled = tuple(snapshot if each is None else each.agent for each in table)
                mix[filled] = mix.get(filled, 0) + weight / len(snapshots)
        return mix


def _unless_self(agent: AgentLike) -> Player | None:
    return None if agent == SELF else as_player(agent)
