"""What the agents made from ONNX files and from Stable-Baselines3 models have in common."""

from collections.abc import Callable
from itertools import product

import numpy as np

from redpoint_agents.stored.learned_rules import RulesNotice
from redpoint_env import Layout, Rules
from redpoint_env.game.encodings import ENCODERS
from redpoint_env.game.rules import MAX_PLAYERS, MIN_PLAYERS
from redpoint_env.seats.batch_agent import LogitAgent

# How the errors end that refuse a network: with what the user can do instead.
BATCH_AGENT_ADVICE = "give BatchAgent a function that prepares its input and calls it"
EXTRACTOR_ADVICE = (
    f"An observation of your own plays everywhere as a features extractor; or {BATCH_AGENT_ADVICE}"
)

# Every layout of observations, for recognising a network by the size of its input. Where several
# have one size, the first counts: that with the most players.
LAYOUTS = [
    Layout(players=players, encoding=encoding, history=history, features=features, planes=planes)
    for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1)
    for encoding in ENCODERS
    for history, features, planes in product((False, True), repeat=3)
]


def layout_of(shape: tuple[int, ...] | None, actions: int) -> Layout | None:
    """The layout with observations of this shape and so many actions, if there is one."""
    for layout in LAYOUTS:
        if shape == (layout.size,) and actions == layout.actions:
            return layout
    return None


class TrainedAgent(LogitAgent):
    """Plays by the logits of a network that was trained on one layout of observations.

    Args:
        function: From a batch of observations to a logit for each action.
        layout: The observations that it reads.
        learned_rules: The rules that it learned, if they are known. It warns under any others.
        name: What results call it.
        temperature: At 0 it plays its best card. Above 0 it samples.
        initial_state: For a recurrent network, its memory at the start of a deal.
    """

    def __init__(
        self,
        function: Callable[..., object],
        layout: Layout,
        learned_rules: Rules | None,
        name: str,
        temperature: float,
        initial_state: tuple[np.ndarray, ...] | None = None,
    ) -> None:
        if temperature:
            name = f"{name}:temperature={temperature}"
        super().__init__(
            function,
            temperature,
            name=name,
            draws=False,
            initial_state=initial_state,
            **layout.options,
        )
        self.layout = layout
        self.learned_rules = learned_rules
        self._notice = None if learned_rules is None else RulesNotice(learned_rules)

    def check_rules(self, rules: Rules) -> None:
        """Refuse rules whose observations have another size, and warn of any it did not learn."""
        if self.layout_for(rules).size != self.layout.size:
            raise ValueError(
                f"{self.name} observes a row for each card in a hand of {self.layout.players} "
                f"players, which does not fit a game of {rules.players}"
            )
        if self._notice is not None:
            self._notice.give(self.name, rules)
