"""The PettingZoo environment: every seat is an agent, and they act in turn.

A step does so little that each Python call on its path shows in its time. That is why `step` has a
fast path written out in full, and why dicts are copied from templates rather than built.
"""

# ruff: noqa: B905 (a keyword makes zip slow, and all of these have an entry for each seat)

from collections.abc import Iterator
from operator import index
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy import empty
from numpy.typing import NDArray
from pettingzoo import AECEnv

from redpoint_env.compiler import Shortcut
from redpoint_env.core.encodings.planes import STATE_SIZE
from redpoint_env.core.loops import single
from redpoint_env.core.rules.cards import DECK_SIZE, NO_CARD
from redpoint_env.envs.base import Recording
from redpoint_env.envs.errors import NO_DEAL_YET, ResetNeededError
from redpoint_env.envs.rendering import (
    RENDER_FPS,
    RENDER_MODES,
    Rendering,
    checked_render_mode,
    render,
)
from redpoint_env.envs.resets import SINGLE_DEAL_OPTIONS, known_options
from redpoint_env.envs.starts import opening_game
from redpoint_env.game.cards import Card
from redpoint_env.game.deal import Game, View
from redpoint_env.game.encodings import CARDS
from redpoint_env.game.facts import card_refusal, seat_name
from redpoint_env.game.layout import STATE_LAYOUT, Layout
from redpoint_env.game.rewards import ledgers_for, reward_code
from redpoint_env.game.rules import RulesLike, as_rules, blank_record
from redpoint_env.util.checks import flag, unknown_name

# A dict of "observation" and "action_mask"; or with `mask_in_info`, the observation alone.
Observation = Any
Info = dict[str, Any]

_before_action = Shortcut(single.before_action)
_pay = Shortcut(single.pay)
_advance = Shortcut(single.advance)
_advance_slot = Shortcut(single.advance_slot)

_INT8 = np.dtype(np.int8)  # Quicker to allocate with than the scalar type.
_FAST_ACTION_TYPES = frozenset((int, np.int64))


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
        layout = Layout(
            players=self.rules.players,
            encoding=encoding,
            history=history,
            features=features,
            planes=planes,
        )
        self._layout = layout
        self._reward = reward_code(reward)
        self._mask_in_info = flag("mask_in_info", mask_in_info)

        self.possible_agents = [seat_name(seat) for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(layout.actions) for agent in self._seats}
        self.state_layout = STATE_LAYOUT
        self.state_space = STATE_LAYOUT.space()

        self._game: Game | None = None
        self._has_ended = False
        # What each seat has been paid so far. It is empty for a reward that only pays at the end.
        self._ledgers = ledgers_for(self._reward, 1)

        # Templates, which are copied.
        self._zero_rewards = dict.fromkeys(self._seats, 0.0)
        self._nobody_done = dict.fromkeys(self._seats, False)
        self._off_turn_info = self._make_off_turn_info()

        self._has_fast_path = self._allows_fast_path()
        self._shapes = (layout.size, layout.dtype, layout.actions, layout.slots)
        # The fast path leaves the next mover's observation here, until `last` hands it out.
        self._next_observation: dict[str, np.ndarray] | None = None

    def _observation_space(self) -> spaces.Space[Observation]:
        observation = self.layout.space(self.rules)
        if self._mask_in_info:
            return observation
        mask = spaces.Box(0, 1, (self.layout.actions,), np.int8)
        return spaces.Dict({"observation": observation, "action_mask": mask})

    def _make_off_turn_info(self) -> Info:
        """The `info` of an agent that is not to move. It has the same keys as the mover's."""
        info: Info = {"points": 0, "score": 0.0}
        undealt = Game.of(self.rules, blank_record(self.rules))
        for name, blank in self.layout.encoder.legend(undealt, 0).items():
            blank.flags.writeable = False  # All the agents share this one array.
            info[name] = blank
        return info

    def _allows_fast_path(self) -> bool:
        """Whether one compiled call can do all the work of a step that does not end the deal."""
        overrides_observe = type(self).observe is not RedPointAEC.observe
        pays_in_mid_deal = len(self._ledgers) > 0
        if overrides_observe or pays_in_mid_deal or self._mask_in_info:
            return False
        return self.layout.is_plain

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    @property
    def game(self) -> Game:
        """A copy of the deal in play, hidden cards included."""
        return self._live_game().copy()

    def view(self, agent: str | None = None) -> View:
        """What an agent knows, to hand to a bot; by default, the selected agent."""
        game = self._live_game()
        if agent is None:
            agent = self.agent_selection
        if agent not in self._seats:
            raise unknown_name("agent", agent, self._seats)
        return game.view(self._seats[agent])

    def menu(self) -> tuple[Card, ...]:
        """The selected agent's legal cards, in the order of the menu's slots."""
        return self.view().menu

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        options = known_options(options, *SINGLE_DEAL_OPTIONS)
        continues_stream = self._continues_stream(seed, has_dealt=self._game is not None)
        previous = self._game if continues_stream else None
        if previous is not None and self._has_fast_path and not options:
            game = previous
            game.deal_again()
        else:
            ledgers = ledgers_for(self._reward, 1)
            game = opening_game(self._rules, previous, seed, options, self._reward, ledgers)
            self._game = game
            self._ledgers = ledgers
        self._has_ended = False
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[game.player]
        self.rewards = self._zero_rewards.copy()
        self._cumulative_rewards = self._zero_rewards.copy()
        self.terminations = self._nobody_done.copy()
        self.truncations = self._nobody_done.copy()
        self._show_position(game)

    def step(self, action: Any) -> None:
        game = self._game
        if game is None:
            raise ResetNeededError(NO_DEAL_YET)

        # The fast path: one compiled call takes the action, and observes for the next mover.
        if self._has_fast_path and type(action) in _FAST_ACTION_TYPES and not self.render_mode:
            number = index(action)
            if not 0 <= number < DECK_SIZE:
                number = NO_CARD  # It might be too large for compiled code.
            size, dtype, actions, slots = self._shapes
            observation = empty(size, dtype)
            mask = empty(actions, _INT8)
            if slots:
                menu = empty(slots, _INT8)
                mover = _advance_slot.call(game.raw, number, observation, mask, menu)
            else:
                mover = _advance.call(game.raw, number, observation, mask)
            if mover >= 0:
                agent = self.possible_agents[mover]
                if slots:
                    self.infos[self.agent_selection] = self._off_turn_info.copy()
                    self.infos[agent] = {"points": 0, "score": 0.0, "menu": menu}
                self.agent_selection = agent
                self._next_observation = {"observation": observation, "action_mask": mask}
                return
            if mover == single.ENDED:
                self._after_action(game)
                return
            # The action was refused and nothing has changed. The general path raises the error.

        if self._has_ended:
            self._remove_selected_agent(game, action)
            return
        if len(self._ledgers):
            _before_action.call(game.raw, self._reward, self._ledgers)
        game.step(self._layout.encoder.card(game, action))
        self._after_action(game)

    def _after_action(self, game: Game) -> None:
        """Pay the rewards and select the next agent. If the deal is over, terminate them all."""
        has_ended = game.is_over
        self._has_ended = has_ended
        if has_ended or len(self._ledgers):
            results = empty((3, self._rules.players))
            _pay.call(game.raw, self._reward, self._ledgers, results)
            rewards, points, scores = results.tolist()
            self.rewards = dict(zip(self.agents, rewards))
            # `last` reports all that an agent has been paid since it last acted.
            since_acting = self._cumulative_rewards
            since_acting[self.agent_selection] = 0.0
            for agent, reward in self.rewards.items():
                since_acting[agent] += reward
        self.agent_selection = self.possible_agents[game.player]
        self._show_position(game)
        if has_ended:
            self.terminations = dict.fromkeys(self.agents, True)
            for info, own_points, own_score in zip(self.infos.values(), points, scores):
                info["points"] = int(own_points)
                info["score"] = own_score
            if self._recorder is not None:
                self._recorder.add(game)

    def _show_position(self, game: Game) -> None:
        """Give each agent its `info` for a new position, and print the position in "human" mode."""
        infos = {agent: self._off_turn_info.copy() for agent in self.agents}
        if not self._has_ended:
            infos[self.agent_selection] |= self._layout.encoder.legend(game, game.player)
        if self._mask_in_info:
            for seat, info in enumerate(infos.values()):
                _, mask = self._layout.observe_one(game.raw, seat)
                info["action_mask"] = mask
        self.infos: dict[str, Info] = infos
        self._next_observation = None
        if self.render_mode == "human":
            self.render()

    def _remove_selected_agent(self, game: Game, action: object) -> None:
        """Take a step after the deal has ended. Each agent takes one, with None, and leaves.

        This stands for PettingZoo's `_was_dead_step`, which is slow because it allows for some
        agents playing on after others have ended.
        """
        if not self.agents:
            raise ResetNeededError("the deal is over and every agent has left; call reset()")
        if action is not None:
            raise card_refusal(game, action, "a terminated agent must step with None: ")
        agent = self.agent_selection
        self.agents.remove(agent)
        del self.terminations[agent]
        del self.truncations[agent]
        del self.infos[agent]
        del self._cumulative_rewards[agent]
        self.rewards = dict.fromkeys(self.agents, 0)
        self.agent_selection = self.agents[0] if self.agents else self.possible_agents[game.player]

    def observe(self, agent: str) -> Observation:
        if self._game is None:
            raise ResetNeededError(NO_DEAL_YET)
        if agent not in self._seats:
            raise unknown_name("agent", agent, self._seats)
        observation, mask = self._layout.observe_one(self._game.raw, self._seats[agent])
        if self._mask_in_info:
            return observation
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Observation, float, bool, bool, Info]:
        if not self.agents:
            raise ResetNeededError("no agent is in play; call reset()")
        agent = self.agent_selection
        observation = self._next_observation
        self._next_observation = None  # The user may write into it, so it is handed out once.
        if not observe:
            observation = None
        elif observation is None:
            observation = self.observe(agent)
        return (
            observation,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:  # type: ignore[override]
        # This is no generator itself, so that the error comes at the call.
        if self._game is None:
            raise ResetNeededError(NO_DEAL_YET)
        return self._selected_agents(max_iter)

    def _selected_agents(self, steps_left: int) -> Iterator[str]:
        while self.agents and steps_left > 0:
            steps_left -= 1
            yield self.agent_selection

    def state(self) -> NDArray[np.int8]:
        """Everything, hidden cards included, for a centralised critic."""
        state = empty(STATE_SIZE, np.int8)
        single.state(self._live_game().raw, state)
        return state

    def render(self) -> Rendering:
        return render(self._live_game(), self.render_mode)

    def _live_game(self) -> Game:
        """The deal in play itself, and not a copy."""
        if self._game is None:
            raise ResetNeededError(NO_DEAL_YET)
        return self._game
