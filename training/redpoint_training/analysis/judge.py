"""The one judge of moves, behind hints, `analyze`, `review` and the replay."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from redpoint_agents.expert import usual_opponent_model
from redpoint_env import AgentLike, Card, View
from redpoint_env.seats.labels import marked
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.belief import Belief, Worlds, even_worlds
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE
from redpoint_env.seats.reading.search import play_cards, work_of_a_rollout
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_env.util.text import printable
from redpoint_env.util.threads import available_cores, in_slices
from redpoint_training.analysis.plans import NETWORK, may_earn_bonus, planned, players_after
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, Moments

WORLDS = 400
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
RARE_SWING = 200.0  # How far a bonus may move a score in a world, in points.
_BLOCK = 1024
# A card stays in the race while it may be ahead of the leader by more than a margin. Each round has
# so many times the worlds, that margin, and whether `counter` stands in for the slower network.
_ROUNDS = ((1, -1.0, True), (1, 1.0, False), (4, 1.0, False), (16, 0.0, False))
_WORK_A_WORLD = 1000  # A round that would take more has fewer worlds, so that hints are quick.
_ASKS_A_WORLD = 20  # The opponents share these.
_MOST_ASKS = 60_000


class Tally(Moments):
    """Results by world. Its intervals allow for the worlds' having their hands from one belief."""

    def __init__(self) -> None:
        super().__init__()
        self._shared: Any = 0.0

    def add_worlds(self, results: np.ndarray, worlds: Worlds, belief: Belief | None) -> None:
        self.add(results)
        shared = belief.shared_variance(worlds, results) if belief else np.zeros(results.shape[1:])
        self._shared = self._shared + len(results) * shared

    @property
    def variances(self) -> np.ndarray:
        """Those of independent worlds that would leave the means as unsure."""
        return np.asarray(super().variances + self._shared)

    def _scatter(self, column: Any) -> tuple[float, float]:
        return float(self.variances[column]), self.count


class Judge:
    """Values a seat's cards by playing them out in worlds that agree with its view.

    By default the worlds come from reading the opponents, and `plans` says who plays on. With a
    `rollout` agent, the worlds are even and that agent plays for everyone.
    """

    name = "expert"
    remembers = False
    draws = False

    def __init__(
        self, rollout: AgentLike | None = None, worlds: int = WORLDS, seed: int = 0
    ) -> None:
        self.worlds = whole_number("worlds", worlds, FEWEST_WORLDS, 10**9)
        self.seed = whole_number("seed", seed)
        self._named = named = None if rollout is None else as_player(rollout)
        self.rollout = marked(named.name, named.cheats) if named else NETWORK.name

    @property
    def method(self) -> str:
        """Who judged, in a line."""
        if self._named:
            return f"Judged by {printable(self.rollout)}, which plays on for every seat."
        how = "its network plays on for the seat, and the others are read from their moves"
        return f"Judged by expert: {how}."

    def values(self, view: View, purpose: str = "hint") -> dict[Card, float]:
        """How far each legal card is behind the best. Each purpose has worlds of its own.

        Every card is played out, and those that may be the best again in more worlds.
        """
        racing = list(view.legal_actions)  # The leader comes first.
        values = dict.fromkeys(racing, 0.0)
        belief = self._belief(view, purpose) if len(racing) > 1 else None
        for number, (effort, margin, is_quick) in enumerate(_ROUNDS[: 1 if self._named else None]):
            if len(racing) < 2:
                break
            affordable = _WORK_A_WORLD // (len(racing) * work_of_a_rollout(view))
            effort = max(min(effort, affordable), 1)
            scores, gaps = self._tally(
                view, belief, racing, f"{purpose} {number}", effort, is_quick
            )
            best = int(scores.means.argmax())
            leads = {card: gaps.estimate((place, best)) for place, card in enumerate(racing)}
            # The cards that have dropped out stay as far behind the last leader as they were.
            values = {card: value + leads[racing[0]].mean for card, value in values.items()}
            values |= {card: lead.mean for card, lead in leads.items()}
            leader = racing.pop(best)
            racing = [leader, *(c for c in racing if leads[c].mean + leads[c].ci95 > margin)]
        return values

    def act(self, view: View) -> Card:
        values = self.values(view)
        return max(values, key=values.__getitem__)

    def price(self, view: View, better: Card, played: Card, effort: int = 1) -> Estimate:
        """What a card costs, on other worlds than those that chose the better one."""
        gaps = self.roll_out(view, (better, played), "price", effort)[1]
        return widened(gaps.estimate((0, 1)), gaps.count, RARE_SWING)

    def roll_out(
        self,
        view: View,
        cards: Sequence[Card],
        purpose: str,
        effort: int = 1,
        progress: bool | None = False,
    ) -> tuple[Tally, Tally]:
        """The seat's final score after each card, and the difference between each two cards."""
        belief = self._belief(view, purpose)
        return self._tally(view, belief, cards, purpose, effort, progress=progress)

    def _belief(self, view: View, purpose: str) -> Belief | None:
        """What the seat should believe; or None, if the worlds are to be even."""
        if self._named:
            return None
        asks = min(_ASKS_A_WORLD * self.worlds, _MOST_ASKS) // (view.rules.players - 1)
        key = stream_key(self.seed, f"{purpose} {hash(view)} belief")
        return Belief(usual_opponent_model(view.rules), view, key, asks)

    def _tally(
        self,
        view: View,
        belief: Belief | None,
        cards: Sequence[Card],
        purpose: str,
        effort: int,
        is_quick: bool = False,
        progress: bool | None = False,
    ) -> tuple[Tally, Tally]:
        scores = Tally()
        gaps = Tally()
        size = effort * self.worlds
        with progress_bar("analysing", size, progress, unit=" worlds") as bar:
            for first in range(0, size, _BLOCK):
                name = f"{purpose} {hash(view)} {first}"
                key = stream_key(self.seed, name)
                count = min(_BLOCK, size - first)
                if belief is None:
                    worlds = even_worlds(view, key, count)
                else:
                    worlds = planned(view, belief.worlds(key, count))
                tables = [self._players(view, card, is_quick) for card in cards]
                block = _tried(worlds, cards, tables, stream_key(self.seed, f"{name} play")).T
                scores.add_worlds(block, worlds, belief)
                gaps.add_worlds(block[:, :, None] - block[:, None, :], worlds, belief)
                bar.update(len(block))
        return scores, gaps

    def _players(self, view: View, card: Card, is_quick: bool) -> list[Player]:
        if self._named:
            return [self._named.fresh(ROWS_AT_ONCE)]
        # Only the network finds some of the ways to the bonus.
        is_quick &= view.turn < view.rules.players or not may_earn_bonus(view, view.seat)
        return players_after(view, card, is_quick)


def _tried(
    worlds: Worlds, cards: Sequence[Card], tables: Sequence[list[Player]], key: np.uint64
) -> np.ndarray:
    """The mover's scores by card and world, with each card's own players. All have one luck."""
    scores = np.empty((len(cards), len(worlds.games)))

    def try_cards(start: int, stop: int) -> None:
        for place in range(start, stop):
            with running(tables[place], int(key)):
                scores[place] = play_cards(worlds, [cards[place]], tables[place], key)[0]

    players = (player for table in tables for player in table)
    in_slices(try_cards, len(cards), Workload(players).threads(available_cores()))
    return scores


def widened(estimate: Estimate, count: int, swing: float) -> Estimate:
    """The mean of `count` values, with room for one more that lies `swing` away.

    A few values often lack the rare large one, and then their own spread is too small.
    """
    return Estimate(estimate.mean, math.hypot(estimate.ci95, swing / count))


def adviser_for(agent: AgentLike | None) -> Player:
    """Who gives hints and values: the judge, unless another is named."""
    return as_player(Judge() if agent is None else agent)
