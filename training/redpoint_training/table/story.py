"""A recorded game with an adviser's values, for stepping through."""

import math
import os
from collections.abc import Mapping
from typing import Any

from redpoint_agents.user_bots.reseeding import seeded_chance
from redpoint_env import AgentError, AgentLike, Card, Game
from redpoint_env.records import Record
from redpoint_env.records.reader import RecordSource, records_in
from redpoint_training.analysis.judge import Judge, adviser_for
from redpoint_training.arena.entrants import Entrant
from redpoint_training.table.frames import Data, deal_data


def story(record: Record, number: int, agent: AgentLike | None) -> Data:
    """A deal's data, in which each frame that asks for a choice has the `chosen` and `values`."""
    entrant, data = adviser_for(agent), deal_data(record.game(), record.players)
    if not entrant.player.has_values:
        raise TypeError(f"{entrant.name} has no values(view); name one that has, such as counter")
    judge = entrant.player.fresh()
    asking = (frame for frame in data["frames"] if frame["asks"])
    with seeded_chance(number, [judge]):
        for frame, (game, action) in zip(asking, record.positions(), strict=True):
            values = ranked(_values(judge, game), game.legal_actions())
            differs = dict(values)[action] != values[0][1]
            frame.update(chosen=action, values=values, differs=differs)
    return data | {"number": number, "adviser": adviser_data(entrant)}


def adviser_data(adviser: Entrant) -> Data:
    is_judge = isinstance(adviser.agent, Judge)
    return {"name": adviser.label, "cheats": adviser.cheats, "judge": is_judge}


def ranked(values: Mapping[Card, float], cards: Any) -> list[tuple[Card, float | None]]:
    """Each card and its value, the best first. None stands for no finite value."""
    finite = {card: round(value, 3) for card, value in values.items() if math.isfinite(value)}
    order = sorted(cards, key=lambda card: -values[card] if card in finite else math.inf)
    return [(card, finite.get(card)) for card in order]


def _values(judge: Any, game: Game) -> dict[Card, float]:
    try:
        return judge.card_values(game)
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"
        message = f"{judge.name} gave no values at turn {game.turn + 1} ({failure})"
        raise AgentError(message, judge.name, view=game.view()) from error


def pick(records: RecordSource, game: int) -> Record:
    count = 0
    for count, record in enumerate(records_in(records), 1):
        if count == game:
            return record
    source = records if isinstance(records, str | os.PathLike) else "what was given"
    raise ValueError(f"there is no game {game}: {source} holds {count or 'none'}")
