"""`learning_curves`: how each method's strength grew, over its training seeds."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from redpoint_env.seats.lineup import Lineup
from redpoint_env.util.checks import one_of, shown
from redpoint_env.util.text import printable
from redpoint_training.learning import score_logs
from redpoint_training.learning.config import make_config, read_settings
from redpoint_training.learning.score_logs import FIGURES
from redpoint_training.learning.training_run.folder import RunFolder
from redpoint_training.results.reports import Result, heading, table
from redpoint_training.results.statistics import estimate_of, own_deals_width, runs_width

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_FOR_A_BAND = 4  # With three runs, the interval spans 4.3 standard errors; with two, 12.7.
_SPENT_COLUMNS = slice(0, 2)  # Of FIGURES: the steps and the seconds.
_STRENGTH_COLUMNS = slice(2, 4)  # The mean and its interval.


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
        rules: The rules that they were scored under, as text, if all of them say.
        runs: For each method, each run's own points.

    >>> from redpoint_training import train
    >>> run = train("first", steps=500, rounds=2, validation_deals=10, eval_deals=10)
    >>> [point.steps for point in learning_curves({"default": run}).curves["default"]]
    [250, 500]
    """

    curves: dict[str, list[Point]]
    x: str
    opponent: str | None
    rules: str | None = None
    runs: dict[str, list[list[Point]]] = field(default_factory=dict)

    def plot(self) -> "Figure":
        """Each method's curve and its band, as a matplotlib figure.

        A method with two or three runs has each of them drawn instead, with the band of its deals.
        """
        from redpoint_training.learning.curve_plot import draw_curves

        lines = {}
        for name, runs in self.runs.items():
            lines[name] = runs if len(runs) < _FEWEST_FOR_A_BAND else [self.curves[name]]
        return draw_curves(lines, self._title(), self.x)

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        setting = {"opponent": self.opponent, "rules": self.rules}
        return heading("learning-curves", x=self.x, **setting, points=self._rows())

    def __str__(self) -> str:
        rows = [("method", "runs", "steps", "seconds", "strength")]
        for name, points in self.curves.items():
            for point in points:
                spent = (f"{point.steps:,}", f"{point.seconds:,.1f}")
                rows.append((printable(name), str(point.runs), *spent, str(estimate_of(point))))
        covers = "The 95% intervals cover the training seeds and the deals"
        if any(points[0].runs == 1 for points in self.curves.values()):
            covers += "; for a single run, only the deals"
        if self.opponent is None:
            covers += ".\nNot every run says whom it was scored against, or under which rules"
        return f"{self._title()}, in points a game.\n{covers}.\n\n{table(rows, '<>>>>')}"

    def _title(self) -> str:
        if self.opponent is None:
            return "Strength"
        return printable(f"Strength against {self.opponent}, {self.rules} rules")

    def _rows(self) -> list[dict[str, Any]]:
        setting = {"opponent": self.opponent, "rules": self.rules}
        return [
            {"method": name, **point._asdict(), **setting}
            for name, points in self.curves.items()
            for point in points
        ]

    def _picture(self) -> bytes:
        from redpoint_training.results.plots import to_png

        return to_png(self.plot())


class _Log(NamedTuple):
    """One run's scores.

    Attributes:
        scores: A row for each, with FIGURES.
        settings: The opponents and rules that it names.
        seed: What sets it apart from other runs: its training seed, or else its name, if known.
        has_own_deals: Whether that seed also chose the deals, as in a run of `train`.
    """

    scores: np.ndarray
    settings: set[tuple[str, str]]
    seed: str | None
    has_own_deals: bool


def learning_curves(methods: Mapping[str, object], x: str = "steps") -> LearningCurves:
    """Each method's strength as it trained, as a mean over its runs. It plays no games.

    Runs are read off at the first one's points, within the range that all of them reached. If
    there is no such range, their first scores are taken together, then their second, and so on.
    Scores against different opponents, or under different rules, are refused.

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
    one_of("x", x, ["steps", "seconds"])
    has_names = isinstance(methods, Mapping) and all(isinstance(name, str) for name in methods)
    if not (has_names and methods):
        example = '{"ppo": ["runs/a", "runs/b"]}'
        raise TypeError(f"methods must be names with runs, like {example}, not {shown(methods)}")
    logs = {name: list(map(_read, _listed(runs))) for name, runs in methods.items()}
    every_log = [log for group in logs.values() for log in group]
    settings = {setting for log in every_log for setting in log.settings}
    if len(settings) > 1:
        listed = score_logs.listed(settings)
        raise ValueError(f"these runs cannot be compared: they were scored against {listed}")
    curves = {name: _curve(name, group, FIGURES.index(x)) for name, group in logs.items()}
    runs = {name: list(map(_points_of, group)) for name, group in logs.items()}
    if not all(log.settings for log in every_log):
        return LearningCurves(curves, x, opponent=None, rules=None, runs=runs)
    opponent, rules = settings.pop()
    return LearningCurves(curves, x, opponent, rules, runs)


def _points_of(log: _Log) -> list[Point]:
    rows = log.scores.tolist()
    return [Point(round(steps), seconds, mean, ci95, 1) for steps, seconds, mean, ci95 in rows]


def _curve(name: str, logs: list[_Log], x_column: int) -> list[Point]:
    """The mean of a method's runs."""
    if not logs:
        raise ValueError(f"{shown(name)} has no runs")
    if len(set(map(_identity, logs))) < len(logs):
        raise ValueError(f"two runs of {shown(name)} are the same; give each its own seed")
    deal_seeds = {log.seed for log in logs if log.has_own_deals}
    points = []
    for steps, seconds, means, widths in _lined_up(logs, x_column).T:
        if len(deal_seeds) == len(logs):
            ci95 = own_deals_width(means, widths)
        else:  # They may all have had the same deals, whose luck is then in every one.
            ci95 = runs_width([means], widths.mean())
        mean = float(means.mean())
        points.append(Point(round(steps.mean()), float(seconds.mean()), mean, ci95, len(logs)))
    return points


def _identity(log: _Log) -> tuple[str | None, bytes]:
    """What is equal if one run is given twice.

    Two seeds may learn the same play, and one seed takes other times when it is run again. So it is
    the seed with the strengths; or for an unknown seed, all the figures.
    """
    figures = log.scores if log.seed is None else log.scores[:, _STRENGTH_COLUMNS]
    return log.seed, figures.tobytes()


def _lined_up(logs: list[_Log], x_column: int) -> np.ndarray:
    """The runs' figures at the same points, by run, figure and point."""
    spent = [log.scores[:, x_column] for log in logs]
    first = max(each[0] for each in spent)
    last = min(each[-1] for each in spent)
    if first > last:  # There is no range that all of them cover.
        count = min(map(len, spent))
        return np.array([log.scores[:count].T for log in logs])
    grid = np.unique(spent[0].clip(first, last))
    by_run = []
    for log, its_spent in zip(logs, spent, strict=True):
        by_run.append([np.interp(grid, its_spent, figure) for figure in log.scores.T])
    return np.array(by_run)


def _listed(runs: object) -> Iterable[object]:
    """A method's runs, of which there may be one alone."""
    if isinstance(runs, Iterable) and not isinstance(runs, str):
        return runs
    return [runs]


def _read(run: object) -> _Log:
    """The log of a run's folder, of a CSV file, or of anything with a `history` of its rows."""
    if isinstance(run, str | os.PathLike):
        return _read_path(RunFolder(run))
    history = getattr(run, "history", None)
    if not isinstance(history, list):
        raise TypeError(f"a run is a folder, an ArenaCallback or its CSV file, not {shown(run)}")
    return _log_of(history, type(run).__name__)


def _read_path(folder: RunFolder) -> _Log:
    if not folder.config.is_file():  # It is a CSV file, or Stable-Baselines3's folder of logs.
        file = folder.path / "progress.csv" if folder.path.is_dir() else folder.path
        return _log_of(score_logs.read_scores(file), file)
    config = make_config(read_settings(folder.config))
    lineup = Lineup(config.to_dict()["eval_opponent"], config.rules, str)
    facts = score_logs.setting_for(lineup.tables, lineup.weights, config.rules)
    facts["seed"] = str(config.seed)
    rows = [row | facts for row in score_logs.read_scores(folder.strength)]
    return _log_of(rows, folder.strength)._replace(has_own_deals=True)


def _log_of(rows: list[dict[str, Any]], source: object) -> _Log:
    scores = np.array([[row[name] for name in FIGURES] for row in rows], float)
    if not len(scores) or not np.isfinite(scores).all():
        raise ValueError(f"{source} has no scores to read")
    if (np.diff(scores[:, _SPENT_COLUMNS], axis=0) < 0).any():
        raise ValueError(f"the steps or seconds in {source} go back: it is not one run, in order")
    seed = rows[-1].get("seed") or rows[-1].get("run") or None
    return _Log(scores, score_logs.settings_in(rows), seed, has_own_deals=False)
