"""What reading the opponents gains: figures in docs/leaderboard.md and docs/exploiting.md.

A gain is measured in two ways. The arena gives the real score, which is noisy. Pricing takes each
move where a player departed from a usual agent's card, and estimates by rollouts what that was
worth. The sum of a game's prices has the same mean as the real gain, and far less noise.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import FRESH_SEED, NETWORK, mean_of, print_heading, print_row

from redpoint_agents import make
from redpoint_env import AgentLike, Card, Game, View
from redpoint_env.records import Record, read_records
from redpoint_training import evaluate, exploit
from redpoint_training.arena import Estimate, Evaluation

# isort: split
# `exploit` gives only its total. To check its response and its pricing apart takes private parts.
from redpoint_env.game.chance import branch
from redpoint_env.seats.players import as_player
from redpoint_env.util.seeding import draw_key
from redpoint_training.learning.responder import Responder


class Response:
    """The response of `exploit` to an agent, as a bot that the arena can score."""

    name = "response"
    remembers = False
    draws = False

    def __init__(self, agent: str) -> None:
        self.agent = agent

    def reset(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def act(self, view: View) -> Card:
        agent = make(self.agent)
        responder = Responder(as_player(agent), view.rules)
        rng_key = draw_key(self.rng, "bots")
        return responder.choose(view, agent.act(view), agent.values(view), rng_key).card


def priced_gain(records: list[Record], name: str, usual: str, opponent: str) -> Estimate:
    """What the player of this name gained a game by not playing as the `usual` agent would."""
    rules = records[0].rules
    responder = Responder(as_player(opponent), rules)
    usual_agent = make(usual)
    usual_player = as_player(usual_agent)
    gains = np.zeros(len(records))
    for number, record in enumerate(records):
        for move, (game, card) in enumerate(record.positions()):
            usual_card = usual_agent.act(game.view())
            if record.players[game.player] == name and card != usual_card:
                rng_key = branch(branch(FRESH_SEED, number), move)
                gains[number] += responder.price(game, card, usual_card, rng_key, usual_player).mean
    # The games of one deal follow each other in the records, and only deals are independent.
    return mean_of(gains.reshape(-1, rules.players).mean(axis=1))


def play(
    agent: AgentLike, opponent: str, options: argparse.Namespace, record: Path | None = None
) -> Evaluation:
    """Score an agent in the arena, on the deals that the options name."""
    arena = {"rules": options.rules, "workers": options.workers, "progress": False}
    return evaluate(agent, opponent, options.deals, FRESH_SEED, record=record, **arena)


def play_and_price(
    agent: AgentLike, usual: str, opponent: str, options: argparse.Namespace
) -> Evaluation:
    """Print an agent's score in the arena, and its priced gain in those very games."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        result = play(agent, opponent, options, record=path)
        records = list(read_records(path))
    print(f"{options.rules}, {options.deals} deals against {opponent}:")
    print(f"  {result.agent} scores {Estimate(result.mean, result.ci95)} in the arena", flush=True)
    if not as_player(opponent).searches:  # Pricing reads the opponent, so it must be a quick one.
        gain = priced_gain(records, result.agent, usual, opponent)
        print(f"  priced, it is {gain} ahead of {usual}", flush=True)
    return result


def strength(options: argparse.Namespace) -> None:
    """What `reader` takes from each opponent, and how much more that is than `expert` takes."""
    for opponent in options.vs or [NETWORK, "counter", "greedy", "pimc", "counter:epsilon=0.1"]:
        reader = play_and_price("reader", NETWORK, opponent, options)
        expert = play("expert", opponent, options)
        lead = mean_of(reader.adjusted - expert.adjusted)
        print(f"  in the arena, it is {lead} ahead of expert", flush=True)


def timing(options: argparse.Namespace) -> None:
    """The processor time of `reader`'s moves against `expert`'s network, forced ones aside."""
    reader = make("reader")
    network = make(NETWORK)

    def time_a_game(seed: int) -> list[float]:
        game = Game(options.rules, seed)
        seconds = []
        while not game.is_over:
            view = game.view()
            agent = reader if view.seat == 0 else network
            began = time.process_time()
            card = agent.act(view)
            if agent is reader and len(view.legal_actions) > 1:
                seconds.append(time.process_time() - began)
            game.step(card)
        return seconds

    time_a_game(FRESH_SEED - 1)  # So that loading the code is not timed.
    seconds = np.concatenate([time_a_game(FRESH_SEED + deal) for deal in range(options.deals)])
    print(f"{1000 * seconds.mean():.0f} ms on average, and {1000 * seconds.max():.0f} ms at most")


def real_play(options: argparse.Namespace) -> None:
    """The response of `exploit` in the arena. Its real score should be what pricing says."""
    for agent in options.vs or ["counter"]:
        play_and_price(Response(agent), agent, agent, options)


def giveaways(options: argparse.Namespace) -> None:
    """What `exploit` takes from each quick bot, and the processor time that this takes."""
    settings = {"rules": options.rules, "workers": options.workers, "progress": False}
    print_heading("agent", "gives away", "processor time a deal")
    for agent in options.vs or ["random", "greedy", "counter", NETWORK]:
        began = time.process_time()
        result = exploit(agent, deals=options.deals, seed=FRESH_SEED, **settings)
        seconds = (time.process_time() - began) / options.deals
        print_row(f"`{agent}`", Estimate(result.gain, result.ci95), f"{seconds:.1f} s")


MEASURES = {measure.__name__: measure for measure in (strength, timing, real_play, giveaways)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("--rules", default="players=2")
    parser.add_argument("--vs", nargs="+", metavar="AGENT", help="the agents that are read")
    parser.add_argument("--deals", type=int, default=300)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    MEASURES[options.measure](options)


if __name__ == "__main__":
    main()
