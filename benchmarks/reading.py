"""Reading opponents on real games: the figures in docs/bots.md and docs/exploiting.md."""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from redpoint_agents import make
from redpoint_env import Game, Games, Rules, View
from redpoint_env.game.chance import branch
from redpoint_env.records import read_records
from redpoint_env.seats.players import as_player
from redpoint_env.util.seeding import draw_key
from redpoint_training import compare, evaluate, exploit
from redpoint_training.learning.responder import Responder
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


def strength(args: argparse.Namespace) -> None:
    """How far `reader` is ahead of `expert` against each opponent, on the same deals."""
    options = {"rules": args.rules, "workers": args.workers, "progress": False}
    for vs in args.vs or ["greedy", "pimc", "counter:epsilon=0.1"]:
        result = compare("reader", "expert", vs, args.deals, args.seed, **options)
        print(f"| `{args.rules}` | `{vs}` | {args.deals} | {estimate_of(result)} |", flush=True)


def priced(path: Path, name: str, vs: str, rules: Rules) -> Estimate:
    """The gain a game of a player's departures from the agent that it played against."""
    responder = Responder(as_player(vs), rules)
    agent = make(vs)
    by_deal: dict[object, list[float]] = {}
    for number, record in enumerate(read_records(path)):
        gain = 0.0
        for move, (game, card) in enumerate(record.positions()):
            if record.players[game.player] == name and card != agent.act(game.view()):
                key = branch(branch(FRESH_SEED, number), move)
                gain += responder.price(game, card, agent.act(game.view()), key).mean
        by_deal.setdefault(record.game().opening_table, []).append(gain)
    return clustered(list(by_deal.values()))


class Response:
    """The response of `exploit`, as an agent that the arena can score."""

    name = "response"
    remembers = False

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
    """The arena's score of `--player` against an agent, and the price of its departures."""
    for vs in args.vs or [NETWORK]:
        player = Response(vs) if args.player == "response" else args.player
        score = partial(evaluate, rules=args.rules, workers=args.workers, progress=False)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "games.jsonl")
            result = score(player, vs, args.deals, args.seed, record=path)
            print(f"{args.player} against {vs}: {estimate_of(result)} in the arena", flush=True)
            print(f"  priced: {priced(path, args.player, vs, result.rules)}", flush=True)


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
    checks = {check.__name__: check for check in (calibration, strength, real_play, giveaways)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--rules", default="players=2")
    parser.add_argument("--vs", nargs="+", metavar="AGENT", help="the agents that are read")
    parser.add_argument("--player", default="reader", choices=["reader", "response"])
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("--seed", type=int, default=FRESH_SEED)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    checks[args.check](args)


if __name__ == "__main__":
    main()
