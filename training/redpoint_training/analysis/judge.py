"""The one judge of moves, behind hints, `analyze`, `review` and the replay.

It values a card by Monte Carlo rollouts, from one seat's view alone:

1. It reads the opponents (`redpoint_env.seats.reading`), and draws worlds that explain their moves.
2. It plays each card in each of those worlds, and plays the deal out. `plans.py` says who plays on:
   as a rule `expert`'s network for the seat, and for each opponent the kind that it is there.
3. A card's value is its mean score. All cards meet the same worlds and the same random numbers
   (common random numbers), so the gap between two is far surer than either value.

`Judge.roll_out` does just that, for the cards that it is given. `Judge.values` must be quick enough
for a hint, so it works in stages. Each stage has new worlds, and drops the cards that cannot be the
best. The best of noisy values looks better than it is, so `Judge.price` measures what a move cost
in worlds that had no part in choosing the better card.

The worlds depend only on the seed, the view and a purpose, which is any text. So a question always
gets the same answer, and two purposes get independent ones.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redpoint_agents.expert import usual_opponent_model
from redpoint_env import AgentLike, Card, View
from redpoint_env.seats.labels import marked
from redpoint_env.seats.players import Player, as_player
from redpoint_env.seats.reading.belief import Belief, Worlds, even_worlds
from redpoint_env.seats.reading.kinds import ROWS_AT_ONCE
from redpoint_env.seats.reading.rollouts import play_cards, work_of_a_rollout
from redpoint_env.seats.running import running
from redpoint_env.seats.workload import Workload
from redpoint_env.util.checks import whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_env.util.text import printable
from redpoint_env.util.threads import available_cores, in_slices
from redpoint_training.analysis.plans import NETWORK, may_earn_bonus, players_after, with_plans
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, Moments

WORLDS = 400
FEWEST_WORLDS = 100  # A score has long tails, and a t interval needs about this many.
_MOST_WORLDS = 10**9
RARE_SWING = 200.0  # How far a bonus may move a score in a world, in points.
_CHUNK_WORLDS = 1024  # So many are played at once, which bounds the RAM that they take.

# A query asks one kind of opponent what it would have played with one hand.
_QUERIES_A_WORLD = 20  # The opponents share these.
_MOST_QUERIES = 60_000


class _Stage(NamedTuple):
    """One stage of `Judge.values`."""

    effort: int  # It has so many times the judge's number of worlds.
    margin: float  # A card stays in if it may be ahead of the best by more than this, in points.
    is_quick: bool  # Whether `counter` plays on in place of the slower network.


_STAGES = (
    _Stage(effort=1, margin=-1.0, is_quick=True),
    _Stage(effort=1, margin=1.0, is_quick=False),
    _Stage(effort=4, margin=1.0, is_quick=False),
    _Stage(effort=16, margin=0.0, is_quick=False),
)
# A stage's effort is cut to keep its work within this, for each of the judge's worlds.
_STAGE_WORK_A_WORLD = 1000


class Tally(Moments):
    """The mean and variance of results by world.

    Worlds from one belief share a few hands, so they are not independent. The variances, and so the
    intervals, allow for that.
    """

    def __init__(self) -> None:
        super().__init__()
        self._shared_variances: NDArray[np.float64] = np.zeros(())  # Each times its worlds.

    def add_worlds(
        self, results: NDArray[np.float64], worlds: Worlds, belief: Belief | None
    ) -> None:
        """Add a result for each of these worlds, which came from this belief or are even."""
        self.add(results)
        if belief is not None:
            shared = len(results) * belief.shared_variance(worlds, results)
            self._shared_variances = self._shared_variances + shared

    @property
    def variances(self) -> NDArray[np.float64]:
        """The variances that independent worlds would need, to leave the means as unsure."""
        return np.asarray(super().variances + self._shared_variances)

    def _scatter(self, column: int | tuple[int, ...]) -> tuple[float, float]:
        # The variance and the count that `Moments.estimate` makes its interval from.
        return float(self.variances[column]), self.count


class Rollouts(NamedTuple):
    """What came of playing some cards out. Cards are known by their places in the list."""

    scores: Tally  # By card, the seat's final score.
    gaps: Tally  # By two cards, the first one's score less the second's.


class Judge:
    """Values a seat's cards by playing them out in worlds that agree with its view.

    It is also an agent, which plays the card that it values most.

    Args:
        rollout: An agent to play on for every seat, in worlds that are drawn evenly. By default the
            worlds come from reading the opponents, and `plans.py` says who plays on.
        worlds: How many to try a card in, at an effort of 1.
        seed: Which worlds.
    """

    name = "expert"
    remembers = False
    draws = False

    def __init__(
        self, rollout: AgentLike | None = None, worlds: int = WORLDS, seed: int = 0
    ) -> None:
        self.worlds = whole_number("worlds", worlds, FEWEST_WORLDS, _MOST_WORLDS)
        self.seed = whole_number("seed", seed)
        self._rollout_player: Player | None = None
        self.rollout = NETWORK.name  # Who plays on, as results name it.
        if rollout is not None:
            self._rollout_player = as_player(rollout)
            self.rollout = marked(self._rollout_player.name, self._rollout_player.cheats)

    @property
    def method(self) -> str:
        """Who judged, in a line."""
        if self._rollout_player is not None:
            return f"Judged by {printable(self.rollout)}, which plays on for every seat."
        how = "its network plays on for the seat, and the others are read from their moves"
        return f"Judged by expert: {how}."

    def act(self, view: View) -> Card:
        values = self.values(view)
        return max(values, key=values.__getitem__)

    def values(self, view: View, purpose: str = "hint") -> dict[Card, float]:
        """Each legal card's expected score, less the best card's. So the best has 0."""
        contenders = list(view.legal_actions)  # After each stage, the best comes first.
        values = dict.fromkeys(contenders, 0.0)
        if len(contenders) < 2:
            return values
        belief = self._belief(view, purpose)
        stages = _STAGES if self._rollout_player is None else _STAGES[:1]
        for number, stage in enumerate(stages):
            affordable = _STAGE_WORK_A_WORLD // (len(contenders) * work_of_a_rollout(view))
            effort = max(min(stage.effort, affordable), 1)
            scores, gaps = self._roll_out(
                view, belief, contenders, f"{purpose} {number}", effort, is_quick=stage.is_quick
            )
            best_place = int(scores.means.argmax())
            leads = {
                card: gaps.estimate((place, best_place)) for place, card in enumerate(contenders)
            }

            # A card that has dropped out stays as far behind the former best as it was.
            former_best_value = leads[contenders[0]].mean
            for card in values:
                if card in leads:
                    values[card] = leads[card].mean
                else:
                    values[card] += former_best_value

            best = contenders.pop(best_place)
            rivals = [card for card in contenders if _upper_end(leads[card]) > stage.margin]
            if not rivals:
                break
            contenders = [best, *rivals]
        return values

    def price(self, view: View, better: Card, played: Card, effort: int = 1) -> Estimate:
        """What a card costs beside a better one, in other worlds than those that chose that one."""
        gaps = self.roll_out(view, (better, played), "price", effort).gaps
        return widened(gaps.estimate((0, 1)), gaps.count, RARE_SWING)

    def roll_out(
        self,
        view: View,
        cards: Sequence[Card],
        purpose: str,
        effort: int = 1,
        progress: bool | None = False,
    ) -> Rollouts:
        """Play these cards out, in `effort` times the judge's number of worlds."""
        belief = self._belief(view, purpose)
        return self._roll_out(view, belief, cards, purpose, effort, progress=progress)

    def _belief(self, view: View, purpose: str) -> Belief | None:
        """What the seat should believe; or None, if the worlds are to be even."""
        if self._rollout_player is not None:
            return None
        opponents = view.rules.players - 1
        queries = min(_QUERIES_A_WORLD * self.worlds, _MOST_QUERIES) // opponents
        rng_key = stream_key(self.seed, f"{purpose} {hash(view)} belief")
        return Belief(usual_opponent_model(view.rules), view, rng_key, queries)

    def _roll_out(
        self,
        view: View,
        belief: Belief | None,
        cards: Sequence[Card],
        purpose: str,
        effort: int,
        *,
        is_quick: bool = False,
        progress: bool | None = False,
    ) -> Rollouts:
        """As `roll_out`, in the worlds of a belief that has been worked out already."""
        rollouts = Rollouts(scores=Tally(), gaps=Tally())
        world_count = effort * self.worlds
        with progress_bar("analysing", world_count, progress, unit=" worlds") as bar:
            for first in range(0, world_count, _CHUNK_WORLDS):
                stream = f"{purpose} {hash(view)} {first}"
                worlds_key = stream_key(self.seed, stream)
                play_key = stream_key(self.seed, f"{stream} play")
                chunk_size = min(_CHUNK_WORLDS, world_count - first)
                if belief is None:
                    worlds = even_worlds(view, worlds_key, chunk_size)
                else:
                    worlds = with_plans(view, belief.worlds(worlds_key, chunk_size))

                players = [self._players_after(view, card, is_quick) for card in cards]
                scores = _play_each_card(worlds, cards, players, play_key).T  # By world and card.
                gaps = scores[:, :, None] - scores[:, None, :]
                rollouts.scores.add_worlds(scores, worlds, belief)
                rollouts.gaps.add_worlds(gaps, worlds, belief)
                bar.update(chunk_size)
        return rollouts

    def _players_after(self, view: View, card: Card, is_quick: bool) -> list[Player]:
        """Who plays on after a card, as `play_cards` takes them."""
        if self._rollout_player is not None:
            return [self._rollout_player.fresh(ROWS_AT_ONCE)]
        # Only the network finds some of the ways to the no-points bonus, so it is not replaced
        # while the seat has come through a turn without points.
        is_past_first_turn = view.turn >= view.rules.players
        needs_network = is_past_first_turn and may_earn_bonus(view, view.seat)
        return players_after(view, card, is_quick and not needs_network)


def _upper_end(estimate: Estimate) -> float:
    return estimate.mean + estimate.ci95


def _play_each_card(
    worlds: Worlds,
    cards: Sequence[Card],
    players_by_card: Sequence[list[Player]],
    rng_key: np.uint64,
) -> NDArray[np.float64]:
    """The mover's scores by card and world. Threads share the cards, if the players allow it."""
    scores = np.empty((len(cards), len(worlds.games)))

    def play(start: int, stop: int) -> None:
        for place in range(start, stop):
            players = players_by_card[place]
            with running(players, int(rng_key)):
                scores[place] = play_cards(worlds, [cards[place]], players, rng_key)[0]

    workload = Workload(player for players in players_by_card for player in players)
    in_slices(play, len(cards), workload.threads(available_cores()))
    return scores


def widened(estimate: Estimate, count: int, swing: float) -> Estimate:
    """A mean of `count` values, with its interval widened for one more that lies `swing` away.

    A few values often lack the rare large one, and then their own spread is too small.
    """
    return Estimate(estimate.mean, math.hypot(estimate.ci95, swing / count))


def adviser_for(agent: AgentLike | None) -> Player:
    """Who gives hints and values: the judge, unless another is named."""
    return as_player(Judge() if agent is None else agent)
