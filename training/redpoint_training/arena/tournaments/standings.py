"""`Tournament`, the result: a cross table and a ranking, as text, tables, JSON and files."""

import json
import shutil
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wcwidth import wcswidth

from redpoint_env.seats.labels import label
from redpoint_env.util.checks import flag, one_of
from redpoint_env.util.files import StrPath, as_path, warn_if_file_in_use, write_atomically
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena.captions import caption
from redpoint_training.arena.evaluation import FIGURES, Evaluation, agent_cheats, opponents_cheat
from redpoint_training.arena.ranking import Standing, standing_rows
from redpoint_training.arena.tournaments.failures import Failure
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.results import reports
from redpoint_training.results.entries import Entry
from redpoint_training.results.statistics import Estimate, estimate_of

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

RESULTS_FILE = "tournament.json"
_CROSS_TABLE_FILE = "tournament.csv"
_RANKING_FILE = "ranking.csv"
_PLOT_FILE = "tournament.png"
SAVED_FILES = (RESULTS_FILE, _CROSS_TABLE_FILE, _RANKING_FILE, _PLOT_FILE)

_SIZE_WITHOUT_A_TERMINAL = (120, 24)  # The columns and lines to print for.
# The keys of an evaluation's JSON that each cell of the cross table keeps.
_CELL_KEYS = (*FIGURES, "seconds_per_decision")
# The keys of the JSON that every row of a CSV file repeats, so that it can be traced by itself.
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
        return {
            **self._plan.to_dict(),
            "ranking": [standing.to_dict() for standing in self.ranking],
            "table": [_cell_json(agent, vs, cell) for (agent, vs), cell in self.table.items()],
            "failures": [failure._asdict() for failure in self.failures],
        }

    def to_frame(self, cross: bool = False, figure: str = "mean") -> "pd.DataFrame":
        """The ranking as a pandas table; or with `cross`, each agent against each opponent.

        A cell of the cross table holds one `figure`: the "mean", its "ci95", or "both" as text.
        """
        import pandas as pd

        one_of("figure", figure, ("mean", "ci95", "both"))
        if not flag("cross", cross):
            return super().to_frame()
        values = [[_cell_value(cell, figure) for cell in row] for row in self._cells()]
        row_labels = [standing.label for standing in self.ranking]
        return pd.DataFrame(values, index=row_labels, columns=self._column_labels())

    def plot(self) -> "Figure":
        """The ranking beside the cross table, as a matplotlib figure."""
        from redpoint_training.arena.tournaments.plot import draw

        return draw(self.ranking, self._column_labels(), self._cells(), self._caption())

    def save(self, folder: StrPath) -> None:
        """Write the JSON, the two CSV files and the plot."""
        folder = as_path(folder)
        data = self.to_dict()
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / RESULTS_FILE, json.dumps(data, indent=2, allow_nan=False) + "\n")
        origin = {key: data[key] for key in _ORIGIN_KEYS}
        origin["rules"] = str(self._plan.rules)
        origin["format_version"] = data["format_version"]
        # A file that a viewer holds open is skipped, since the JSON has all that it would.
        with warn_if_file_in_use():
            save_table([row | origin for row in data["table"]], folder / _CROSS_TABLE_FILE)
        with warn_if_file_in_use():
            save_table([row | origin for row in data["ranking"]], folder / _RANKING_FILE)
        with warn_if_file_in_use():
            write_atomically(folder / _PLOT_FILE, self._picture())

    def _picture(self) -> bytes:
        from redpoint_training.results.plots import to_png

        return to_png(self.plot())

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "rank": standing.rank,
                "agent": standing.label,
                "mean": standing.mean,
                "ci95": standing.ci95,
                "best_rank": standing.best_rank,
                "worst_rank": standing.worst_rank,
            }
            for standing in self.ranking
        ]

    def _columns(self) -> list[Entry]:
        """The opponents: those that are ranked in the ranking's order, and then the rest."""
        positions = {standing.agent: index for index, standing in enumerate(self.ranking)}
        return sorted(self._plan.vs, key=lambda entry: positions.get(entry.name, len(positions)))

    def _column_labels(self) -> list[str]:
        return [label(entry.name, entry.cheats) for entry in self._columns()]

    def _cells(self) -> list[list[Estimate | None]]:
        """The cross table, best agent first, with None for an agent against itself."""
        columns = self._columns()
        rows = []
        for standing in self.ranking:
            evaluations = [self.table.get((standing.agent, column.name)) for column in columns]
            rows.append([None if cell is None else estimate_of(cell) for cell in evaluations])
        return rows

    def _caption(self) -> str:
        has_groups = any(evaluation.runs for evaluation in self.table.values())
        return caption(self._plan, has_groups)

    def __str__(self) -> str:
        parts = [self._caption(), self._ranking_text(), self._cross_table_text()]
        if self.failures:
            lines = [f"Put out, with none of their games counted: {len(self.failures)}"]
            lines += [str(failure) for failure in self.failures]
            parts.append("\n".join(lines))
        if self.account:
            parts.append(self.account)
        return "\n\n".join(parts)

    def _ranking_text(self) -> str:
        headings, *rows = standing_rows(self.ranking, "Mean over the field")
        headings.append("Time a decision")
        for row, standing in zip(rows, self.ranking, strict=True):
            row.append(self._decision_time_text(standing.agent))
        return reports.table([headings, *rows], "><>>>")

    def _decision_time_text(self, agent: str) -> str:
        """An agent's time for a decision, as the mean over its row."""
        times = [cell.seconds_per_decision for (row, _), cell in self.table.items() if row == agent]
        return reports.duration(sum(times) / len(times)) if times else "-"

    def _cross_table_text(self) -> str:
        other_seats = self._plan.rules.players - 1
        are_copies = other_seats > 1 and not any(entry.tables for entry in self._plan.vs)
        corner = f"Against {other_seats} ×" if are_copies else "Against"
        column_labels = self._column_labels()
        rows = [[corner, *column_labels]]
        for standing, cells in zip(self.ranking, self._cells(), strict=True):
            rows.append([standing.label, *(_cell_text(cell) for cell in cells)])
        text = reports.table(rows, "<" + ">" * len(column_labels))
        width = max(wcswidth(line) for line in text.splitlines())
        if width <= shutil.get_terminal_size(_SIZE_WITHOUT_A_TERMINAL).columns:
            return text
        return (
            "The cross table is too wide to print.\n"
            f"It is in {_CROSS_TABLE_FILE} with --out, and in to_frame(cross=True) in Python."
        )

    def __repr__(self) -> str:
        agents = ", ".join(standing.label for standing in self.ranking)
        return f"<Tournament, best first: {agents}>"


def _cell_json(agent: str, vs: str, evaluation: Evaluation) -> dict[str, Any]:
    figures = evaluation.to_dict()
    return {
        "agent": agent,
        "vs": vs,
        "cheats": agent_cheats(evaluation),
        "vs_cheats": opponents_cheat(evaluation),
        **{key: figures[key] for key in _CELL_KEYS},
    }


def _cell_text(cell: Estimate | None) -> str:
    return "-" if cell is None else str(cell)


def _cell_value(cell: Estimate | None, figure: str) -> float | str:
    """One `figure` of a cell, for `to_frame`. Against itself, an agent scores exactly zero."""
    if figure == "both":
        return _cell_text(cell)
    if cell is None:
        return 0.0
    return cell.mean if figure == "mean" else cell.ci95
