"""The one judge of moves, behind hints, `analyze`, `review` and the replay."""

import math
from collections.abc import Sequence

import numpy as np

from redpoint_env import AgentLike, Card, Games, View
from redpoint_env.seats.labels import marked
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_env.util.text import printable
from redpoint_env.util.threads import available_cores, in_slices
from redpoint_training.analysis.plans import COUNTER, NETWORK, lineup_after, may_earn_bonus
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, Moments

WORLDS = 400
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
RARE_SWING = 200.0  # How far a bonus may move a score in a world, in points.
_BLOCK = 1024
# A card stays in the race while it may be ahead of the leader by more than a margin. Each round has
# so many times the worlds, that margin, and whether `counter` stands in for the slower network.
_ROUNDS = ((1, -1.0, True), (1, 1.0, False), (4, 1.0, False), (16, 0.0, False))


class Judge:
    """Values a seat's cards by playing them out in worlds that agree with its view.

    By default the worlds follow `expert`'s beliefs, and `plans` says who plays on. With a `rollout`
    agent, the worlds are even and that agent plays for everyone.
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
        for number, (effort, margin, is_quick) in enumerate(_ROUNDS[: 1 if self._named else None]):
            if len(racing) < 2:
                break
            scores, gaps = self.roll_out(view, racing, f"{purpose} {number}", effort, is_quick)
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
        is_quick: bool = False,
        progress: bool | None = False,
    ) -> tuple[Moments, Moments]:
        """The seat's final score after each card, and the difference between each two cards."""
        scores, gaps, size = Moments(), Moments(), effort * self.worlds
        position, beliefs = Games([view.sample(0)]), None if self._named else NETWORK
        with progress_bar("analysing", size, progress, unit=" worlds") as bar:
            for first in range(0, size, _BLOCK):
                seed = int(stream_key(self.seed, f"{purpose} {hash(view)} {first}"))
                worlds = position.sample(seed, min(_BLOCK, size - first), beliefs)
                lineups = [self._lineup(view, card, is_quick) for card in cards]
                block = _tried(worlds, cards, lineups, seed)[:, :, view.seat].T
                scores.add(block)
                gaps.add(block[:, :, None] - block[:, None, :])
                bar.update(len(block))
        return scores, gaps

    def _lineup(self, view: View, card: Card, is_quick: bool) -> list[Player]:
        if self._named:
            return [self._named.fresh()]
        # Only the network finds some of the ways to the bonus.
        is_quick &= view.turn < view.rules.players or not may_earn_bonus(view, view.seat)
        return list(map(as_player, lineup_after(view, card, COUNTER if is_quick else NETWORK)))


def _tried(
    worlds: Games, cards: Sequence[Card], lineups: Sequence[list[Player]], seed: int
) -> np.ndarray:
    """The scores by card, world and seat. All the cards have the same luck."""
    scores = np.empty((len(cards), len(worlds), worlds.rules.players))
    players = [player for lineup in lineups for player in lineup]

    def try_cards(start: int, stop: int) -> None:
        for place in range(start, stop):
            after = worlds.copy()
            after.step(np.full(len(after), cards[place]))
            scores[place] = after.play_out(lineups[place], seed)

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


def described(view: View, card: Card) -> str:
    """An action in words."""
    if view.pending is None:
        return f"play {card.symbol}"
    return f"lay down {card.symbol}" if card == view.pending else f"take {card.symbol}"
