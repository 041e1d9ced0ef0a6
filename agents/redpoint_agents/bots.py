"""The built-in bots. docs/bots.md says how each one thinks."""

from redpoint_agents.kernels import baselines
from redpoint_env.players import CompiledAgent


class Random(CompiledAgent):
    """Any legal card, all equally likely."""

    name = "random"
    policy = staticmethod(baselines.play_randomly)


class Greedy(CompiledAgent):
    """Takes the most points now, or lays down the card worth least. Its values are those points."""

    name = "greedy"
    policy = staticmethod(baselines.play_greedily)
