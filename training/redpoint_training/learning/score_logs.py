"""A run's log of scores: its columns, what the scores were of, and reading it back."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from redpoint_env import Rules
from redpoint_env.seats.lineup import BETWEEN_SEATS
from redpoint_env.util.spreadsheets import read_table
from redpoint_env.util.text import printable
from redpoint_training.arena import Evaluation

FIGURES = ("steps", "seconds", "mean", "ci95")
# Scores are on one scale only if these columns agree. A log that a user made may lack them.
SETTING = ("opponents", "rules")


def setting_for(
    tables: Sequence[Sequence[str]], weights: Sequence[float], rules: Rules
) -> dict[str, str]:
    """The SETTING of scores against these line-ups, which are drawn by these weights."""
    names = [_name_of_lineup(table) for table in tables]
    if len(names) > 1:
        shares = [weight / sum(weights) for weight in weights]
        names = sorted(f"{name}@{share:.3g}" for name, share in zip(names, shares, strict=True))
    return {"opponents": printable(" ".join(names)), "rules": str(rules)}


def _name_of_lineup(names: Sequence[str]) -> str:
    are_all_alike = len(set(names)) == 1
    return names[0] if are_all_alike else BETWEEN_SEATS.join(names)


def setting_of(result: Evaluation) -> dict[str, str]:
    """The SETTING of one score."""
    seats = result.rules.players - 1
    tables = [result.vs[start : start + seats] for start in range(0, len(result.vs), seats)]
    return setting_for(tables, result.shares, result.rules)


def settings_in(rows: Iterable[Mapping[str, Any]]) -> set[tuple[str, str]]:
    """The opponents and rules of those rows that say theirs."""
    return {(row["opponents"], row["rules"]) for row in rows if all(map(row.get, SETTING))}


def listed(settings: Iterable[tuple[str, str]]) -> str:
    """Some pairs of opponents and rules, in words."""
    each = (f"{who} under {rules} rules" for who, rules in sorted(settings))
    return printable(" and ".join(each))


def check_same_setting(
    rows: Iterable[Mapping[str, Any]], setting: Mapping[str, str], source: object
) -> None:
    """Refuse to add scores to a log whose own are on another scale."""
    new = settings_in([setting])
    others = settings_in(rows) - new
    if others:
        raise ValueError(
            f"the scores in {source} are against {listed(others)}, and these would be against "
            f"{listed(new)}; use a new ArenaCallback with another log_path"
        )


def read_scores(file: Path) -> list[dict[str, Any]]:
    """The rows of a log, in which FIGURES are numbers and the rest is text.

    Stable-Baselines3's own log has the columns under "arena/", among rows of other figures.
    """
    if not file.is_file():
        raise FileNotFoundError(f"there is no {file}: that is no run, or it has no score yet")
    rows = read_table(file, FIGURES, lambda name: name.removeprefix("arena/"))
    for earlier, later in pairwise(rows):
        for name in ("steps", "seconds"):
            if later.cells[name] < earlier.cells[name]:
                where = f"{file}, line {later.line}"
                raise ValueError(f"{where}: the {name} go back, so it is not one run, in order")
    for row in rows:
        if row.cells["ci95"] < 0:
            raise ValueError(f"{file}, line {row.line}, column ci95: a width cannot be negative")
    return [row.cells | {"steps": round(row.cells["steps"])} for row in rows]
