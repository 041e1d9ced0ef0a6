"""`learning_curves`: how each method's strength grew, over its training seeds."""

import csv
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from redpoint_env.util.checks import one_of, shown
from redpoint_env.util.files import decode
from redpoint_env.util.text import printable
from redpoint_training.learning.config import TrainConfig, make_config, read_settings
from redpoint_training.learning.folder import RunFolder
from redpoint_training.results.reports import Result, heading, table
from redpoint_training.results.statistics import Estimate, runs_width

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = ("steps", "seconds", "mean", "ci95")
_LARGEST_LOG = 1 << 26


class Point(NamedTuple):
    """A method's mean strength over its runs, after so much training."""

    steps: int
    seconds: float
    mean: float
    ci95: float
    runs: int


@dataclass(frozen=True)
class LearningCurves(Result):
    """What `learning_curves` returns. Print it for a table.

    Attributes:
        curves: For each method, its points: `steps`, `seconds`, `mean`, `ci95` and `runs`.
        x: "steps" or "seconds": what the runs were lined up by.
        opponent: Whom the runs were scored against, if all of them say.

    >>> from redpoint_training import train
    >>> run = train("first", steps=500, rounds=2, validation_deals=10, eval_deals=10)
    >>> [point.steps for point in learning_curves({"default": run}).curves["default"]]
    [250, 500]
    """

    curves: dict[str, list[Point]]
    x: str
    opponent: str | None

    def plot(self) -> "Figure":
        """Each method's curve and its band, as a matplotlib figure."""
        from redpoint_training.learning.curve import draw_curves

        return draw_curves(self.curves, self._title(), self.x)

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return heading("learning-curves", x=self.x, opponent=self.opponent, points=self._rows())

    def __str__(self) -> str:
        rows = [("method", "runs", "steps", "seconds", "strength")] + [
            (printable(name), f"{runs}", f"{steps:,}", f"{seconds:,.1f}", f"{Estimate(mean, ci95)}")
            for name, points in self.curves.items()
            for steps, seconds, mean, ci95, runs in points
        ]
        covers = "The 95% intervals cover the training seeds and the deals"
        if any(points[0].runs == 1 for points in self.curves.values()):
            covers += "; for a single run, only the deals"
        return f"{self._title()}, in points a game.\n{covers}.\n\n{table(rows, '<>>>>')}"

    def _title(self) -> str:
        return f"Strength against {printable(self.opponent)}" if self.opponent else "Strength"

    def _rows(self) -> list[dict[str, Any]]:
        curves = self.curves.items()
        return [{"method": name, **point._asdict()} for name, points in curves for point in points]

    def _picture(self) -> bytes:
        from redpoint_training.learning.curve import plot_curves

        return plot_curves(self.curves, self._title(), self.x)


class _Log(NamedTuple):
    scores: np.ndarray  # A row for each score, with _COLUMNS.
    config: TrainConfig | None  # Only a run's folder says how it was scored.


def learning_curves(methods: Mapping[str, Any], x: str = "steps") -> LearningCurves:
    """Each method's strength as it trained, as a mean over its runs. It plays no games.

    Runs are read off at the first one's points, within the range that all of them reached.

    Args:
        methods: For each name, a list of runs with different seeds. A run is a folder of `train`,
            an `ArenaCallback`, or the CSV file that one logged to.
        x: Line the runs up by "steps" or by "seconds" of training.

    >>> from redpoint_training import train
    >>> small = {"steps": 500, "rounds": 2, "validation_deals": 10, "eval_deals": 10}
    >>> runs = [train(f"seed-{seed}", small, seed=seed) for seed in range(2)]
    >>> learning_curves({"default": runs}).to_frame()["runs"].tolist()
    [2, 2]
    """
    one_of("x", x, list(_COLUMNS[:2]))
    if not (isinstance(methods, Mapping) and methods and all(isinstance(m, str) for m in methods)):
        example = '{"ppo": ["runs/a", "runs/b"]}'
        raise TypeError(f"methods must be names with runs, like {example}, not {shown(methods)}")
    logs = {name: list(map(_read, _listed(runs))) for name, runs in methods.items()}
    configs = [log.config for group in logs.values() for log in group]
    judged = {(str(c.to_dict()["eval_opponent"]), str(c.rules)) for c in configs if c}
    if len(judged) > 1:
        listed = " and ".join(f"{who} under {rules} rules" for who, rules in sorted(judged))
        raise ValueError(f"these runs cannot be compared: they were scored against {listed}")
    curves = {name: _curve(name, group, _COLUMNS.index(x)) for name, group in logs.items()}
    return LearningCurves(curves, x, judged.pop()[0] if all(configs) else None)


def _curve(name: str, logs: list[_Log], x: int) -> list[Point]:
    if not logs:
        raise ValueError(f"{shown(name)} has no runs")
    if len({log.scores[:, 2:].tobytes() for log in logs}) < len(logs):
        raise ValueError(f"two runs of {shown(name)} are the same; give each its own seed")
    spent = [log.scores[:, x] for log in logs]
    first, last = max(each[0] for each in spent), min(each[-1] for each in spent)
    if first > last:
        raise ValueError(f"one run of {shown(name)} ends before another's first score")
    grid = np.unique(spent[0].clip(first, last))
    runs = np.array([[np.interp(grid, log.scores[:, x], c) for c in log.scores.T] for log in logs])
    # A run of `train` is scored on its own seed's deals, whose luck then shows in the spread.
    # Other runs may all have had the same deals, so those deals' interval is added.
    seeds = {log.config.seed for log in logs if log.config}
    shares_deals, points = len(logs) == 1 or len(seeds) < len(logs), []
    for steps, seconds, means, widths in runs.T:
        strength = float(means.mean()), runs_width([means], widths.mean() * shares_deals)
        points.append(Point(round(steps.mean()), float(seconds.mean()), *strength, len(logs)))
    return points


def _listed(runs: Any) -> Iterable[Any]:
    return runs if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]


def _read(run: Any) -> _Log:
    if isinstance(run, str | os.PathLike):
        folder = RunFolder(run)
        if folder.config.is_file():
            config = make_config(read_settings(folder.config))
            return _Log(_scores(_rows_in(folder.strength), folder.strength), config)
        file = folder.path / "progress.csv" if folder.path.is_dir() else folder.path
        return _Log(_scores(_rows_in(file), file), None)
    if isinstance(getattr(run, "history", None), list):
        return _Log(_scores(run.history, type(run).__name__), None)
    raise TypeError(f"a run is a folder, an ArenaCallback or its CSV file, not {shown(run)}")


def _rows_in(file: Path) -> list[dict[str, str]]:
    """Stable-Baselines3's own log has the columns under "arena/", among rows of other figures."""
    if not file.is_file():
        raise FileNotFoundError(f"there is no {file}: that is no run, or it has no score yet")
    if file.stat().st_size > _LARGEST_LOG:
        raise ValueError(f"{file} is over {_LARGEST_LOG:,} bytes: it is no log of scores")
    try:
        rows = csv.DictReader(decode(file.read_bytes())[0].splitlines())
        rows.fieldnames = [name.removeprefix("arena/") for name in rows.fieldnames or ()]
        return [row for row in rows if any(map(row.get, _COLUMNS))]
    except (UnicodeError, csv.Error) as error:
        raise ValueError(f"{file} is no CSV file ({error})") from None


def _scores(rows: list[dict[str, Any]], source: object) -> np.ndarray:
    try:
        scores = np.array([[float(row[name]) for name in _COLUMNS] for row in rows])
    except (KeyError, TypeError, ValueError):
        scores = np.empty(0)
    if not len(scores) or not np.isfinite(scores).all() or any(None in row for row in rows):
        wanted = f"the columns {', '.join(_COLUMNS)}, with commas between them"
        raise ValueError(f"{source} has no scores to read: each needs a number in {wanted}")
    if (np.diff(scores[:, :2], axis=0) < 0).any():
        raise ValueError(f"the steps or seconds in {source} go back: it is not one run, in order")
    return scores
