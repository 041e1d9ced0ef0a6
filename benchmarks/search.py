"""A search on `Games` in plain NumPy, beside the compiled `pimc`: the figure in docs/speed.md."""

import argparse

import numpy as np
from measuring import FRESH_SEED, figure, processor_seconds

from redpoint_agents import make
from redpoint_env import Agent, Card, Games, View
from redpoint_training import compare

WORLDS = 512
PIMC = f"pimc:worlds={WORLDS}"


class NumpySearch:
    """Tries each card in the same worlds, with `greedy` playing on, as `pimc` does."""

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
        mean_scores = scores.reshape(len(cards), WORLDS).mean(axis=1)
        return cards[mean_scores.argmax()]


def choices_in(deals: int) -> list[View]:
    """Every position with more than one legal card, in some games that `greedy` plays."""
    games = Games.dealt(deals, seed=0)
    views = []
    while not games.is_over.all():
        views += [game.view() for game in games if len(game.legal_actions()) > 1]
        games.step(games.menu()[:, 0])
    return views


def seconds_to_choose(agent: Agent, views: list[View]) -> float:
    return processor_seconds(lambda: [agent.act(view) for view in views])


def time_over_pimcs(views: list[View], repeats: int) -> float:
    """The search's processor time over `pimc`'s. They take turns, and each one's best counts."""
    search = NumpySearch()
    search.reset(np.random.default_rng(0))
    pimc = make(PIMC)
    search_seconds = []
    pimc_seconds = []
    for _ in range(repeats):
        search_seconds.append(seconds_to_choose(search, views))
        pimc_seconds.append(seconds_to_choose(pimc, views))
    return min(search_seconds) / min(pimc_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--timed-deals", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=5, help="of the timing")
    parser.add_argument("--deals", type=int, default=200, help="to compare their strengths on")
    options = parser.parse_args()
    ratio = time_over_pimcs(choices_in(options.timed_deals), options.repeats)
    print(f"the search takes {ratio:.2f} times as long as pimc", flush=True)
    lead = compare(NumpySearch(), PIMC, deals=options.deals, seed=FRESH_SEED)
    print(f"it is {figure(lead)} points a game ahead of pimc, over {lead.deals:,} deals")


if __name__ == "__main__":
    main()
