"""Every agent against copies of every other, on the same deals."""

import contextlib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_env import AgentLike, __version__
from redpoint_env.game.rules import RulesLike, as_rules
from redpoint_env.seats.lineup import Lineup, is_listed
from redpoint_env.util.checks import flag, shown, whole_number
from redpoint_env.util.files import StrPath
from redpoint_env.util.seeding import Seed
from redpoint_training.arena import standings
from redpoint_training.arena.deals import EVALUATION, MOST_DEALS, Deals
from redpoint_training.arena.entrants import enter
from redpoint_training.arena.evaluation import Tally
from redpoint_training.arena.field import Field, as_stored, enrol, entry_for
from redpoint_training.arena.journal import FILE, Journal, open_journal, refuse_another, stored_plan
from redpoint_training.arena.kernels import ADJUSTED
from redpoint_training.arena.match import Match
from redpoint_training.arena.plan import Entry, Plan
from redpoint_training.arena.ranking import Ranker
from redpoint_training.arena.recording import recorder
from redpoint_training.arena.schedule import Schedule
from redpoint_training.arena.screening import screened
from redpoint_training.arena.standings import Tournament


def tournament(
    agents: Field,
    deals: int = 1000,
    seed: Seed = 0,
    *,
    vs: Field | AgentLike | None = None,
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
        agents: A list, or a dict from the names to show.
        deals: How many, for each pairing.
        seed: Which deals. None draws a seed, and reports it.
        vs: The field. By default it is the agents themselves.
        out: A folder for the results. The same call then carries on after an interruption.
        record: A file to add the games to.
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
    rules, schedule = as_rules(rules), Schedule("tournament", workers, ray, progress)
    deals, source = whole_number("deals", deals, 1, MOST_DEALS), Deals.of(seed, stream)
    adjusts = flag("control_variate", control_variate)
    if isinstance(agents, str | bytes) or not isinstance(agents, Iterable):
        raise TypeError(
            f"agents must be a list, such as ['greedy', 'counter'], not {shown(agents)}"
        )
    rows = enrol(agents, [])
    opponents: Any = vs if is_listed(vs) or isinstance(vs, Mapping) else [vs]
    field = rows if vs is None else enrol(opponents, rows)
    if vs is not None and not field:
        raise ValueError("vs is empty; list the opponents, or leave it out")
    if not rows or len({*rows, *field}) < 2:
        raise ValueError("a tournament needs at least two agents, or one and a field in vs")
    admitted, entries, begun = {}, {}, None if out is None else _begun_in(Path(out))
    for each in dict.fromkeys(rows + field):
        entrant = as_stored(each, begun)
        entry, admitted[each] = entry_for(entrant, rules), screened(entrant, rules, deals)
        entries[admitted[each]] = replace(entry, cheats=admitted[each].cheats)
    rows, field = ([admitted[each] for each in group] for group in (rows, field))
    named_rows, named_field = (tuple(entries[each] for each in group) for group in (rows, field))
    plan = Plan(named_rows, named_field, rules, source.seed, stream, deals, adjusts)
    matches = [
        Match(row, Lineup(opponent, rules, enter), rules, source, adjusts, record is not None)
        for row in rows
        for opponent in field
        if opponent is not row
    ]
    tallies, ranker = [Tally(match, keep_scores) for match in matches], Ranker(plan.agents)
    with _folder(out, plan, record is not None) as journal:
        with (
            recorder(record, resumes=out is not None) as write,
            schedule.rounds(matches, deals, journal) as rounds,
        ):
            for blocks in rounds:
                totals = np.zeros((len(blocks[0].outcomes), len(rows)))
                for match, tally, block in zip(matches, tallies, blocks, strict=True):
                    tally.add(block)
                    write(match, block)
                    totals[:, rows.index(match.agent)] += block.outcomes[:, ADJUSTED]
                ranker.add(totals / len(field))
        cells = [tally.result() for tally in tallies]
        result = Tournament(plan, {(c.agent, c.vs[0]): c for c in cells}, ranker.ranking())
        if out is not None:
            result.save(out)
    return result


def _begun_in(folder: Path) -> Plan | None:
    results = folder / standings.RESULTS
    return Plan.read(results) if results.is_file() else stored_plan(folder)


@contextlib.contextmanager
def _folder(out: StrPath | None, plan: Plan, needs_games: bool) -> Iterator[Journal | None]:
    """The journal of a folder in which this tournament would overwrite nothing but itself."""
    if out is None:
        with _if_interrupted("nothing was kept; only a tournament with --out can resume"):
            yield None
        return
    folder = Path(out)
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
    """Play a saved tournament afresh. This loads and runs the agents that it names.

    Args:
        results: Its `tournament.json`, or its folder.
        out: A folder for the new results.
        record: A file to add the games to.
        workers: How many cores to use. It never changes the result.
        ray: The address of a Ray cluster to run on.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> first = tournament(["random", "greedy"], deals=10, out="board")
    >>> repeat_tournament("board") == first
    True
    """
    path = os.path.join(results, standings.RESULTS) if os.path.isdir(results) else results
    plan = Plan.read(path)

    def specs(entries: tuple[Entry, ...]) -> dict[str, str]:
        for entry in entries:
            if entry.spec is None:
                advice = "call tournament() with it, and this file's seed, deals and rules"
                raise ValueError(f"{path}: {entry.name!r} was a Python object; {advice}")
        return {entry.name: str(entry.spec) for entry in entries}

    result = tournament(
        specs(plan.agents),
        plan.deals,
        plan.seed,
        vs=specs(plan.vs),
        rules=plan.rules,
        control_variate=plan.control_variate,
        stream=plan.stream,
        out=out,
        record=record,
        workers=workers,
        ray=ray,
        progress=progress,
    )
    changes = list(result._plan.changes_from(plan))
    if plan.package_version != __version__:
        changes.append(f"package_version was {plan.package_version}, and is now {__version__}")
    if changes:
        warnings.warn(f"the numbers may differ from {path}: {'; '.join(changes)}", stacklevel=2)
    return result
