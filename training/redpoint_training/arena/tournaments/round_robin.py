"""Every agent against copies of every other, on the same deals."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_env import __version__
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.util.checks import flag
from redpoint_env.util.files import StrPath, as_path
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.evaluation import evaluation_of
from redpoint_training.arena.match import Match
from redpoint_training.arena.pairing import pairings_for, refuse_too_many
from redpoint_training.arena.ranking import Ranker, best_first
from redpoint_training.arena.schedule import Schedule
from redpoint_training.arena.tournaments import standings
from redpoint_training.arena.tournaments.field import Field, as_given, for_resuming, unchanged_files
from redpoint_training.arena.tournaments.journal import (
    FILE,
    Journal,
    open_journal,
    plan_in,
    refuse_another,
)
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.standings import Tournament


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
        out: A folder for the results. The same call then carries on after an interruption.
        record: A file to add the games to, unless it has them already.
        rules: The house rules: a `Rules`, a dict, or text like "players=3".
        control_variate: Subtract the luck of the stock, for a narrower interval.
        keep_scores: Keep each game's score in the result.
        stream: Each name has its own deals for a seed. Tune on one and report another.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> tournament(["random", "greedy", "counter"], deals=500)
    <Tournament, best first: counter, greedy, random>
    """
    rules, schedule = as_rules(rules), Schedule("tournament", deals, workers, ray, progress)
    source, adjusts = Deals.of(seed, stream), flag("control_variate", control_variate)
    begun = None if out is None else _begun_in(as_path(out))
    field = Field(rules, schedule.deals, agents, vs, for_resuming(begun))
    return _held(field, field.plan(source, adjusts), schedule, out, record, keep_scores)


def _held(
    field: Field,
    plan: Plan,
    schedule: Schedule,
    out: StrPath | None,
    record: StrPath | None,
    keep_scores: bool = False,
) -> Tournament:
    refuse_too_many(len(field.rows) * len(field.columns))
    terms = plan.rules, Deals(plan.seed, plan.stream), plan.control_variate, record is not None
    matches = {names: Match(sides, *terms) for names, sides in field.meetings()}
    pairings = pairings_for(list(matches.values()), plan.deals, keep_scores)
    names = [entry.name for entry in plan.agents]
    weights = np.array([[[name == agent for name in names]] for agent, _ in matches]) / len(plan.vs)
    ranker, folder = Ranker(pairings, weights), None if out is None else as_path(out)
    with _journal(folder, plan, record is not None) as journal:
        schedule.run(pairings, ranker.add, record, journal)
        table = dict(zip(matches, map(evaluation_of, pairings), strict=True))
        caught = {agent for (agent, _), cell in table.items() if cell.agent in cell.cheating}
        cheats = [entry.cheats or entry.name in caught for entry in plan.agents]
        result = Tournament(plan, table, best_first(ranker.standings(names, cheats)))
        if folder is not None:
            result.save(folder)
    return result


def _begun_in(folder: Path) -> Plan | None:
    results = folder / standings.RESULTS
    return Plan.read(results) if results.is_file() else plan_in(folder)


@contextlib.contextmanager
def _journal(folder: Path | None, plan: Plan, needs_games: bool) -> Iterator[Journal | None]:
    """The journal of a folder in which this tournament would overwrite nothing but itself."""
    if folder is None:
        with _if_interrupted("nothing was kept; a tournament can resume if it has an out folder"):
            yield None
        return
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file; a tournament needs a folder")
    if (folder / standings.RESULTS).exists():
        refuse_another(plan, Plan.read(folder / standings.RESULTS), folder)
    elif not (folder / FILE).exists():
        for name in standings.FILES:
            if (folder / name).exists():
                raise ValueError(f"{folder} already has a {name}; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    advice = f"the finished blocks are kept in {folder}; run it again to carry on"
    with _if_interrupted(advice), open_journal(folder, plan, needs_games) as journal:
        yield journal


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
    workers: int | None = None,
    ray: str | None = None,
    progress: bool | None = None,
) -> Tournament:
    """Play a saved tournament afresh. It runs the agents that it names, unless one has changed.

    Args:
        results: Its `tournament.json`, or its folder.
        out: A folder for the new results.
        record: A file to add the games to, unless it has them already.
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
    field = Field(saved.rules, saved.deals, as_given(saved.agents), as_given(saved.vs), meanings)
    plan = field.plan(Deals.of(saved.seed, saved.stream), saved.control_variate)
    if changes := "; ".join(plan.changes_from(saved)):
        raise ValueError(f"{path} cannot be played again: {changes}")
    if saved.package_version != __version__:
        change = f"package_version was {saved.package_version}, and is now {__version__}"
        warnings.warn(f"the numbers may differ from {path}: {change}", stacklevel=2)
    return _held(field, plan, schedule, out, record)
