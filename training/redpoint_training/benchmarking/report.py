"""A benchmark's report, as text and as the rows of its tables."""

from statistics import fmean
from typing import Any

from redpoint_env.util.text import printable
from redpoint_training.benchmarking import figures, suite
from redpoint_training.benchmarking.records import ResultRecord
from redpoint_training.results.reports import counted, table
from redpoint_training.results.statistics import Estimate

_ALL_TASKS = "all"
_QUICK_NOTICE = (
    "A quick trial only shows that the method runs. Do not quote it: it had one seed, and\n"
    f"{suite.QUICK.budget:,} of the {suite.FULL.budget:,} decisions."
)

Rivals = dict[str, ResultRecord]


def title(record: ResultRecord) -> str:
    name = printable(record.origin.name)
    if record.origin.quick:
        return f"{name}: a quick trial, NOT A RESULT"
    return f"{name} on the Red Point benchmark, version {record.origin.benchmark_version}"


def text(record: ResultRecord, rivals: Rivals) -> str:
    """The whole report."""
    size = suite.QUICK if record.origin.quick else suite.FULL
    headline = figures.headline(record)
    over = "the deals" if size.seeds == 1 else f"{size.seeds} seeds and the deals"
    paragraphs = [
        title(record),
        f"Headline: {headline} points a game against the network, as a mean over the tasks.",
        _strength_table(record),
        _giveaway_sentence(record),
        _lead_table(record, rivals) if rivals else "",
        f"{counted(size.deals, 'deal')} from every seat against each opponent. "
        f"The intervals are 95%, over {over}.",
        _QUICK_NOTICE if record.origin.quick else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _strength_table(record: ResultRecord) -> str:
    heads = ("task", *suite.OPPONENTS, "no points", "decisions", "seconds a run")
    rows: list[tuple[str, ...]] = [heads]
    for task in suite.TASKS:
        runs = figures.runs_of(record, task)
        scores = [figures.scores_of(record, task, opponent) for opponent in suite.OPPONENTS]
        rows.append(
            (
                task,
                *(str(figures.strength(each)) for each in scores),
                f"{fmean(run.no_points_rate for run in runs):.2%}",
                f"{max(run.curve[-1].decisions for run in runs):,}",
                f"{fmean(run.curve[-1].seconds for run in runs):,.0f}",
            )
        )
    return table(rows, "<>>>>>>")


def _giveaway_sentence(record: ResultRecord) -> str:
    giveaway = figures.giveaway(record, suite.GIVEAWAY_TASK)
    if giveaway is None:
        return "What it gives away with two players was not measured: it is too slow to read."
    return f"With two players, a response that reads its moves gains at least {giveaway} a game."


def _lead_table(record: ResultRecord, rivals: Rivals) -> str:
    rows = [("its lead over", "headline", "", *suite.TASKS)]
    for name, rival in rivals.items():
        overall, *by_task = _leads(record, rival).values()
        rows.append((printable(name), str(overall), _verdict(overall), *map(str, by_task)))
    return table(rows, "<><>>>")


def _leads(record: ResultRecord, rival: ResultRecord) -> dict[str, Estimate]:
    """The lead against the network in the headline, and then in each task."""
    leads = {}
    for task in (None, *suite.TASKS):
        scores = figures.scores_of(record, task)
        leads[task or _ALL_TASKS] = figures.lead(scores, figures.scores_of(rival, task))
    return leads


def _verdict(lead: Estimate) -> str:
    if abs(lead.mean) <= lead.ci95:
        return "not clear"
    return "clearly ahead" if lead.mean > 0 else "clearly behind"


def figure_rows(record: ResultRecord, rivals: Rivals) -> list[dict[str, Any]]:
    """Every figure that has an interval, one to a row."""

    def row(figure: str, task: str, against: str, estimate: Estimate) -> dict[str, Any]:
        what = {"figure": figure, "task": task, "against": against}
        verdict = _verdict(estimate) if figure == "lead" else ""
        return _method_columns(record) | what | estimate.to_dict() | {"verdict": verdict}

    headline = figures.headline(record)
    rows = [row("headline", _ALL_TASKS, suite.NETWORK, headline)]
    for task in suite.TASKS:
        for opponent in suite.OPPONENTS:
            strength = figures.strength(figures.scores_of(record, task, opponent))
            rows.append(row("strength", task, opponent, strength))
    giveaway = figures.giveaway(record, suite.GIVEAWAY_TASK)
    if giveaway is not None:
        rows.append(row("giveaway", suite.GIVEAWAY_TASK, "reading", giveaway))
    for name, rival in rivals.items():
        rows += [row("lead", task, name, lead) for task, lead in _leads(record, rival).items()]
    return rows


def curve_rows(record: ResultRecord) -> list[dict[str, Any]]:
    """The points of each task's curve, as means over the seeds."""
    rows = []
    for task in suite.TASKS:
        (points,) = figures.curves({record.origin.name: record}, task).curves.values()
        rows += [_method_columns(record) | {"task": task} | point._asdict() for point in points]
    return rows


def _method_columns(record: ResultRecord) -> dict[str, Any]:
    """What every row says, so that it still does in a table of several results."""
    origin = record.origin
    return {"method": origin.name, "version": origin.benchmark_version, "quick": origin.quick}
