"""`BenchmarkResult`: a method's figures, beside those of the results that it is compared with."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redpoint_env.util.checks import one_of, shown
from redpoint_env.util.files import StrPath, as_path, warn_if_file_in_use, write_atomically
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.benchmarking import figures, report, suite
from redpoint_training.benchmarking.records import (
    RESULT_FILE,
    ResultRecord,
    as_json,
    read_record,
    write_json,
)
from redpoint_training.learning.curves import LearningCurves
from redpoint_training.results.reports import Result
from redpoint_training.results.statistics import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BASELINES = ("self_play", "deep_monte_carlo", "ppo_rank", "ppo_mlp")


@dataclass(frozen=True, repr=False)
class BenchmarkResult(Result):
    """What `benchmark` returns, in points a game. Print it for the report.

    Its intervals are 95%, over the seeds and the deals.

    Attributes:
        record: How it was made, in `record.origin`, and what each run came to, in `record.runs`.
        rivals: The records of the results that it is compared with.

    >>> result = load_benchmark("self_play")
    >>> result.lead_over("ppo_mlp").mean > 0
    True
    """

    record: ResultRecord
    rivals: tuple[ResultRecord, ...] = ()

    @property
    def name(self) -> str:
        """What the method is called."""
        return self.record.origin.name

    @property
    def headline(self) -> Estimate:
        """Its strength against the network, as a mean over the three tasks."""
        return figures.headline(self.record)

    def strength(self, task: str, opponent: str = suite.NETWORK) -> Estimate:
        """Its strength in one task against "greedy", "counter" or "network"."""
        one_of("opponent", opponent, list(suite.OPPONENTS))
        return figures.strength(figures.scores_of(self.record, _checked(task), opponent))

    @property
    def giveaway(self) -> Estimate | None:
        """What it gives away to reading with two players; None if it is too slow to read."""
        return figures.giveaway(self.record, suite.GIVEAWAY_TASK)

    def lead_over(self, other: "Rival", task: str | None = None) -> Estimate:
        """Its headline less another result's; or in one task, its strength against the network."""
        (rival,) = rivals_named(other, self.record.origin.quick)
        task = None if task is None else _checked(task)
        return figures.lead(figures.scores_of(self.record, task), figures.scores_of(rival, task))

    def curves(self, task: str) -> LearningCurves:
        """Its learning curve in one task against the network, with those of its rivals."""
        return figures.curves(self._records_by_name(), _checked(task))

    def plot(self) -> "Figure":
        """The curves of all three tasks, as a matplotlib figure."""
        from redpoint_training.benchmarking.plot import draw_benchmark

        by_task = {task: self.curves(task) for task in suite.TASKS}
        return draw_benchmark(by_task, report.title(self.record))

    def to_dict(self) -> dict[str, Any]:
        """The record and the report's figures, ready for `json.dumps`."""
        summary = {"headline": self.headline.to_dict(), "figures": self._rows()}
        return as_json(self.record) | summary

    def save(self, folder: StrPath) -> None:
        """Write result.json, report.txt, figures.csv, curves.csv and curves.png in a folder."""
        path = as_path(folder)
        path.mkdir(parents=True, exist_ok=True)
        write_json(path / RESULT_FILE, self.to_dict())
        write_atomically(path / "report.txt", f"{self}\n")
        with warn_if_file_in_use():
            save_table(self._rows(), path / "figures.csv")
        with warn_if_file_in_use():
            save_table(report.curve_rows(self.record), path / "curves.csv")
        with warn_if_file_in_use():
            write_atomically(path / "curves.png", self._picture())

    def __str__(self) -> str:
        return report.text(self.record, self._other_records())

    def __repr__(self) -> str:
        return f"<BenchmarkResult: {report.title(self.record)}, {self.headline}>"

    def _rows(self) -> list[dict[str, Any]]:
        return report.figure_rows(self.record, self._other_records())

    def _picture(self) -> bytes:
        from redpoint_training.results.plots import to_png

        return to_png(self.plot())

    def _records_by_name(self) -> dict[str, ResultRecord]:
        return {self.name: self.record} | self._other_records()

    def _other_records(self) -> dict[str, ResultRecord]:
        """Its rivals, each under a name that no other result here has."""
        named: dict[str, ResultRecord] = {}
        for rival in self.rivals:
            if rival.runs == self.record.runs:
                continue
            name = rival.origin.name
            number = 1
            while name == self.name or name in named:
                number += 1
                name = f"{rival.origin.name} ({number})"
            named[name] = rival
        return named


Rival = BenchmarkResult | StrPath  # A result, its folder or file, or the name of a baseline.


def load_benchmark(
    result: StrPath, against: Iterable[Rival] | Rival | None = None
) -> BenchmarkResult:
    """A benchmark's result that was stored earlier. It plays no games.

    Args:
        result: Its folder, its result.json, or a baseline: "self_play", "deep_monte_carlo",
            "ppo_rank" or "ppo_mlp".
        against: Results to compare it with, or their folders. By default, the baselines.

    >>> load_benchmark("ppo_rank", against="self_play").name
    'ppo_rank'
    """
    record = _record_named(result)
    return BenchmarkResult(record, rivals_named(against, record.origin.quick))


def rivals_named(against: Iterable[Rival] | Rival | None, quick: bool) -> tuple[ResultRecord, ...]:
    """The records that a result is to be compared with. A quick trial is compared with none."""
    if against is None:
        return () if quick else tuple(_read(baseline_file(name)) for name in BASELINES)
    if isinstance(against, BenchmarkResult | str | os.PathLike):
        against = [against]
    records = tuple(map(_record_named, against))
    if (quick and records) or any(record.origin.quick for record in records):
        raise ValueError("a quick trial is no result, so it cannot be compared with another")
    return records


def baseline_file(name: str) -> Path:
    return suite.DATA / "baselines" / f"{name}.json"


def _record_named(result: Rival) -> ResultRecord:
    if isinstance(result, BenchmarkResult):
        return result.record
    if not isinstance(result, str | os.PathLike):
        raise TypeError(f"a result is a BenchmarkResult or its folder, not {shown(result)}")
    path = as_path(result)
    file = path / RESULT_FILE if path.is_dir() else path
    if isinstance(result, str) and result in BASELINES:
        if file.is_file():
            advice = f"write ./{result} for the folder"
            raise ValueError(f"{result} is both a baseline and a result here; {advice}")
        file = baseline_file(result)
    if not file.is_file():
        advice = f"give a finished benchmark's folder, or one of {', '.join(BASELINES)}"
        raise FileNotFoundError(f"there is no result at {result}; {advice}")
    return _read(file)


def _read(file: Path) -> ResultRecord:
    """The record in a file, if it is a whole result of this version of the benchmark."""
    record = read_record(file, ResultRecord)
    version = record.origin.benchmark_version
    if version != suite.VERSION:
        raise ValueError(f"{file} is of benchmark version {version}: upgrade redpoint-env")
    size = suite.QUICK if record.origin.quick else suite.FULL
    expected = sorted((task, seed) for task in suite.TASKS for seed in range(size.seeds))
    if sorted((run.task, run.seed) for run in record.runs) != expected:
        raise ValueError(f"{file} is damaged: it must hold each task once with each seed")
    if any(run.scores.keys() != set(suite.OPPONENTS) for run in record.runs):
        raise ValueError(f"{file} is damaged: each run must have a score against each opponent")
    return record


def _checked(task: str) -> str:
    return one_of("task", task, list(suite.TASKS))
