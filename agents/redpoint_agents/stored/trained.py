"""What the agents that come from other libraries' networks share."""

from collections.abc import Callable
from itertools import product
from typing import Any

from redpoint_agents.stored.learned_rules import RulesNotice
from redpoint_env import Layout, Rules
from redpoint_env.game.encodings import ENCODERS
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.seats.batch_agent import LogitAgent

BY_HAND = "give BatchAgent a function that prepares its input and calls it"
OWN_OBSERVATION = (
    f"An observation of your own plays everywhere as a features extractor; or {BY_HAND}"
)
LAYOUTS = [
    Layout(players=players, encoding=encoding, history=history, features=features, planes=planes)
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)
    for encoding in ENCODERS
    for history, features, planes in product((False, True), repeat=3)
]


def layout_of(shape: tuple[int, ...] | None, actions: int) -> Layout | None:
    """The layout with observations of this shape and so many actions, if there is one."""
    return next((e for e in LAYOUTS if (shape, actions) == ((e.size,), e.actions)), None)


class TrainedAgent(LogitAgent):
    """A network that reads one layout. `learned_rules` are its rules, if they are known."""

    def __init__(
        self,
        function: Callable[..., Any],
        layout: Layout,
        learned: Rules | None,
        name: str,
        temperature: float,
        **options: Any,
    ) -> None:
        name = f"{name}:temperature={temperature}" if temperature else name
        super().__init__(function, temperature, name=name, draws=False, **layout.options, **options)
        self.layout = layout
        self.learned_rules = learned
        self._notice = None if learned is None else RulesNotice(learned)

    def check_rules(self, rules: Rules) -> None:
        if self.layout_for(rules).size != self.layout.size:
            raise ValueError(
                f"{self.name} observes a row for each card in a hand of {self.layout.players} "
                f"players, which does not fit a game of {rules.players}"
            )
        if self._notice is not None:
            self._notice.give(self.name, rules)
