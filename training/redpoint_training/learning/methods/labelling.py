"""Making expert iteration's data. It needs no torch, so that workers start quickly."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from redpoint_training.learning.methods.kernels.labels import (
    SETTINGS,
    count_cards_for_network,
    label_rows,
    policies_of,
)

DEALS_AT_ONCE = 256


@dataclass(frozen=True)
class LabellingJob:
    """All that a worker needs to label some positions. `learner` is None before it has learned."""

    positions: int
    config: TrainConfig
    opponents: Mix
    learner: NetworkAgent | None


class Examples(NamedTuple):
    """Labelled positions. Each has a row for each legal card, and those follow one another."""

    features: NDArray[np.int8]  # By row and feature.
    labels: NDArray[np.float32]  # By row, in points; NaN for a card that was not tried.
    counts: NDArray[np.int64]  # By position: how many rows it has.


def make_examples(job: LabellingJob, seed: int) -> Examples:
    """Play the learner against its opponents, and label every position that it meets.

    A seed always gives the same examples.
    """
    with running(players_in(job.opponents), int(seed)):
        return _shuffled(_label_play(job, seed), job.positions, seed)


def _shuffled(examples: Examples, positions: int, seed: int) -> Examples:
    """So many of the positions, in a random order.

    Deals that start together reach each turn together, and a batch should hold all turns.
    """
    order = np.random.default_rng(seed).permutation(len(examples.counts))[:positions]
    counts = examples.counts[order]
    # Each position's rows move together, from where they ended to where they now end.
    shifts = np.cumsum(examples.counts)[order] - np.cumsum(counts)
    rows = np.arange(counts.sum()) + np.repeat(shifts, counts)
    return Examples(examples.features[rows], examples.labels[rows], counts)


def _rollout_player(opponent: Player, config: TrainConfig) -> Player:
    """Who plays for an opponent inside rollouts: itself where that is cheap, else `counter`."""
    if not isinstance(opponent.agent, NetworkAgent):
        return opponent if Workload([opponent]).fits_in_rollouts else as_player(Counter())
    network_alone = NetworkAgent(opponent.agent.weights_for(config.rules), opponent.name)
    if not config.network_rollouts:
        network_alone.policy = count_cards_for_network  # type: ignore[method-assign]
    return as_player(network_alone)


def _settings_of(job: LabellingJob) -> np.ndarray:
    """The job's SETTINGS record, in an array of one."""
    settings = np.zeros(1, SETTINGS)
    if job.learner is not None:
        settings["network"] = job.learner.entry().settings
    for name in ("rollouts", "learned_rollouts", "cards", "exploring"):
        settings[name] = getattr(job.config, name)
    return settings


def _label_play(job: LabellingJob, seed: int) -> Examples:
    """At least the job's number of examples, in the order of play."""
    deals = min(DEALS_AT_ONCE, job.positions)
    steps = math.ceil(job.positions / deals)
    batch = BatchEnv(
        deals,
        seed,
        rules=job.config.rules,
        opponents=job.opponents,
        features=True,
        skip_forced=True,
        threads=1,
    )
    timestep = batch.reset()
    driver = batch.driver
    assert driver is not None
    # The records hold addresses, so these players must stay alive while they are in use.
    rollout_players = [_rollout_player(player, job.config) for player in driver.players]
    rollout_policies = policies_of(rollout_players)
    settings = _settings_of(job)
    rng_key = stream_key(seed, "rollouts")

    most_rows = steps * deals * job.config.rules.hand_size
    features = np.empty((most_rows, len(FEATURE_NAMES)), np.int8)
    labels = np.empty(most_rows, np.float32)
    counts = np.empty((steps, deals), np.int64)
    actions = np.empty(deals, np.int64)
    rows = 0
    for step in range(steps):
        rows += label_rows(
            driver.games.raw,
            driver.lineups,
            rollout_policies,
            timestep.observation,
            batch.layout.slices["features"].start,
            settings,
            branch(rng_key, step),
            features[rows:].reshape(-1),
            labels[rows:],
            counts[step],
            actions,
        )
        batch.step(actions, out=timestep)
    return Examples(features[:rows], labels[:rows], counts.reshape(-1))
