"""Every agent against copies of every other, on the same deals."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_env import __version__
from redpoint_env.game.rules import RulesLike
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import flag, one_of
from redpoint_env.util.files import StrPath, as_path
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.evaluation import evaluation_of
from redpoint_training.arena.matches.match import Match
from redpoint_training.arena.matches.pairing import Pairing, pairings_for
from redpoint_training.arena.matches.recording import recorder
from redpoint_training.arena.matches.schedule import Schedule, matches_of, players_at
from redpoint_training.arena.ranking import Ranker, best_first
from redpoint_training.arena.tournaments import standings
from redpoint_training.arena.tournaments.contest import Contest
from redpoint_training.arena.tournaments.field import Field, Names
from redpoint_training.arena.tournaments.journal import (
    FILE,
    Journal,
    open_journal,
    plan_in,
    refuse_other_terms,
    temporary_journal,
)
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.recalling import as_given, for_resuming, unchanged_files
from redpoint_training.arena.tournaments.standings import Tournament
from redpoint_training.arena.tournaments.trials import Trials
from redpoint_training.parallel.workers import Workers

ON_ERROR = ("continue", "raise")


def tournament(
    agents: Iterable[Any] | Mapping[str, Any],
    deals: int = 1000,
    seed: Seed = 0,
    *,
    vs: Any = None,
    out: StrPath | None = None,
    rules: RulesLike = None,
    control_variate: bool = True,
    keep_scores: bool = False,
    record: StrPath | None = None,
    on_error: str = "continue",
    move_seconds: float | None = None,
    stream: str = EVALUATION,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Tournament:
    """Evaluate each agent against copies of each opponent in a field, and rank them by their mean.

    Args:
        agents: A list of what `evaluate` scores, or a dict from the names to show.
        deals: How many, for each pairing.
        seed: Which deals. None draws a seed, and reports it.
        vs: The field: a list or a dict as above, whose entries may also be line-ups or mixes. By
            default it is the agents themselves.
        out: A folder for the results. A later call plays only the pairings that it lacks, or whose
            agents have changed. Those of a Python object are always played.
        record: A file to add the games to, unless it has them already.
        on_error: With "continue", an agent that fails is put out, and listed in the result's
            `failures`. With "raise", the first one stops the tournament with an `AgentError`.
        move_seconds: A limit on each move of a Python agent. All games are then played in worker
            processes, so that a bot that hangs or crashes costs only itself. It is no sandbox.
        rules: The house rules: a `Rules`, a dict, or text like "players=3". By default, those that
            the agents learned under, or else the standard ones.
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> tournament(["random", "greedy", "counter"], deals=500)
    <Tournament, best first: counter, greedy, random>
    """
    schedule = Schedule("tournament", deals, workers, ray, progress)
    source = Deals.of(seed, stream)
    adjusts = flag("control_variate", control_variate)
    stops_at_error = one_of("on_error", on_error, ON_ERROR) == "raise"
    folder = None if out is None else as_path(out)
    meanings = for_resuming(None if folder is None else _begun_in(folder))
    with _timed_workers(move_seconds, schedule) as timed:
        field = Field(agents, vs, rules, schedule.deals, meanings, Trials(timed, stops_at_error))
        venue = _Venue(schedule, timed, stops_at_error, folder, record)
        return venue.hold(field, source, adjusts, keep_scores)


def _timed_workers(
    move_seconds: float | None, schedule: Schedule
) -> contextlib.AbstractContextManager[Workers | None]:
    if move_seconds is None:
        return contextlib.nullcontext()
    return Workers.timed(move_seconds, schedule.workers, schedule.ray)


@dataclass(frozen=True)
class _Venue:
    """Where a tournament is played and kept. None of this changes an agent's score."""

    schedule: Schedule
    timed: Workers | None
    stops_at_error: bool
    folder: Path | None
    record: StrPath | None

    def hold(self, field: Field, source: Deals, adjusts: bool, keep_scores: bool) -> Tournament:
        """Play a field's pairings, and rank those who last to the end."""
        keeps_games = self.record is not None
        matches = {
            names: Match(sides, field.rules, source, adjusts, keeps_games)
            for names, sides in field.meetings()
        }
        listed = pairings_for(list(matches.values()), self.schedule.deals, keep_scores)
        pairings = dict(zip(matches, listed, strict=True))
        plan = field.plan(source, adjusts)
        with self._journal(plan, pairings) as journal:
            account = "" if journal is None else self._fill(journal, field, plan, pairings)
            pairings = {names: each for names, each in pairings.items() if field.still_meet(names)}
            plan = field.plan(source, adjusts)
            ranker = self._added_up(plan, pairings, journal)
            table = {names: evaluation_of(pairing) for names, pairing in pairings.items()}
            caught = {agent for (agent, _), cell in table.items() if cell.agent in cell.cheating}
            cheats = [entry.cheats or entry.name in caught for entry in plan.agents]
            ranking = best_first(ranker.standings([entry.name for entry in plan.agents], cheats))
            result = Tournament(plan, table, ranking, tuple(field.failures), account)
            if self.folder is not None:
                result.save(self.folder)
        return result

    def _fill(
        self, journal: Journal, field: Field, plan: Plan, pairings: dict[Names, Pairing]
    ) -> str:
        """Play into the journal, since a ranking cannot take back the games of one that fails."""
        with recorder(self.record):  # A file that cannot be written is refused before the play.
            pass
        with contextlib.ExitStack() as stack:
            pool = self.timed
            if pool is None:
                pool = stack.enter_context(self.schedule.workers_for(matches_of(pairings.values())))
            contest = Contest(field, plan, pairings, journal, pool)
            contest.check_kept()
            contest.play(self.schedule, self.stops_at_error)
        return contest.account()

    def _added_up(
        self, plan: Plan, pairings: dict[Names, Pairing], journal: Journal | None
    ) -> Ranker:
        """Add every block to its pairing, from the journal or else as it is played."""
        is_scored = [[[entry.name == agent for entry in plan.agents]] for agent, _ in pairings]
        listed = list(pairings.values())
        ranker = Ranker(listed, np.array(is_scored) / len(plan.vs))
        if journal is None:
            self.schedule.run(listed, ranker.add, self.record)
        else:
            blocks = map(journal.load, self.schedule.tasks(matches_of(listed)))
            self.schedule.add_up(listed, blocks, ranker.add, self.record)
        return ranker

    @contextlib.contextmanager
    def _journal(self, plan: Plan, pairings: dict[Names, Pairing]) -> Iterator[Journal | None]:
        """The folder's journal, or a temporary one; or none, where no agent can fail."""
        needs_games = self.record is not None
        if self.folder is not None:
            _claim(self.folder, plan)
            advice = f"the finished blocks are kept in {self.folder}; run it again to carry on"
            with _if_interrupted(advice), open_journal(self.folder, plan, needs_games) as journal:
                yield journal
            return
        players = players_at(matches_of(pairings.values()))
        with _if_interrupted("nothing was kept; a tournament can resume if it has an out folder"):
            if self.timed is None and not Workload(players).calls_python:
                yield None
            else:
                with temporary_journal(needs_games) as journal:
                    yield journal


def _begun_in(folder: Path) -> Plan | None:
    results = folder / standings.RESULTS
    return Plan.read(results) if results.is_file() else plan_in(folder)


def _claim(folder: Path, plan: Plan) -> None:
    """Make the folder, unless a tournament in it would overwrite what cannot be had again."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; a tournament needs a folder")
    has_journal = (folder / FILE).exists()
    if (folder / standings.RESULTS).exists():
        old = Plan.read(folder / standings.RESULTS)
        refuse_other_terms(plan, old, folder)
        if not has_journal and (changes := "; ".join(plan.changes_from(old))):
            advice = "choose another folder"
            raise ValueError(
                f"{folder} holds only another tournament's results ({changes}); {advice}"
            )
    elif not has_journal:
        for name in standings.FILES:
            if (folder / name).exists():
                raise ValueError(f"{folder} already has a {name}; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def _if_interrupted(note: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(note)
        raise


def repeat_tournament(
    results: StrPath,
    *,
    out: StrPath | None = None,
    record: StrPath | None = None,
    move_seconds: float | None = None,
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Tournament:
    """Play a saved tournament afresh. It runs the agents that it ranks, unless one has changed.

    Args:
        results: Its `tournament.json`, or its folder.
        out: A folder for the new results.
        record: A file to add the games to, unless it has them already.
        move_seconds: A limit on each move, as in `tournament`. Here an agent that fails raises.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> first = tournament(["random", "greedy"], deals=10, out="board")
    >>> repeat_tournament("board") == first
    True
    """
    path = as_path(results) / standings.RESULTS if as_path(results).is_dir() else as_path(results)
    saved = Plan.read(path)
    schedule = Schedule("tournament", saved.deals, workers, ray, progress)
    meanings = unchanged_files(saved, path)
    source = Deals.of(saved.seed, saved.stream)
    with _timed_workers(move_seconds, schedule) as timed:
        sides = as_given(saved.agents), as_given(saved.vs)
        field = Field(*sides, saved.rules, saved.deals, meanings, Trials(timed, True))
        if changes := "; ".join(field.plan(source, saved.control_variate).changes_from(saved)):
            raise ValueError(f"{path} cannot be played again: {changes}")
        if saved.package_version != __version__:
            change = f"package_version was {saved.package_version}, and is now {__version__}"
            warnings.warn(f"the numbers may differ from {path}: {change}", stacklevel=2)
        venue = _Venue(schedule, timed, True, None if out is None else as_path(out), record)
        return venue.hold(field, source, saved.control_variate, keep_scores=False)
