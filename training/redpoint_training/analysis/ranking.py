"""`analyze`: the legal cards of one position, best first."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from redpoint_env import AgentLike, Card, View
from redpoint_env.game.facts import seat_name
from redpoint_env.pictures import to_svg
from redpoint_env.position import format_position, parse_position
from redpoint_env.util.checks import shown
from redpoint_training.analysis.judge import RARE_SWING, Judge, Rollouts, widened
from redpoint_training.results import reports
from redpoint_training.results.moves import move_in_words
from redpoint_training.results.statistics import ALPHA, Estimate, t_quantile

WORLDS = 10_000


class CardValue(NamedTuple):
    """What one card of an `Analysis` is worth.

    Attributes:
        card: The card.
        value: The expected score after it.
        ci95: The half-width of that value's 95% interval.
        gap: How far it is below the best card's.
        gap_ci95: The half-width of the gap's interval, which holds for all cards at once.

    >>> analyze("hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD", worlds=100).cards[0].gap
    0.0
    """

    card: Card
    value: float
    ci95: float
    gap: float
    gap_ci95: float


@dataclass(frozen=True, repr=False)
class Analysis(reports.Result):
    """What `analyze` returns. Print it for a table.

    Attributes:
        view: The position.
        position: The same as text.
        snapshot: Whether it was typed without its history, so that its first turns were made up.
        cards: A `CardValue` for each legal card, best first.
        rollout: Who played on.
        worlds: How many each card was tried in.
        seed: Which worlds.
        judge: Who judged, in a line.

    >>> len(analyze("hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD", worlds=100).cards)
    6
    """

    view: View
    position: str
    snapshot: bool
    cards: tuple[CardValue, ...]
    rollout: str
    worlds: int
    seed: int
    judge: str = ""

    @property
    def best(self) -> Card:
        """The card of the highest value."""
        return self.cards[0].card

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {
            **reports.heading("analysis", rollout=self.rollout, worlds=self.worlds, seed=self.seed),
            "judge": self.judge,
            "position": self.position,
            "snapshot": self.snapshot,
            "best": self.best.name,
            "cards": self._rows(),
        }

    def __str__(self) -> str:
        header = ("Card", "Takes now", "Expected score", "Behind the best", "")
        table = reports.table([header, *map(self._table_row, self.cards)], "<>>><")
        method = f"{self.judge}\n{self.worlds:,} worlds; 95% intervals"
        return "\n\n".join([str(self.view), table, method])

    def _table_row(self, rated: CardValue) -> tuple[str, ...]:
        if rated.card == self.best:
            gap = ""
            remark = "best"
        else:
            gap = f"{Estimate(rated.gap, rated.gap_ci95):.2f}"
            remark = "may be as good" if rated.gap <= rated.gap_ci95 else ""
        return (
            move_in_words(self.view, rated.card),
            str(self.view.gain(rated.card)),
            str(Estimate(rated.value, rated.ci95)),
            gap,
            remark,
        )

    def _rows(self) -> list[dict[str, Any]]:
        return [{**each._asdict(), "card": each.card.name} for each in self.cards]

    def _picture(self) -> bytes:
        values = {each.card: -each.gap for each in self.cards}
        return to_svg(self.view, values=values).encode()

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.cards)} cards: {self.best} is best>"


def analyze(
    position: str | View,
    *,
    rollout: AgentLike | None = None,
    worlds: int = WORLDS,
    seed: int = 0,
    progress: bool | None = None,
) -> Analysis:
    """Rank the legal cards of a position by the score that each leads to.

    Every card is tried in the same worlds: whole deals that the seat cannot rule out.

    Args:
        position: A `View` of the seat to move, or a position as text.
        rollout: An agent to play all seats after the card, in worlds that are drawn evenly. By
            default `expert` judges, and reads the opponents from their moves.
        worlds: How many to try each card in.
        seed: Which worlds.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> analyze("hand AS 3H 5D 9C JH KS / start 2H 5S 7C KD", rollout="greedy").best
    KS
    """
    view = _movers_view(position)
    judge = Judge(rollout, worlds, seed)
    rollouts = judge.roll_out(view, view.legal_actions, "analysis", progress=progress)
    return Analysis(
        view=view,
        position=format_position(view),
        snapshot=view.known_from > 0,
        cards=_best_first(view, rollouts),
        rollout=judge.rollout,
        worlds=judge.worlds,
        seed=judge.seed,
        judge=judge.method,
    )


def _movers_view(position: str | View) -> View:
    """A user's position as a view. It is refused unless its seat has a card to choose."""
    if not isinstance(position, str | View):
        raise TypeError(f"analyze takes a View or a typed position, not {shown(position)}")
    view = parse_position(position) if isinstance(position, str) else position
    if view.is_over:
        raise ValueError("the deal is over, so there is no card to choose")
    if view.seat != view.player:
        mover = seat_name(view.player)
        viewer = seat_name(view.seat)
        raise ValueError(f"{mover} is to move, but this is what {viewer} knows")
    return view


def _best_first(view: View, rollouts: Rollouts) -> tuple[CardValue, ...]:
    """The value of each legal card, from the rollouts of them all."""
    cards = view.legal_actions
    means = rollouts.scores.means
    worlds = rollouts.scores.count
    order = sorted(range(len(cards)), key=lambda place: -means[place])
    best = order[0]
    # The same worlds choose the best card, so the gaps' intervals must hold for all pairs at once.
    # That is Bonferroni's correction.
    pairs = max(math.comb(len(cards), 2), 1)
    errors_spanned = t_quantile(worlds - 1, ALPHA / pairs)
    # With one card unseen there is only one world, and no rare one can have been missed.
    swing = RARE_SWING if len(view.unseen) > 1 else 0.0

    ranked = []
    for place in order:
        value = widened(rollouts.scores.estimate(place), worlds, swing)
        gap_error = math.sqrt(rollouts.gaps.variances[best, place] / worlds)
        gap = Estimate(float(means[best] - means[place]), errors_spanned * gap_error)
        if place != best:
            gap = widened(gap, worlds, swing)
        ranked.append(CardValue(cards[place], value.mean, value.ci95, gap.mean, gap.ci95))
    return tuple(ranked)
