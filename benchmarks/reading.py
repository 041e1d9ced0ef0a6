"""Reading opponents on real games: the figures in docs/bots.md and docs/exploiting.md."""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from redpoint_agents import make
from redpoint_env import Game, Games, View
from redpoint_env.game.chance import branch
from redpoint_env.records import Record, read_records
from redpoint_env.seats.players import as_player
from redpoint_env.util.seeding import draw_key
from redpoint_training import evaluate, exploit
from redpoint_training.arena import Evaluation
from redpoint_training.learning.responder import Responder
from redpoint_training.parallel.workers import Workers
from redpoint_training.results.reports import duration
from redpoint_training.results.statistics import Estimate, clustered, estimate_of

FRESH_SEED = 2026  # No setting was chosen on these deals.
NETWORK = "expert:worlds=0"
USUAL = ("greedy", "counter", NETWORK, "counter:epsilon=0.1")
BANDS = 5
HAND_WORLDS = 1000


def shares_held(game: Game, seed: int, told: str | None) -> np.ndarray:
    """By seat and card, the chance that the mover gives: untold, or told who the opponents are."""
    if told is None:
        return make("expert").beliefs(game.view())
    hands = Games([game]).sample(seed, HAND_WORLDS, opponents=told).raw["hands"]
    return (hands[:, :, None] >> np.arange(52) & 1).mean(axis=0)


def calibration(args: argparse.Namespace) -> None:
    """In each band of chances: how much more often the cards were there, and how many they were.

    Each game gives one position, so that the intervals are over independent ones.
    """
    rng = np.random.default_rng(FRESH_SEED)
    for vs in args.vs or [*USUAL[:3], "untold"]:
        errors: list[list[list[float]]] = [[] for _ in range(BANDS)]
        for number in range(args.deals):
            game = Game(args.rules, FRESH_SEED * 10**6 + number)
            names = rng.choice(USUAL, game.rules.players) if vs == "untold" else [vs] * 4
            bots = [make(str(name)) for name in names]
            for bot in bots:
                bot.reset(rng)
            turn = rng.integers(game.rules.players, 22)
            while game.turn < turn:
                game.step(bots[game.player].act(game.view()))
            chances = shares_held(game, number, vs if vs in USUAL else None)
            in_game: list[list[float]] = [[] for _ in range(BANDS)]
            for seat, hand in enumerate(game.hands):
                for card in game.view().unseen if seat != game.player else ():
                    band = min(int(BANDS * chances[seat, card]), BANDS - 1)
                    in_game[band].append(100 * ((card in hand) - chances[seat, card]))
            for band, found in enumerate(in_game):
                errors[band] += [found] if found else []
        cells = (f"{clustered(band):+.1f} ({sum(map(len, band))})" for band in errors if band)
        print(f"| `{args.rules}` | `{vs}` | {' | '.join(cells)} |", flush=True)


def priced(records: list[Record], name: str, usual: str, vs: str, workers: int | None) -> Estimate:
    """What a player gains a game over a usual agent, by the price of each departure from it."""
    responder = Responder(as_player(vs), records[0].rules)
    agent = make(usual)

    def gain_in(number: int) -> float:
        gain = 0.0
        for move, (game, card) in enumerate(records[number].positions()):
            other = agent.act(game.view())
            if records[number].players[game.player] == name and card != other:
                key = branch(branch(FRESH_SEED, number), move)
                gain += responder.price(game, card, other, key, as_player(agent)).mean
        return gain

    with Workers(workers) as pool:
        gains = list(pool.map(gain_in, range(len(records))))
    return clustered(np.reshape(gains, (-1, records[0].rules.players)).tolist())


def play_and_price(args: argparse.Namespace, player: Any, usual: str, vs: str) -> Evaluation:
    """Print a player's score in the arena, and its priced gain in those very games."""
    options = {"rules": args.rules, "workers": args.workers, "progress": False}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        result = evaluate(player, vs, args.deals, args.seed, record=path, **options)
        print(f"{args.rules}, {args.deals} deals against {vs}:")
        print(f"  {result.agent} scores {estimate_of(result)} in the arena", flush=True)
        if not as_player(vs).searches:
            gain = priced(list(read_records(path)), result.agent, usual, vs, args.workers)
            print(f"  priced, it is {gain} ahead of {usual}", flush=True)
    return result


def strength(args: argparse.Namespace) -> None:
    """What `reader` takes from each opponent, and how much more that is than `expert` takes."""
    for vs in args.vs or [NETWORK, "counter", "greedy", "pimc", "counter:epsilon=0.1"]:
        reader = play_and_price(args, "reader", NETWORK, vs)
        expert = evaluate("expert", vs, args.deals, args.seed, rules=args.rules, progress=False)
        ahead = clustered((reader.adjusted - expert.adjusted)[:, None].tolist())
        print(f"  in the arena, it is {ahead} ahead of expert", flush=True)


def timing(args: argparse.Namespace) -> None:
    """The processor time of `reader`'s moves against the network, forced ones aside."""
    reader = make("reader")
    network = make(NETWORK)
    seconds = []
    for number in range(-1, args.deals):  # The first game loads the code.
        game = Game(args.rules, args.seed + number)
        while not game.is_over:
            began = time.process_time()
            card = (network if game.player else reader).act(game.view())
            if number >= 0 and not game.player and len(game.legal_actions()) > 1:
                seconds.append(time.process_time() - began)
            game.step(card)
    print(f"{duration(np.mean(seconds))} on average, and {duration(max(seconds))} at most")


class Response:
    """The response of `exploit`, as an agent that the arena can score."""

    name = "response"
    remembers = False
    draws = False

    def __init__(self, agent: str) -> None:
        self.agent = agent

    def reset(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def act(self, view: View) -> int:
        agent = make(self.agent)
        responder = Responder(as_player(agent), view.rules)
        key = draw_key(self.rng, "bots")
        return responder.choose(view, agent.act(view), agent.values(view), key).card


def real_play(args: argparse.Namespace) -> None:
    """The response of `exploit` in the arena: its real score should be what pricing says."""
    for vs in args.vs or ["counter"]:
        play_and_price(args, Response(vs), vs, vs)


def giveaways(args: argparse.Namespace) -> None:
    """What each quick bot gives away, and the processor time that it took to find."""
    for agent in args.vs or ["random", "greedy", "counter", NETWORK]:
        began = time.process_time()
        options = {"rules": args.rules, "workers": args.workers, "progress": False}
        result = exploit(agent, deals=args.deals, seed=args.seed, **options)
        gain = Estimate(result.gain, result.ci95)
        seconds = time.process_time() - began
        print(
            f"| `{args.rules}` | `{agent}` | {args.deals} | {gain} | {seconds:.0f} s |", flush=True
        )


def main() -> None:
    every = calibration, strength, timing, real_play, giveaways
    checks = {check.__name__: check for check in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--rules", default="players=2")
    parser.add_argument("--vs", nargs="+", metavar="AGENT", help="the agents that are read")
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("--seed", type=int, default=FRESH_SEED)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    checks[args.check](args)


if __name__ == "__main__":
    main()
