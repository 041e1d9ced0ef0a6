"""`tournament` and `repeat_tournament`: every agent against every other, on the same deals."""

import contextlib
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from redpoint_env import __version__
from redpoint_env.game.rules import RulesLike
from redpoint_env.util.checks import flag, one_of
from redpoint_env.util.files import StrPath, as_path
from redpoint_env.util.seeding import Seed
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.arena.matches.schedule import Schedule
from redpoint_training.arena.tournaments.field import Field
from redpoint_training.arena.tournaments.folder import plan_in
from redpoint_training.arena.tournaments.plan import Plan
from redpoint_training.arena.tournaments.runner import Runner
from redpoint_training.arena.tournaments.standings import RESULTS_FILE, Tournament
from redpoint_training.arena.tournaments.stored_agents import (
    as_given,
    sources_to_repeat,
    sources_to_resume,
)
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
    deal_source = Deals.of(seed, stream)
    control_variate = flag("control_variate", control_variate)
    stops_at_error = one_of("on_error", on_error, ON_ERROR) == "raise"
    folder = None if out is None else as_path(out)
    earlier_plan = None if folder is None else plan_in(folder)
    known_sources = sources_to_resume(earlier_plan)
    with _timed_workers(move_seconds, schedule) as timed_workers:
        trials = Trials(timed_workers, stops_at_error, known_sources)
        field = Field(agents, vs, rules, schedule.deals, trials)
        runner = Runner(schedule, timed_workers, stops_at_error, folder, record)
        return runner.run(field, deal_source, control_variate, keep_scores)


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
    path = as_path(results)
    if path.is_dir():
        path /= RESULTS_FILE
    saved = Plan.read(path)
    schedule = Schedule("tournament", saved.deals, workers, ray, progress)
    known_sources = sources_to_repeat(saved, path)
    deal_source = Deals.of(saved.seed, saved.stream)
    folder = None if out is None else as_path(out)
    with _timed_workers(move_seconds, schedule) as timed_workers:
        trials = Trials(timed_workers, stops_at_error=True, known_sources=known_sources)
        field = Field(as_given(saved.agents), as_given(saved.vs), saved.rules, saved.deals, trials)
        plan = field.plan(deal_source, saved.control_variate)
        changes = "; ".join(plan.changes_from(saved))
        if changes:
            raise ValueError(f"{path} cannot be played again: {changes}")
        if saved.package_version != __version__:
            change = f"package_version was {saved.package_version}, and is now {__version__}"
            warnings.warn(f"the numbers may differ from {path}: {change}", stacklevel=2)
        runner = Runner(schedule, timed_workers, stops_at_error=True, folder=folder, record=record)
        return runner.run(field, deal_source, saved.control_variate, keep_scores=False)


def _timed_workers(
    move_seconds: float | None, schedule: Schedule
) -> contextlib.AbstractContextManager[Workers | None]:
    """Processes that stop a move after so many seconds; or None, if there is no limit."""
    if move_seconds is None:
        return contextlib.nullcontext()
    return Workers.timed(move_seconds, schedule.workers, schedule.ray)
