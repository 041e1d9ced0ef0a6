"""A recorded game to step through, with an adviser's values for each choice."""

from itertools import pairwise

from redpoint_env import AgentError, AgentLike, Card, Game
from redpoint_env.records import Record
from redpoint_env.seats.players import Player
from redpoint_env.seats.running import running
from redpoint_training.analysis.judge import adviser_for
from redpoint_training.table.web.replies import JsonObject
from redpoint_training.table.web.replies.advice import adviser_data, ranked_values
from redpoint_training.table.web.replies.frames import deal_data


def replay_data(record: Record, number: int, agent: AgentLike | None) -> JsonObject:
    """A game's `deal_data` with all cards open. `agent` advises, or with None the judge does.

    Its frames have these keys as well:

    - `chosen`, where a frame asks for a choice: the card that was chosen.
    - `values` and `differs`, where that was the player's own choice: the adviser's values, and
      whether it would have chosen better.
    - `origin`, after a move that came with the game's starting position: the key of a phrase.
    """
    adviser = adviser_for(agent)
    if not adviser.has_values:
        raise TypeError(f"{adviser.name} has no values(view); name one that has, such as counter")
    data = deal_data(record.game(), record.players)
    adviser_copy = adviser.fresh()
    with running([adviser_copy], number):
        _annotate_frames(data["frames"], record, adviser_copy)
    return data | {
        "number": number,
        "practice": record.practice,
        "adviser": adviser_data(adviser, is_judge=agent is None),
    }


def _annotate_frames(frames: list[JsonObject], record: Record, adviser: Player) -> None:
    choices = enumerate(record.game().positions())  # One for each frame that asks.
    came_with_start = False  # It is said of the latest choice, and of the flip that follows it.
    for frame, next_frame in pairwise(frames):
        if frame["asks"]:
            index, (game, chosen) = next(choices)
            frame["chosen"] = chosen
            came_with_start = index < record.given
            if not came_with_start:
                frame.update(_rating(adviser, game, chosen))
        if came_with_start:
            next_frame["origin"] = "madeUp" if frame["turn"] < record.known_from else "given"


def _rating(adviser: Player, game: Game, chosen: Card) -> JsonObject:
    try:
        values = adviser.card_values(game)
    except AgentError as error:
        message = f"there are no values for turn {game.turn + 1}: {error}"
        raise AgentError(message, adviser.name, view=game.view()) from error
    ranked = ranked_values(values, game.legal_actions())
    chosen_value = dict(ranked)[chosen]
    return {"values": ranked, "differs": chosen_value != ranked[0].value}
