"""PettingZoo AEC environments, of any game, as the environment of `SelfPlayPPO`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import concatenate, create_empty_array
from pettingzoo import AECEnv

from redpoint_agents.stored.stable_baselines.observations import MASK
from redpoint_training.learning.stable_baselines.turns.base import Infos, Truncation, TurnVecEnv
from redpoint_training.learning.stable_baselines.turns.inputs import PolicyInput, mask_in


class AECTurnVecEnv(TurnVecEnv):
    """A vector with one AEC environment in each row. A seat is an index into `possible_agents`.

    Rewards are read from `last`, which has all that an agent was paid since its own last move. So
    a seat's rewards all arrive together, in the step before its next turn.
    """

    _envs: Sequence[AECEnv]

    def __init__(self, envs: Sequence[AECEnv]) -> None:
        if len({id(env) for env in envs}) < len(envs):
            raise ValueError("the list holds one environment twice; make a new one for each place")
        game_space, action_space = _shared_spaces(envs)
        seats = max(len(env.possible_agents) for env in envs)
        super().__init__(envs, seats, game_space, action_space)
        # For each row: the seat that is to move, what it observes, and its legal actions.
        self._next_movers = np.zeros(len(envs), np.int64)
        self._next_inputs: list[PolicyInput | None] = [None] * len(envs)
        self._masks = np.ones((len(envs), action_space.n), np.int8)

    def _start_games(self) -> PolicyInput:
        for row in range(self.num_envs):
            self._start_game(row, self._seeds[row], self._options[row] or None)
        return self._stacked_inputs()

    def _move(self, actions: np.ndarray) -> tuple[PolicyInput, np.ndarray, Infos]:
        self.movers = self._next_movers.copy()
        self.seat_rewards[:] = 0
        self.truncations = []
        ended = np.zeros(self.num_envs, bool)
        infos = []
        for row, env in enumerate(self._envs):
            mover = env.agent_selection
            env.step(int(actions[row]))
            info = {"seat": int(self.movers[row]), **env.infos.get(mover, {})}
            info.pop("episode", None)  # Stable-Baselines3 would take that for a `Monitor`'s.
            infos.append(info)
            goes_on = self._advance_to_mover(row, self.seat_rewards[row])
            if not goes_on:
                ended[row] = True
                self._start_game(row)
        return self._stacked_inputs(), ended, infos

    def action_masks(self) -> np.ndarray:
        return self._masks

    def _start_game(
        self, row: int, seed: int | None = None, options: dict[str, object] | None = None
    ) -> None:
        self._envs[row].reset(seed=seed, options=options)
        unearned_rewards = np.zeros(self.seats)  # What is paid before any move is dropped.
        if not self._advance_to_mover(row, unearned_rewards):
            raise ValueError(f"a game of {self._envs[row]} ended before anybody had moved")

    def _advance_to_mover(self, row: int, seat_rewards: np.ndarray) -> bool:
        """Go on to the next agent that has a move to make, and return False if none is left.

        On the way, PettingZoo calls each agent whose game is over one last time. The reward of
        every agent that is called, the mover too, is added to `seat_rewards`.
        """
        env = self._envs[row]
        while env.agents:
            observation, reward, terminated, truncated, info = env.last()
            seat = env.possible_agents.index(env.agent_selection)
            seat_rewards[seat] += reward
            if not (terminated or truncated):
                mask = mask_in(observation)
                if mask is None:
                    mask = info.get(MASK)
                self._masks[row] = 1 if mask is None else mask  # Without one, all are legal.
                self._next_inputs[row] = self._inputs.of(observation)
                self._next_movers[row] = seat
                return True
            if not terminated and observation is not None:
                # A copy, since the next game may write into the same arrays.
                last_input = deepcopy(self._inputs.of(observation))
                self.truncations.append(Truncation(row, seat, last_input))
            env.step(None)
        return False

    def _stacked_inputs(self) -> Any:
        """What all the rows' movers observe, in new arrays with a row for each."""
        arrays: Any = create_empty_array(self.observation_space, self.num_envs)
        return concatenate(self.observation_space, self._next_inputs, arrays)


def _shared_spaces(envs: Sequence[AECEnv]) -> tuple[spaces.Space, spaces.Discrete]:
    """The spaces of observations and of actions, which must be the same for every agent."""
    pairs = [
        (env.observation_space(agent), env.action_space(agent))
        for env in envs
        for agent in env.possible_agents
    ]
    if any(pair != pairs[0] for pair in pairs):
        raise ValueError(
            "one policy plays every agent, so all need the same observation and action spaces; "
            "SuperSuit's pad_observations_v0 and pad_action_space_v0 can make them so"
        )
    game_space, action_space = pairs[0]
    if not isinstance(action_space, spaces.Discrete) or action_space.start != 0:
        raise ValueError(
            f"the actions must be a Discrete space that starts at 0, not {action_space}"
        )
    return game_space, action_space
