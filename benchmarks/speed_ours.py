"""For the speed benchmark: this package's loops, its share of a PPO run, and its memory."""

import tempfile
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from unittest import mock

import gymnasium
from speed_loops import BATCH_SIZES, Clock, Loop, Loops, aec_loop, pick

import redpoint_training
from redpoint_env import BatchEnv, Games, Timestep, redpoint_v0

_STEPS_TO_SPREAD_OUT = 60  # After these, a batch's rows are at all turns, as in a long run.
_SCRIPTED_STEPS = 120
_PLAYOUTS_AT_ONCE = 10_000
_WHAT_PPO_CALLS = ("reset", "step", "env_method", "has_attr")


def aec(encoding: str) -> Loops:
    """The PettingZoo environment."""
    yield aec_loop(redpoint_v0.env(encoding=encoding))


def one_seat(name: str) -> Loops:
    """A Gymnasium environment, against `greedy`."""
    env = gymnasium.make(name, opponents="greedy")

    def run() -> int:
        _, info = env.reset()
        decisions = 0
        terminated = False
        while not terminated:
            _, _, terminated, _, info = env.step(pick(info["action_mask"].nonzero()[0]))
            decisions += 1
        return decisions

    observation, _ = env.reset(seed=0)
    yield Loop(run, observation)


def batch(
    sizes: Sequence[int] = BATCH_SIZES,
    threads: int = 1,
    reuses_arrays: bool = True,
    **arguments: object,
) -> Loops:
    """A `BatchEnv` of each size, made with these arguments."""
    for size in sizes:
        yield _batch_loop(BatchEnv(size, seed=0, threads=threads, **arguments), reuses_arrays)


def _batch_loop(env: BatchEnv, reuses_arrays: bool) -> Loop:
    timestep = env.reset()
    out = timestep if reuses_arrays else None

    def run() -> int:
        env.step(env.random_actions(), out=out)
        return env.num_envs

    for _ in range(_STEPS_TO_SPREAD_OUT):
        run()
    return Loop(run, timestep.observation[0], env.num_envs)


def luck_cancelled() -> Loops:
    """A batch with the luck-cancelled reward, whose cost depends on the cards that are played.

    So it plays sensible ones: `counter`'s, which are worked out beforehand.
    """
    env = BatchEnv(BATCH_SIZES[0], seed=0, threads=1, reward="luck_cancelled")
    timestep = env.reset()
    script = []
    for _ in range(_SCRIPTED_STEPS):
        actions = env.actions_of("counter")
        script.append(actions)
        env.step(actions)

    def run() -> int:
        env.reset(seed=0, out=timestep)
        for actions in script:
            env.step(actions, out=timestep)
        return len(script) * env.num_envs

    yield Loop(run, timestep.observation[0], env.num_envs)


def advice(agent: str) -> Loops:
    """Asking an agent for its card in every row of a batch."""
    env = BatchEnv(BATCH_SIZES[1], seed=0, threads=1)
    env.reset()
    for _ in range(_SCRIPTED_STEPS):
        env.step(env.random_actions())
    yield Loop(lambda: len(env.actions_of(agent)), batch=env.num_envs)


def write_only() -> Loops:
    """No game at all: only fill the arrays that a step writes. No step can be quicker."""

    def fill(timestep: Timestep) -> int:
        for array in (*timestep, timestep.scores):
            array.fill(1)
        return len(timestep.player)

    for size in BATCH_SIZES:
        timestep = BatchEnv(size).reset()
        yield Loop(partial(fill, timestep), timestep.observation[0], size)


def playouts() -> Loops:
    """Whole games: dealt, played by the `random` bot, and scored."""

    def run() -> int:
        games = Games.dealt(_PLAYOUTS_AT_ONCE, seed=0)
        return len(games.play_out("random", seed=0))

    yield Loop(run, batch=_PLAYOUTS_AT_ONCE)


def share_of_ppo(steps: int, clock: Clock) -> float:
    """The share of its learning time that `train(method="ppo")` spends in the environment."""
    calls: list[tuple[float, float]] = []  # When each call of the environment began and ended.

    def timed(method: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object, **keywords: object) -> object:
            began = clock()
            result = method(*arguments, **keywords)
            calls.append((began, clock()))
            return result

        return call

    _train_by_ppo(steps=1)  # So that compiling is not timed.
    env_class = redpoint_training.RedPointVecEnv
    with ExitStack() as patches:
        for name in _WHAT_PPO_CALLS:
            timed_method = timed(getattr(env_class, name))
            patches.enter_context(mock.patch.object(env_class, name, timed_method))
        _train_by_ppo(steps)
    first_began, _ = calls[0]
    _, last_ended = calls[-1]
    return sum(ended - began for began, ended in calls) / (last_ended - first_began)


def _train_by_ppo(steps: int) -> None:
    scoring = {"rounds": 1, "validation_deals": 2, "eval_deals": 2}
    with tempfile.TemporaryDirectory() as folder:
        redpoint_training.train(folder, scoring, method="ppo", steps=steps, progress=False)


def bytes_a_deal(deals: int, opponents: str | None) -> float:
    """A batch's peak memory for each row, up to the end of a deal, less the caller's arrays."""

    def play(size: int) -> int:
        """Play until a deal ends, and return the bytes of the timestep and the actions."""
        env = BatchEnv(size, seed=0, opponents=opponents)
        timestep = env.reset()
        while not timestep.terminated.any():
            env.step(env.random_actions(), out=timestep)
        arrays = [*timestep, timestep.scores, timestep.opponents, env.random_actions()]
        return sum(array.nbytes for array in arrays if array is not None)

    play(2)  # So that loading the code is not counted.
    tracemalloc.start()
    callers_bytes = play(deals)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak_bytes - callers_bytes) / deals
