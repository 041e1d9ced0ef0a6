"""This package's loops, its share of a PPO run, and its memory."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from speed_loops import BATCH_SIZES, Clock, Loop, Loops, aec_loop, pick

from redpoint_env import BatchEnv, Rules, Timestep, redpoint_v0
from redpoint_env.compiler import compiled
from redpoint_env.core.policies.playout import play_out_by
from redpoint_env.core.rules.dealing import start_deal
from redpoint_env.core.rules.generator import any_of
from redpoint_env.core.rules.settlement import score
from redpoint_env.core.rules.state import NOBODY
from redpoint_env.core.rules.turn import legal_cards
from redpoint_env.game.rules import blank_deals

_SCRIPTED_STEPS = 120


def aec(encoding: str = "cards") -> Loops:
    yield aec_loop(redpoint_v0.env(encoding=encoding))


def one_seat(version: int = 0) -> Loops:
    env = gymnasium.make(f"RedPoint-v{version}", opponents="greedy")

    def run() -> int:
        info, terminated, decisions = env.reset()[1], False, 0
        while not terminated:
            _, _, terminated, _, info = env.step(pick(info["action_mask"].nonzero()[0]))
            decisions += 1
        return decisions

    yield Loop(run, env.reset(seed=0)[0])


def batch(threads: int = 1, reuse: bool = True, **arguments: Any) -> Loops:
    def loop(size: int) -> Loop:
        env = BatchEnv(size, seed=0, threads=threads, **arguments)
        first = env.reset()

        def run() -> int:
            return len(env.step(env.random_actions(), out=first if reuse else None).player)

        for _ in range(60):  # Until the rows are out of step, as they are in a long run.
            run()
        return Loop(run, first.observation[0], size)

    return map(loop, BATCH_SIZES[:2] if "features" in arguments else BATCH_SIZES)


def as_counter_plays(**arguments: Any) -> Loops:
    """Steps with `counter`'s cards, which are worked out beforehand."""
    env, script = BatchEnv(BATCH_SIZES[0], seed=0, threads=1, **arguments), []
    step = env.reset()
    for _ in range(_SCRIPTED_STEPS):
        script.append(env.actions_of("counter"))
        env.step(script[-1])

    def run() -> int:
        env.reset(seed=0, out=step)
        return sum(len(env.step(actions, out=step).player) for actions in script)

    yield Loop(run, step.observation[0], env.num_envs)


def advice(agent: str) -> Loops:
    env = BatchEnv(BATCH_SIZES[1], seed=0, threads=1)
    env.reset()
    for _ in range(_SCRIPTED_STEPS):
        env.step(env.random_actions())
    yield Loop(lambda: len(env.actions_of(agent)), None, env.num_envs)


def write_only() -> Loops:
    """No game at all: fill the arrays that a step writes."""

    def run(step: Timestep) -> int:
        for array in (*step, step.scores):
            array.fill(1)
        return len(step.player)

    for size in BATCH_SIZES:
        step = BatchEnv(size).reset()
        yield Loop(partial(run, step), step.observation[0], size)


@compiled(inline=True)
def _any_legal(deal: Any) -> int:
    return any_of(deal, legal_cards(deal))


_finish_randomly = play_out_by(_any_legal)


@compiled
def _play_out(deals: np.ndarray, scores: np.ndarray) -> int:
    deal = deals[0]
    for game in range(len(scores)):
        start_deal(deal, NOBODY)
        _finish_randomly(deal)
        for seat in range(deal.players):
            scores[game, seat] = score(deal, seat)
    return len(scores)


def playouts() -> Loops:
    deals, scores = blank_deals(Rules()), np.empty((10_000, 4))
    yield Loop(lambda: _play_out(deals, scores))


def share_of_ppo(seconds: float, clock: Clock) -> float:
    """The part of `learn` spent in the VecEnv, with the settings of `train --method ppo`."""
    import torch

    from redpoint_training.learning.methods.ppo import make_model

    torch.set_num_threads(1)  # As in training. Its idle threads would spin on the VecEnv's cores.
    model, inside = make_model(), 0.0

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            nonlocal inside
            start = clock()
            result = method(*args, **kwargs)
            inside += clock() - start
            return result

        return call

    model.learn(1)
    for name in ("reset", "step", "env_method", "has_attr"):
        setattr(model.env, name, timed(getattr(model.env, name)))
    start = clock()
    while clock() - start < seconds:
        model.learn(1, reset_num_timesteps=False)
    return inside / (clock() - start)


def bytes_a_deal(deals: int, opponents: str | None) -> float:
    """The peak while a batch plays to the end of a deal, less the outputs and the actions."""

    def play(size: int) -> int:
        env = BatchEnv(size, seed=0, opponents=opponents)
        step = env.reset()
        while not step.terminated.any():
            env.step(env.random_actions(), out=step)
        return sum(array.nbytes for array in (*step, *vars(step).values(), env.random_actions()))

    play(2)
    tracemalloc.start()
    callers = play(deals)
    return (tracemalloc.get_traced_memory()[1] - callers) / deals
