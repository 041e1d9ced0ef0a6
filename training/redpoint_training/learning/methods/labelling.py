"""Making expert iteration's data. It needs no torch, so that workers start quickly."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from redpoint_agents.bots import Counter
from redpoint_agents.stored.network_agent import NetworkAgent
from redpoint_env import FEATURE_NAMES, BatchEnv
from redpoint_env.game.chance import branch
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import Workload
from redpoint_env.util.seeding import stream_key
from redpoint_training.learning.config import TrainConfig
from redpoint_training.learning.league import Mix, players_in
from redpoint_training.learning.methods.kernels import LESSON, label_rows, policies_of, stand_in

DEALS_AT_ONCE = 256
_SETTINGS = "rollouts", "learned_rollouts", "cards", "exploring"


@dataclass(frozen=True)
class Lesson:
    """All that a worker needs to label some positions; a seed always gives the same labels."""

    positions: int
    config: TrainConfig
    opponents: Mix
    learner: NetworkAgent | None


class Examples(NamedTuple):
    features: np.ndarray  # int8 (rows, features): each position's legal cards, in turn
    labels: np.ndarray  # float32 (rows,), in points; NaN for a card that was not tried
    counts: np.ndarray  # int64 (positions,): how many rows each has


def _roller(player: Player, lesson: Lesson) -> Player:
    """Who plays for an opponent inside rollouts: itself where that is cheap, else `counter`."""
    if not isinstance(player.agent, NetworkAgent):
        return player if Workload([player]).fits_in_rollouts else as_player(Counter())
    roller = NetworkAgent(player.agent.weights_for(lesson.config.rules), player.name)
    if not lesson.config.network_rollouts:
        roller.policy = stand_in  # type: ignore[method-assign]
    return as_player(roller)


def make_examples(lesson: Lesson, seed: int) -> Examples:
    """Play the learner against its opponents, and label every position that it meets."""
    with running(players_in(lesson.opponents), int(seed)):
        return _drawn(_label_play(lesson, seed), lesson.positions, seed)


def _drawn(examples: Examples, positions: int, seed: int) -> Examples:
    """Deals that start together reach each turn together, and a batch should hold all turns."""
    order = np.random.default_rng(seed).permutation(len(examples.counts))[:positions]
    counts = examples.counts[order]
    shifts = np.cumsum(examples.counts)[order] - np.cumsum(counts)
    rows = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return Examples(examples.features[rows], examples.labels[rows], counts)


def _label_play(lesson: Lesson, seed: int) -> Examples:
    size = min(DEALS_AT_ONCE, lesson.positions)
    steps = -(-lesson.positions // size)
    batch = BatchEnv(
        size,
        seed,
        rules=lesson.config.rules,
        opponents=lesson.opponents,
        features=True,
        skip_forced=True,
        threads=1,
    )
    step = batch.reset()
    driver = batch.driver
    assert driver is not None
    rollers = [_roller(player, lesson) for player in driver.players]
    policies = policies_of(rollers)
    network = 0 if lesson.learner is None else lesson.learner.entry()[1]
    settings = np.array([(network, *(getattr(lesson.config, n) for n in _SETTINGS))], LESSON)

    most_rows = steps * size * lesson.config.rules.hand_size
    features = np.empty((most_rows, len(FEATURE_NAMES)), np.int8)
    labels, counts = np.empty(most_rows, np.float32), np.empty((steps, size), np.int64)
    actions, key, rows = np.empty(size, np.int64), stream_key(seed, "rollouts"), 0
    for index in range(steps):
        rows += label_rows(
            driver.games.raw,
            driver.lineups,
            policies,
            step.observation,
            batch.layout.slices["features"].start,
            settings,
            branch(key, index),
            features[rows:].reshape(-1),
            labels[rows:],
            counts[index],
            actions,
        )
        batch.step(actions, out=step)
    return Examples(features[:rows], labels[:rows], counts.reshape(-1))
