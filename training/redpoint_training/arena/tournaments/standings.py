"""A tournament's result: the cross table, and a ranking with its uncertainty."""

import json
import shutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wcwidth import wcswidth

from redpoint_env.seats.labels import label
from redpoint_env.util.checks import flag, one_of
from redpoint_env.util.files import StrPath, as_path, unless_held, write_atomically
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena.deals import caption
from redpoint_training.arena.evaluation import FIGURES, Evaluation
from redpoint_training.arena.ranking import Standing, standing_rows
from redpoint_training.arena.tournaments.failures import Failure
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.results import reports
from redpoint_training.results.entries import Entry
from redpoint_training.results.statistics import Estimate, estimate_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

RESULTS, CROSS_TABLE, RANKING, PLOT = FILES = (
    "tournament.json",
    "tournament.csv",
    "ranking.csv",
    "tournament.png",
)
_PAGE = (120, 24)  # The columns and lines to print for, where there is no terminal.
_CELL_KEYS = (*FIGURES, "seconds_per_decision")
_ORIGIN_KEYS = ("deals", "seed", "stream", "package_version", "expert_version")


@dataclass(frozen=True, repr=False)
class Tournament(reports.Result):
    """What `tournament` returns. Print it for the ranking and the cross table.

    Attributes:
        table: `table[agent, opponent]` is an `Evaluation`. There is none of an agent against
            itself, which scores zero.
        ranking: A `Standing` for each agent, best first.
        failures: A `Failure` for each agent that was put out. None of its games counts.
        account: In a folder that was used before, which pairings were played again, and why.

    >>> from redpoint_training import tournament
    >>> board = tournament(["random", "greedy"], deals=100)
    >>> board.table["random", "greedy"].mean < 0
    True
    """

    _plan: Plan
    table: dict[tuple[str, str], Evaluation]
    ranking: tuple[Standing, ...]
    failures: tuple[Failure, ...] = ()
    account: str = field(default="", compare=False)

    @property
    def deals(self) -> int:
        """How many each pairing played."""
        return self._plan.deals

    def to_dict(self) -> dict[str, Any]:
        """The result, with all that it takes to run it again."""
        cells = []
        for (agent, vs), evaluation in self.table.items():
            values, cheats = evaluation.to_dict(), evaluation.cheating
            cell = {"agent": agent, "vs": vs, "cheats": evaluation.agent in cheats}
            cell["vs_cheats"] = not set(evaluation.vs).isdisjoint(cheats)
            cells.append(cell | {key: values[key] for key in _CELL_KEYS})
        ranking = [standing.to_dict() for standing in self.ranking]
        failures = [failure._asdict() for failure in self.failures]
        return {**self._plan.to_dict(), "ranking": ranking, "table": cells, "failures": failures}

    def to_frame(self, cross: bool = False, figure: str = "mean") -> "pd.DataFrame":
        """The ranking as a pandas table; or with `cross`, each agent against each opponent.

        A cell of the cross table holds one `figure`: the "mean", its "ci95", or "both" as text.
        """
        import pandas as pd

        one_of("figure", figure, (*Estimate._fields, "both"))
        if not flag("cross", cross):
            return super().to_frame()
        cells: list[list[Any]]
        if figure == "both":
            cells = [[str(cell or "-") for cell in row] for row in self._cells()]
        else:
            cells = [[getattr(cell, figure, 0.0) for cell in row] for row in self._cells()]
        return pd.DataFrame(cells, [each.label for each in self.ranking], self._columns())

    def plot(self) -> "Figure":
        """The ranking beside the cross table, as a matplotlib figure."""
        from redpoint_training.arena.tournaments.plot import draw

        return draw(self.ranking, self._columns(), self._cells(), self._caption())

    def save(self, folder: StrPath) -> None:
        """Write the JSON, the two CSV files and the plot."""
        folder, data = as_path(folder), self.to_dict()
        folder.mkdir(parents=True, exist_ok=True)
        origin = {key: data[key] for key in _ORIGIN_KEYS}
        origin |= {"rules": str(self._plan.rules), "format_version": data["format_version"]}
        write_atomically(folder / RESULTS, json.dumps(data, indent=2, allow_nan=False) + "\n")
        for key, name in (("table", CROSS_TABLE), ("ranking", RANKING)):
            with unless_held():
                save_table([row | origin for row in data[key]], folder / name)
        with unless_held():
            write_atomically(folder / PLOT, self._picture())

    def _picture(self) -> bytes:
        from redpoint_training.results.plots import to_png

        return to_png(self.plot())

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"rank": each.rank, "agent": each.label}
            | estimate_of(each)._asdict()
            | {"best_rank": each.best_rank, "worst_rank": each.worst_rank}
            for each in self.ranking
        ]

    def _field(self) -> list[Entry]:
        places = {standing.agent: place for place, standing in enumerate(self.ranking)}
        return sorted(self._plan.vs, key=lambda entry: places.get(entry.name, len(places)))

    def _columns(self) -> list[str]:
        return [label(entry.name, entry.cheats) for entry in self._field()]

    def _cells(self) -> list[list[Estimate | None]]:
        rows = ([self.table.get((s.agent, e.name)) for e in self._field()] for s in self.ranking)
        return [[estimate_of(c) if c else None for c in row] for row in rows]

    def _caption(self) -> str:
        return caption(self._plan, any(cell.runs for cell in self.table.values()))

    def __str__(self) -> str:
        parts = [self._caption(), self._ranking_text(), self._cross_table_text()]
        if self.failures:
            heading = f"Put out, with none of their games counted: {len(self.failures)}"
            parts.append("\n".join([heading, *map(str, self.failures)]))
        if self.account:
            parts.append(self.account)
        return "\n\n".join(parts)

    def _ranking_text(self) -> str:
        times = ["Time a decision"]
        for each in self.ranking:
            own = [c.seconds_per_decision for (a, _), c in self.table.items() if a == each.agent]
            times.append(reports.duration(sum(own) / len(own)) if own else "-")
        rows = standing_rows(self.ranking, "Mean over the field")
        return reports.table([(*row, time) for row, time in zip(rows, times, strict=True)], "><>>>")

    def _cross_table_text(self) -> str:
        copies = self._plan.rules.players - 1
        are_copies = copies > 1 and not any(entry.tables for entry in self._plan.vs)
        cross = [[f"Against {copies} ×" if are_copies else "Against", *self._columns()]]
        for standing, cells in zip(self.ranking, self._cells(), strict=True):
            cross.append([standing.label, *(str(cell or "-") for cell in cells)])
        text = reports.table(cross, "<".ljust(len(cross[0]), ">"))
        if max(map(wcswidth, text.splitlines())) <= shutil.get_terminal_size(_PAGE).columns:
            return text
        return (
            "The cross table is too wide to print.\n"
            f"It is in {CROSS_TABLE} with --out, and in to_frame(cross=True) in Python."
        )

    def __repr__(self) -> str:
        return f"<Tournament, best first: {', '.join(s.label for s in self.ranking)}>"
