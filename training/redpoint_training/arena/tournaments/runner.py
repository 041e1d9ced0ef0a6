"""Running a tournament whose field is known: play its pairings, add them up, and rank it."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from redpoint_env.seats.workload import Workload
from redpoint_env.util.files import StrPath
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.evaluation import Evaluation, agent_cheats, evaluation_of
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import Pairing, matches_of, pairings_for
from redpoint_training.arena.matches.recording import recorder
from redpoint_training.arena.matches.schedule import Schedule, players_at
from redpoint_training.arena.ranking import Ranker, Standing, best_first
from redpoint_training.arena.tournaments.field import Cell, Field
from redpoint_training.arena.tournaments.folder import prepare_folder
from redpoint_training.arena.tournaments.journal.blocks import Journal
from redpoint_training.arena.tournaments.journal.filling import JournalFiller
from redpoint_training.arena.tournaments.journal.opening import open_journal, temporary_journal
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.standings import Tournament
from redpoint_training.parallel.workers import Workers

Pairings = dict[Cell, Pairing]


@dataclass(frozen=True)
class Runner:
    """Plays a field's tournament.

    Attributes:
        schedule: How many deals each pairing plays, and on which workers.
        timed_workers: Processes that limit the time of a move, to use in place of those workers.
        stops_at_error: Whether an agent's failure is raised. If not, the agent is put out.
        folder: Where the journal and the results are kept, if anywhere.
        record: A file to add the games to, if any.
    """

    schedule: Schedule
    timed_workers: Workers | None
    stops_at_error: bool
    folder: Path | None
    record: StrPath | None

    def run(
        self, field: Field, deal_source: Deals, control_variate: bool, keep_scores: bool
    ) -> Tournament:
        """Play a field's pairings, and rank the agents that last to the end."""
        pairings = self._pairings(field, deal_source, control_variate, keep_scores)
        plan = field.plan(deal_source, control_variate)
        # The results are saved while the journal is open, since its lock guards the whole folder.
        with self._open_journal(plan, pairings) as journal:
            account = ""
            if journal is not None:
                account = self._fill(journal, field, plan, pairings)
                # Agents may have been put out meanwhile.
                pairings = {cell: pairings[cell] for cell in pairings if field.has_cell(cell)}
                plan = field.plan(deal_source, control_variate)
            ranker = self._add_up(plan, pairings, journal)
            table = {cell: evaluation_of(pairing) for cell, pairing in pairings.items()}
            ranking = _ranking(ranker, plan, table)
            result = Tournament(plan, table, ranking, tuple(field.failures), account)
            if self.folder is not None:
                result.save(self.folder)
        return result

    @property
    def _needs_games(self) -> bool:
        return self.record is not None

    def _pairings(
        self, field: Field, deal_source: Deals, control_variate: bool, keep_scores: bool
    ) -> Pairings:
        cells = list(field.cells_to_play())
        matches = [
            Match(
                sides=(field.rows[row], field.columns[column]),
                rules=field.rules,
                deals=deal_source,
                control_variate=control_variate,
                keep_games=self._needs_games,
            )
            for row, column in cells
        ]
        pairings = pairings_for(matches, self.schedule.deals, keep_scores)
        return dict(zip(cells, pairings, strict=True))

    @contextlib.contextmanager
    def _open_journal(self, plan: Plan, pairings: Pairings) -> Iterator[Journal | None]:
        """The folder's journal, or else a temporary one; or none, where no agent can fail."""
        journal: contextlib.AbstractContextManager[Journal | None]
        if self.folder is not None:
            prepare_folder(self.folder, plan)
            journal = open_journal(self.folder, plan, self._needs_games)
            advice = f"the finished blocks are kept in {self.folder}; run it again to carry on"
        else:
            players = players_at(matches_of(pairings.values()))
            can_fail = self.timed_workers is not None or Workload(players).calls_python
            journal = temporary_journal(self._needs_games) if can_fail else contextlib.nullcontext()
            advice = "nothing was kept; a tournament can resume if it has an out folder"
        try:
            with journal as opened:
                yield opened
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(advice)
            raise

    def _fill(self, journal: Journal, field: Field, plan: Plan, pairings: Pairings) -> str:
        """Play whatever the journal lacks, and return the account of what that was."""
        with recorder(self.record):  # Refuse a file that cannot be written now, before the play.
            pass
        with self._open_workers(pairings) as pool:
            filler = JournalFiller(field, plan, pairings, journal, pool)
            filler.check_kept()
            filler.play(self.schedule, self.stops_at_error)
        return filler.account()

    def _open_workers(self, pairings: Pairings) -> contextlib.AbstractContextManager[Workers]:
        if self.timed_workers is not None:
            return contextlib.nullcontext(self.timed_workers)  # They are open already.
        return self.schedule.workers_for(matches_of(pairings.values()))

    def _add_up(self, plan: Plan, pairings: Pairings, journal: Journal | None) -> Ranker:
        """Add every block to its pairing and to a ranker. Without a journal, play them now."""
        in_order = list(pairings.values())
        ranker = Ranker(in_order, _rating_weights(plan, list(pairings)))
        if journal is None:
            self.schedule.run(in_order, ranker.add, self.record)
        else:
            tasks = self.schedule.tasks(matches_of(in_order))
            blocks = (journal.load(task) for task in tasks)
            self.schedule.add_up(in_order, blocks, ranker.add, self.record)
        return ranker


def _rating_weights(plan: Plan, cells: list[Cell]) -> NDArray[np.float64]:
    """By cell, scored place and agent: weights that rate an agent by the mean of its row.

    An agent's cell against itself is not played, and so counts as zero.
    """
    agents = [entry.name for entry in plan.agents]
    weights = np.zeros((len(cells), 1, len(agents)))
    for number, (row, _) in enumerate(cells):
        weights[number, 0, agents.index(row)] = 1 / len(plan.vs)
    return weights


def _ranking(ranker: Ranker, plan: Plan, table: dict[Cell, Evaluation]) -> tuple[Standing, ...]:
    """The standings, best first. An agent that was caught cheating in any cell is marked."""
    caught = {row for (row, _), evaluation in table.items() if agent_cheats(evaluation)}
    names = [entry.name for entry in plan.agents]
    cheats = [entry.cheats or entry.name in caught for entry in plan.agents]
    return best_first(ranker.standings(names, cheats))
