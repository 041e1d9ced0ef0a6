"""The time that each bot takes, and `expert` under other rules: figures in docs/leaderboard.md."""

import argparse
import math
import time

from measuring import FRESH_SEED, NETWORK, figure, print_heading, print_row

from redpoint_env import BatchEnv
from redpoint_training import evaluate

# For each bot, how many decisions to time. Each takes about a second or two in all.
TIMED_DECISIONS = {
    "oracle": 20_000,
    "expert": 3000,
    NETWORK: 60_000,
    "ismcts": 1500,
    "pimc": 1500,
    "counter": 600_000,
    "greedy": 600_000,
    "random": 600_000,
}
STEPS = 30  # About four deals in each row, so that every turn is met as often as in real play.

# For each set of rules, how many deals `expert` plays.
DEALS = {
    "default": 100_000,
    "players=3": 10_000,
    "players=2": 10_000,
    "capture=optional": 8000,
    "players=3,capture=optional": 2000,
    "players=2,capture=optional": 2000,
}


def seconds_a_decision(agent: str, decisions: int) -> float:
    """An agent's mean processor time for a decision against `greedy`, forced moves included."""
    rows = math.ceil(decisions / STEPS)
    batch = BatchEnv(rows, seed=FRESH_SEED, opponents="greedy", threads=1)
    batch.reset()
    batch.actions_of(agent)  # So that loading its code is not timed.
    seconds = 0.0
    for _ in range(STEPS):
        began = time.process_time()
        actions = batch.actions_of(agent)
        seconds += time.process_time() - began
        batch.step(actions)
    return seconds / (rows * STEPS)


def times(options: argparse.Namespace) -> None:
    print_heading("agent", "time a decision")
    for agent, decisions in TIMED_DECISIONS.items():
        seconds = seconds_a_decision(agent, math.ceil(options.share * decisions))
        print_row(f"`{agent}`", f"{seconds * 1e6:,.2f} µs")


def expert(options: argparse.Namespace) -> None:
    print_heading("rules", "deals", "network alone", "with search", "no-points bonus")
    for rules, all_deals in DEALS.items():
        deals = math.ceil(options.share * all_deals)
        arena = {"rules": rules, "workers": options.workers, "keep_scores": False}
        alone = evaluate(NETWORK, "greedy", deals, FRESH_SEED, **arena)
        searching = evaluate("expert", "greedy", deals, FRESH_SEED, **arena)
        bonus = f"{searching.no_points_rate:.1%}"
        print_row(f"`{rules}`", f"{deals:,}", figure(alone), figure(searching), bonus)


TABLES = {"times": times, "expert": expert}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--share", type=float, default=1, help="play only this share of the games")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    for name in options.only:
        TABLES[name](options)


if __name__ == "__main__":
    main()
