"""A search written on `Games` in plain NumPy, beside the compiled `pimc`. See docs/speed.md."""

import argparse
import time
from collections.abc import Callable

import numpy as np

from redpoint_agents import make
from redpoint_env import BatchEnv, Card, Games, View
from redpoint_training import compare

WORLDS = 512


class OnePly:
    """Tries each card in the same worlds, with `greedy` playing on."""

    remembers = False

    def reset(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def act(self, view: View) -> Card:
        cards = view.legal_actions
        if len(cards) == 1:
            return cards[0]
        worlds = Games([view.sample(0)]).sample(self.rng, WORLDS)
        tried = worlds[np.tile(np.arange(WORLDS), len(cards))]
        tried.step(np.repeat(cards, WORLDS))
        scores = tried.play_out("greedy", seed=0)[:, view.seat]
        return cards[scores.reshape(len(cards), WORLDS).mean(axis=1).argmax()]


def ratio(*works: Callable[[], object], turns: int = 7) -> float:
    """The first's processor time over the second's. They take turns, and the fastest counts."""

    def seconds(work: Callable[[], object]) -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    first, second = np.min([[seconds(work) for work in works] for _ in range(turns)], axis=0)
    return first / second


def search_time() -> float:
    games, views, bot, pimc = Games.dealt(10, seed=0), [], OnePly(), make(f"pimc:worlds={WORLDS}")
    while not games.is_over.all():
        views += [game.view() for game in games if len(game.legal_actions()) > 1]
        games.step(games.menu()[:, 0])
    bot.reset(np.random.default_rng(0))
    return ratio(*(lambda each=each: list(map(each.act, views)) for each in (bot, pimc)))


def step_time(rows: int = 16_384, steps: int = 20) -> float:
    batch, script = BatchEnv(rows, seed=0, threads=1), []
    step = batch.reset()
    for _ in range(steps):
        batch.step(actions := batch.random_actions())
        script.append(actions)

    def on_games() -> None:
        games = Games.dealt(rows, seed=0)
        for cards in script:
            games.step(cards)

    def on_batch() -> None:
        batch.reset(seed=0, out=step)
        for cards in script:
            batch.step(cards, out=step)

    return ratio(on_games, on_batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=2000, help="0 measures only the times")
    deals = parser.parse_args().deals
    print(f"Games.step takes {step_time():.2f} times as long as BatchEnv.step")
    print(f"the search takes {search_time():.2f} times as long as pimc")
    if deals:
        print(compare(OnePly(), f"pimc:worlds={WORLDS}", deals=deals))


if __name__ == "__main__":
    main()
