"""A run's opponents, among whom "self" stands for a pool of frozen copies of the learner."""

from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Agent, AgentLike, Rules
from redpoint_env.seats.baselines import Greedy
from redpoint_env.seats.lineup import Lineup, OpponentsLike
from redpoint_env.seats.players import Player, as_player
from redpoint_training.learning.agent_settings import SELF

# The weight with which each line-up is drawn. A line-up has an agent for each of the other seats.
Mix = dict[tuple[Agent, ...], float]


def players_in(mix: Mix) -> list[Player]:
    """A player for every seat of every line-up in a mix."""
    return [as_player(agent) for lineup in mix for agent in lineup]


class League:
    """The opponents that a user named for a learner, and the frozen copies that play as "self".

    Without opponents it is empty, and the learner plays every seat.

    Attributes:
        players: The opponents other than "self".
        plays_itself: Whether "self" is among the opponents.
        pool: The weights of the latest `pool_size` frozen copies, oldest first.
    """

    def __init__(self, opponents: OpponentsLike | None, rules: Rules, pool_size: int) -> None:
        self._pool_size = pool_size
        self.pool: list[Weights] = []
        # In both of these lists, None stands for "self".
        self._weighted_lineups: list[tuple[tuple[Player | None, ...], float]] = []
        members: list[Player | None] = []
        if opponents is not None:
            lineup = Lineup(opponents, rules, _player_unless_self)
            self._weighted_lineups = list(zip(lineup.tables, lineup.weights, strict=True))
            members = lineup.members
        self.players = [member for member in members if member is not None]
        self.plays_itself = None in members

    def add(self, frozen_copy: Weights | None) -> None:
        """Put the learner's weights in the pool, if it has any. A full pool drops its oldest."""
        if self.plays_itself and frozen_copy is not None:
            self.pool = [*self.pool, frozen_copy][-self._pool_size :]

    def opponents(self) -> Mix:
        """The mix for the next round. While the pool is empty, `greedy` plays as "self"."""
        if not self.pool:
            return self.mix_with([Greedy()])
        return self.mix_with([NetworkAgent(weights, SELF) for weights in self.pool])

    def mix_with(self, frozen_copies: list[Agent]) -> Mix:
        """The mix in which these agents share the weight of each line-up with "self" equally."""
        mix: Mix = {}
        for seats, weight in self._weighted_lineups:
            # A line-up without "self" comes out the same for every copy, so one is enough.
            copies = frozen_copies if None in seats else frozen_copies[:1]
            for frozen_copy in copies:
                lineup = tuple(frozen_copy if player is None else player.agent for player in seats)
                mix[lineup] = mix.get(lineup, 0) + weight / len(copies)
        return mix


def _player_unless_self(agent: AgentLike) -> Player | None:
    return None if agent == SELF else as_player(agent)
