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


_kept: list[Loop] = []  # This process's loops, between its turns.


def prepare(loops: Callable[[], Loops]) -> None:
    _kept.extend(loops())


def take_turn(seconds: float, clock: Clock) -> list[Speed]:
    """Time one window of each prepared loop."""
    return [_window(loop, seconds, clock) for loop in _kept]


def _window(loop: Loop, seconds: float, clock: Clock) -> Speed:
    loop.run()  # The first compiles, and each fills the processor's caches again.
    start, done, shown = clock(), 0, loop.observation
    while (elapsed := clock() - start) < seconds:
        done += loop.run()
    observation = "none" if shown is None else f"{shown.size:,} {shown.dtype}"
    return Speed(done / elapsed, observation, loop.batch)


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
