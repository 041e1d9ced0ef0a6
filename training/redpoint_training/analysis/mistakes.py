"""`review`: the loss a game in some recorded games, and the costliest moves."""

import math
import sys
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any, NamedTuple

from redpoint_env import AgentLike
from redpoint_env.position import format_position
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_env.util.checks import flag, shown, unknown_name, whole_number
from redpoint_env.util.text import printable
from redpoint_training.analysis import costs
from redpoint_training.analysis.costs import CostlyMove, Split
from redpoint_training.analysis.judge import WORLDS, Judge
from redpoint_training.results import reports
from redpoint_training.results.moves import move_in_words
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, estimate_of

TOP = 5
_NAMES_SHOWN = 20  # In the error for a player who is in no game.


@dataclass(frozen=True, repr=False)
class Review(reports.Result):
    """What `review` returns. Print it for a table.

    Attributes:
        player: Whose moves were judged.
        games: In how many games.
        decisions: How many of the moves had an alternative.
        moves: The costliest clear mistakes, as `CostlyMove`, worst first.
        rollout: Who played on.
        worlds: How many worlds each choice was searched in.
        seed: Which worlds.
        judge: Who judged, in a line.
        mean: The loss a game: what the player's moves cost in all, beside the judge's.
        ci95: The half-width of its 95% interval, over deals.
        splits: A `Split` of the score into skill and luck, for each of the player's seats.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> review("games.jsonl", "random", games=1).games
    1
    """

    player: str | int | None
    games: int
    decisions: int
    moves: tuple[CostlyMove, ...]
    rollout: str
    worlds: int
    seed: int
    judge: str = ""
    mean: float = 0.0
    ci95: float = 0.0
    splits: tuple[Split, ...] = ()

    @property
    def loss(self) -> Estimate:
        """The loss a game, with its interval."""
        return estimate_of(self)

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {
            **reports.heading("review", rollout=self.rollout, worlds=self.worlds, seed=self.seed),
            "player": self.player,
            "games": self.games,
            "decisions": self.decisions,
            "judge": self.judge,
            **self.loss.to_dict(),
            "splits": [split._asdict() for split in self.splits],
            "moves": [_move_dict(move) for move in self.moves],
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [_move_dict(move) | {"player": printable(move.player)} for move in self.moves]

    def __str__(self) -> str:
        if not self.moves:
            return f"{self._summary()}\n\nNo move was a clear mistake."
        rows: list[tuple[str, ...]] = [("", "Game", "Turn", "Player", "Chose", "Better", "Cost")]
        positions = []
        for place, move in enumerate(self.moves, 1):
            rows.append(_move_row(place, move))
            positions.append(f"{place}. {format_position(move.view)}")
        worlds = self.worlds * costs.MISTAKE_EFFORT
        lines = [
            self._summary(),
            "",
            reports.table(rows, ">>><<<>"),
            "",
            self._account_of_loss(),
            f"Cost is expected score lost, with its 95% interval, over {worlds:,} worlds.",
            "The positions, to analyze:",
            *positions,
        ]
        return "\n".join(lines)

    def _summary(self) -> str:
        """The lines above the table: who was reviewed, their loss, and their skill and luck."""
        if self.player is None:
            who = "all players"
        elif isinstance(self.player, int):
            who = f"seat {self.player}"
        else:
            who = printable(self.player)
        choices = reports.counted(self.decisions, "choice")
        games = reports.counted(self.games, "game")
        loss = f"{self.loss:.2f}" if math.isfinite(self.ci95) else f"{self.mean:.2f}"
        score = fmean(split.score for split in self.splits)
        skill = fmean(split.skill for split in self.splits)
        luck = fmean(split.luck for split in self.splits)
        return (
            f"Review of {who}: {choices} in {games}\n"
            f"{self.judge}\n"
            f"Loss a game: {loss} points\n"
            f"Score a game: {score:+.2f}, of which skill {skill:+.2f} and luck {luck:+.2f}"
        )

    def _account_of_loss(self) -> str:
        """The text that says how much of the whole loss the listed moves make up."""
        total = sum(split.loss for split in self.splits)
        listed = sum(move.cost for move in self.moves)
        account = (
            f"Lost in all: {total:.2f}, of which {listed:.2f} by these moves"
            f" and {total - listed:.2f} by the others."
        )
        if total < listed:
            caveat = "Costs are estimates, so moves that lost nothing can add up to less than 0."
            return f"{account}\n{caveat}"
        return account

    def __repr__(self) -> str:
        return f"<Review of {self.decisions} choices: {len(self.moves)} costly moves>"


def _move_dict(move: CostlyMove) -> dict[str, Any]:
    """A move for JSON, with its cards and its view as text."""
    fields = {**move._asdict(), "played": move.played.name, "better": move.better.name}
    fields["position"] = format_position(fields.pop("view"))
    return fields


def _move_row(place: int, move: CostlyMove) -> tuple[str, ...]:
    """A move as a row of the printed table."""
    return (
        str(place),
        str(move.game),
        str(move.turn),
        printable(move.player),
        move_in_words(move.view, move.played),
        move_in_words(move.view, move.better),
        f"{Estimate(move.cost, move.ci95):.2f}",
    )


def review(
    source: RecordSource,
    player: str | int | None = None,
    *,
    games: int | None = None,
    top: int = TOP,
    rollout: AgentLike | None = None,
    worlds: int = WORLDS,
    seed: int = 0,
    progress: bool = True,
) -> Review:
    """Rate a player by what their moves cost, and list the clear mistakes.

    Each move is judged from what its seat knew. The better card is chosen on some worlds and
    priced on others, so the cost is free of the bias of picking the best of noisy values. Practice
    deals, repeats of a game, and the moves that came with a start are left out.

    Args:
        source: A file of records, one `Record`, or several.
        player: A name or a seat. By default, everyone.
        games: Stop after so many of the player's games.
        top: How many moves to list.
        rollout: An agent to play all seats after a card. By default `expert` judges.
        worlds: How many deals to search each choice in.
        seed: Which worlds.
        progress: Whether a long run shows a progress bar.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("random", deals=1, record="games.jsonl")
    >>> len(review("games.jsonl", "random", games=1, top=2).moves)
    2
    """
    if not isinstance(player, str | None):
        player = whole_number("a player's seat", player)
    if games is not None:
        games = whole_number("games", games, 1, sys.maxsize)
    top = whole_number("top", top, 1)
    shows_bar = None if flag("progress", progress) else False  # None waits until a run is long.
    judge = Judge(rollout, worlds, seed)

    reviewed = 0
    decisions = 0
    mistakes: list[CostlyMove] = []
    splits: list[Split] = []
    losses_by_start: dict[Hashable, list[float]] = {}
    with progress_bar("reviewing", games, shows_bar, unit=" games") as bar:
        for number, record, seats in islice(_games_of(source, player), games):
            judged = costs.judge_game(judge, record, seats, number)
            reviewed += 1
            decisions += judged.decisions
            mistakes = costs.worst_first(mistakes + judged.mistakes)[:top]
            own_splits = [judged.splits[seat] for seat in seats]
            splits += own_splits
            losses = losses_by_start.setdefault(_start_of(record), [])
            losses.extend(split.loss for split in own_splits)
            bar.update()

    loss = costs.mean_loss(list(losses_by_start.values()))
    return Review(
        player=player,
        games=reviewed,
        decisions=decisions,
        moves=tuple(mistakes),
        rollout=judge.rollout,
        worlds=judge.worlds,
        seed=judge.seed,
        judge=judge.method,
        mean=loss.mean,
        ci95=loss.ci95,
        splits=tuple(splits),
    )


def _start_of(record: Record) -> Hashable:
    """What games of one deal, or from one start, have in common. They are not independent."""
    given_actions = record.actions[: record.given]
    return record.game().opening_table, given_actions


class _GameToReview(NamedTuple):
    """A game in which the player took part."""

    number: int  # Which game of the source, from 1.
    record: Record
    seats: list[int]  # The player's.


def _games_of(source: RecordSource, player: str | int | None) -> Iterator[_GameToReview]:
    """Each game that counts for the player. If there is none, the error says why."""
    names_met: set[str] = set()
    games_met: set[Record] = set()  # Only the player's.
    for number, record in enumerate(records_in(source), 1):
        if len(names_met) < _NAMES_SHOWN:
            names_met.update(record.players)
        seats = [seat for seat, name in enumerate(record.players) if player in (None, seat, name)]
        if not seats or record in games_met:
            continue
        games_met.add(record)
        if not record.practice:
            yield _GameToReview(number, record, seats)

    if not names_met:
        raise ValueError("there are no games to review")
    if not games_met and isinstance(player, int):
        raise ValueError(f"no game has a seat {shown(player)}")
    if not games_met:
        raise unknown_name("player", player, map(printable, sorted(names_met)))
    if all(record.practice for record in games_met):
        raise ValueError("there are only practice deals, and a deal with undone moves is not rated")
