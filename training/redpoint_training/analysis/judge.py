"""The one judge of moves, behind hints, `analyze`, `review` and the replay."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from redpoint_agents.kernels.guided import NETWORK_ERROR
from redpoint_env import AgentLike, Card, View
from redpoint_env.core.rules.cards import MAX_PLAYERS
from redpoint_env.core.rules.generator import branch
from redpoint_env.core.rules.state import DEAL
from redpoint_env.game.games import Games
from redpoint_env.seats.driver import Driver
from redpoint_env.util.checks import whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_env.util.text import printable
from redpoint_env.util.threads import available_cores, in_slices
from redpoint_training.analysis.kernels import try_cards
from redpoint_training.arena.entrants import Entrant, enter, marked
from redpoint_training.arena.supervision import supervised
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, Moments

WORLDS = 400
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
_BLOCK = 256
_CONTENDING = 3.0  # A card this many points behind the network's favourite is not rolled out.
_MODEL_ERROR = 0.5  # The variance that no number of rollouts removes, in points squared.
_OWN, _GREEDY, _THINKER = range(3)


class Judge:
    """Values a seat's cards by playing them out in worlds that agree with its view.

    By default the worlds are weighted by what the opponents passed up. `expert`'s network plays
    for the seat, and `greedy` for each other player until their moves rule that out; then
    `counter` does. With a `rollout` agent, the worlds are even and that agent plays for everyone.
    A position whose history is made up is judged with `reads` off.
    """

    name = "expert"
    remembers = False

    def __init__(
        self,
        rollout: AgentLike | None = None,
        worlds: int = WORLDS,
        seed: int = 0,
        reads: bool = True,
    ) -> None:
        self.worlds = whole_number("worlds", worlds, FEWEST_WORLDS, 10**9)
        self.seed, self._is_own = whole_number("seed", seed), rollout is None
        self._reads = reads and self._is_own
        own = ("expert:worlds=0", "greedy" if reads else "counter", "counter")
        self._players = [enter(each) for each in (own if rollout is None else [rollout])]
        self.rollout = marked(self._players[_OWN].name, self._players[_OWN].cheats)
        self._threads = available_cores() if self._players[_OWN].is_compiled else 1

    @property
    def method(self) -> str:
        """Who judged, in a line."""
        if not self._is_own:
            return f"Judged by {printable(self.rollout)}, which plays on for every seat."
        others = "the others are read from their moves" if self._reads else "counter for the others"
        return f"Judged by expert: its network plays on for the seat, and {others}."

    def values(self, view: View) -> dict[Card, float]:
        """How far each legal card is behind the best. A position always gets the same answer."""
        cards = view.legal_actions
        if len(cards) < 2:
            return dict.fromkeys(cards, 0.0)
        if self._is_own:
            values = self._second_opinion(view)
        else:
            scores = self.roll_out(view, cards, self.worlds, self._key(view, "choice"))[0]
            values = dict(zip(cards, scores.means.tolist(), strict=True))
        best = max(values.values())
        return {card: value - best for card, value in values.items()}

    def act(self, view: View) -> Card:
        values = self.values(view)
        return max(values, key=values.__getitem__)

    def price(self, view: View, better: Card, played: Card, effort: int = 1) -> Estimate:
        """What a card costs, on other worlds than those that chose the better one."""
        worlds, key = effort * self.worlds, self._key(view, f"price {effort}")
        return self.roll_out(view, (better, played), worlds, key)[1].estimate((0, 1))

    def roll_out(
        self,
        view: View,
        cards: Sequence[Card],
        worlds: int,
        key: np.uint64,
        progress: bool | None = False,
    ) -> tuple[Moments, Moments]:
        """The seat's final score after each card, and the difference between each two cards."""
        scores, differences = Moments(), Moments()
        with progress_bar("analysing", worlds, progress, unit=" worlds") as bar:
            for first in range(0, worlds, _BLOCK):
                block = self._scores(view, cards, first, min(_BLOCK, worlds - first), key)
                scores.add(block)
                differences.add(block[:, :, None] - block[:, None, :])
                bar.update(len(block))
        return scores, differences

    def _key(self, view: View, purpose: str) -> np.uint64:
        return stream_key(self.seed, f"{purpose} {hash(view)}")

    def _second_opinion(self, view: View) -> dict[Card, float]:
        """The network's values, and for close cards rollouts too, each weighted by precision."""
        network: Any = self._players[_OWN].agent
        values = network.values(view)
        twins: dict[object, list[Card]] = {}  # Cards of one rank and worth are as good.
        for card in sorted(values, key=values.__getitem__, reverse=True):
            twins.setdefault((card.rank, view.worth(card), card == view.pending), []).append(card)
        best = max(values.values())
        close = [each[0] for each in twins.values() if values[each[0]] > best - _CONTENDING]
        if len(close) > 1:
            leads = self.roll_out(view, close, self.worlds, self._key(view, "choice"))[1]
            noise = leads.variances[:, 0] / self.worlds + _MODEL_ERROR
            trust = NETWORK_ERROR / (NETWORK_ERROR + noise)
            for card, lead, weight in zip(close, leads.means[:, 0], trust, strict=True):
                values[card] += float(weight * (best + lead - values[card]))
        for first, *others in twins.values():
            values.update(dict.fromkeys(others, values[first]))
        return values

    def _scores(
        self, view: View, cards: Sequence[Card], first: int, worlds: int, key: np.uint64
    ) -> np.ndarray:
        rows, numbers = worlds * len(cards), np.array(cards, np.int64)
        deals, dice = np.empty(rows, DEAL), np.empty(rows, np.uint64)
        thinkers = try_cards(view.raw, numbers, key, first, self._reads, deals, dice)
        lineups = np.full((rows, MAX_PLAYERS), _OWN, np.int8)
        for seat in set(range(MAX_PLAYERS)) - {view.seat} if self._is_own else ():
            lineups[:, seat] = _THINKER if thinkers >> seat & 1 else _GREEDY
        agents = [player.player.fresh() for player in self._players]
        with supervised(int(branch(key, -1 - first)), agents):
            in_slices(
                Driver(Games.of(view.rules, deals), lineups, dice, agents).run, rows, self._threads
            )
        return Games.of(view.rules, deals).scores[:, view.seat].reshape(worlds, len(cards))


def adviser_for(agent: AgentLike | None) -> Entrant:
    """Who gives hints and values: the judge, unless another is named."""
    return enter(Judge() if agent is None else agent)


def described(view: View, card: Card) -> str:
    """An action in words."""
    if view.pending is None:
        return f"play {card.symbol}"
    return f"lay down {card.symbol}" if card == view.pending else f"take {card.symbol}"
