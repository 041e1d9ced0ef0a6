"""What the speed benchmark times: a loop of random legal play, and how it is measured."""

import random
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

BATCH_SIZES = (1024, 4096, 16384, 65536)
Clock = Callable[[], float]


class Loop(NamedTuple):
    """`run` plays for a moment, and returns how many decisions or games that was."""

    run: Callable[[], int]
    observation: np.ndarray | None = None
    batch: int = 1


class Speed(NamedTuple):
    rate: float
    observation: str
    batch: int


Loops = Iterator[Loop]  # The ways to use one library. The fastest of them counts.


def fastest(loops: Loops, windows: int, seconds: float, clock: Clock) -> Speed:
    return max(in_turn([loop], windows, seconds, clock)[0] for loop in loops)


def in_turn(loops: list[Loop], windows: int, seconds: float, clock: Clock) -> list[Speed]:
    """Each loop's median over windows, after one more that compiles and warms up.

    The loops take turns, so that a machine whose speed drifts treats them alike.
    """
    rates = [[_rate(loop, seconds, clock) for loop in loops] for _ in range(windows + 1)]
    return list(map(_speed, loops, np.median(rates[1:], axis=0).tolist()))


def _rate(loop: Loop, seconds: float, clock: Clock) -> float:
    start, done = clock(), 0
    while (elapsed := clock() - start) < seconds:
        done += loop.run()
    return done / elapsed


def _speed(loop: Loop, rate: float) -> Speed:
    shown = loop.observation
    return Speed(rate, "none" if shown is None else f"{shown.size:,} {shown.dtype}", loop.batch)


def pick(actions: Any) -> Any:
    """A random entry, the same cheap way for every library that is stepped from Python."""
    return actions[int(random.random() * len(actions))]


def aec_loop(env: Any) -> Loop:
    def run() -> int:
        decisions = 0
        env.reset()
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(pick(observation["action_mask"].nonzero()[0]))
                decisions += 1
        return decisions

    env.reset(seed=0)
    return Loop(run, env.last()[0]["observation"])
