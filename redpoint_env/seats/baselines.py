"""`random` and `greedy`, the two agents that the environments have without `redpoint_agents`."""

from redpoint_env.core.policies import baselines
from redpoint_env.seats.agents import CompiledAgent


class Random(CompiledAgent):
    """Any legal card, all equally likely."""

    name = "random"
    policy = staticmethod(baselines.play_randomly)


class Greedy(CompiledAgent):
    """Takes the most points now, or lays down the card worth least."""

    name = "greedy"
    policy = staticmethod(baselines.play_greedily)


BASELINES = {kind.name: kind for kind in (Random, Greedy)}
