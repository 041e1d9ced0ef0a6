"""Checks the arena's statistics on real deals, and its speed and memory.

    python benchmarks/arena.py [coverage] [starts] [groups] [sequential] [variate] [speed] [memory]

The exit status is 1 if a target is missed.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from redpoint_env import Card, Games, View
from redpoint_env.compiler import compiled
from redpoint_env.core.greed import greediest
from redpoint_env.core.rules.generator import any_of, below, branch
from redpoint_env.core.rules.turn import legal_cards
from redpoint_env.seats.baselines import Greedy
from redpoint_training import Group, compare, evaluate, evaluate_table
from redpoint_training.arena.matches.match import ROUND
from redpoint_training.arena.ranking import Ranker
from redpoint_training.results.statistics import (
    anytime_width,
    clustered,
    fixed_width,
    runs_width,
    score_width,
)

REPEATS, SAMPLES, POOL = 1000, 4000, 30_000
QUIET: dict[str, Any] = {"progress": False}


def report(what: str, figure: str, target: str = "", is_met: bool = True) -> bool:
    verdict = f"{target}: {'met' if is_met else 'MISSED'}" if target else ""
    print(f"  {what:<58} {figure:>20}  {verdict}".rstrip(), flush=True)
    return is_met


def _covered(what: str, rates: list[float], sizes: Sequence[int], least: float = 0.93) -> bool:
    figure = ", ".join(f"{size}: {rate:.1%}" for size, rate in zip(sizes, rates, strict=True))
    return report(what, figure, f"{least:.0%}", min(rates) >= least)


def _of_deals(what: str, pool: np.ndarray, least: float = 0.93) -> bool:
    """Each column of `pool` is a figure by deal, and all of it together is the truth."""
    pool, rng, rates = pool.reshape(len(pool), -1), np.random.default_rng(0), []
    for size in (sizes := (2, 5, 30, 200)):
        drawn = pool[rng.integers(len(pool), size=(SAMPLES, size))]
        widths = np.vectorize(score_width)(drawn.var(axis=1, ddof=1), size)
        rates.append(np.mean(abs(drawn.mean(axis=1) - pool.mean(axis=0)) <= widths))
    return _covered(what, rates, sizes, least)


def coverage() -> bool:
    """How often a 95% interval holds the truth, by number of deals, drawn from 30,000 real ones."""
    counter, twin = (evaluate(a, deals=POOL, **QUIET) for a in ("counter", "counter:epsilon=0.01"))
    alike = evaluate("greedy:epsilon=0.05", deals=POOL, **QUIET)
    mix = evaluate({"counter": 9, "random": 1}, deals=POOL, **QUIET)
    table = evaluate_table(["counter", "greedy", "greedy:epsilon=0.05", "random"], POOL, **QUIET)
    places = np.transpose([each.adjusted for each in table.evaluations])
    by_order = np.take_along_axis(counter.scores, counter.orders.argsort(axis=1), 1)
    met = [
        _of_deals("counter", counter.adjusted),
        _of_deals("  without the control variate", counter.scores.mean(axis=1)),
        _of_deals("  in each order of play, as a cell of payoffs is", by_order),
        _of_deals("greedy with one random card in 20", alike.adjusted),
        _of_deals("counter less counter with one in 100", counter.adjusted - twin.adjusted),
        # Rare large losses skew the scores, and Student's interval needs to have met several.
        _of_deals("a mix of counter and, one deal in 10, random", mix.adjusted, least=0.9),
        _of_deals("each seat of a table of four agents", places),
    ]
    rng, ranks, rates = np.random.default_rng(0), rankdata(-places.mean(axis=0)), []
    for size in (sizes := (2, 30, 200)):
        covered = []
        for drawn in places[rng.integers(POOL, size=(REPEATS, size))]:
            ranker = Ranker([SimpleNamespace(by_run={}, suspects=())], np.eye(4)[None])
            ranker.add([np.stack([drawn, drawn], axis=-1)])
            standings = zip(ranker.standings("abcd", [False] * 4), ranks, strict=True)
            covered += [each.best_rank <= rank <= each.worst_rank for each, rank in standings]
        rates.append(np.mean(covered))
    return all(met) & _covered("  their ranges of ranks", rates, sizes)


def starts() -> bool:
    """The same by number of positions, each of them a view that is played 20 times."""
    games = Games.dealt(2000, seed=0)
    for _ in range(12):
        games.step(games.menu()[:, 0])
    views = [game.view() for game in games]
    result = evaluate("counter", deals=20 * len(views), starts=views, **QUIET)
    pool = result.scores.reshape(20, -1).T
    rng, rates = np.random.default_rng(0), []
    for size in (sizes := (2, 4, 30)):
        estimates = map(clustered, pool[rng.integers(len(pool), size=(SAMPLES, size))].tolist())
        rates.append(np.mean([abs(mean - pool.mean()) <= ci95 for mean, ci95 in estimates]))
    return _covered("counter, from the middle of a deal", rates, sizes)


def groups() -> bool:
    """The same by number of runs, over 200 deals. A run is counter with some random cards."""
    rng, is_met = np.random.default_rng(0), True

    def method(spread: float) -> np.ndarray:
        runs = Group(f"counter:epsilon={share}" for share in rng.normal(0.3, spread, 60))
        return np.array([run.adjusted for run in evaluate(runs, deals=3000, **QUIET).runs])

    def covers(pools: list[np.ndarray], size: int) -> bool:
        deals = rng.integers(pools[0].shape[1], size=200)
        drawn = [pool[rng.integers(len(pool), size=size)][:, deals] for pool in pools]
        by_deal = sum(each.mean(axis=0) for each in drawn)
        over_deals = score_width(by_deal.var(ddof=1), len(deals))
        width = runs_width([each.mean(axis=1) for each in drawn], over_deals)
        return abs(by_deal.mean() - sum(pool.mean() for pool in pools)) <= width

    varied, steady = method(0.08), method(0.01)
    for what, pools in (
        ("runs that differ more than the deals do", [varied]),
        ("runs that differ less", [steady]),
        ("the one group less the other", [varied, -steady]),
    ):
        rates = [np.mean([covers(pools, n) for _ in range(SAMPLES)]) for n in (2, 3, 5, 10)]
        is_met &= _covered(what, rates, (2, 3, 5, 10))
    return is_met


@compiled
def slip(view: Any, workspace: Any) -> int:
    return any_of(workspace, legal_cards(view)) if below(workspace, 20) == 0 else greediest(view)


@compiled
def slip_elsewhere(view: Any, workspace: Any) -> int:
    workspace.rng = branch(workspace.rng, 1)
    return slip(view, workspace)


class Careless(Greedy):
    """Plays a random card one time in twenty."""

    policy = staticmethod(slip)


class CarelessTwin(Greedy):
    """Exactly as strong, but slips at other moments. A bot against itself would differ by zero."""

    policy = staticmethod(slip_elsewhere)


def _ever_excludes_zero(differences: np.ndarray, width: Callable[[float, int], float]) -> bool:
    counts = np.arange(ROUND, len(differences) + 1, ROUND)
    means = differences.cumsum()[counts - 1] / counts
    variances = (np.square(differences).cumsum()[counts - 1] - counts * means**2) / (counts - 1)
    return any(abs(m) > width(v, n) for m, v, n in zip(means, variances, counts, strict=True))


def sequential() -> bool:
    """How often --until-clear names a winner between two equal bots."""
    errors, pool = 0, []
    for seed in range(REPEATS):
        result = compare(Careless, CarelessTwin, deals=2048, seed=seed, until_clear=True, **QUIET)
        errors += result.better is not None
        pool.append(result.a[0].adjusted - result.b[0].adjusted)
    rate = errors / REPEATS
    is_met = report("a budget of 2,048 deals, played", f"{rate:.1%}", "at most 5%", rate <= 0.05)

    # Playing the default budget so often would take hours, so it is drawn from those deals.
    differences, rng = np.concatenate(pool), np.random.default_rng(0)
    differences -= differences.mean()
    streams = (rng.choice(differences, 100_000) for _ in range(REPEATS))
    wrong = [[_ever_excludes_zero(s, w) for w in (anytime_width, fixed_width)] for s in streams]
    rate, naive = np.mean(wrong, axis=0)
    is_met &= report("a budget of 100,000, resampled", f"{rate:.1%}", "at most 5%", rate <= 0.05)
    report("the same, stopping on the fixed interval instead", f"{naive:.1%}")
    return is_met


class Thrifty:
    """A plain Python bot: takes the most points, or lays down the card worth least."""

    def act(self, view: View) -> Card:
        return max(view.legal_actions, key=lambda card: (view.gain(card), -view.worth(card)))


def variate() -> bool:
    """The control variate against three greedy: what it removes, and what that is worth."""
    is_met = True
    for agent, deals in (("counter", 100_000), ("pimc:worlds=32", 4000)):
        result = evaluate(agent, deals=deals, **QUIET)
        gain = (result.raw_ci95 / result.ci95) ** 2
        widths = f"{result.raw_ci95:.3f} to {result.ci95:.3f}"
        report(f"{agent}, {deals:,} deals: ci95", widths)
        is_met &= report("  variance divided by", f"{gain:.2f}", "above 1", gain > 1)
        change = result.adjusted - result.scores.mean(axis=1)
        width = fixed_width(change.var(ddof=1), deals)
        # Several are tested, so each gets three standard errors and not the interval's two.
        is_zero = abs(change.mean()) <= 3 * change.std(ddof=1) / math.sqrt(deals)
        figure = f"{change.mean():+.3f} ± {width:.3f}"
        is_met &= report("  change in the mean", figure, "zero within 3 errors", is_zero)
    return is_met


class Usage(NamedTuple):
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
output = subprocess.check_output([sys.executable, *sys.argv[1:]], text=True)
seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
size = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps([output, seconds, used.ru_utime + used.ru_stime, size / 1e6]))
"""


def _run(*arguments: str) -> Usage:
    """What a fresh Python takes to run these arguments."""
    return Usage(*json.loads(subprocess.check_output([sys.executable, "-c", _METER, *arguments])))


def _redpoint(line: str) -> Usage:
    return _run("-m", "redpoint_training", *line.split(), "--json", "--quiet")


def speed() -> bool:
    """With a warm compile cache."""
    pilot = json.loads(_redpoint("eval counter --deals 5000 --seed 1").output)
    deals = 1000 * math.ceil(1.05 * 5 * (pilot["ci95"] / 0.05) ** 2)
    output, seconds, cpu, _ = _redpoint(f"eval counter --deals {deals}")
    ci95 = json.loads(output)["ci95"]
    what = f"redpoint eval counter --deals {deals}, to ±{ci95:.3f}"
    figure = f"{seconds:.1f} s ({cpu:.1f} s CPU)"
    is_met = report(what, figure, "±0.05 in 5 s", ci95 <= 0.05 and seconds <= 5)

    evaluate(Thrifty, deals=1)
    began, cpu = time.perf_counter(), time.process_time()
    games = evaluate(Thrifty, deals=2000, workers=1, **QUIET).games
    rate = games / (time.perf_counter() - began)
    figure = f"{rate:,.0f} ({games / (time.process_time() - cpu):,.0f} by CPU)"
    what = "a plain Python bot on one core, games a second"
    return is_met & report(what, figure, "2,000", rate >= 2000)


def memory() -> bool:
    """The peak of the whole process, at some deals and at ten times as many."""
    call = "from redpoint_training import evaluate; evaluate('counter', deals={}, progress=False)"
    runs: list[tuple[str, int, Callable[[int], Usage]]] = [
        ("eval counter", 20_000, lambda n: _redpoint(f"eval counter --deals {n}")),
        ("evaluate(), which keeps the scores", 20_000, lambda n: _run("-c", call.format(n))),
        ("tournament of two", 5000, lambda n: _redpoint(f"tournament greedy counter --deals {n}")),
    ]
    is_met = True
    for name, deals, run in runs:
        run(1)  # Compiling takes more memory than playing.
        few, many = run(deals).megabytes, run(10 * deals).megabytes
        what, figure = f"{name}, from {deals:,} deals", f"{few:.0f} to {many:.0f} MB"
        is_met &= report(what, figure, "within 10%", many <= 1.1 * few)
    return is_met


def main() -> int:
    checks = coverage, starts, groups, sequential, variate, speed, memory
    parts = {part.__name__: part for part in checks}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)} (default: all)")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part {unknown.pop()}; known: {', '.join(parts)}")
    is_met = True
    for name in chosen:
        print(f"{name}: {parts[name].__doc__}", flush=True)
        is_met &= parts[name]()
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
