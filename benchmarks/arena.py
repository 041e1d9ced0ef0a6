"""Checks the arena's statistics on real deals, and its speed and memory.

    python benchmarks/arena.py [coverage] [sequential] [variate] [speed] [memory]

The exit status is 1 if a target is missed.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from redpoint_env import Card, View
from redpoint_env.compiler import compiled
from redpoint_env.core.greed import greediest
from redpoint_env.core.rules.generator import any_of, below, branch
from redpoint_env.core.rules.turn import legal_cards
from redpoint_env.seats.baselines import Greedy
from redpoint_training import compare, evaluate
from redpoint_training.arena.match import ROUND
from redpoint_training.results.statistics import anytime_width, fixed_width

REPEATS = 1000
QUIET: dict[str, Any] = {"progress": False}


def report(what: str, figure: str, target: str = "", is_met: bool = True) -> bool:
    verdict = f"{target}: {'met' if is_met else 'MISSED'}" if target else ""
    print(f"  {what:<58} {figure:>20}  {verdict}".rstrip(), flush=True)
    return is_met


def coverage() -> bool:
    """How often the 95% interval of 200 deals holds the long-run mean."""
    truth = evaluate("counter", deals=200_000, stream="long run", keep_scores=False, **QUIET)
    report("counter against greedy, 200,000 other deals", f"{truth.mean:+.3f} ± {truth.ci95:.3f}")
    runs = [evaluate("counter", deals=200, seed=n, workers=1, **QUIET) for n in range(REPEATS)]
    rates = {
        "with": np.mean([abs(run.mean - truth.mean) <= run.ci95 for run in runs]),
        "without": np.mean([abs(run.raw_mean - truth.mean) <= run.raw_ci95 for run in runs]),
    }
    met = [
        report(f"covered, {how} the control variate", f"{r:.1%}", "93% to 97%", 0.93 <= r <= 0.97)
        for how, r in rates.items()
    ]
    return all(met)


@compiled
def slip(view: Any, mind: Any) -> int:
    return any_of(mind, legal_cards(view)) if below(mind, 20) == 0 else greediest(view)


@compiled
def slip_elsewhere(view: Any, mind: Any) -> int:
    mind.rng = branch(mind.rng, 1)
    return slip(view, mind)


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
    parts = {part.__name__: part for part in (coverage, sequential, variate, speed, memory)}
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
