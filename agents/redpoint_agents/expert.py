"""The shipped networks as agents: today's `expert`, and `expert_v0` of the first release."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.bots import LARGEST_BUDGET, Counter, with_option
from redpoint_agents.kernels.expert import follow_network_for_table, search_where_it_helps
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_agents.stored.weights import Weights
from redpoint_env import Rules, View
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.seats.baselines import Greedy
from redpoint_env.seats.reading.belief import chances_in
from redpoint_env.seats.reading.opponent_model import OpponentModel
from redpoint_env.util.checks import real_number, whole_number

NETWORKS = Path(__file__).with_name("networks")
VERSION = 2  # Stored results say which `expert` made them. Raise it whenever its play changes.
WORLDS = 1536
V0_WORLDS = 1024
_HIGHEST_TEMPERATURE = 1e6
_STRANGER_CHANCE = 0.1  # The prior chance that an opponent is of none of the usual kinds.
_PICKLED_ATTRIBUTES = ("_rng", "epsilon", "name")


@cache
def _load_weights(name: str) -> Weights:
    return Weights.load(NETWORKS / f"{name}.safetensors")


def _weights_for_table(players: int, may_decline: bool) -> Weights:
    suffix = "-optional" if may_decline else ""
    return _load_weights(f"players-{players}{suffix}")


@lru_cache(maxsize=4)
def _packed_networks(worlds: int, temperature: float) -> list[NDArray[np.float32]]:
    """Every table's network as compiled code reads it, in the order of its `network_index`."""
    return [
        _weights_for_table(players, may_decline).packed(worlds, temperature)
        for players in range(MIN_PLAYERS, MAX_PLAYERS + 1)
        for may_decline in (False, True)
    ]


class Expert(NetworkAgent):
    """A network for each number of players, with and without optional capture, and a search.

    Args:
        worlds: The most worlds in which it checks a close choice. With 0, the network plays alone.
        temperature: Above 0, the network draws its card by the softmax of its values over this.
    """

    def __init__(self, worlds: int = WORLDS, temperature: float = 0) -> None:
        self._worlds = whole_number("worlds", worlds, 0, LARGEST_BUDGET)
        self.temperature = real_number("temperature", temperature, 0, _HIGHEST_TEMPERATURE)
        if worlds and temperature:
            raise ValueError("a search plays its best card: give worlds=0 with a temperature")

        # The settings are only addresses, so the agent must keep the networks themselves alive.
        self._networks = _packed_networks(self._worlds, self.temperature)
        addresses = np.array([network.ctypes.data for network in self._networks], np.int64)
        CompiledAgent.__init__(self, addresses)  # NetworkAgent's own takes a single network.
        self.weights = self.weights_for(Rules())
        self.searches = worlds > 0
        policy = search_where_it_helps if self.searches else follow_network_for_table
        self.policy = policy  # type: ignore[method-assign]

        self.name = "expert"
        if worlds != WORLDS:
            self.name = with_option(self.name, "worlds", worlds)
        if temperature:
            self.name = with_option(self.name, "temperature", temperature)

    def check_rules(self, rules: Rules) -> None:
        """Accept any rules, without the notice that a stored network gives."""

    def weights_for(self, rules: Rules) -> Weights:
        return _weights_for_table(rules.players, rules.capture == "optional")

    def opponent_model(self, rules: Rules) -> OpponentModel:
        """Who its `beliefs` take the opponents to be. Its play does not depend on that."""
        return usual_opponent_model(rules)

    def beliefs(self, view: View) -> NDArray[np.float64]:
        """The chance that each seat holds each card, by `[seat, card]`, given the play so far."""
        return chances_in(view, usual_opponent_model)

    def __reduce__(self) -> tuple[type["Expert"], tuple[int, float], dict[str, object]]:
        # Addresses do not survive a copy, so a copy is built anew.
        state = {name: getattr(self, name) for name in _PICKLED_ATTRIBUTES}
        return type(self), (self._worlds, self.temperature), state


@lru_cache(maxsize=16)
def usual_opponent_model(rules: Rules) -> OpponentModel:
    """Who an unknown opponent may be: one of four quick bots, or a stranger."""
    careless = Counter()
    careless.epsilon = 0.1
    careless.name = with_option(careless.name, "epsilon", careless.epsilon)
    # The agent with the most weight plays for a stranger in rollouts, so the network has more.
    mix = {Expert(worlds=0): 0.28, Greedy(): 0.24, Counter(): 0.24, careless: 0.24}
    return OpponentModel(mix, rules, _STRANGER_CHANCE)


def expert_v0(worlds: int = V0_WORLDS) -> NetworkAgent:
    """The four-player network at every table, with a search against any opponent."""
    return NetworkAgent(_load_weights("v0"), "expert_v0", worlds, V0_WORLDS)
