"""What the agents that come from other libraries' networks share."""

from collections.abc import Callable
from typing import Any

from redpoint_agents.stored.learned_rules import RulesNotice
from redpoint_env import Layout, Rules
from redpoint_env.seats.batch_agent import LogitAgent

ARGUMENTS = ("encoding", "history", "features", "planes")


class TrainedAgent(LogitAgent):
    """A network that reads one layout, and learned under some rules or with so many players."""

    def __init__(
        self, function: Callable[..., Any], layout: Layout, learned: Rules | int | None, name: str
    ) -> None:
        super().__init__(function, name=name, **{key: getattr(layout, key) for key in ARGUMENTS})
        self.layout, self.learned = layout, learned
        self._notice = None if learned is None else RulesNotice(learned)

    def check_rules(self, rules: Rules) -> None:
        if self.layout_for(rules).size != self.layout.size:
            raise ValueError(
                f"{self.name} observes a row for each card in a hand of {self.layout.players} "
                f"players, which does not fit a game of {rules.players}"
            )
        if self._notice is not None:
            self._notice.give(self.name, rules)
