"""Trained networks as agents. They play in compiled code, without torch."""

from redpoint_agents.bots import LARGEST_BUDGET, Searcher, with_option
from redpoint_agents.kernels import guided, network
from redpoint_agents.stored.learned_rules import RulesNotice
from redpoint_agents.stored.weights import Weights
from redpoint_env import Rules
from redpoint_env.seats.agents import CompiledAgent
from redpoint_env.util.checks import real_number, whole_number

_PICKLED_ATTRIBUTES = ("_rng", "_notice", "epsilon", "name", "learned_rules")
_HIGHEST_TEMPERATURE = 1e6


class NetworkAgent(CompiledAgent):
    """Plays the card that its network scores highest; with `worlds`, after a search on top.

    With a `temperature`, it draws its card by the softmax of the scores over that. Its name
    shows `worlds` unless that is the `default`.
    """

    cheats = Searcher.cheats  # type: ignore[assignment]
    learned_rules: Rules | None = None  # A built-in bot has none: it is meant for any table.

    def __init__(
        self, weights: Weights, name: str, worlds: int = 0, default: int = 0, temperature: float = 0
    ) -> None:
        self._worlds = whole_number("worlds", worlds, 0, LARGEST_BUDGET)
        self.temperature = real_number("temperature", temperature, 0, _HIGHEST_TEMPERATURE)
        if worlds and temperature:
            raise ValueError("a search plays its best card: give worlds or temperature, not both")
        super().__init__(weights.packed(self._worlds, self.temperature))
        self.weights = weights
        self.name = name if worlds == default else f"{name}:worlds={worlds}"
        if temperature:
            self.name = with_option(name, "temperature", temperature)
        self.searches = worlds > 0
        self.policy = guided.search_guided if worlds else network.follow_network  # type: ignore[method-assign]
        self._notice = RulesNotice(weights.rules)

    def check_rules(self, rules: Rules) -> None:
        self._notice.give(self.name, rules)

    def weights_for(self, rules: Rules) -> Weights:
        """The network that it plays these rules with."""
        return self.weights

    def __reduce__(self) -> tuple[object, ...]:
        # The packed weights must start on a cache line, so a copy is built anew.
        arguments = (self.weights, self.name, self._worlds, self._worlds, self.temperature)
        state = {name: getattr(self, name) for name in _PICKLED_ATTRIBUTES}
        return type(self), arguments, state
