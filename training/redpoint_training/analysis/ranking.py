"""The legal cards of one position, best first."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from redpoint_env import Card, View
from redpoint_env.checks import shown, whole_number
from redpoint_env.position import format_position, parse_position
from redpoint_env.position.notation import read_fields
from redpoint_env.position.snapshot import snapshot_of
from redpoint_env.public import seat_name
from redpoint_env.seeding import stream_key
from redpoint_env.text import printable
from redpoint_training.analysis.rollouts import (
    ROLLOUT,
    checked_worlds,
    described,
    heading,
    roll_out,
)
from redpoint_training.arena import reports
from redpoint_training.arena.entrants import enter, marked
from redpoint_training.arena.statistics import ALPHA, Estimate, t_quantile

WORLDS = 10_000


class CardValue(NamedTuple):
    """The expected score after a card, and how far that is below the best card's."""

    card: Card
    value: float
    ci95: float
    gap: float
    gap_ci95: float


@dataclass(frozen=True, repr=False)
class Analysis:
    view: View
    position: str
    snapshot: bool
    cards: tuple[CardValue, ...]
    rollout: str
    worlds: int
    seed: int

    @property
    def best(self) -> Card:
        return self.cards[0].card

    def to_dict(self) -> dict[str, Any]:
        return {
            **heading("analysis", self),
            "position": self.position,
            "snapshot": self.snapshot,
            "best": self.best.name,
            "cards": [{**each._asdict(), "card": each.card.name} for each in self.cards],
        }

    def __str__(self) -> str:
        rows = [("Card", "Takes now", "Expected score", "Behind the best", "")]
        for each in self.cards:
            is_best = each.card == self.best
            rows.append(
                (
                    described(self.view, each.card),
                    str(self.view.gain(each.card)),
                    str(Estimate(each.value, each.ci95)),
                    "" if is_best else f"{each.gap:.2f} ± {each.gap_ci95:.2f}",
                    "best" if is_best else "may be as good" * (each.gap <= each.gap_ci95),
                )
            )
        # The last moves of a snapshot are made up.
        lines = str(self.view).splitlines()
        lines = [line for line in lines if not (self.snapshot and line.startswith("Last:"))]
        method = f"{self.worlds:,} worlds, played out by {printable(self.rollout)}; 95% intervals"
        return "\n".join([*lines, "", reports.table(rows, "<>>><"), "", method])

    def __repr__(self) -> str:
        return f"<Analysis of {len(self.cards)} cards: {self.best} is best>"


def analyze(
    position: str | View, *, rollout: Any = ROLLOUT, worlds: int = WORLDS, seed: int = 0
) -> Analysis:
    """Rank the legal cards of a view, or of a typed position, by the score that each leads to.

    Every card is tried in the same `worlds` deals, drawn evenly from those that the seat cannot
    rule out, and the agent `rollout` plays all seats from there.
    """
    worlds, seed = checked_worlds(worlds), whole_number("seed", seed)
    if not isinstance(position, str | View):
        raise TypeError(f"analyze takes a View or a typed position, not {shown(position)}")
    view = parse_position(position) if isinstance(position, str) else position
    if view.is_over:
        raise ValueError("the deal is over, so there is no card to choose")
    if view.seat != view.player:
        mover, viewer = seat_name(view.player), seat_name(view.seat)
        raise ValueError(f"{mover} is to move, but this is what {viewer} knows")
    cards, player = view.legal_actions, enter(rollout)
    scores, differences = roll_out(view, cards, player, worlds, stream_key(seed, "analysis"))
    order = sorted(range(len(cards)), key=lambda place: -scores.means[place])
    # The same worlds choose the best card, so the gaps' intervals must hold for all pairs at once.
    spans = t_quantile(worlds - 1, ALPHA / max(math.comb(len(cards), 2), 1))
    values = (
        CardValue(
            cards[place],
            *scores.estimate(place),
            gap=float(scores.means[order[0]] - scores.means[place]),
            gap_ci95=spans * math.sqrt(differences.variances[order[0], place] / worlds),
        )
        for place in order
    )
    snapshot = isinstance(position, str) and read_fields(position).table is not None
    text = snapshot_of(view) if snapshot else format_position(view)
    name = marked(player.name, player.cheats)
    return Analysis(view, text, snapshot, tuple(values), name, worlds, seed)
