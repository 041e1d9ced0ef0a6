"""PettingZoo's parallel interface, for libraries that step every agent at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from redpoint_env.envs.aec import RedPointAEC
from redpoint_env.envs.errors import IllegalActionPolicy, ResetNeededError
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.util.checks import flag, shown

ByAgent = dict[str, Any]


class RedPointParallel(ParallelEnv):
    """Every agent acts at every step, and only the action of the one to move counts.

    Each `info` has `action_mask`, `to_move`, `illegal_actions`, and what the turn-based environment
    gives. The mask of an agent that is not to move allows action 0 alone.

    Args:
        *arguments: As for the turn-based environment, which it plays.
        on_illegal: "random" plays a legal card in place of an illegal one; "raise" raises.
        mask_in_info: If false, the mask is in the observation too, which is then a dict.
        **options: As for that environment, such as `rules` and `reward`.

    >>> from redpoint_env import redpoint_v1
    >>> env = redpoint_v1.parallel_env()
    >>> observations, infos = env.reset(seed=0)
    >>> observations, rewards, terminations, truncations, infos = env.step(dict.fromkeys(infos, 0))
    """

    def __init__(
        self, *arguments: Any, on_illegal: str = "random", mask_in_info: bool = True, **options: Any
    ) -> None:
        self.table = table = RedPointAEC(*arguments, **options)
        self._illegal = IllegalActionPolicy(on_illegal)
        self._is_box = flag("mask_in_info", mask_in_info)
        self.metadata = table.metadata | {"is_parallelizable": True}
        self.rules, self.layout, self.render_mode = table.rules, table.layout, table.render_mode
        self.possible_agents, self.agents = table.possible_agents, list[str]()
        self.action_spaces, self.state_space = table.action_spaces, table.state_space
        self.observation_spaces = {
            agent: self.layout.space(self.rules) if self._is_box else space
            for agent, space in table.observation_spaces.items()
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self.table.reset(seed, options)
        self.agents = self.possible_agents.copy()
        self._illegal_actions = dict.fromkeys(self.agents, 0)
        self._rng = np.random.default_rng(self.table.game.raw["rng"])
        return self._show()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise ResetNeededError("no deal is in play; call reset()")
        table, mover = self.table, self.table.agent_selection
        if not isinstance(actions, Mapping) or mover not in actions:
            raise ValueError(f"actions must be a dict with {mover}'s action, not {shown(actions)}")
        try:
            table.step(actions[mover])
        except IllegalActionError as fault:
            self._illegal.excuse(fault, actions[mover], self.layout)
            table.step(table.menu()[self._rng.integers(len(table.menu()))])
            self._illegal_actions[mover] += 1
        self.agents = [agent for agent in self.agents if not table.terminations[agent]]
        observations, infos = self._show()
        results = (dict(each) for each in (table.rewards, table.terminations, table.truncations))
        return observations, *results, infos  # type: ignore[return-value]

    def _show(self) -> tuple[ByAgent, ByAgent]:
        observations, infos = {}, {}
        for agent, info in self.table.infos.items():
            seen, to_move = self.table.observe(agent), agent == self.table.agent_selection
            to_move &= bool(self.agents)
            seen["action_mask"][0] |= not to_move
            observations[agent] = seen["observation"] if self._is_box else seen
            infos[agent] = info | {
                "action_mask": seen["action_mask"],
                "to_move": to_move,
                "illegal_actions": self._illegal_actions[agent],
            }
        return observations, infos

    def state(self) -> np.ndarray:
        """Everything, hidden cards included, for a centralised critic."""
        return self.table.state()

    def render(self) -> Any:
        return self.table.render()

    def close(self) -> None:
        self.table.close()
