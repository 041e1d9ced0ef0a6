"""Checks the judge and `expert`'s beliefs on real games: the figures in docs/analysis.md."""

import argparse
import tempfile
import time
import warnings
from itertools import islice
from pathlib import Path

import numpy as np

import redpoint_agents
from redpoint_env.records import Record, read_records
from redpoint_training import compare, evaluate, review
from redpoint_training.analysis.costs import MEASURING
from redpoint_training.analysis.judge import Judge
from redpoint_training.results.statistics import estimate_of

FRESH_SEED = 2026  # The judge's settings were not chosen on these deals.
SEATS = 4
CHANCES = (0.1, 0.2, 0.3, 0.4, 0.5)


def games_of(agent: str, vs: str, count: int) -> list[Record]:
    """Of each deal only the game with the agent in seat 0, so that the games are independent."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "games.jsonl")
        evaluate(agent, vs, count, FRESH_SEED, record=path, control_variate=False)
        return list(islice(read_records(path), 0, None, SEATS))


def losses() -> None:
    """A player's loss a game should be what the arena finds between it and `expert`."""
    for agent in ("greedy", "counter"):
        records = games_of(agent, "greedy", 400)
        began = time.process_time()
        loss = review(records, 0).loss
        seconds = (time.process_time() - began) / len(records)
        gap = estimate_of(compare("expert", agent, deals=5000, seed=FRESH_SEED + 1))
        print(f"{agent}: loses {loss:.2f}; the arena's gap is {gap:.2f}; {seconds:.2f} s a game")


def mistakes() -> None:
    games = games_of("random", "greedy", 50)
    listing = sum(bool(review(record, 0).moves) for record in games)
    print(f"random: {listing} of {len(games)} games list a mistake")
    for vs in ("greedy", "counter"):
        records = games_of("expert", vs, 200)
        result, judge = review(records, 0, top=1000), Judge()
        prices = [judge.price(m.view, m.better, m.played, 10 * MEASURING) for m in result.moves]
        standing = sum(price.mean > price.ci95 for price in prices)
        costs = ", ".join(f"{move.cost:.1f}" for move in result.moves)
        print(f"expert against {vs}: loses {result.loss:.2f}; of {result.decisions:,} choices,")
        print(f"  {len(prices)} are listed ({costs}); {standing} stand in ten times the worlds")


def beliefs() -> None:
    """Of the cards that are given about each chance, the share that is there."""
    expert = redpoint_agents.make("expert")
    print(f"| against | {' | '.join(f'{chance:.0%}' for chance in CHANCES)} |")
    for vs in ("greedy", "counter", "expert:worlds=0"):
        said, held = [], []
        for record in games_of("expert:worlds=0", vs, 1000):
            for game, _ in record.positions():
                if (view := game.view()).seat == 0 and view.pending is None:
                    chances = expert.beliefs(view)
                    for other in range(1, SEATS):
                        said.extend(chances[other, list(view.unseen)])
                        held.extend(card in game.hands[other] for card in view.unseen)
        shares = (np.mean(held, where=abs(np.array(said) - each) < 0.025) for each in CHANCES)
        print(f"| `{vs}` | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


def main() -> None:
    checks = {check.__name__: check for check in (losses, mistakes, beliefs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    for name in parser.parse_args().only:
        checks[name]()


if __name__ == "__main__":
    main()
