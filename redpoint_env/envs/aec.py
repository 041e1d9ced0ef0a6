"""The PettingZoo environment: every seat is an agent, and they act in turn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from redpoint_env.core import single
from redpoint_env.core.cards import DECK_SIZE
from redpoint_env.core.encode import STATE_SIZE
from redpoint_env.core.rewards import FINAL
from redpoint_env.envs.errors import ResetNeededError
from redpoint_env.envs.rendering import RENDER_FPS, RENDER_MODES, checked_render_mode, render
from redpoint_env.game.deal import Game, View, next_game
from redpoint_env.game.facts import seat_name
from redpoint_env.game.observation import Layout, observe, state_space
from redpoint_env.game.rewards import reward_code
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.checks import flag, unknown_name


class RedPointAEC(AECEnv):
    """The PettingZoo environment, for agents `player_0` and up. It checks its own input.

    Args:
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        render_mode: "ansi", "human" or "rgb_array". Every hand is shown.
        reward: "final" pays the score at the end, "dense" as it is won, and "luck_cancelled"
            what each move changed.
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
        history: bool = False,
        features: bool = False,
        mask_in_info: bool = False,
    ) -> None:
        super().__init__()
        self.rules = as_rules(rules)
        self.render_mode = checked_render_mode(render_mode)
        self.layout = Layout(players=self.rules.players, history=history, features=features)
        self._reward = reward_code(reward)
        self._mask_in_info = flag("mask_in_info", mask_in_info)
        self._game: Game | None = None
        self._has_ended = False
        self.possible_agents = [seat_name(seat) for seat in range(self.rules.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(DECK_SIZE) for agent in self._seats}
        self.state_space = state_space()

    def _observation_space(self) -> spaces.Space[Any]:
        if self._mask_in_info:
            return self.layout.space()
        mask = spaces.Box(0, 1, (DECK_SIZE,), np.int8)
        return spaces.Dict({"observation": self.layout.space(), "action_mask": mask})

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

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._game = next_game(self.rules, self._game, seed, options)
        self.agents = agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(agents, 0.0)
        self.terminations = dict.fromkeys(agents, False)
        self.truncations = dict.fromkeys(agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in agents}
        self._skip_agent_selection = None
        self._has_ended, self.agent_selection = False, agents[self._game.player]
        self._announce(self._game)

    def step(self, action: Any) -> None:
        game = self._game or self._live_game()
        if self._has_ended:
            self._retire(game, action)
            return
        if self._reward == FINAL:
            game.step(action)
        else:
            self._step_and_pay(game, action)
        if game.is_over:
            self._end(game)
        self.agent_selection = self.possible_agents[game.player]
        if self._mask_in_info or self.render_mode:
            self._announce(game)

    def _step_and_pay(self, game: Game, action: Any) -> None:
        before, paid = np.empty((2, self.rules.players))
        single.potentials(game._deal, self._reward, before)
        game.step(action)
        single.pay(game._deal, self._reward, before, paid)
        self._pay(paid.tolist())

    def _pay(self, rewards: list[float]) -> None:
        self.rewards = dict(zip(self.agents, rewards, strict=True))
        self._cumulative_rewards[self.agent_selection] = 0.0
        self._accumulate_rewards()

    def _end(self, game: Game) -> None:
        scores = game.scores
        if self._reward == FINAL:
            self._pay(scores)
        self._has_ended, self.terminations = True, dict.fromkeys(self.agents, True)
        self.infos = {
            agent: {"points": points, "score": score}
            for agent, points, score in zip(self.agents, game.points, scores, strict=True)
        }

    def _announce(self, game: Game) -> None:
        if self._mask_in_info:
            self.infos = {
                agent: {**info, "action_mask": game.view(self._seats[agent]).action_mask}
                for agent, info in self.infos.items()
            }
        if self.render_mode == "human":
            self.render()

    def _retire(self, game: Game, action: Any) -> None:
        """After the deal each agent steps once more, with None, and leaves."""
        if not self.agents:
            raise ResetNeededError("the deal is over and every agent has left; call reset()")
        if action is not None:
            raise game._refusal(action, "a terminated agent must step with None: ")
        self._was_dead_step(None)

    def observe(self, agent: str) -> Any:
        game, seats = self._game or self._live_game(), self._seats
        seat = seats[agent] if agent in seats else self._seat(agent)
        observation, mask = observe(self.layout, game._deal, seat)
        if self._mask_in_info:
            return observation
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise ResetNeededError("no agent is in play; call reset()")
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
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
        state = np.empty(STATE_SIZE, np.int8)
        single.state(self._live_game()._deal, state)
        return state

    def render(self) -> Any:
        return render(self._live_game(), self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _live_game(self) -> Game:
        if self._game is None:
            raise ResetNeededError("there is no deal yet; call reset()")
        return self._game

    def _seat(self, agent: str) -> int:
        try:
            return self._seats[agent]
        except KeyError:
            raise unknown_name("agent", agent, self._seats) from None
