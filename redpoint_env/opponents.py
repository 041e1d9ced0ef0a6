"""Who sits opposite a learner: one agent, a line-up, or a mix that is drawn for each deal."""

import math
import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from redpoint_env.checks import shown
from redpoint_env.core import batch
from redpoint_env.core.cards import MAX_PLAYERS
from redpoint_env.players import resolve
from redpoint_env.rules import Rules
from redpoint_env.seating import Seating

_MOST_AGENTS = 127  # A line-up is int8.


class Opponents:
    """The agents, the line-ups that index them, and each line-up's cumulative share of deals.

    An agent fills every other seat. A list or tuple names one agent for each, in playing order
    after the learner. A dict weighs such agents or tuples.
    """

    def __init__(self, opponents: Any, rules: Rules) -> None:
        mix = opponents.items() if isinstance(opponents, Mapping) else [(opponents, 1.0)]
        weights = [weight for _, weight in mix]
        usable = all(isinstance(w, numbers.Real) and 0 <= float(w) < math.inf for w in weights)
        if not usable or not sum(weights):
            raise ValueError(f"a mix needs weights of 0 or more, not all 0: got {shown(weights)}")
        self.rules = rules
        self.agents: list[Any] = []
        self.choices = np.array([self._add(lineup) for lineup, _ in mix], np.int8)
        self.shares = np.cumsum(weights, dtype=np.float64) / float(sum(weights))

    def _add(self, lineup: Any) -> list[int]:
        seats = self.rules.players - 1
        listed = isinstance(lineup, list | tuple)
        if listed and len(lineup) != seats:
            raise ValueError(f"a line-up names {seats} opponents, not {len(lineup)}")
        first = len(self.agents)
        self.agents += [resolve(agent) for agent in (lineup if listed else [lineup])]
        if len(self.agents) > _MOST_AGENTS:
            raise ValueError(f"a mix holds at most {_MOST_AGENTS} agents")
        return list(range(first, first + seats)) if listed else [first] * seats

    def seat(
        self, deals: np.ndarray, dice: np.ndarray, seats: np.ndarray, skip_forced: bool
    ) -> Seating:
        """Seat the learner in `seats`, and these opponents round it."""
        lineups = np.zeros((len(deals), MAX_PLAYERS), np.int8)
        seating = Seating(self.rules, deals, lineups, dice, self.agents, skip_forced)
        self.reseat(seating, deals, seats)
        return seating

    def reseat(self, seating: Seating, deals: np.ndarray, seats: np.ndarray) -> None:
        """Draw a seating's line-ups again, keeping its copies of the agents."""
        lineups, dice = seating.lineups, seating.dice
        batch.seat_rows(deals, lineups, dice, seats.astype(np.int8), self.choices, self.shares)
