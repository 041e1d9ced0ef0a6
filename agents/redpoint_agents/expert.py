"""The strongest shipped agent, and the one that the first release shipped under its name."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.bots import LARGEST_BUDGET
from redpoint_agents.kernels import network_by_rules, opponent_styles
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Games, Rules, View
from redpoint_env.game.cards import DECK_SIZE
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.util.checks import shown, whole_number

NETWORKS = Path(__file__).with_name("networks")
VERSION = 2  # Stored results say which `expert` made them. Raise it whenever its play changes.
WORLDS, FIRST_WORLDS = 1536, 1024
_BELIEF_WORLDS = 4000  # A chance is then within about 0.015 of the model's own.


@cache
def _weights(name: str) -> Weights:
    return Weights.load(NETWORKS / f"{name}.safetensors")


def _weights_at(players: int, may_decline: bool) -> Weights:
    return _weights(f"players-{players}{'-optional' * may_decline}")


@lru_cache(maxsize=4)
def _packed(worlds: int) -> list[np.ndarray]:
    """In the order of `table_of`."""
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    return [_weights_at(n, declines).packed(worlds) for n in sizes for declines in (False, True)]


def _read_seats(positions: Games | View) -> tuple[np.ndarray, np.ndarray]:
    """By row and seat: the chance that it thinks, and its odds of holding each card."""
    shape = len(positions.raw), positions.rules.players
    thinks, odds = np.ones(shape), np.ones((*shape, DECK_SIZE))
    opponent_styles.read_seats(positions.raw, thinks, odds)
    return thinks, odds


class Expert(NetworkAgent):
    """A network for each number of players, with and without optional capture, and a search."""

    def __init__(self, worlds: int = WORLDS) -> None:
        self._worlds = whole_number("worlds", worlds, 0, LARGEST_BUDGET)
        self._networks = _packed(self._worlds)
        CompiledAgent.__init__(self, np.array([n.ctypes.data for n in self._networks], np.int64))
        self.weights, self.searches = self.weights_for(Rules()), worlds > 0
        self.name = "expert" if worlds == WORLDS else f"expert:worlds={worlds}"
        self.policy = (  # type: ignore[method-assign]
            network_by_rules.search_while_greedy
            if worlds
            else network_by_rules.follow_tables_network
        )

    def check_rules(self, rules: Rules) -> None:
        """It plays under any."""

    def weights_for(self, rules: Rules) -> Weights:
        return _weights_at(rules.players, rules.capture == "optional")

    def odds(self, games: Games) -> np.ndarray:
        """Each mover's odds that a seat holds a card, by `[row, seat, card]`. The stock has 1."""
        return _read_seats(games)[1]

    def thinkers(self, view: View) -> np.ndarray:
        """By seat, whether it seems to play otherwise than `greedy`. Without evidence, it does."""
        return _read_seats(view)[0][0] >= 1 / 2

    def beliefs(self, view: View) -> np.ndarray:
        """The chance that each seat holds each card, by `[seat, card]`, given the play so far."""
        if not isinstance(view, View):
            raise TypeError(f"beliefs are those of one seat's View, not {shown(view)}")
        odds, counts = _read_seats(view)[1][0], np.zeros((view.rules.players, DECK_SIZE))
        if not opponent_styles.count_holders(view.raw, odds, _BELIEF_WORLDS, counts):
            raise ValueError("no deal under these rules could have led to this position")
        return counts / _BELIEF_WORLDS

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {name: getattr(self, name) for name in ("_rng", "epsilon", "name")}
        return type(self), (self._worlds,), kept


def expert_v0(worlds: int = FIRST_WORLDS) -> NetworkAgent:
    """The four-player network at every table, with a search against any opponent."""
    return NetworkAgent(_weights("v0"), "expert_v0", worlds, FIRST_WORLDS)
