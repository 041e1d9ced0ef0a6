"""Check the arena's intervals on real games, and time a Python bot: the figures in docs/arena.md.

A 95% interval should hold the true value in 95% of runs. Each check takes the truth from one long
run. It then repeats a short run on other seeds, and counts the intervals that hold that truth.
"""

import argparse
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from measuring import FRESH_SEED, HasInterval, processor_seconds

from redpoint_env import Card, Games, View
from redpoint_training import Group, compare, evaluate, evaluate_table

QUIETLY = {"workers": 1, "progress": False}


class Effort(NamedTuple):
    """How much the checks play.

    Attributes:
        repeats: How many short runs a share is counted over.
        long_run: The deals of a run that gives the truth.
    """

    repeats: int
    long_run: int


def holds(result: HasInterval, truth: float) -> bool:
    """Whether a result's interval holds the true value."""
    return abs(result.mean - truth) <= result.ci95


def print_coverage(
    title: str, trial: Callable[[int, int], float], sizes: Sequence[int], effort: Effort
) -> None:
    """Print, for each size of run, the mean of `trial(size, seed)` over the repeats."""
    cells = []
    for size in sizes:
        share = np.mean([trial(size, seed) for seed in range(effort.repeats)])
        cells.append(f"{size}: {share:.1%}")
    print(f"  {title}: {', '.join(cells)}", flush=True)


def deals(effort: Effort) -> None:
    """How often an agent's interval holds its strength, by the number of deals."""
    agents = {
        "counter": "counter",
        # It ties with its opponents on most deals, so a short run shows too little variance.
        "greedy with one random card in 20": "greedy:epsilon=0.05",
        # Rare large losses skew its scores, and Student's interval needs to have met several.
        "counter, but random in one deal of 10": {"counter": 9, "random": 1},
    }

    def trial(agent: object, truth: float, size: int, seed: int) -> bool:
        return holds(evaluate(agent, deals=size, seed=seed, **QUIETLY), truth)

    for title, agent in agents.items():
        truth = evaluate(agent, deals=effort.long_run, seed=FRESH_SEED, **QUIETLY).mean
        print_coverage(title, partial(trial, agent, truth), (2, 5, 30, 200), effort)


def starts(effort: Effort) -> None:
    """The same from the middle of a deal, by the number of positions. Each is played 20 times."""
    plays = 20
    games = Games.dealt(effort.long_run // plays, seed=FRESH_SEED)
    for _ in range(12):
        games.step(games.menu()[:, 0])
    views = [game.view() for game in games]

    def score(positions: list[View], seed: int) -> HasInterval:
        size = plays * len(positions)
        return evaluate("counter", deals=size, seed=seed, starts=positions, **QUIETLY)

    truth = score(views, FRESH_SEED).mean

    def trial(size: int, seed: int) -> bool:
        drawn = np.random.default_rng(seed).integers(len(views), size=size)
        return holds(score([views[index] for index in drawn], seed), truth)

    print_coverage("counter", trial, (2, 4, 30), effort)


def groups(effort: Effort) -> None:
    """The same for a group over 200 deals, by its number of runs."""
    # A stand-in for a training method: each "run" is counter with its own share of random cards.
    epsilons = np.random.default_rng(FRESH_SEED).normal(0.3, 0.08, size=50)
    every_run = [f"counter:epsilon={epsilon}" for epsilon in epsilons]
    long_run = effort.long_run // 10
    truth = evaluate(Group(every_run), deals=long_run, seed=FRESH_SEED, **QUIETLY).mean

    def trial(size: int, seed: int) -> bool:
        runs = np.random.default_rng(seed).choice(every_run, size, replace=False).tolist()
        return holds(evaluate(Group(runs), deals=200, seed=seed, **QUIETLY), truth)

    print_coverage("counter with random cards", trial, (2, 3, 5), effort)


def ranks(effort: Effort) -> None:
    """How often an agent's range of ranks holds its true rank, by the number of deals."""
    agents = ["counter", "greedy", "greedy:epsilon=0.05", "random"]
    truth = evaluate_table(agents, effort.long_run, FRESH_SEED, **QUIETLY).standings

    def trial(size: int, seed: int) -> float:
        standings = evaluate_table(agents, size, seed, **QUIETLY).standings
        is_held = [
            found.best_rank <= true.rank <= found.worst_rank
            for found, true in zip(standings, truth, strict=True)
        ]
        return float(np.mean(is_held))

    print_coverage("a table of four agents", trial, (2, 30, 200), effort)


def until_clear(effort: Effort) -> None:
    """How often `until_clear` rightly names no winner between equals, by its budget of deals."""
    # The two mixes are equally strong, but in each deal they draw different bots.
    one = {"counter": 1, "greedy": 1}
    other = {"greedy": 1, "counter": 1}

    def trial(budget: int, seed: int) -> bool:
        result = compare(one, other, deals=budget, seed=seed, until_clear=True, **QUIETLY)
        return result.better is None

    print_coverage("two equal mixes", trial, (2048,), effort)


def control_variate(effort: Effort) -> None:
    """How much noise the control variate removes. It should leave the mean where it was."""
    result = evaluate("counter", deals=effort.long_run, seed=FRESH_SEED, **QUIETLY)
    print(f"  with it, counter scores {result.mean:+.3f} ± {result.ci95:.3f}")
    print(f"  without it, {result.raw_mean:+.3f} ± {result.raw_ci95:.3f}")
    print(f"  it divides the variance by {(result.raw_ci95 / result.ci95) ** 2:.2f}")


class PlainBot:
    """Takes the most points, or else lays down the card that is worth least."""

    def act(self, view: View) -> Card:
        return max(view.legal_actions, key=lambda card: (view.gain(card), -view.worth(card)))


def python_bot(effort: Effort) -> None:
    """How quickly the arena scores a plain Python bot on one core."""
    size = effort.long_run // 20
    games = evaluate(PlainBot, deals=size, **QUIETLY).games  # This also loads the compiled code.
    seconds = processor_seconds(lambda: evaluate(PlainBot, deals=size, **QUIETLY))
    print(f"  {games / seconds:,.0f} games a second of processor time")


CHECKS = {
    check.__name__: check
    for check in (deals, starts, groups, ranks, until_clear, control_variate, python_bot)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--repeats", type=int, default=400, help="short runs for each share")
    parser.add_argument("--long-run", type=int, default=100_000, help="deals that give the truth")
    options = parser.parse_args()
    for name in options.only:
        check = CHECKS[name]
        print(f"{name}: {check.__doc__}")
        check(Effort(options.repeats, options.long_run))


if __name__ == "__main__":
    main()
