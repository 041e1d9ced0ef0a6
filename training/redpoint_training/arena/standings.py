"""A tournament's result: the cross table, and a ranking with its uncertainty."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redpoint_env.util.files import StrPath, unless_held, write_atomically
from redpoint_env.util.spreadsheets import save_table
from redpoint_training.arena.deals import seed_text
from redpoint_training.arena.entrants import label
from redpoint_training.arena.evaluation import FIGURES, Evaluation
from redpoint_training.arena.plan import Entry, Plan
from redpoint_training.arena.ranking import Standing
from redpoint_training.results import reports
from redpoint_training.results.statistics import Estimate, estimate_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS, CROSS_TABLE, RANKING, PLOT = FILES = (
    "tournament.json",
    "tournament.csv",
    "ranking.csv",
    "tournament.png",
)
_CELL_KEYS = (*FIGURES, "seconds_per_decision")


@dataclass(frozen=True, repr=False)
class Tournament(reports.Result):
    """What `tournament` returns. Print it for the ranking and the cross table.

    Attributes:
        table: `table[agent, opponent]` is an `Evaluation`. There is none of an agent against
            itself, which scores zero.
        ranking: A `Standing` for each agent, best first.

    >>> from redpoint_training import tournament
    >>> board = tournament(["random", "greedy"], deals=100)
    >>> board.table["random", "greedy"].mean < 0
    True
    """

    _plan: Plan
    table: dict[tuple[str, str], Evaluation]
    ranking: tuple[Standing, ...]

    @property
    def deals(self) -> int:
        """How many each pairing played."""
        return self._plan.deals

    def to_dict(self) -> dict[str, Any]:
        """The result, with all that it takes to run it again."""
        ranking = [s._asdict() | estimate_of(s).to_dict() for s in self.ranking]
        cells = []
        for (agent, vs), evaluation in self.table.items():
            values = evaluation.to_dict()
            cheats = {
                "cheats": agent in evaluation.cheating,
                "vs_cheats": vs in evaluation.cheating,
            }
            cells.append({"agent": agent, "vs": vs, **cheats, **{k: values[k] for k in _CELL_KEYS}})
        return {**self._plan.to_dict(), "ranking": ranking, "table": cells}

    def plot(self) -> "Figure":
        """The ranking beside the cross table, as a matplotlib figure."""
        from redpoint_training.arena.plot import draw

        return draw(self.ranking, self._columns(), self._cells(), self._caption())

    def save(self, folder: StrPath) -> None:
        """Write the JSON, the two CSV files and the plot."""
        folder, data = Path(folder), self.to_dict()
        folder.mkdir(parents=True, exist_ok=True)
        origin = {key: data[key] for key in ("deals", "seed", "stream", "package_version")}
        origin |= {"rules": str(self._plan.rules), "format_version": data["format_version"]}
        write_atomically(folder / RESULTS, json.dumps(data, indent=2, allow_nan=False) + "\n")
        for key, name in (("table", CROSS_TABLE), ("ranking", RANKING)):
            with unless_held():
                save_table([row | origin for row in data[key]], folder / name)
        with unless_held():
            write_atomically(folder / PLOT, self._picture())

    def _picture(self) -> bytes:
        from redpoint_training.arena.plot import to_png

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
        plan = self._plan
        played = f"{reports.counted(plan.deals, 'deal')} from every seat"
        return f"{played}, {seed_text(plan)}, {plan.rules} rules; points a game, 95% intervals"

    def __str__(self) -> str:
        ranking = [("Rank", "Agent", "Mean over the field", "Could rank", "Time a decision")]
        for each in self.ranking:
            times = [c.seconds_per_decision for c in self.table.values() if c.agent == each.agent]
            time = reports.duration(sum(times) / len(times)) if times else "-"
            mean = str(estimate_of(each))
            ranking.append((str(each.rank), each.label, mean, each.ranks, time))
        copies = self._plan.rules.players - 1
        cross = [[f"Against {copies} ×" if copies > 1 else "Against", *self._columns()]]
        for standing, cells in zip(self.ranking, self._cells(), strict=True):
            cross.append([standing.label, *(str(cell or "-") for cell in cells)])
        cross_table = reports.table(cross, "<".ljust(len(cross[0]), ">"))
        return f"{self._caption()}\n\n{reports.table(ranking, '><>>>')}\n\n{cross_table}"

    def __repr__(self) -> str:
        return f"<Tournament, best first: {', '.join(s.label for s in self.ranking)}>"
