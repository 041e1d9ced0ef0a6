"""Checks the judge on real games: the figures in docs/analysis.md."""

import argparse
import sys
import time
from collections.abc import Iterator
from itertools import count, islice

import numpy as np

from redpoint_agents import make
from redpoint_env import Game, View
from redpoint_env.records import Record
from redpoint_training import analyze, compare, review
from redpoint_training.analysis.costs import mean_loss
from redpoint_training.analysis.judge import FEWEST_WORLDS, Judge
from redpoint_training.results.statistics import estimate_of

FRESH_SEED = 2026_000  # The judge's settings were not chosen on the deals from this one on.
NETWORK = "expert:worlds=0"
FEW_DEALS = (2, 3, 5, 10, 30)


def games_of(agent: str, vs: str, rules: str = "default") -> Iterator[Record]:
    """One game of each deal, with the agent in seat 0, so that the games are independent."""
    own, others = make(agent), make(vs)
    for seed in count(FRESH_SEED):
        game = Game(rules, seed)
        while not game.is_over:
            game.step((others if game.player else own).act(game.view()))
        yield Record.from_game(game)


def positions(rules: str, is_pointless: bool) -> Iterator[View]:
    """A choice from each game: any, or one where the mover has no points after turn 12."""
    rng = np.random.default_rng(FRESH_SEED)
    for record in games_of("counter", "counter", rules):
        views = [game.view() for game, _ in record.positions() if len(game.legal_actions()) > 1]
        if is_pointless:
            views = [view for view in views if view.turn >= 12 and not view.points[view.seat]]
        if views:
            yield views[rng.integers(len(views))]


def hints(size: int) -> None:
    """How far the hinted card is behind the best, by an analysis of every card in 10,000 worlds."""
    print("| rules | positions | mean behind | most | within its interval | ms: mean, most |")
    Judge().values(Game(seed=0).view())  # So that loading the code is not timed.
    for rules in ("default", "players=2", "capture=optional"):
        behind, agree, seconds = [], [], []
        for view in (
            v for kind in (False, True) for v in islice(positions(rules, kind), size // 2)
        ):
            began = time.process_time()
            values = Judge().values(view)
            seconds.append(time.process_time() - began)
            analysis = analyze(view, progress=False)
            cards = {each.card: each for each in analysis.cards}
            hinted = cards[max(values, key=values.__getitem__)]
            behind.append(hinted.gap)
            if hinted.gap > 2:
                print(f"{hinted} in {analysis.position}", file=sys.stderr, flush=True)
            agree.append(hinted.gap <= hinted.gap_ci95 + 1e-9)
        figures = f"{np.mean(behind):.3f} | {max(behind):.2f} | {np.mean(agree):.1%}"
        times = f"{1000 * np.mean(seconds):.0f}, {1000 * max(seconds):.0f}"
        print(f"| `{rules}` | {len(behind)} | {figures} | {times} |", flush=True)


def losses(size: int) -> None:
    """A loss should be the arena's gap to `expert`, and its interval hold even for a few deals."""
    rng = np.random.default_rng(FRESH_SEED)
    for agent in ("greedy", "counter", NETWORK):
        records, began = list(islice(games_of(agent, agent), size // 10)), time.process_time()
        result = review(records, top=size, progress=False)
        seconds = (time.process_time() - began) / len(records)
        gap = estimate_of(compare("expert", agent, agent, 5000, FRESH_SEED, progress=False))
        print(f"{agent}: loses {result.loss:.2f}; the arena's gap is {gap:.2f}")
        print(f"  a game takes {seconds:.2f} s")
        moves = result.moves[:: -(-len(result.moves) // 20) or 1]
        prices = [Judge(seed=1).price(move.view, move.better, move.played, 25) for move in moves]
        agree = sum(
            abs(m.cost - p.mean) <= np.hypot(m.ci95, p.ci95)
            for m, p in zip(moves, prices, strict=True)
        )
        print(f"  {len(result.moves)} of {result.decisions} choices are listed;", end=" ")
        print(f"{agree} of {len(moves)} agree with 10,000 other worlds")
        pool = [split.loss for split in result.splits]
        for deals in FEW_DEALS:
            estimates = [mean_loss(each) for each in rng.choice(pool, (2000, deals, 1))]
            covered = np.mean([abs(each.mean - result.mean) <= each.ci95 for each in estimates])
            print(f"  intervals from {deals} deals cover {covered:.1%}", flush=True)


def intervals(size: int) -> None:
    """How often an analysis in the fewest worlds covers the values and gaps of a long one."""
    for is_pointless in (False, True):
        values, gaps = [], []
        for view in islice(positions("default", is_pointless), size // 20):
            truth = {each.card: each.value for each in analyze(view, progress=False).cards}
            for seed in range(1, 41):
                cards = analyze(view, worlds=FEWEST_WORLDS, seed=seed, progress=False).cards
                values += [abs(truth[c.card] - c.value) <= c.ci95 + 1e-9 for c in cards]
                errors = (
                    abs(truth[cards[0].card] - truth[c.card] - c.gap) - c.gap_ci95 for c in cards
                )
                gaps.append(max(errors) <= 1e-9)
        kind = "no points after turn 12" if is_pointless else "any position"
        print(f"{kind}: values are covered {np.mean(values):.1%}, all gaps {np.mean(gaps):.1%}")


def main() -> None:
    checks = {check.__name__: check for check in (hints, losses, intervals)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    about = "positions for hints; the others take a share (default: 1000)"
    parser.add_argument("--size", type=int, default=1000, help=about)
    args = parser.parse_args()
    for name in args.only:
        checks[name](args.size)


if __name__ == "__main__":
    main()
