"""Recorded games with an adviser's values, for stepping through."""

import math
import os
import secrets
from collections import deque
from collections.abc import Iterable, Mapping
from itertools import islice, pairwise

from redpoint_env import AgentError, AgentLike, Card, Game
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_env.seats.players import Player
from redpoint_env.seats.running import running
from redpoint_training.analysis.judge import adviser_for
from redpoint_training.table.frames import Data, deal_data
from redpoint_training.table.words import Refusal

_MOST_SHELVES = 16


def story(record: Record, number: int, agent: AgentLike | None) -> Data:
    """A deal's data. A frame that asks for a choice has the `chosen`, and the `values` if it was
    the player's own. A move that was not has its `origin`."""
    named, data = adviser_for(agent), deal_data(record.game(), record.players)
    if not named.has_values:
        raise TypeError(f"{named.name} has no values(view); name one that has, such as counter")
    judge, positions = named.fresh(), enumerate(record.game().positions())
    with running([judge], number):
        for frame, after in pairwise(data["frames"]):
            if frame["asks"]:
                place, (game, frame["chosen"]) = next(positions)
            if place < record.given:
                after["origin"] = "madeUp" if frame["turn"] < record.known_from else "given"
            elif frame["asks"]:
                values = frame["values"] = ranked(_values(judge, game), game.legal_actions())
                frame["differs"] = dict(values)[frame["chosen"]] != values[0][1]
    adviser = adviser_data(named, agent is None)
    return data | {"number": number, "practice": record.practice, "adviser": adviser}


def adviser_data(adviser: Player, is_judge: bool) -> Data:
    return {"name": adviser.label, "cheats": adviser.cheats, "judge": is_judge}


def ranked(values: Mapping[Card, float], cards: Iterable[Card]) -> list[tuple[Card, float | None]]:
    """Each card and its value, the best first. None stands for no finite value."""
    finite = {card: round(value, 3) for card, value in values.items() if math.isfinite(value)}
    order = sorted(cards, key=lambda card: -values[card] if card in finite else math.inf)
    return [(card, finite.get(card)) for card in order]


def _values(judge: Player, game: Game) -> dict[Card, float]:
    try:
        return judge.card_values(game)
    except AgentError as error:
        message = f"there are no values for turn {game.turn + 1}: {error}"
        raise AgentError(message, judge.name, view=game.view()) from error


def games_around(records: RecordSource, game: int, most: int) -> dict[int, Record]:
    """Up to so many games by their numbers, with this one among them."""
    numbered = enumerate(islice(records_in(records), max(most, game + most // 2)), 1)
    games = dict(deque(numbered, most))
    if game not in games:
        name = records if isinstance(records, str | os.PathLike) else "what was given"
        raise ValueError(f"there is no game {game}: {name} holds {max(games, default='none')}")
    return games


class Shelves:
    """Lists of games that a page can name in its address, and so come back to."""

    def __init__(self, agent: AgentLike | None) -> None:
        self._agent = agent
        self._shelves: dict[str, dict[int, Record]] = {}

    def put(self, games: dict[int, Record], key: str | None = None) -> str:
        key = key or secrets.token_hex(4)
        self._shelves.pop(key, None)
        self._shelves[key] = games
        if len(self._shelves) > _MOST_SHELVES:
            del self._shelves[next(iter(self._shelves))]
        return key

    def record(self, key: str, game: int) -> Record:
        if game not in self._shelves.get(key, {}):
            raise Refusal("gameGone")
        return self._shelves[key][game]

    def story(self, key: str, game: int) -> Data:
        told = story(self.record(key, game), game, self._agent)
        return told | {"shelf": key, "games": list(self._shelves[key])}
