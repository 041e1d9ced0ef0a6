"""The shipped networks as agents: today's `expert`, and the one of the first release."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents.bots import LARGEST_BUDGET, Counter, with_option
from redpoint_agents.kernels import network_by_rules
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Rules, View
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.seats.baselines import Greedy
from redpoint_env.seats.reading.belief import OpponentModel, chances_in
from redpoint_env.util.checks import real_number, whole_number

NETWORKS = Path(__file__).with_name("networks")
VERSION = 2  # Stored results say which `expert` made them. Raise it whenever its play changes.
WORLDS, FIRST_WORLDS = 1536, 1024
_HOTTEST = 1e6
_USUAL_DOUBT = 0.1  # The prior chance that an opponent is of none of the usual kinds.


@cache
def _weights(name: str) -> Weights:
    return Weights.load(NETWORKS / f"{name}.safetensors")


def _weights_at(players: int, may_decline: bool) -> Weights:
    return _weights(f"players-{players}{'-optional' * may_decline}")


@lru_cache(maxsize=4)
def _packed(worlds: int, temperature: float) -> list[np.ndarray]:
    """In the order of `table_of`."""
    sizes = range(MIN_PLAYERS, MAX_PLAYERS + 1)
    every = [_weights_at(players, declines) for players in sizes for declines in (False, True)]
    return [weights.packed(worlds, temperature) for weights in every]


class Expert(NetworkAgent):
    """A network for each number of players, with and without optional capture, and a search."""

    def __init__(self, worlds: int = WORLDS, temperature: float = 0) -> None:
        self._worlds = whole_number("worlds", worlds, 0, LARGEST_BUDGET)
        self.temperature = real_number("temperature", temperature, 0, _HOTTEST)
        if worlds and temperature:
            raise ValueError("a search plays its best card: give worlds=0 with a temperature")
        self._networks = _packed(self._worlds, self.temperature)
        CompiledAgent.__init__(self, np.array([n.ctypes.data for n in self._networks], np.int64))
        self.weights, self.searches = self.weights_for(Rules()), worlds > 0
        self.name = "expert" if worlds == WORLDS else f"expert:worlds={worlds}"
        if temperature:
            self.name = with_option(self.name, "temperature", temperature)
        self.policy = (  # type: ignore[method-assign]
            network_by_rules.search_while_greedy
            if worlds
            else network_by_rules.follow_tables_network
        )

    def check_rules(self, rules: Rules) -> None:
        """It plays under any."""

    def weights_for(self, rules: Rules) -> Weights:
        return _weights_at(rules.players, rules.capture == "optional")

    def opponent_model(self, rules: Rules) -> OpponentModel:
        """Who its `beliefs` take the opponents to be. Its play does not depend on that."""
        return usual_opponent_model(rules)

    def beliefs(self, view: View) -> np.ndarray:
        """The chance that each seat holds each card, by `[seat, card]`, given the play so far."""
        return chances_in(view, usual_opponent_model)

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {name: getattr(self, name) for name in ("_rng", "epsilon", "name")}
        return type(self), (self._worlds, self.temperature), kept


@lru_cache(maxsize=16)
def usual_opponent_model(rules: Rules) -> OpponentModel:
    """Who an unknown opponent may be. The network has most weight, so it plays for a stranger."""
    careless = Counter()
    careless.epsilon = 0.1
    careless.name = with_option(careless.name, "epsilon", careless.epsilon)
    mix = {Expert(0): 0.28, Greedy(): 0.24, Counter(): 0.24, careless: 0.24}
    return OpponentModel(mix, rules, _USUAL_DOUBT)


def expert_v0(worlds: int = FIRST_WORLDS) -> NetworkAgent:
    """The four-player network at every table, with a search against any opponent."""
    return NetworkAgent(_weights("v0"), "expert_v0", worlds, FIRST_WORLDS)
