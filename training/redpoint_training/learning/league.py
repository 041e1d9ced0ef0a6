"""A run's opponents, among whom "self" stands for a pool of the learner's past snapshots."""

from collections.abc import Mapping
from typing import Any

import redpoint_agents
from redpoint_agents.policy import NetworkAgent
from redpoint_agents.weights import Weights
from redpoint_env import Rules
from redpoint_env.opponents import Opponents
from redpoint_training.learning.config import BETWEEN_SEATS

SELF = "self"


class League:
    def __init__(self, opponents: Any, rules: Rules, pool_size: int) -> None:
        mix = opponents.items() if isinstance(opponents, Mapping) else [(opponents, 1.0)]
        self._mix = [(_resolved(lineup), weight) for lineup, weight in mix]
        self._pool_size = pool_size
        self.plays_itself = any(SELF in _members(lineup) for lineup, _ in self._mix)
        self.pool: list[Weights] = []
        # This raises now for what would fail later: a bad weight, or a line-up of the wrong length.
        Opponents({self._filled(lineup, "greedy"): weight for lineup, weight in self._mix}, rules)

    def add(self, snapshot: Weights) -> None:
        if self.plays_itself:
            self.pool = [*self.pool, snapshot][-self._pool_size :]

    def opponents(self) -> dict[Any, float]:
        """The mix for the next round. Until there is a snapshot, `greedy` stands in."""
        selves: list[Any] = [NetworkAgent(weights, SELF) for weights in self.pool]
        mix: dict[Any, float] = {}
        for lineup, weight in self._mix:
            choices = (selves or ["greedy"]) if SELF in _members(lineup) else [None]
            mix |= {self._filled(lineup, choice): weight / len(choices) for choice in choices}
        return mix

    @staticmethod
    def _filled(lineup: Any, snapshot: Any) -> Any:
        filled = tuple(snapshot if agent is SELF else agent for agent in _members(lineup))
        return filled if isinstance(lineup, tuple) else filled[0]


def _members(lineup: Any) -> tuple[Any, ...]:
    return lineup if isinstance(lineup, tuple) else (lineup,)


def _resolved(lineup: Any) -> Any:
    if isinstance(lineup, str) and BETWEEN_SEATS in lineup:
        lineup = lineup.split(BETWEEN_SEATS)
    if isinstance(lineup, list | tuple):
        return tuple(_resolved(agent) for agent in lineup)
    return SELF if lineup == SELF else redpoint_agents.make(lineup)
