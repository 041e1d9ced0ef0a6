"""A tournament's result: the cross table, and a ranking with its uncertainty."""

import csv
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from redpoint_env.files import StrPath, write_atomically
from redpoint_training.arena import reports
from redpoint_training.arena.entrants import label
from redpoint_training.arena.evaluation import Evaluation
from redpoint_training.arena.plan import Entry, Plan
from redpoint_training.arena.statistics import ALPHA, Estimate, Moments, t_quantile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RESULTS, CROSS_TABLE, RANKING, PLOT = FILES = (
    "tournament.json",
    "tournament.csv",
    "ranking.csv",
    "tournament.png",
)
_CELL_KEYS = (
    "mean",
    "ci95",
    "raw_mean",
    "raw_ci95",
    "win_rate",
    "double_red_five_rate",
    "no_points_rate",
    "seconds_per_decision",
)


class Standing(NamedTuple):
    """An agent's mean strength over the field, and the 95% range of its true rank."""

    rank: int
    agent: str
    cheats: bool
    mean: float
    ci95: float
    best_rank: int
    worst_rank: int

    @property
    def label(self) -> str:
        return label(self.agent, self.cheats)

    @property
    def ranks(self) -> str:
        return "–".join(map(str, sorted({self.best_rank, self.worst_rank})))


class Ranker:
    """Ranks agents by a rating on each deal. Their gaps are paired, so shared luck cancels."""

    def __init__(self, agents: tuple[Entry, ...]) -> None:
        self._agents, self._ratings, self._gaps = agents, Moments(), Moments()

    def add(self, ratings: np.ndarray) -> None:
        self._ratings.add(ratings)
        self._gaps.add(ratings[:, :, None] - ratings[:, None, :])

    def ranking(self) -> tuple[Standing, ...]:
        means, deals, size = self._ratings.means, self._ratings.count, len(self._agents)
        # An agent's range rests on its size - 1 comparisons, so they share the error rate.
        errors = t_quantile(max(deals - 1, 1), ALPHA / max(size - 1, 1))
        beats = (self._gaps.means > errors * np.sqrt(self._gaps.variances / deals)) & (deals > 1)
        standings = (
            Standing(
                1 + int((means > means[index]).sum()),
                agent.name,
                agent.cheats,
                *self._ratings.estimate(index),
                best_rank=1 + int(beats[:, index].sum()),
                worst_rank=size - int(beats[index].sum()),
            )
            for index, agent in enumerate(self._agents)
        )
        return tuple(sorted(standings, key=lambda standing: standing.rank))


@dataclass(frozen=True, repr=False)
class Tournament:
    """`table[agent, opponent]` is the agent's evaluation against copies of the opponent.

    It has no cell for an agent against itself, which scores zero. `ranking` is best first.
    """

    _plan: Plan
    table: dict[tuple[str, str], Evaluation]
    ranking: tuple[Standing, ...]

    @property
    def deals(self) -> int:
        return self._plan.deals

    def to_dict(self) -> dict[str, Any]:
        """The result, with all that it takes to run it again."""
        ranking = [s._asdict() | Estimate(s.mean, s.ci95).to_dict() for s in self.ranking]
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
        from redpoint_training.arena.plot import to_png

        folder, data = Path(folder), self.to_dict()
        folder.mkdir(parents=True, exist_ok=True)
        origin = {key: data[key] for key in ("deals", "seed", "stream", "package_version")}
        origin |= {"rules": str(self._plan.rules), "format_version": data["format_version"]}
        write_atomically(folder / RESULTS, json.dumps(data, indent=2, allow_nan=False) + "\n")
        write_atomically(folder / CROSS_TABLE, _to_csv([row | origin for row in data["table"]]))
        write_atomically(folder / RANKING, _to_csv([row | origin for row in data["ranking"]]))
        write_atomically(folder / PLOT, to_png(self.plot()))

    def _field(self) -> list[Entry]:
        places = {standing.agent: place for place, standing in enumerate(self.ranking)}
        return sorted(self._plan.vs, key=lambda entry: places.get(entry.name, len(places)))

    def _columns(self) -> list[str]:
        return [label(entry.name, entry.cheats) for entry in self._field()]

    def _cells(self) -> list[list[Estimate | None]]:
        rows = ([self.table.get((s.agent, e.name)) for e in self._field()] for s in self.ranking)
        return [[Estimate(c.mean, c.ci95) if c else None for c in row] for row in rows]

    def _caption(self) -> str:
        plan = self._plan
        played = f"{reports.counted(plan.deals, 'deal')} from every seat"
        return f"{played}, seed {plan.seed}, {plan.rules} rules; points a game, 95% intervals"

    def __str__(self) -> str:
        ranking = [("Rank", "Agent", "Mean over the field", "Could rank", "Time a decision")]
        for each in self.ranking:
            times = [c.seconds_per_decision for c in self.table.values() if c.agent == each.agent]
            time = reports.duration(sum(times) / len(times)) if times else "-"
            mean = str(Estimate(each.mean, each.ci95))
            ranking.append((str(each.rank), each.label, mean, each.ranks, time))
        copies = self._plan.rules.players - 1
        cross = [[f"Against {copies} ×" if copies > 1 else "Against", *self._columns()]]
        for standing, cells in zip(self.ranking, self._cells(), strict=True):
            cross.append([standing.label, *(str(cell or "-") for cell in cells)])
        cross_table = reports.table(cross, "<".ljust(len(cross[0]), ">"))
        return f"{self._caption()}\n\n{reports.table(ranking, '><>>>')}\n\n{cross_table}"

    def __repr__(self) -> str:
        return f"<Tournament, best first: {', '.join(s.label for s in self.ranking)}>"


def _to_csv(rows: list[dict[str, Any]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(rows[0])
    for row in rows:
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row.values())
    text = out.getvalue()
    return text if text.isascii() else f"\ufeff{text}"  # Or Excel would guess the encoding.


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    cell = label(cell, cheats=False)
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
