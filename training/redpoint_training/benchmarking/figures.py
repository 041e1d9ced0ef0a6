"""The figures of a result, with the arena's intervals for a `Group`: over seeds and over deals."""

from collections.abc import Sequence
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

from redpoint_training.benchmarking import suite
from redpoint_training.benchmarking.records import ResultRecord, RunRecord
from redpoint_training.learning.curves import LearningCurves, learning_curves
from redpoint_training.results.statistics import Estimate, Moments, least_width, runs_width

Scores = NDArray[np.float64]  # Points a game, by seed and by part of the deals.


def runs_of(record: ResultRecord, task: str) -> list[RunRecord]:
    """A task's runs, in the order of their seeds."""
    return sorted((run for run in record.runs if run.task == task), key=lambda run: run.seed)


def scores_of(record: ResultRecord, task: str | None, opponent: str = suite.NETWORK) -> Scores:
    """The scores in one task; or for None, their mean over the tasks."""
    tasks = list(suite.TASKS) if task is None else [task]
    by_task = [[run.scores[opponent] for run in runs_of(record, each)] for each in tasks]
    return np.array(by_task).mean(axis=0)


def strength(scores: Scores) -> Estimate:
    """The mean score."""
    return _estimate(scores.mean(axis=0), groups=[scores])


def headline(record: ResultRecord) -> Estimate:
    """The strength against the network, as a mean over the tasks."""
    return strength(scores_of(record, None))


def lead(scores: Scores, other: Scores) -> Estimate:
    """The mean score less another method's. The deals are paired, and the seeds are not."""
    return _estimate(scores.mean(axis=0) - other.mean(axis=0), groups=[scores, other])


def _estimate(by_part: NDArray[np.float64], groups: Sequence[Scores]) -> Estimate:
    over_deals = Moments()
    over_deals.add(by_part[:, None])
    return over_deals.estimate(0, groups=[each.mean(axis=1, keepdims=True) for each in groups])


def giveaway(record: ResultRecord, task: str) -> Estimate | None:
    """What the runs' agents give away, if every one was read."""
    runs = runs_of(record, task)
    read = [run.giveaway for run in runs if run.giveaway is not None]
    if len(read) < len(runs):
        return None
    means = np.array([each.mean for each in read])
    if len(read) == 1:
        return Estimate(read[0].mean, read[0].ci95)
    # Each run had deals of its own, so their luck shows in the runs' spread.
    over_runs = runs_width([means], over_deals=0)
    floor = least_width(float(means.var()), len(read) * suite.FULL.giveaway_deals)
    return Estimate(float(means.mean()), max(over_runs, floor))


def curves(records: dict[str, ResultRecord], task: str) -> LearningCurves:
    """The learning curves of some methods in one task, against the network."""
    logs = {name: list(map(_log_of, runs_of(record, task))) for name, record in records.items()}
    return learning_curves(logs)


def _log_of(run: RunRecord) -> SimpleNamespace:
    """A run's curve as `learning_curves` reads it from an `ArenaCallback`."""
    history = [
        {
            "steps": point.decisions,
            "seconds": point.seconds,
            "mean": point.mean,
            "ci95": point.ci95,
            "seed": str(run.seed),
            "opponents": suite.NETWORK,
            "rules": str(suite.TASKS[run.task]),
        }
        for point in run.curve
    ]
    return SimpleNamespace(history=history)
