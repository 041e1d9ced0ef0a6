"""The PettingZoo environment: every seat is an agent, and they act in turn."""

# ruff: noqa: B905 (a keyword makes zip slow, and all of these have an entry for each seat)

from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy import empty
from pettingzoo import AECEnv

from redpoint_env.compiler import Shortcut
from redpoint_env.core.encodings.planes import STATE_SIZE
from redpoint_env.core.loops import single
from redpoint_env.core.rules.cards import DECK_SIZE
from redpoint_env.envs.base import Recording, known_options
from redpoint_env.envs.errors import ResetNeededError
from redpoint_env.envs.rendering import RENDER_FPS, RENDER_MODES, checked_render_mode, render
from redpoint_env.envs.starts import OPTIONS, opening_game
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.facts import card_refusal, seat_name
from redpoint_env.game.layout import STATE_LAYOUT, Layout
from redpoint_env.game.rewards import ledgers_for, reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_record
from redpoint_env.util.checks import flag, unknown_name

_before_action, _pay = Shortcut(single.before_action), Shortcut(single.pay)
_advance, _advance_slot = Shortcut(single.advance), Shortcut(single.advance_slot)
_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_PLAIN_NUMBERS = frozenset((int, np.int64))


class RedPointAEC(Recording, AECEnv):
    """The PettingZoo environment, for agents `player_0` and up. It checks its own input.

    Args:
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        render_mode: "ansi", "human" or "rgb_array". Every hand is shown.
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed. "win" and "rank" pay the seat's place.
        encoding: "cards", where an action is a card, or "menu", where it is a slot in a menu of
            the legal cards.
        planes: Add the card planes to the menu.
        history: Add every play and flip so far to the observation.
        features: Add a row of features for each legal card.
        mask_in_info: Observe a plain `Box`, and find the mask in `info`.

    >>> from redpoint_env import redpoint_v0
    >>> env = redpoint_v0.env()
    >>> env.reset(seed=0)
    >>> env.step(env.last()[0]["action_mask"].argmax())
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "redpoint_v0",
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesLike = None,
        render_mode: str | None = None,
        *,
        reward: str = "final",
        encoding: str = CARDS,
        history: bool = False,
        features: bool = False,
        planes: bool = False,
        mask_in_info: bool = False,
    ) -> None:
        super().__init__()
        self._rules = as_rules(rules)
        self.render_mode = checked_render_mode(render_mode)
        extras = {"history": history, "features": features, "planes": planes}
        self._layout = Layout(players=self.rules.players, encoding=encoding, **extras)
        self._reward = reward_code(reward)
        self._mask_in_info = flag("mask_in_info", mask_in_info)
        self._game: Game | None = None
        self._has_ended = False
        self.possible_agents = [seat_name(seat) for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._unpaid = dict.fromkeys(self._seats, 0.0)
        self._in_play = dict.fromkeys(self._seats, False)
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(self.layout.actions) for agent in self._seats}
        self.state_layout, self.state_space = STATE_LAYOUT, STATE_LAYOUT.space()
        self._ledgers = ledgers_for(self._reward, 1)
        self._shapes = self.layout.size, self.layout.dtype, self.layout.actions, self.layout.slots
        self._off_turn: dict[str, Any] = {"points": 0, "score": 0.0}
        undealt = Game.of(self.rules, blank_record(self.rules))
        for name, blank in self.layout.encoder.legend(undealt, 0).items():
            blank.flags.writeable = False  # Every agent that is off turn is told this one.
            self._off_turn[name] = blank
        is_own = self.layout.is_plain and type(self).observe is RedPointAEC.observe
        self._is_plain = is_own and not (len(self._ledgers) or self._mask_in_info)
        self._ready: Any = None  # The selected agent's observation, until `last` hands it out.

    def _observation_space(self) -> spaces.Space[Any]:
        if self._mask_in_info:
            return self.layout.space(self.rules)
        mask = spaces.Box(0, 1, (self.layout.actions,), np.int8)
        return spaces.Dict({"observation": self.layout.space(self.rules), "action_mask": mask})

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """A copy of the deal in play, hidden cards included."""
        return self._live_game().copy()

    def view(self, agent: str | None = None) -> View:
        """What an agent knows, to hand to a bot; by default, the selected agent."""
        game = self._live_game()
        return game.view(self._seat(self.agent_selection if agent is None else agent))

    def menu(self) -> tuple[Card, ...]:
        """The selected agent's legal cards, in the order of the menu's slots."""
        return self.view().menu

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        options = known_options(options, *OPTIONS)
        game = self._game if self._goes_on(seed, self._game is not None) else None
        if game is not None and self._is_plain and not options:
            game.deal_again()
        else:
            ledgers = ledgers_for(self._reward, 1)
            game = opening_game(self._rules, game, seed, options, self._reward, ledgers)
            self._game, self._ledgers = game, ledgers
        self.agents = agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = self._unpaid.copy(), self._unpaid.copy()
        self.terminations, self.truncations = self._in_play.copy(), self._in_play.copy()
        self._has_ended, self.agent_selection = False, agents[game.player]
        self._announce(game)

    def step(self, action: Any) -> None:
        game = self._game or self._live_game()
        if self._is_plain and type(action) in _PLAIN_NUMBERS and not self.render_mode:
            # The usual step takes one compiled call, which also shows the next mover its side.
            number, (size, dtype, actions, slots) = index(action), self._shapes
            number = number if 0 <= number < DECK_SIZE else -1
            observation, mask = empty(size, dtype), empty(actions, _INT8)
            if slots:
                menu = empty(slots, _INT8)
                mover = _advance_slot.call(game.raw, number, observation, mask, menu)
            else:
                mover = _advance.call(game.raw, number, observation, mask)
            if mover >= 0:
                agent = self.possible_agents[mover]
                if slots:
                    self.infos[self.agent_selection] = self._off_turn.copy()
                    self.infos[agent] = {"points": 0, "score": 0.0, "menu": menu}
                self.agent_selection = agent
                self._ready = {"observation": observation, "action_mask": mask}
                return
            if mover == single.ENDED:
                return self._after_action(game)
        if self._has_ended:
            return self._retire(game, action)
        if len(self._ledgers):
            _before_action.call(game.raw, self._reward, self._ledgers)
        game.step(self._layout.encoder.card(game, action))
        self._after_action(game)

    def _after_action(self, game: Game) -> None:
        self._has_ended = has_ended = game.is_over
        if has_ended or len(self._ledgers):
            results = empty((3, self._rules.players))
            _pay.call(game.raw, self._reward, self._ledgers, results)
            paid, points, scores = results.tolist()
            totals = self._cumulative_rewards
            totals[self.agent_selection], self.rewards = 0.0, dict(zip(self.agents, paid))
            for agent, reward in self.rewards.items():
                totals[agent] += reward
        self.agent_selection = self.possible_agents[game.player]
        self._announce(game)
        if has_ended:
            self.terminations = dict.fromkeys(self.agents, True)
            for info, taken, score in zip(self.infos.values(), points, scores):
                info["points"], info["score"] = int(taken), score
            if self._recorder:
                self._recorder.add(game)

    def _announce(self, game: Game) -> None:
        """Give each seat its `info`, with the menu and the mask if those go there."""
        infos = {agent: self._off_turn.copy() for agent in self.agents}
        if not self._has_ended:
            infos[self.agent_selection] |= self._layout.encoder.legend(game, game.player)
        if self._mask_in_info:
            for seat, info in enumerate(infos.values()):
                info["action_mask"] = self._layout.observe_one(game.raw, seat)[1]
        self.infos: dict[str, dict[str, Any]] = infos
        self._ready = None
        if self.render_mode == "human":
            self.render()

    def _retire(self, game: Game, action: Any) -> None:
        """After the deal each agent steps once more, with None, and leaves."""
        if not self.agents:
            raise ResetNeededError("the deal is over and every agent has left; call reset()")
        if action is not None:
            raise card_refusal(game, action, "a terminated agent must step with None: ")
        # As PettingZoo's `_was_dead_step`, which is slow because it allows for agents that live on.
        agent = self.agent_selection
        self.agents.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.rewards = dict.fromkeys(self.agents, 0)
        self.agent_selection = self.agents[0] if self.agents else self.possible_agents[game.player]

    def observe(self, agent: str) -> Any:
        game, seats = self._game or self._live_game(), self._seats
        seat = seats[agent] if agent in seats else self._seat(agent)
        observation, mask = self._layout.observe_one(game.raw, seat)
        if self._mask_in_info:
            return observation
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise ResetNeededError("no agent is in play; call reset()")
        agent, ready, self._ready = self.agent_selection, self._ready, None
        return (
            (ready or self.observe(agent)) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._live_game()
        return self._selections(max_iter)

    def _selections(self, left: int) -> Iterator[str]:
        while self.agents and left > 0:
            left -= 1
            yield self.agent_selection

    def state(self) -> np.ndarray:
        """Everything, hidden cards included, for a centralised critic."""
        state = empty(STATE_SIZE, np.int8)
        single.state(self._live_game().raw, state)
        return state

    def render(self) -> Any:
        return render(self._live_game(), self.render_mode)

    def _live_game(self) -> Game:
        if self._game is None:
            raise ResetNeededError("there is no deal yet; call reset()")
        return self._game

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except KeyError:
            raise unknown_name("agent", agent, self._seats) from None
