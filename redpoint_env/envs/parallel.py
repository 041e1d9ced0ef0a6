"""PettingZoo's parallel interface, for libraries that step every agent at once."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from redpoint_env.envs.aec import Info, Observation, RedPointAEC
from redpoint_env.envs.errors import IllegalActionPolicy, ResetNeededError
from redpoint_env.envs.rendering import Rendering
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.util.checks import flag, shown

# Each is keyed by an agent's name.
Observations = dict[str, Observation]
Rewards = dict[str, float]
Flags = dict[str, bool]
Infos = dict[str, Info]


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
        table = RedPointAEC(*arguments, **options)
        self.table = table  # The turn-based environment, which holds the deal.
        self._on_illegal = IllegalActionPolicy(on_illegal)
        self._mask_in_info = flag("mask_in_info", mask_in_info)
        self.metadata = table.metadata | {"is_parallelizable": True}
        self.rules = table.rules
        self.layout = table.layout
        self.render_mode = table.render_mode
        self.possible_agents = table.possible_agents
        self.agents: list[str] = []
        self.action_spaces = table.action_spaces
        self.state_space = table.state_space
        self.observation_spaces = {
            agent: self.layout.space(self.rules) if self._mask_in_info else space
            for agent, space in table.observation_spaces.items()
        }

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        self.table.reset(seed, options)
        self.agents = self.possible_agents.copy()
        self._illegal_actions = dict.fromkeys(self.agents, 0)
        # The cards that replace illegal actions follow from the deal, so a seed repeats them.
        self._replacement_rng = np.random.default_rng(self.table.game.raw["rng"])
        return self._observations_and_infos()

    def step(self, actions: dict[str, Any]) -> tuple[Observations, Rewards, Flags, Flags, Infos]:
        if not self.agents:
            raise ResetNeededError("no deal is in play; call reset()")
        table = self.table
        mover = table.agent_selection
        if not isinstance(actions, Mapping) or mover not in actions:
            raise ValueError(f"actions must be a dict with {mover}'s action, not {shown(actions)}")
        try:
            table.step(actions[mover])
        except IllegalActionError as fault:
            self._on_illegal.raise_or_warn(fault, actions[mover], self.layout)
            legal_cards = table.menu()
            table.step(legal_cards[self._replacement_rng.integers(len(legal_cards))])
            self._illegal_actions[mover] += 1
        self.agents = [agent for agent in self.agents if not table.terminations[agent]]
        observations, infos = self._observations_and_infos()
        rewards = dict(table.rewards)
        terminations = dict(table.terminations)
        truncations = dict(table.truncations)
        return observations, rewards, terminations, truncations, infos

    def _observations_and_infos(self) -> tuple[Observations, Infos]:
        observations: Observations = {}
        infos: Infos = {}
        mover = self.table.agent_selection if self.agents else None
        for agent, info in self.table.infos.items():
            observed = self.table.observe(agent)
            mask = observed["action_mask"]
            if agent != mover:
                mask[0] = 1  # Every agent must act, so each needs some action that is allowed.
            observations[agent] = observed["observation"] if self._mask_in_info else observed
            infos[agent] = info | {
                "action_mask": mask,
                "to_move": agent == mover,
                "illegal_actions": self._illegal_actions[agent],
            }
        return observations, infos

    def state(self) -> NDArray[np.int8]:
        """Everything, hidden cards included, for a centralised critic."""
        return self.table.state()

    def render(self) -> Rendering:
        return self.table.render()

    def close(self) -> None:
        self.table.close()
