"""Records as pandas tables. pandas is imported on first use."""

from typing import TYPE_CHECKING

import numpy as np

from redpoint_env.game.cards import CARD_NAMES, cards_in
from redpoint_env.game.facts import Settlement
from redpoint_env.records.decisions import Decisions, decisions_in
from redpoint_env.records.reader import RecordSource, records_in, refuse_to_overwrite_records
from redpoint_env.util.files import StrPath
from redpoint_env.util.spreadsheets import save_table

if TYPE_CHECKING:
    import pandas as pd

_KINDS = ("play", "play_target", "flip_target")  # Of decision, by the core's number for its phase.


def games_table(source: RecordSource) -> "pd.DataFrame":
    """A pandas table with a row for each seat of each game, and its settlement itemised.

    The columns are `game`, `seat`, `order` (0 for the leader), `player` and `rules`; the pile's
    `points`; `over_base`, `double_red_five` and `no_points`, which add up to the `score`; and the
    record's `given` and `practice`.

    Args:
        source: A file of records, one `Record`, or several.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> len(games_table("games.jsonl"))
    16
    """
    import pandas as pd

    rows = []
    for number, record in enumerate(records_in(source), 1):
        game = record.game()
        rules = str(record.rules)
        given = game.given
        for seat, settlement in enumerate(game.settlement):
            who = (number, seat, game.order_of(seat), record.players[seat])
            rows.append((*who, rules, *settlement, given, record.practice))
    columns = ["game", "seat", "order", "player", "rules", *Settlement._fields, "given", "practice"]
    return pd.DataFrame(rows, columns=columns)


def decisions_table(source: RecordSource) -> "pd.DataFrame":
    """A pandas table with a row for each action that a player chose, from its seat's side.

    `game`, `seat`, `order`, `player` and the final `score` are as in `games_table`. `turn` and
    `kind` say when it was. `action` is the card named, with its `gain`, and `pending` any card that
    awaited a target. `points`, `hand`, `table`, `legal` and how many `choices` are from before.

    Args:
        source: A file of records, one `Record`, or several.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> int((decisions_table("games.jsonl").kind == "play").sum())
    96
    """
    import pandas as pd

    tables = [_table_of_chunk(chunk) for chunk in decisions_in(source)]
    if len(tables) > 1:
        tables.pop()  # The last is empty, and its columns' types would blur the others'.
    return pd.concat(tables, ignore_index=True)


def _table_of_chunk(chunk: Decisions) -> "pd.DataFrame":
    import pandas as pd

    positions = chunk.positions
    facts = chunk.facts
    seats = positions["player"].astype(np.int64)
    movers_hands = positions["hands"][np.arange(len(seats)), seats]
    columns = {
        "game": facts["game"] + chunk.first,
        "turn": positions["turn"].astype(np.int64) + 1,
        "seat": seats,
        "order": (seats - positions["leader"]) % positions["players"],
        "player": chunk.names(),
        "kind": pd.Categorical.from_codes(positions["phase"], _KINDS),
        "action": pd.Categorical.from_codes(facts["action"], CARD_NAMES),
        "pending": pd.Categorical.from_codes(positions["pending"], CARD_NAMES),
        "hand": _as_names(movers_hands),
        "table": _as_names(positions["table"]),
        "legal": _as_names(facts["legal"]),
        "choices": np.bitwise_count(facts["legal"]).astype(np.int64),
        "gain": facts["gain"],
        "points": facts["points"],
        "score": facts["score"],
    }
    return pd.DataFrame(columns)


def _as_names(bit_sets: np.ndarray) -> list[str]:
    """Each bit set of cards as text, such as "AS 10H"."""
    return [" ".join([CARD_NAMES[card] for card in cards_in(bits)]) for bits in bit_sets.tolist()]


def write_csv(table: "pd.DataFrame", path: StrPath) -> None:
    """Save a table for a spreadsheet, which will read no name in it as a formula.

    Args:
        table: A pandas table.
        path: The file to write.

    >>> from redpoint_training import evaluate
    >>> _ = evaluate("counter", deals=1, record="games.jsonl")
    >>> write_csv(games_table("games.jsonl"), "games.csv")
    """
    refuse_to_overwrite_records(path)
    save_table(table, path, always_mark=True)
