"""What the speed benchmark times: a loop of random legal play, and how a loop is timed."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from pettingzoo import AECEnv

BATCH_SIZES = (1024, 4096, 16384, 65536)
Clock = Callable[[], float]


class Loop(NamedTuple):
    """One way to play a library's game.

    Attributes:
        run: Plays for a moment, and returns how many decisions or games that was.
        observation: An example of what a player is shown, if it is shown anything.
        batch: How many games are under way at once.
    """

    run: Callable[[], int]
    observation: np.ndarray | None = None
    batch: int = 1


Loops = Iterator[Loop]  # The ways to play one row, such as each batch size. The fastest counts.


class Speed(NamedTuple):
    """One timing of a loop. The rate comes first, so `max` gives the fastest.

    Attributes:
        rate: Decisions or games a second.
        observation: The size and type of the loop's observation.
        batch: The loop's batch size.
    """

    rate: float
    observation: str
    batch: int


_loops_of_this_process: list[Loop] = []  # A loop cannot be pickled, so it stays where it was made.


def prepare(make_loops: Callable[[], Loops]) -> None:
    """Make a row's loops, and keep them in this process for `time_prepared`."""
    _loops_of_this_process[:] = make_loops()


def time_prepared(seconds: float, clock: Clock) -> list[Speed]:
    """Time each of this process's loops once."""
    return [time_loop(loop, seconds, clock) for loop in _loops_of_this_process]


def time_loop(loop: Loop, seconds: float, clock: Clock) -> Speed:
    """Run a loop over and over, for at least so many seconds."""
    loop.run()  # The very first call compiles. A later one fills the processor's caches again.
    done = 0
    elapsed = 0.0
    began = clock()
    while elapsed < seconds:
        done += loop.run()
        elapsed = clock() - began
    example = loop.observation
    observation = "none" if example is None else f"{example.size:,} {example.dtype}"
    return Speed(done / elapsed, observation, loop.batch)


def pick(actions: Sequence[int] | np.ndarray) -> int:
    """A random action, drawn in the same cheap way for every library that Python steps."""
    return actions[int(random.random() * len(actions))]


def aec_loop(env: AECEnv) -> Loop:
    """A loop that plays one game of a PettingZoo environment."""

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
    first_observation, *_ = env.last()
    return Loop(run, first_observation["observation"])
