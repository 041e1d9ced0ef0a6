"""What an agent gives away to a response that reads its moves: `exploit`'s method "reading".

The response is in `responder.py`. Here it plays each deal from every seat, and the gains of its
departures from the agent's own play are added up.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from redpoint_env import Rules
from redpoint_env.game.chance import branch
from redpoint_env.position import format_position
from redpoint_env.seats.players import Player
from redpoint_env.seats.running import running
from redpoint_training.arena.deals import EVALUATION, Deals
from redpoint_training.learning.responder import Departure, FoundDeparture, Responder
from redpoint_training.parallel.workers import Workers
from redpoint_training.results import reports
from redpoint_training.results.moves import move_in_words
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, Moments, score_width

READING = "reading"
_MOVES_SHOWN = 5
_FEWEST_DEALS = 2  # For an interval, however short the time.


@dataclass(frozen=True, repr=False)
class Giveaway(reports.Result):
    """What `exploit` returns when it reads an agent. Print it for a table.

    Attributes:
        agent: The agent's name.
        rules: The house rules.
        gain: The response's points a game against copies of the agent.
        ci95: The half-width of the gain's 95% interval, over deals.
        deals: How many deals it played, each from every seat.
        seed: Which deals.
        departures: How often in a game the response left the agent's own card.
        moves: The moves at which it expected to gain the most, each a `Departure`.
        method: "reading".

    >>> from redpoint_training import exploit
    >>> exploit("greedy", deals=2).gain > 0
    True
    """

    agent: str
    rules: Rules
    gain: float
    ci95: float
    deals: int
    seed: int
    departures: float
    moves: tuple[Departure, ...]
    method: str = READING

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {
            **reports.heading("giveaway", rules=self.rules, deals=self.deals, seed=self.seed),
            "agent": self.agent,
            "method": self.method,
            "gain": self.gain,
            "ci95": self.ci95 if math.isfinite(self.ci95) else None,
            "departures": self.departures,
            "moves": self._rows(),
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {
                "position": format_position(move.view),
                "usual": move.usual.name,
                "better": move.better.name,
                "gain": move.gain,
                "ci95": move.ci95,
                "known": [card.name for card in move.known],
            }
            for move in self.moves
        ]

    def __str__(self) -> str:
        gain = Estimate(self.gain, self.ci95)
        lines = [
            f"A response that reads {self.agent} gains {gain} points a game.",
            "That is a lower bound on exploitability: the response looks one move ahead, and then",
            "plays on as the agent does. From a weak agent, expert may take more.",
            f"{reports.counted(self.deals, 'deal')} from every seat, under the {self.rules} rules, "
            f"with seed {self.seed}; 95% intervals.",
            f"It leaves the agent's own card {self.departures:.1f} times a game.",
        ]
        if not self.moves:
            return "\n".join(lines)
        header = ("", "Turn", "The agent would", "The response", "Gain", "Read in other hands")
        rows: list[tuple[str, ...]] = [header]
        positions = []
        for place, move in enumerate(self.moves, 1):
            rows.append(_move_row(place, move))
            positions.append(f"{place}. {format_position(move.view)}")
        table = reports.table(rows, ">><<><")
        return "\n".join([*lines, "", table, "", "The positions, to analyze:", *positions])

    def __repr__(self) -> str:
        return f"<Giveaway of {self.agent}: {Estimate(self.gain, self.ci95)}>"


def _move_row(place: int, move: Departure) -> tuple[str, ...]:
    """A departure as a row of the printed table."""
    return (
        str(place),
        str(move.view.turn + 1),
        move_in_words(move.view, move.usual),
        move_in_words(move.view, move.better),
        f"{Estimate(move.gain, move.ci95):.2f}",
        " ".join(card.symbol for card in move.known),
    )


def measure_giveaway(
    agent: Player,
    rules: Rules,
    *,
    deals: int,
    minutes: float,
    seed: int,
    workers: int | None,
    ray: str | None,
    progress: bool | None,
) -> Giveaway:
    """Play the response in a seed's deals, until they are done or the time is up."""
    source = Deals.of(seed, EVALUATION)
    deadline = time.monotonic() + 60 * minutes
    known_total = deals if minutes == math.inf else None
    gains = Moments()  # A game's gain, with a row for each deal.
    departures = 0
    most_promising: list[FoundDeparture] = []
    with (
        Workers.for_players([agent], workers, ray) as pool,
        progress_bar("reading", known_total, progress, unit=" deals") as bar,
    ):
        for found in pool.map(partial(_play_deal, agent, rules, source), range(deals)):
            gain_a_game = sum(each.departure.gain for each in found) / rules.players
            gains.add(np.array([[gain_a_game]]))
            departures += len(found)
            most_promising = _most_promising([*most_promising, *found])
            bar.update()
            if time.monotonic() > deadline and gains.count >= _FEWEST_DEALS:
                break

    gain = gains.estimate(0, score_width)
    moves = [each.departure for each in most_promising]
    return Giveaway(
        agent=agent.label,
        rules=rules,
        gain=gain.mean,
        ci95=gain.ci95,
        deals=gains.count,
        seed=source.seed,
        departures=departures / (gains.count * rules.players),
        moves=tuple(sorted(moves, key=lambda move: -move.gain)),
    )


def _play_deal(agent: Player, rules: Rules, source: Deals, number: int) -> list[FoundDeparture]:
    """The departures in one deal, with the response in each seat in turn."""
    rng_key = branch(source.rng_key(READING), number)
    found = []
    with running([agent], int(rng_key)):
        responder = Responder(agent, rules)
        for seat in range(rules.players):
            game = source.games(rules, number, 1)[0]
            found += responder.play(game, seat, branch(rng_key, seat))
    return found


def _most_promising(found: Sequence[FoundDeparture]) -> list[FoundDeparture]:
    """The departures to show. Picking them by their gains would bias those, so their leads pick."""
    return sorted(found, key=lambda each: -each.lead)[:_MOVES_SHOWN]
