"""Whether the chances that reading gives are true: the table in docs/bots.md.

Reading gives each unseen card a chance of being in each opponent's hand. Those chances are sorted
into bands. In each band, the cards should really be in those hands as often as was said.
"""

import argparse

import numpy as np
from measuring import FRESH_SEED, NETWORK, print_heading, print_row
from numpy.typing import NDArray

from redpoint_agents import make
from redpoint_env import Game, Games

# The arena's interval for values that come in clusters, such as the cards of one position.
from redpoint_training.results.statistics import clustered

UNTOLD = "untold"  # Each opponent is one of KINDS, and the mover is not told which.
KINDS = ("greedy", "counter", NETWORK, "counter:epsilon=0.1")
BANDS = 5
WORLDS = 1000
DECK_SIZE = 52
FIRST_SEED = FRESH_SEED * 10**6
LAST_TURN = 21  # Later, too little is hidden to be worth reading.


def position_against(opponent: str, rules: str, seed: int, rng: np.random.Generator) -> Game:
    """A game that this opponent has played in every seat, up to a random turn."""
    game = Game(rules, seed)
    players = game.rules.players
    names = rng.choice(KINDS, players).tolist() if opponent == UNTOLD else [opponent] * players
    bots = [make(name) for name in names]
    for bot in bots:
        bot.reset(rng)
    turn = rng.integers(players, LAST_TURN + 1)
    while game.turn < turn:
        game.step(bots[game.player].act(game.view()))
    return game


def chances_held(game: Game, opponent: str, seed: int) -> NDArray[np.float64]:
    """By seat and card, the chance that the seat holds the card, as the mover reads it."""
    if opponent == UNTOLD:
        return make("expert").beliefs(game.view())
    counts = np.zeros((game.rules.players, DECK_SIZE))
    for world in Games([game]).sample(seed, WORLDS, opponents=opponent):
        for seat, hand in enumerate(world.hands):
            counts[seat, list(hand)] += 1
    return counts / WORLDS


def errors_by_band(game: Game, chances: NDArray[np.float64]) -> list[list[float]]:
    """For each unseen card and opponent, the truth (100 or 0) minus the chance in per cent."""
    errors: list[list[float]] = [[] for _ in range(BANDS)]
    for seat, hand in enumerate(game.hands):
        if seat == game.player:
            continue
        for card in game.view().unseen:
            chance = chances[seat, card]
            truth = 1.0 if card in hand else 0.0
            band = min(int(BANDS * chance), BANDS - 1)
            errors[band].append(100 * (truth - chance))
    return errors


def print_calibration(opponent: str, rules: str, games: int, rng: np.random.Generator) -> None:
    """Print an opponent's row. Each game gives one position, so that they are independent."""
    errors_by_game = []
    for number in range(games):
        game = position_against(opponent, rules, FIRST_SEED + number, rng)
        errors_by_game.append(errors_by_band(game, chances_held(game, opponent, number)))
    cells = []
    for band in range(BANDS):
        clusters = [errors[band] for errors in errors_by_game if errors[band]]
        cards = sum(map(len, clusters))
        cells.append(f"{clustered(clusters):+.1f} ({cards:,} cards)" if clusters else "")
    print_row(f"`{opponent}`", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vs", nargs="+", default=["greedy", "counter", NETWORK, UNTOLD])
    parser.add_argument("--rules", default="players=2")
    parser.add_argument("--games", type=int, default=500, help="for each row")
    options = parser.parse_args()
    width = 100 // BANDS
    print_heading("opponent", *(f"{low} to {low + width}%" for low in range(0, 100, width)))
    rng = np.random.default_rng(FRESH_SEED)
    for opponent in options.vs:
        print_calibration(opponent, options.rules, options.games, rng)


if __name__ == "__main__":
    main()
