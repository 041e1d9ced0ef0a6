"""Asking an agent what it would do in deals that it does not play."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from redpoint_env.core.loops.seated import ask_rows
from redpoint_env.core.policies.signature import POLICY
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD
from redpoint_env.core.rules.generator import branch
from redpoint_env.game.cards import card_number
from redpoint_env.game.deal import Game, game_of
from redpoint_env.game.facts import refusal
from redpoint_env.game.observation import MENU, Layout, as_actions, menus_of, observe_many
from redpoint_env.game.rules import Rules
from redpoint_env.seats.agents import (
    Agent,
    announce_rules,
    legal_values,
    name_of,
    own_copy,
    reset_agent,
    runs_compiled,
    shown_to,
)
from redpoint_env.seats.batch_agent import BatchAgent, LogitAgent, cards_for, tickets_for
from redpoint_env.seats.driver import AgentError
from redpoint_env.util.threads import in_slices

_NO_VALUES = np.empty((0, DECK_SIZE), np.float32)


class Adviser:
    """Gives an agent's action, or its values, for the mover of each of some deals."""

    def __init__(self, agent: Agent, rules: Rules) -> None:
        announce_rules(agent, rules)
        self._agent, self._rules = agent, rules

    def actions(self, deals: np.ndarray, layout: Layout, threads: int = 1) -> np.ndarray:
        return as_actions(layout, deals, self.cards(deals, threads))

    def cards(self, deals: np.ndarray, threads: int = 1) -> np.ndarray:
        if runs_compiled(self._agent):
            return self._ask_compiled(deals, _NO_VALUES, threads)
        return self._ask_in_python(deals)

    def values(self, deals: np.ndarray, layout: Layout, threads: int = 1) -> np.ndarray:
        return self._rate(deals, layout, threads)[1]

    def cards_and_values(self, deals: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        cards, values = self._rate(deals, layout, 1)
        return self.cards(deals) if cards is None else cards, values

    def _rate(
        self, deals: np.ndarray, layout: Layout, threads: int
    ) -> tuple[np.ndarray | None, np.ndarray]:
        """The values; and before them the cards, of an agent that gives both at once."""
        agent, cards, values = self._agent, None, np.empty((len(deals), DECK_SIZE), np.float32)
        if not hasattr(agent, "values"):
            raise TypeError(f"{name_of(agent)} has no values(view); name one that has")
        if runs_compiled(agent):
            cards = self._ask_compiled(deals, values, threads)
        elif isinstance(agent, LogitAgent):
            values[:] = agent.card_values(self._rules, deals)
        else:
            values.fill(-np.inf)
            for row, (bot, game) in enumerate(self._caught_up(deals)):
                valued = legal_values(bot, game)
                values[row, list(valued)] = list(valued.values())
        if layout.encoding == MENU:
            menus = menus_of(deals, layout.actions)
            values = np.where(menus == NO_CARD, -np.inf, np.take_along_axis(values, menus, axis=1))
        return cards, values

    def _ask_compiled(self, deals: np.ndarray, values: np.ndarray, threads: int) -> np.ndarray:
        policies = np.array([self._agent.entry()], POLICY)  # type: ignore[attr-defined]
        cards, dice = np.empty(len(deals), np.int64), _dice_of(deals)

        def ask(start: int, stop: int) -> None:
            ask_rows(policies, *(each[start:stop] for each in (deals, dice, cards, values)))

        in_slices(ask, len(deals), threads)
        return cards

    def _ask_in_python(self, deals: np.ndarray) -> np.ndarray:
        agent, layout = self._agent, Layout()
        if isinstance(agent, BatchAgent) and not agent.fresh_states(0):
            layout = agent.layout_for(self._rules)
            seen = observe_many(layout, deals, deals["player"])
            actions = agent.choose(*seen, [], tickets_for(deals, _dice_of(deals)))[0]
        else:
            named = (bot.act(shown_to(bot, game)) for bot, game in self._caught_up(deals))
            actions = np.array([card_number(card) for card in named], np.int64)
        cards, row = cards_for(layout, deals, actions)
        if row is not None:
            where = f"row {row}: {name_of(agent)} chose badly: "
            fault = refusal(self._rules, deals, row, actions[row], where, layout.encoding == MENU)
            raise AgentError(str(fault), name_of(agent), row)
        return cards

    def _caught_up(self, deals: np.ndarray) -> Iterator[tuple[Any, Game]]:
        """Each deal, and the agent as it would be there.

        One that can be reset may have a state, so it is first shown the mover's earlier positions.
        """
        bot, dice = own_copy(self._agent), _dice_of(deals)
        for row in range(len(deals)):
            game = game_of(self._rules, deals[row : row + 1])
            if hasattr(bot, "reset"):
                reset_agent(bot, branch(dice[row], game.player))
                for earlier, _ in game._positions():
                    if earlier.player == game.player:
                        bot.act(shown_to(bot, earlier))
            yield bot, game


def _dice_of(deals: np.ndarray) -> np.ndarray:
    """Keys for an agent's chance that stay the same through a deal, and draw on no stream."""
    return ~deals["rng"]
