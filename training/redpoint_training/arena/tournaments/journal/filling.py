"""Filling a journal: keep the blocks that are still true, play the rest, and put out who fails."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from redpoint_env import AgentError, Games
from redpoint_env.seats.players import Player
from redpoint_env.util.text import printable
from redpoint_training.arena.matches.match import Block, Match
from redpoint_training.arena.matches.pairing import Pairing
from redpoint_training.arena.matches.schedule import Schedule, Task
from redpoint_training.arena.tournaments.failures import AGENT_FAULTS, AgentFault, error_of_stop
from redpoint_training.arena.tournaments.field import Cell, Field
from redpoint_training.arena.tournaments.journal.blocks import Journal
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.entries import Entry

_ROUNDING_ERROR = 1e-9  # In points. Another machine may add up the same games a little otherwise.


class JournalFiller:
    """Plays a tournament into its journal.

    Call `check_kept`, and then `play`. The journal then has every block of the agents that are
    still in the field.
    """

    def __init__(
        self,
        field: Field,
        plan: Plan,
        pairings: Mapping[Cell, Pairing],
        journal: Journal,
        pool: Workers,
    ) -> None:
        self._field = field
        self._journal = journal
        self._pool = pool
        self._played: set[Cell] = set()  # Those for which this run has played a block.

        row_entries = {entry.name: entry for entry in plan.agents}
        column_entries = {entry.name: entry for entry in plan.vs}
        self._cell_of: dict[Match, Cell] = {}
        for (row, column), pairing in pairings.items():
            for run, match in enumerate(pairing.matches):
                journal.register(match, row_entries[row], column_entries[column], run)
                self._cell_of[match] = (row, column)

        # By name, why an agent cannot use the blocks of earlier runs.
        self._reasons: dict[str, str] = {}
        for name, entry in (row_entries | column_entries).items():
            reason = _reason_to_play(entry, journal.known.get(name, set()))
            if reason is not None:
                self._reasons[name] = reason

    def check_kept(self) -> None:
        """Play one kept block of each match again, and forget whoever now plays otherwise."""
        first_tasks = [self._journal.first_task(match) for match in self._cell_of]
        tasks = [task for task in first_tasks if task is not None]
        changed: set[str] = set()
        for task, result in self._attempt(tasks, len(tasks)):
            for player in self._changed_players(task, result):
                changed.update(self._field.names_with(player))
        for name in sorted(changed):
            self._reasons[name] = "plays otherwise than it did"
        for match, (row, column) in self._cell_of.items():
            if row in changed or column in changed:
                self._journal.forget(match)

    def _changed_players(self, task: Task, result: Block | AgentFault) -> list[Player]:
        """Who played a kept block otherwise. If that cannot be told, it may be any of them."""
        if not isinstance(result, Block):
            player, _ = self._blame(task, result)
            return [player]
        kept_games = self._journal.games(task)
        if kept_games is not None and result.games is not None:
            move = _first_different_move(kept_games, result.games)
            if move is not None:
                return [task.match.player_in(task.first, move.row, move.seat)]
        kept_outcomes = self._journal.load(task).outcomes
        if np.allclose(kept_outcomes, result.outcomes, rtol=0, atol=_ROUNDING_ERROR):
            return []
        return task.match.players

    def play(self, schedule: Schedule, stops_at_error: bool) -> None:
        """Play every block that the journal lacks, in an order that no worker changes."""
        matches = list(self._cell_of)
        with schedule.progress_bar(matches) as bar:

            def needed_tasks() -> Iterator[Task]:
                # A generator, so that no more tasks are sent for an agent once it is put out.
                for task in schedule.tasks(matches):
                    if self._is_still_in(task) and not self._journal.holds(task):
                        yield task
                    else:
                        bar.update(task.deals)

            for task, result in self._attempt(needed_tasks(), schedule.task_count(matches)):
                bar.update(task.deals)
                if not self._is_still_in(task):  # It was under way when one of its players failed.
                    continue
                if isinstance(result, Block):
                    self._journal.save(task, result)
                    self._played.add(self._cell_of[task.match])
                    continue
                player, error = self._blame(task, result)
                if stops_at_error:
                    raise error
                self._field.put_out(player, error)

    def _is_still_in(self, task: Task) -> bool:
        return self._field.has_cell(self._cell_of[task.match])

    def _attempt(
        self, tasks: Iterable[Task], count: int
    ) -> Iterator[tuple[Task, Block | AgentFault]]:
        """Play about `count` tasks, and give each with its block or with what went wrong."""
        to_send, to_report = itertools.tee(tasks)
        results = self._pool.map(Task.play, to_send, count, caught=AGENT_FAULTS)
        return zip(to_report, results, strict=True)

    def _blame(self, task: Task, fault: AgentFault) -> tuple[Player, AgentError]:
        """The player that failed in a block, and the error to report of it."""
        match = task.match
        if isinstance(fault, AgentError):
            if fault.view is None:  # It did not load.
                player = next(each for each in match.players if each.name == fault.agent)
            else:
                player = match.player_in(task.first, fault.row, fault.view.seat)
            return player, fault
        if fault.move is None:  # No player is to blame.
            row, column = self._cell_of[match]
            raise ChildProcessError(
                f"between the moves of {row} against {column}, a worker {fault}"
            )
        seat = fault.move.view(match.rules).seat
        player = match.player_in(task.first, fault.move.row, seat)
        error = error_of_stop(fault, player.name, match.rules)
        return player, match.with_details(error, task.first)

    def account(self) -> str:
        """For the report: what was kept from earlier runs, and why the rest was played.

        It is empty if there was no earlier run.
        """
        if not self._journal.known:
            return ""
        cells = {cell for cell in self._cell_of.values() if self._field.has_cell(cell)}
        played = cells & self._played
        kept = cells - played
        lines = [f"Pairings: {len(kept):,} kept from before, and {len(played):,} played."]
        names_that_played = {name for cell in played for name in cell}
        for name, reason in self._reasons.items():
            if name in names_that_played:
                lines.append(printable(f"{name} {reason}"))
        unfinished = [cell for cell in played if not any(name in self._reasons for name in cell)]
        if unfinished:
            lines.append(f"{len(unfinished):,} had not been finished")
        return "\n  ".join(lines)


def _reason_to_play(entry: Entry, stored_under_its_name: set[Entry]) -> str | None:
    """Why no stored block serves an entry, as words to follow its name; or None if some may."""
    if entry.has_object:
        return "is a Python object, so its pairings are always played"
    if not stored_under_its_name:
        return "is new"
    if not any(entry.is_same_as(stored) for stored in stored_under_its_name):
        return "has changed"
    return None


class _Mover(NamedTuple):
    """Who made a move in a block."""

    row: int
    seat: int


def _first_different_move(kept: Games, again: Games) -> _Mover | None:
    """Where two plays of the same block first differ, if they do."""
    for row, (old_game, new_game) in enumerate(zip(kept, again, strict=True)):
        if old_game.actions == new_game.actions:
            continue
        moves = zip(old_game.positions(), new_game.actions, strict=False)
        for (position, old_action), new_action in moves:
            if old_action != new_action:
                return _Mover(row, position.player)
    return None
