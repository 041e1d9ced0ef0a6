"""All that the page shows, as plain data. The page's script holds no rule of the game."""

import math
from typing import Any

from redpoint_agents.reseeding import seeded_chance
from redpoint_env import AgentError, AgentLike, Card, Game
from redpoint_env.game.cards import DECK
from redpoint_env.pictures.table import last_turn, scoring_pile
from redpoint_env.records import Record
from redpoint_env.seats.agents import legal_values, name_of, own_copy, reset_agent
from redpoint_env.util.text import printable
from redpoint_training.arena.entrants import enter


def story(record: Record, number: int, agent: AgentLike) -> dict[str, Any]:
    """A step for each decision, and one for the end."""
    entrant, finished = enter(agent), record.game()
    if not hasattr(entrant.agent, "values"):
        raise TypeError(f"{entrant.name} has no values(view); name one that has, such as counter")
    judges = [own_copy(entrant.agent) for _ in record.players]
    with seeded_chance(number, judges):
        for seat, judge in enumerate(judges):
            reset_agent(judge, seat)
        steps = [
            _step(game) | {"action": action, "values": _values(judges[game.player], game)}
            for game, action in record.positions()
        ]
    worth = finished.view(0).worth
    return {
        "game": number,
        "rules": str(record.rules),
        "agent": entrant.label,
        "cheats": entrant.cheats,
        "names": [printable(name) for name in record.players],
        "leader": record.leader,
        "cards": [{"name": card.name, "points": worth(card)} for card in DECK],
        "settlement": [seat._asdict() for seat in finished.settlement],
        "steps": [*steps, _step(finished)],
    }


def _step(game: Game) -> dict[str, Any]:
    seats, view = range(game.rules.players), game.view()
    return {
        "turn": game.turn,
        "player": None if game.is_over else game.player,
        "hands": game.hands,
        "table": game.table,
        "piles": [scoring_pile(view, seat) for seat in seats],
        "points": game.points,
        "stock": game.stock_size,
        "peeks": [game.view(seat).peek for seat in seats],
        "pending": game.pending,
        "targets": () if game.pending is None else view.matches(game.pending),
        "double_red_five": game.double_red_five,
        "last_turns": [[move[1:] for move in last_turn(game, seat)] for seat in seats],
    }


def _values(judge: Any, game: Game) -> list[tuple[Card, float | None]]:
    """Each legal card and its value, the best first. None stands for no finite value."""
    try:
        values = legal_values(judge, game)
    except Exception as error:
        failure = f"{type(error).__name__}: {error}"
        message = f"{name_of(judge)} gave no values at turn {game.turn + 1} ({failure})"
        raise AgentError(message, name_of(judge), view=game.view()) from error
    finite = {card: round(value, 3) for card, value in values.items() if math.isfinite(value)}
    ranked = sorted(game.legal_actions(), key=lambda card: -finite.get(card, -math.inf))
    return [(card, finite.get(card)) for card in ranked]
