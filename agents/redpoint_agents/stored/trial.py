"""The one check of a wrapper: play some deals through a copy, and compare with the game beneath."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv, ParallelEnv

from redpoint_env import Game, Layout
from redpoint_env.game.facts import seat_name

OBSERVATION, MASK = "observation", "action_mask"
Transform = Callable[[np.ndarray], Any]

_DEALS = 3


def without_mask(observed: Any) -> Any:
    """An observation or its space, taken out of any dict that holds it with the mask."""
    is_masked = isinstance(observed, Mapping) and set(observed) == {OBSERVATION, MASK}
    return observed[OBSERVATION] if is_masked else observed


def what_changes(
    env: Any, game: Callable[[], Game], layout: Layout, transforms: Sequence[Transform] = ()
) -> str | None:
    """What an environment changes, beyond applying `transforms`: "actions" or "observations".

    `game` gives the deal beneath it. No deal is finished, since many wrappers report each episode.
    """
    pairs = []
    for seed in range(_DEALS):
        shown = _reset(env, seed)
        while True:
            view = game().view()
            observation, mask = layout.observe_one(view.raw, view.seat)
            pairs.append((observation, _movers_part(env, shown, view.seat)))
            if len(view.hand) <= 1:
                break
            legal = np.flatnonzero(mask)
            action = int(legal[len(pairs) % len(legal)])
            played = len(game().actions)
            shown = _step(env, action)
            if game().actions[played] != layout.encoder.card(view, action):
                return "actions"
    # Backwards, so that a transform with a memory or a generator gives something else.
    for expected, seen in reversed(pairs):
        for transform in transforms:
            expected = transform(expected)
        expected = without_mask(expected)
        if np.shape(seen) != np.shape(expected) or not np.allclose(seen, expected, atol=1e-6):
            return "observations"
    return None


def _reset(env: Any, seed: int) -> Any:
    if isinstance(env, gymnasium.Env | ParallelEnv):
        return env.reset(seed=seed)[0]
    if isinstance(env, AECEnv):
        env.reset(seed=seed)
        return env.last()[0]
    env.seed(seed)
    return env.reset()


def _step(env: Any, action: int) -> Any:
    """Every agent or row is given the action, and only the mover's or the first is looked at."""
    if isinstance(env, gymnasium.Env):
        return env.step(action)[0]
    if isinstance(env, ParallelEnv):
        return env.step(dict.fromkeys(env.agents, action))[0]
    if isinstance(env, AECEnv):
        env.step(action)
        return env.last()[0]
    return env.step(np.full(env.num_envs, action))[0]


def _movers_part(env: Any, shown: Any, seat: int) -> np.ndarray:
    """A copy, since a wrapper may write each observation into the same array."""
    if isinstance(env, gymnasium.Env | AECEnv):
        return np.array(without_mask(shown))
    if isinstance(env, ParallelEnv):
        return np.array(without_mask(shown[seat_name(seat)]))
    return np.array(without_mask(shown)[0])
