"""How strong `expert` is at each table, and what a response takes from it. See docs/bots.md."""

import argparse
from functools import partial

from redpoint_training import evaluate, exploit
from redpoint_training.results.reports import duration
from redpoint_training.results.statistics import estimate_of

FRESH_SEED = 2026  # No network or setting was chosen on these deals.
NETWORK = "expert:worlds=0"
DEALS = {
    "default": 100_000,
    "players=3": 10_000,
    "players=2": 10_000,
    "capture=optional": 10_000,
    "players=3,capture=optional": 5000,
    "players=2,capture=optional": 5000,
}


def print_row(rules: str, *cells: object) -> None:
    print(f"| `{rules}` | {' | '.join(map(str, cells))} |".replace(" -", " −"), flush=True)


def strength(rules: str, workers: int | None) -> None:
    options = {"rules": rules, "workers": workers, "keep_scores": False}
    score = partial(evaluate, deals=DEALS[rules], seed=FRESH_SEED, **options)
    searching = score("expert", "greedy")
    results = score(NETWORK, "greedy"), searching
    time = duration(searching.seconds_per_decision)
    print_row(rules, f"{DEALS[rules]:,}", *map(estimate_of, results), time)


def responses(rules: str, workers: int | None, minutes: float) -> None:
    respond = partial(exploit, NETWORK, minutes, seed=FRESH_SEED, rules=rules, workers=workers)
    gains = (respond(from_nothing=from_nothing) for from_nothing in (False, True))
    print_row(rules, *(f"{estimate_of(g.evaluation)} ({g.steps / 1e6:.1f} M)" for g in gains))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", nargs="+", choices=DEALS, default=list(DEALS), metavar="RULES")
    parser.add_argument("--exploit", type=float, metavar="MINUTES", help="train responses instead")
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    if args.exploit:
        print("| rules | from `expert` | from nothing |")
        for rules in args.rules:
            responses(rules, args.workers, args.exploit)
    else:
        print("| rules | deals | network | with search | time |")
        for rules in args.rules:
            strength(rules, args.workers)


if __name__ == "__main__":
    main()
