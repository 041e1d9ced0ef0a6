"""The trial of a wrapper: play some deals through it, and compare with the game beneath.

It shows whether a model that learned behind the wrapper can play without it. At each step we check
that the action which went in names the card that got played. At the end we check that each
observation which came out is the game's own, after the `transforms`: the functions of any
`ObservationWrapper`s, which the model's agent will apply itself.
"""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from pettingzoo import AECEnv, ParallelEnv
from stable_baselines3.common.vec_env import VecEnv

from redpoint_agents.stored.stable_baselines.layers import OurEnv
from redpoint_agents.stored.stable_baselines.observations import Transform, without_mask
from redpoint_env import Game
from redpoint_env.game.facts import seat_name

Change = Literal["actions", "observations"]
WrappedEnv: TypeAlias = gymnasium.Env | AECEnv | ParallelEnv | VecEnv

_DEALS = 3
_TOLERANCE = 1e-6


class _Observed(NamedTuple):
    """One position, as the game itself shows it, and as it came out of the wrappers."""

    original: np.ndarray
    wrapped: np.ndarray


def what_changes(env: WrappedEnv, ours: OurEnv, transforms: Sequence[Transform]) -> Change | None:
    """What `env` changes beyond applying `transforms`, if anything. It is reset and stepped.

    `ours` is our environment beneath it; for a vector, beneath its first row.
    """
    layout = ours.layout
    observed = []
    for seed in range(_DEALS):
        output = _reset(env, seed)
        while True:
            game = _game_in(ours)
            view = game.view()
            observation, mask = layout.observe_one(view.raw, view.seat)
            observed.append(_Observed(observation, _movers_observation(env, output, view.seat)))
            if len(view.hand) <= 1:
                break  # No deal is finished, since many wrappers report each episode that ends.
            legal = np.flatnonzero(mask)
            action = int(legal[len(observed) % len(legal)])  # Any one, but not always the first.
            actions_before = len(game.actions)
            output = _step(env, action)
            card_played = _game_in(ours).actions[actions_before]
            if card_played != layout.encoder.card(view, action):
                return "actions"
    return None if _transforms_explain(observed, transforms) else "observations"


def _transforms_explain(observed: list[_Observed], transforms: Sequence[Transform]) -> bool:
    """Whether the transforms turn every original observation into the wrapped one."""
    # Backwards, so that a transform which keeps state, or draws at random, gives something else.
    for original, wrapped in reversed(observed):
        expected = original
        for transform in transforms:
            expected = transform(expected)
        expected = without_mask(expected)
        if np.shape(wrapped) != np.shape(expected):
            return False
        if not np.allclose(wrapped, expected, atol=_TOLERANCE):
            return False
    return True


def _game_in(ours: OurEnv) -> Game:
    """The deal that is in play. A batch has a method in place of the others' property."""
    game = ours.game
    return game if isinstance(game, Game) else game(0)


def _reset(env: WrappedEnv, seed: int) -> object:
    """Reset an environment of any kind, and return its observations."""
    if isinstance(env, gymnasium.Env | ParallelEnv):
        return env.reset(seed=seed)[0]
    if isinstance(env, AECEnv):
        env.reset(seed=seed)
        return env.last()[0]
    env.seed(seed)
    return env.reset()


def _step(env: WrappedEnv, action: int) -> object:
    """Give every agent or row of an environment the action, and return its observations."""
    if isinstance(env, gymnasium.Env):
        return env.step(action)[0]
    if isinstance(env, ParallelEnv):
        return env.step(dict.fromkeys(env.agents, action))[0]
    if isinstance(env, AECEnv):
        env.step(action)
        return env.last()[0]
    return env.step(np.full(env.num_envs, action))[0]


def _movers_observation(env: WrappedEnv, output: Any, seat: int) -> np.ndarray:
    """Of the observations that an environment returned, the moving seat's or the first row's."""
    if isinstance(env, gymnasium.Env | AECEnv):
        observation = without_mask(output)
    elif isinstance(env, ParallelEnv):
        observation = without_mask(output[seat_name(seat)])
    else:
        observation = without_mask(output)[0]
    return np.array(observation)  # A copy: a wrapper may write each one into the same array.
