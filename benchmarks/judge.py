"""How good a hint is, and how long it takes: the table in docs/analysis.md.

A hint is the judge's quick answer. It is measured against `analyze`, which tries every card in
many more worlds.
"""

import argparse
import itertools
import time
from collections.abc import Iterator

import numpy as np
from measuring import FRESH_SEED, print_heading, print_row

from redpoint_agents import make
from redpoint_env import Game, View
from redpoint_training import analyze
from redpoint_training.analysis.judge import Judge  # Only the table gives hints in public.

RULES = ("default", "players=2", "capture=optional")
FIRST_SEED = 1000 * FRESH_SEED
LATE_TURN = 12


def choices_in_a_game(rules: str, seed: int) -> list[View]:
    """The positions with more than one legal card, in a game that `counter` plays in every seat."""
    counter = make("counter")
    game = Game(rules, seed)
    views = []
    while not game.is_over:
        view = game.view()
        if len(view.legal_actions) > 1:
            views.append(view)
        game.step(counter.act(view))
    return views


def may_go_for_no_points(view: View) -> bool:
    """Whether the deal is late and the mover has no points. Such positions are the hardest."""
    return view.turn >= LATE_TURN and view.points[view.seat] == 0


def positions(rules: str, only_hard: bool) -> Iterator[View]:
    """Positions without end. Each is from another game, so that they are independent."""
    rng = np.random.default_rng(FIRST_SEED)
    for seed in itertools.count(FIRST_SEED):
        views = choices_in_a_game(rules, seed)
        if only_hard:
            views = [view for view in views if may_go_for_no_points(view)]
        if views:
            yield views[rng.integers(len(views))]


def print_hints(rules: str, count: int, worlds: int) -> None:
    """Print the row for some positions, of which half are hard ones."""
    views = [
        *itertools.islice(positions(rules, only_hard=False), count // 2),
        *itertools.islice(positions(rules, only_hard=True), count // 2),
    ]
    points_behind = []
    seconds = []
    for view in views:
        began = time.process_time()
        hinted = Judge().act(view)
        seconds.append(time.process_time() - began)
        analysis = analyze(view, worlds=worlds, progress=False)
        gaps = {each.card: each.gap for each in analysis.cards}
        points_behind.append(gaps[hinted])
    print_row(
        f"`{rules}`",
        f"{np.mean(points_behind):.3f}",
        f"{max(points_behind):.2f}",
        f"{np.mean(seconds):.1f} s, and {max(seconds):.1f} s at most",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", nargs="+", default=RULES)
    parser.add_argument("--positions", type=int, default=20, help="under each set of rules")
    parser.add_argument("--worlds", type=int, default=10_000, help="for each analysis")
    options = parser.parse_args()
    Judge().act(Game(seed=0).view())  # So that loading the code is not timed.
    print_heading("rules", "points behind, on average", "at most", "processor time for a hint")
    for rules in options.rules:
        print_hints(rules, options.positions, options.worlds)


if __name__ == "__main__":
    main()
