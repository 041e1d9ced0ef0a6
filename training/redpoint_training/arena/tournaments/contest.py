"""Filling a tournament's journal: keep what is still true, play the rest, put out who fails."""

import itertools
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from redpoint_env import AgentError, Games
from redpoint_env.seats.players import Player
from redpoint_env.util.text import printable
from redpoint_training.arena.matches.match import Block, Match
from redpoint_training.arena.matches.pairing import Pairing
from redpoint_training.arena.matches.schedule import Schedule, Task
from redpoint_training.arena.tournaments.field import Field, Names
from redpoint_training.arena.tournaments.journal import Journal
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.parallel.timed_pool import WorkerStoppedError
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.entries import Entry

Outcome = Block | AgentError | WorkerStoppedError


class Contest:
    """Call `check_kept`, and then `play`. The journal then has all the blocks of those still in."""

    def __init__(
        self,
        field: Field,
        plan: Plan,
        pairings: Mapping[Names, Pairing],
        journal: Journal,
        pool: Workers,
    ) -> None:
        self._field = field
        self._pairings = pairings
        self._journal = journal
        self._pool = pool
        self._names: dict[Match, Names] = {}
        self._played: set[Names] = set()
        rows = {entry.name: entry for entry in plan.agents}
        columns = {entry.name: entry for entry in plan.vs}
        for (row, column), pairing in pairings.items():
            for run, match in enumerate(pairing.matches):
                journal.enrol(match, rows[row], columns[column], run)
                self._names[match] = row, column
        # Why the journal's results do not serve an agent, by its name.
        self._reasons = {
            name: reason
            for name, entry in (rows | columns).items()
            if (reason := _news_of(entry, journal.known.get(name, set())))
        }

    def check_kept(self) -> None:
        """Play one kept block of each match again, and forget whoever now plays otherwise."""
        tasks = list(filter(None, map(self._journal.first_task, self._names)))
        changed: set[str] = set()
        for task, outcome in self._attempts(tasks, len(tasks)):
            for player in self._changed_players(task, outcome):
                changed.update(self._field.names_with(player))
        self._reasons |= dict.fromkeys(sorted(changed), "plays otherwise than it did")
        for match, names in self._names.items():
            if not changed.isdisjoint(names):
                self._journal.forget(match)

    def _changed_players(self, task: Task, outcome: Outcome) -> list[Player]:
        """Who played a kept block otherwise. If that cannot be told, it may be any of them."""
        if not isinstance(outcome, Block):
            return [self._blamed(task, outcome)[0]]
        kept_games = self._journal.games(task)
        if kept_games is not None and outcome.games is not None:
            departure = _first_departure(kept_games, outcome.games)
            if departure is not None:
                return [task.match.player_in(task.first, *departure)]
        if np.allclose(self._journal.load(task).outcomes, outcome.outcomes, rtol=0, atol=1e-9):
            return []
        return task.match.members

    def play(self, schedule: Schedule, stops_at_error: bool) -> None:
        """Play every block that the journal lacks, in an order that no worker changes."""
        matches = list(self._names)
        with schedule.progress_bar(matches) as bar:

            def is_needed(task: Task) -> bool:
                if self._is_in(task) and not self._journal.holds(task):
                    return True
                bar.update(task.deals)
                return False

            tasks = filter(is_needed, schedule.tasks(matches))
            for task, outcome in self._attempts(tasks, schedule.task_count(matches)):
                bar.update(task.deals)
                if not self._is_in(task):  # It was under way when one of its players failed.
                    continue
                if isinstance(outcome, Block):
                    self._journal.save(task, outcome)
                    self._played.add(self._names[task.match])
                    continue
                player, error = self._blamed(task, outcome)
                if stops_at_error:
                    raise error
                self._field.put_out(player, error)

    def _is_in(self, task: Task) -> bool:
        return self._field.still_meet(self._names[task.match])

    def _attempts(self, tasks: Iterable[Task], count: int) -> Iterator[tuple[Task, Outcome]]:
        to_send, to_report = itertools.tee(tasks)
        outcomes = self._pool.map(Task.play, to_send, count, (AgentError, WorkerStoppedError))
        return zip(to_report, outcomes, strict=True)

    def _blamed(
        self, task: Task, failure: AgentError | WorkerStoppedError
    ) -> tuple[Player, AgentError]:
        """The player that failed in a block, and its error."""
        match = task.match
        if isinstance(failure, AgentError):
            if failure.view is None:  # It did not load.
                return next(each for each in match.members if each.name == failure.agent), failure
            return match.player_in(task.first, failure.row, failure.view.seat), failure
        if failure.move is None:
            names = " against ".join(self._names[match])
            raise ChildProcessError(f"between the moves of {names}, a worker {failure}")
        view = failure.move.view(match.rules)
        player = match.player_in(task.first, failure.move.row, view.seat)
        fault = f"{player.name} {failure}"
        error = AgentError(fault, player.name, failure.move.row, view, failure.lines)
        return player, match.located(error, task.first)

    def account(self) -> str:
        """What was kept from earlier runs and what was played, or nothing if this is the first."""
        if not self._journal.known:
            return ""
        met = set(filter(self._field.still_meet, self._pairings))
        played = met & self._played
        counts = f"{len(met - played):,} kept from before, and {len(played):,} played"
        involved = {name for names in played for name in names}
        lines = [f"{name} {why}" for name, why in self._reasons.items() if name in involved]
        if unfinished := sum(self._reasons.keys().isdisjoint(names) for names in played):
            lines.append(f"{unfinished:,} had not been finished")
        return "\n  ".join([f"Pairings: {counts}.", *map(printable, lines)])


def _news_of(entry: Entry, known: set[Entry]) -> str | None:
    if entry.has_object:
        return "is a Python object, so its pairings are always played"
    if not known:
        return "is new"
    return None if any(map(entry.is_same_as, known)) else "has changed"


def _first_departure(kept: Games, again: Games) -> tuple[int, int] | None:
    """The row and the seat of the first move that differs between two plays of the same deals."""
    for row, (old, new) in enumerate(zip(kept, again, strict=True)):
        if old.actions != new.actions:
            moves = zip(old.positions(), new.actions, strict=False)
            return row, next(game.player for (game, card), other in moves if card != other)
    return None
