"""A review of recorded games: the loss a game, and the costliest moves."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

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
from redpoint_training.results.moves import described
from redpoint_training.results.progress import progress_bar
from redpoint_training.results.statistics import Estimate, estimate_of

TOP = 5
_NAMES_SHOWN = 20


@dataclass(frozen=True, repr=False)
class Review(reports.Result):
    """What `review` returns. Print it for a table.

    Attributes:
        player: Whose moves were judged.
        games: In how many games.
        decisions: How many of them had an alternative.
        moves: The costliest clear mistakes, as `CostlyMove`, worst first.
        rollout: Who played on.
        worlds: How many each choice was searched in.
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

    def _title(self) -> str:
        who = f"seat {self.player}" if isinstance(self.player, int) else self.player
        score, skill, luck = (
            fmean(getattr(split, part) for split in self.splits)
            for part in ("score", "skill", "luck")
        )
        loss = f"{self.loss:.2f}" if self.ci95 < float("inf") else f"{self.mean:.2f}"
        return (
            f"Review of {'all players' if who is None else printable(who)}: "
            f"{reports.counted(self.decisions, 'choice')} in {reports.counted(self.games, 'game')}"
            f"\n{self.judge}\nLoss a game: {loss} points"
            f"\nScore a game: {score:+.2f}, of which skill {skill:+.2f} and luck {luck:+.2f}"
        )

    def __str__(self) -> str:
        title = self._title()
        if not self.moves:
            return f"{title}\n\nNo move was a clear mistake."
        header = ("", "Game", "Turn", "Player", "Chose", "Better", "Cost")
        rows = [header, *(_move_row(place, move) for place, move in enumerate(self.moves, 1))]
        worlds = self.worlds * costs.MEASURING
        method = f"Cost is expected score lost, with its 95% interval, over {worlds:,} worlds."
        total = sum(split.loss for split in self.splits)
        listed = sum(move.cost for move in self.moves)
        account = f"Lost in all: {total:.2f}, of which {listed:.2f} by these moves"
        account += f" and {total - listed:.2f} by the others."
        if total < listed:
            account += (
                "\nCosts are estimates, so moves that lost nothing can add up to less than 0."
            )
        positions = [f"{n}. {format_position(move.view)}" for n, move in enumerate(self.moves, 1)]
        table = reports.table(rows, ">>><<<>")
        notes = account, method, "The positions, to analyze:"
        return "\n".join([title, "", table, "", *notes, *positions])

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
    games = None if games is None else whole_number("games", games, 1, sys.maxsize)
    top, progress = whole_number("top", top, 1), flag("progress", progress)
    judge, decisions, reviewed = Judge(rollout, worlds, seed), 0, 0
    mistakes: list[CostlyMove] = []
    splits: list[Split] = []
    losses: dict[object, list[float]] = {}  # Games of one deal or one start are not independent.
    with progress_bar("reviewing", games, None if progress else False, unit=" games") as bar:
        for number, record, seats in islice(_games_of(source, player), games):
            judged = costs.judge_game(judge, record, seats, number)
            mistakes = costs.worst_first(mistakes + judged.mistakes)[:top]
            splits += (own := [judged.splits[seat] for seat in seats])
            start = record.game().opening_table, record.actions[: record.given]
            losses.setdefault(start, []).extend(split.loss for split in own)
            decisions += judged.decisions
            reviewed += 1
            bar.update()
    how = judge.rollout, judge.worlds, judge.seed, judge.method
    loss = costs.mean_loss(list(losses.values()))
    return Review(player, reviewed, decisions, tuple(mistakes), *how, *loss, tuple(splits))


def _games_of(
    source: RecordSource, player: str | int | None
) -> Iterator[tuple[int, Record, list[int]]]:
    """Each game that counts for the player, after its number and before the player's seats."""
    others: set[str] = set()
    found: set[Record] = set()
    for number, record in enumerate(records_in(source), 1):
        names = record.players
        seats = [seat for seat, name in enumerate(names) if player in (None, seat, name)]
        if len(others) < _NAMES_SHOWN:
            others.update(names)
        if seats and record not in found:
            found.add(record)
            if not record.practice:
                yield number, record, seats
    if not others:
        raise ValueError("there are no games to review")
    if found and all(record.practice for record in found):
        raise ValueError("there are only practice deals, and a deal with undone moves is not rated")
    if isinstance(player, int) and not found:
        raise ValueError(f"no game has a seat {shown(player)}")
    if not found:
        raise unknown_name("player", player, map(printable, sorted(others)))
