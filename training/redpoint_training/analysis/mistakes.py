"""The costliest moves in recorded games, each judged from what its seat knew."""

import heapq
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from redpoint_env import AgentLike, Card, View
from redpoint_env.core.generator import branch
from redpoint_env.position import format_position
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_env.util.checks import flag, shown, unknown_name, whole_number
from redpoint_env.util.seeding import stream_key
from redpoint_env.util.text import printable
from redpoint_training.analysis.rollouts import (
    ROLLOUT,
    checked_worlds,
    described,
    roll_out,
)
from redpoint_training.arena.entrants import Entrant, enter, marked
from redpoint_training.results import reports
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate

WORLDS = 400
TOP = 5
_MEASURING = 20  # A listed move is measured on this many times the worlds that found it.
_NAMES_SHOWN = 20


class CostlyMove(NamedTuple):
    """One move of a `Review`.

    Attributes:
        game: Which game of the source, from 1.
        turn: Which turn, from 1.
        seat: The mover's seat.
        player: The mover's name.
        view: What the mover knew.
        played: The card that they chose.
        better: The card that the search preferred.
        cost: The expected score that they lost.
        ci95: The half-width of its 95% interval.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> worst = review("games.jsonl", "random").moves[0]
    >>> worst.better in worst.view.legal_actions
    True
    """

    game: int
    turn: int
    seat: int
    player: str
    view: View
    played: Card
    better: Card
    cost: float
    ci95: float


@dataclass(frozen=True, repr=False)
class Review(reports.Result):
    """What `review` returns. Print it for a table.

    Attributes:
        player: Whose moves were judged.
        games: In how many games.
        decisions: How many of them had an alternative.
        moves: The costliest, as `CostlyMove`, worst first.
        rollout: Who played on.
        worlds: How many each choice was searched in.
        seed: Which worlds.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> review("games.jsonl", "random").games
    4
    """

    player: str | int | None
    games: int
    decisions: int
    moves: tuple[CostlyMove, ...]
    rollout: str
    worlds: int
    seed: int

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {
            **reports.heading("review", rollout=self.rollout, worlds=self.worlds, seed=self.seed),
            "player": self.player,
            "games": self.games,
            "decisions": self.decisions,
            "moves": [_move_dict(move) for move in self.moves],
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [_move_dict(move) | {"player": printable(move.player)} for move in self.moves]

    def _caption(self) -> str:
        who = f"seat {self.player}" if isinstance(self.player, int) else self.player
        return (
            f"Costliest moves of {'all players' if who is None else printable(who)}: "
            f"{reports.counted(self.decisions, 'choice')} in {reports.counted(self.games, 'game')}"
        )

    def __str__(self) -> str:
        title = self._caption()
        if not self.moves:
            return f"{title}\n\nNo better card was found for any of them."
        header = ("", "Game", "Turn", "Player", "Chose", "Better", "Cost", "")
        rows = [header, *(_move_row(place, move) for place, move in enumerate(self.moves, 1))]
        method = (
            f"Cost is expected score lost, with its 95% interval, over "
            f"{self.worlds * _MEASURING:,} worlds played out by {printable(self.rollout)}."
        )
        positions = [f"{n}. {format_position(move.view)}" for n, move in enumerate(self.moves, 1)]
        table = reports.table(rows, ">>><<<><")
        return "\n".join([title, "", table, "", method, "The positions, to analyze:", *positions])

    def __repr__(self) -> str:
        return f"<Review of {self.decisions} choices: {len(self.moves)} costly moves>"


def _move_dict(move: CostlyMove) -> dict[str, Any]:
    fields = {**move._asdict(), "played": move.played.name, "better": move.better.name}
    fields["position"] = format_position(fields.pop("view"))
    return fields


def _move_row(place: int, move: CostlyMove) -> tuple[str, ...]:
    return (
        *map(str, (place, move.game, move.turn)),
        printable(move.player),
        described(move.view, move.played),
        described(move.view, move.better),
        f"{Estimate(move.cost, move.ci95):.2f}",
        "not clear" * (move.cost <= move.ci95),
    )


def review(
    source: RecordSource,
    player: str | int | None = None,
    *,
    games: int | None = None,
    top: int = TOP,
    rollout: AgentLike = ROLLOUT,
    worlds: int = WORLDS,
    seed: int = 0,
    progress: bool = True,
) -> Review:
    """List a player's costliest moves, each judged from what its seat knew.

    The moves that look worst in a search look worse than they are, so they are measured again.

    Args:
        source: A file of records, one `Record`, or several.
        player: A name or a seat. By default, everyone.
        games: Stop after so many of the player's games.
        top: How many moves to list.
        rollout: The agent that plays all seats after a card.
        worlds: How many deals to search each choice in.
        seed: Which worlds.
        progress: Whether a long run shows a progress bar.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> len(review("games.jsonl", "random", top=2).moves)
    2
    """
    if not isinstance(player, str | None):
        player = whole_number("a player's seat", player)
    games = None if games is None else whole_number("games", games, 1, sys.maxsize)
    top, seed = whole_number("top", top, 1), whole_number("seed", seed)
    worlds, progress = checked_worlds(worlds), flag("progress", progress)
    judge, keys = enter(rollout), stream_key(seed, "review")
    suspects: list[tuple[float, int, CostlyMove]] = []
    reviewed = decisions = 0
    chosen = islice(_choices_by_game(source, player), games)
    with progress_bar("reviewing", games, None if progress else False, unit=" games") as bar:
        for choices in chosen:
            for move in choices:
                decisions += 1
                found = _search(move, judge, worlds, _key(keys, 2 * decisions))
                if found.cost > 0:
                    keep = heapq.heappush if len(suspects) < top else heapq.heappushpop
                    keep(suspects, (found.cost, decisions, found))
            reviewed += 1
            bar.update()
    moves = [
        _measure(move, judge, worlds * _MEASURING, _key(keys, 2 * number + 1))
        for _, number, move in suspects
    ]
    moves.sort(key=lambda move: (-move.cost, move.game, move.turn))
    name = marked(judge.name, judge.cheats)
    return Review(player, reviewed, decisions, tuple(moves), name, worlds, seed)


def _key(key: np.uint64, number: int) -> np.uint64:
    return np.uint64(branch(key, number))


def _choices_by_game(source: RecordSource, player: str | int | None) -> Iterator[list[CostlyMove]]:
    """For each game that the player is in, the moves that had an alternative, not yet judged."""
    others: set[str] = set()
    found = False
    for number, record in enumerate(records_in(source), 1):
        names = record.players
        seats = [seat for seat, name in enumerate(names) if player in (None, seat, name)]
        if len(others) < _NAMES_SHOWN:
            others.update(names)
        if seats:
            found = True
            yield [
                CostlyMove(
                    number, g.turn + 1, g.player, names[g.player], g.view(), card, card, 0, 0
                )
                for g, card in record.positions()
                if g.player in seats and len(g.legal_actions()) > 1
            ]
    if not others:
        raise ValueError("there are no games to review")
    if isinstance(player, int) and not found:
        raise ValueError(f"no game has a seat {shown(player)}")
    if not found:
        raise unknown_name("player", player, map(printable, sorted(others)))


def _search(move: CostlyMove, judge: Entrant, worlds: int, key: np.uint64) -> CostlyMove:
    cards = move.view.legal_actions
    means = roll_out(move.view, cards, judge, worlds, key)[0].means
    cost = float(means.max() - means[cards.index(move.played)])
    return move._replace(better=cards[means.argmax()], cost=cost)


def _measure(move: CostlyMove, judge: Entrant, worlds: int, key: np.uint64) -> CostlyMove:
    differences = roll_out(move.view, (move.better, move.played), judge, worlds, key)[1]
    cost, ci95 = differences.estimate((0, 1))
    return move._replace(cost=cost, ci95=ci95)
