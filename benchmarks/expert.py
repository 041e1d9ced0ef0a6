"""How strong `expert` is at each table, and what better play would gain. See docs/bots.md."""

import argparse
import itertools
import time
from functools import partial

import numpy as np

from redpoint_env import BatchEnv, Games
from redpoint_training import evaluate, exploit
from redpoint_training.results.reports import duration
from redpoint_training.results.statistics import Estimate, estimate_of

WORLDS = 4096
FRESH_SEED = 2026  # No network or setting was chosen on these deals.
NETWORK = "expert:worlds=0"
DEALS = {
    "default": 100_000,
    "players=3": 10_000,
    "players=2": 10_000,
    "capture=optional": 8000,
    "players=3,capture=optional": 2000,
    "players=2,capture=optional": 2000,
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


def responses(rules: str, workers: int | None, minutes: float, agent: str) -> None:
    """By self-play's learner, which shares no teacher with `expert`."""
    options = {"seed": FRESH_SEED, "rules": rules, "workers": workers}
    gain = exploit(agent, minutes, method="self_play", **options)
    bonus = f"{gain.evaluation.no_points_rate:.1%}"
    print_row(rules, estimate_of(gain.evaluation), f"{gain.steps:,}", bonus)


def gain_by_rollouts(position: Games, card: int, seed: int) -> float:
    """What the best card in some worlds gains over the network's, in other worlds."""
    seat = position.player[0]
    lineup = [NETWORK if each == seat else "greedy" for each in range(position.rules.players)]

    def means(cards: list[int], seed: int, count: int) -> np.ndarray:
        tried = position.sample(seed, count, opponents="greedy")
        tried = tried[np.tile(np.arange(count), len(cards))]
        tried.step(np.repeat(cards, count))
        return tried.play_out(lineup, 0)[:, seat].reshape(len(cards), count).mean(axis=1)

    cards = position[0].legal_actions()
    best = cards[means(cards, 2 * seed, WORLDS).argmax()]
    return 0.0 if best == card else np.diff(means([card, best], 2 * seed + 1, 2 * WORLDS))[0]


def one_step(rules: str, minutes: float) -> None:
    """The gain of each of a game's choices, added up. Each turn of the seat gets the same time."""
    batch, met, cards = BatchEnv(4000, FRESH_SEED, rules=rules, opponents="greedy"), [], []
    batch.reset()
    is_first = np.ones(batch.num_envs, bool)
    while is_first.any():
        actions = batch.actions_of(NETWORK)
        is_choice = is_first & ((batch.menu() >= 0).sum(axis=1) > 1)
        met, cards = [*met, batch.games.raw[is_choice]], [*cards, actions[is_choice]]
        is_first &= ~batch.step(actions).terminated
    positions, cards = Games.of(batch.rules, np.concatenate(met)), np.concatenate(cards)
    turns, total, variance, count = positions.raw["turn"] // batch.rules.players, 0.0, 0.0, 0
    gain_by_rollouts(positions[[-1]], cards[-1], 0)  # So that compiling is not timed.
    for turn in range(batch.rules.hand_size):
        rows = np.random.default_rng(FRESH_SEED).permutation(np.flatnonzero(turns == turn))
        end = time.process_time() + 60 * minutes / batch.rules.hand_size
        in_time = itertools.takewhile(lambda _, end=end: time.process_time() < end, rows.tolist())
        gains = [gain_by_rollouts(positions[[row]], cards[row], row) for row in in_time]
        share, count = len(rows) / batch.num_envs, count + len(gains)
        total += share * np.mean(gains)
        variance += share**2 * np.var(gains, ddof=1) / len(gains)
    print_row(rules, Estimate(total, 1.96 * variance**0.5), count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", nargs="+", choices=DEALS, default=list(DEALS), metavar="RULES")
    parser.add_argument("--exploit", type=float, metavar="MINUTES", help="train responses instead")
    parser.add_argument("--agent", default=NETWORK, help="whom to respond to")
    about = "instead, find what one exact step of improvement on the network gains"
    parser.add_argument("--step", type=float, metavar="MINUTES", help=about)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    if args.step:
        print("| rules | gain a game | choices |")
        for rules in args.rules:
            one_step(rules, args.step)
    elif args.exploit:
        print("| rules | gain a game | decisions | with the bonus |")
        for rules in args.rules:
            responses(rules, args.workers, args.exploit, args.agent)
    else:
        print("| rules | deals | network | with search | time |")
        for rules in args.rules:
            strength(rules, args.workers)


if __name__ == "__main__":
    main()
