"""The rows of the speed benchmark: what each one times, and what the report calls it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import speed_ours as ours
import speed_peers as peers
from speed_loops import BATCH_SIZES, Loops

OURS = "redpoint"


class Row(NamedTuple):
    """One thing to time.

    Attributes:
        library: Whose game it is.
        title: Which game, and how it is played, in Markdown.
        make_loops: Makes the loops to time.
        cores: How many the row's process may use.
    """

    library: str
    title: str
    make_loops: Callable[[], Loops]
    cores: int = 1


class Panel(NamedTuple):
    """Rows that can be compared, because all count the same `unit`: steps or games."""

    title: str
    unit: str
    rows: dict[str, Row]


def _batch(title: str, **arguments: object) -> Row:
    return Row(OURS, f"`BatchEnv`, {title}", partial(ours.batch, **arguments))


_ONE_GAME = {
    "aec_menu": Row(OURS, "`redpoint_v1`", partial(ours.aec, "menu")),
    "aec": Row(OURS, "`redpoint_v0`", partial(ours.aec, "cards")),
    "one_seat_menu": Row(
        OURS, "`RedPoint-v1`, with three `greedy`", partial(ours.one_seat, "RedPoint-v1")
    ),
    "one_seat": Row(
        OURS, "`RedPoint-v0`, with three `greedy`", partial(ours.one_seat, "RedPoint-v0")
    ),
    "hearts_in_place": Row(
        "OpenSpiel", "`hearts`, observer in place", partial(peers.open_spiel, in_place=True)
    ),
    "hearts_list": Row(
        "OpenSpiel", "`hearts`, tensor as a list", partial(peers.open_spiel, in_place=False)
    ),
    "zoo_leduc": Row(
        "PettingZoo", "`leduc_holdem`", partial(peers.pettingzoo, "rlcard_envs.leduc_holdem")
    ),
    "zoo_tictactoe": Row(
        "PettingZoo", "`tictactoe`", partial(peers.pettingzoo, "tictactoe.tictactoe")
    ),
    "rlcard_leduc": Row("RLCard", "`leduc-holdem`", partial(peers.rlcard, "leduc-holdem")),
    "rlcard_gin": Row("RLCard", "`gin-rummy`", partial(peers.rlcard, "gin-rummy")),
}
_MANY_GAMES = {
    "batch_menu": _batch("menu", encoding="menu"),
    "batch_learner": _batch("menu, with three `greedy`", encoding="menu", opponents="greedy"),
    "batch": _batch("cards"),
    "batch_two": _batch("cards, two threads", threads=2)._replace(cores=2),
    "batch_fresh": _batch("cards, without `out=`", reuses_arrays=False),
    "batch_state": _batch("cards, `state=True`", state=True),
    "batch_features": _batch("cards, `features=True`", features=True, sizes=BATCH_SIZES[:2]),
    "batch_luck": Row(OURS, "`BatchEnv`, cards, luck-cancelled", ours.luck_cancelled),
    "advice": Row(OURS, '`actions_of("counter")`', partial(ours.advice, "counter")),
    "pgx_two": Row("Pgx", "`leduc_holdem`, two cores", peers.pgx, cores=2),
    "pgx": Row("Pgx", "`leduc_holdem`, one core", peers.pgx),
}
_PLAYOUTS = {
    "playouts": Row(OURS, '`Games.play_out("random")`', ours.playouts),
    "hearts_playouts": Row("OpenSpiel", "`hearts`, inside C++", peers.open_spiel_playouts),
}
PANELS = (
    Panel("One game, stepped from Python", "steps", _ONE_GAME),
    Panel("Many games at once", "steps", _MANY_GAMES),
    Panel("Random playouts in compiled code", "games", _PLAYOUTS),
)
ROWS = {
    **_ONE_GAME,
    **_MANY_GAMES,
    **_PLAYOUTS,
    "write_only": Row(OURS, "filling a step's arrays", ours.write_only),  # It is in no panel.
}

# Each pair is a row of ours, and the peer's row that the docs compare it with.
COMPARISONS = (
    ("batch_menu", "pgx"),
    ("batch_learner", "pgx"),
    ("batch", "pgx"),
    ("aec_menu", "zoo_leduc"),
    ("aec_menu", "hearts_in_place"),
    ("aec", "hearts_in_place"),
    ("playouts", "hearts_playouts"),
)
