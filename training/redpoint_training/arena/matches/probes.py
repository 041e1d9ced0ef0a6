"""Making the `Entry` that is stored of a player, with digests of its files and of its play.

Stored folders hold these digests, so the way that each is made must never change. A new check needs
a new field of `Entry`.
"""

import hashlib
from pathlib import Path

from redpoint_agents import expert
from redpoint_agents.names import Name
from redpoint_agents.user_bots.fingerprint import files_digest
from redpoint_agents.user_bots.sources import source_of
from redpoint_env import Rules
from redpoint_env.seats.players import Player
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.kernels import moves_of
from redpoint_training.arena.matches.match import Match, against_greedy
from redpoint_training.results.entries import Entry

_DEALS = Deals(0, "fingerprint")
_FEW_DEALS = 4
_MANY_DEALS = 256


def entry_for(player: Player, rules: Rules, is_thorough: bool = False) -> Entry:
    """What to store of a player, which plays a few deals against `greedy` for its fingerprint.

    With `is_thorough`, any but a built-in bot also plays many deals, for the digest `play`.
    """
    # A built-in bot's name, the path of a file, or None for a Python object.
    bot_or_file = None if player.source is None else Name.parse(player.source).source
    content = _content_of(bot_or_file) if isinstance(bot_or_file, Path) else b""
    is_built_in = isinstance(bot_or_file, str)
    play = None
    if is_thorough and not is_built_in:
        play = _digest(_repeatable_plays(player, rules, _MANY_DEALS))
    return Entry(
        name=player.name,
        spec=player.typed,
        cheats=player.cheats,
        fingerprint=_digest(content + _repeatable_plays(player, rules, _FEW_DEALS)),
        version=expert.VERSION if bot_or_file == "expert" else None,
        resolved=player.source,
        files=None if player.source is None else files_digest(player.source),
        play=play,
    )


def _content_of(file: Path) -> bytes:
    return source_of(file) if file.suffix == ".py" else file.read_bytes()


def _repeatable_plays(player: Player, rules: Rules, deals: int) -> bytes:
    """The cards played in so many deals; or nothing, if a second try gives other cards."""
    match = against_greedy(player, rules, _DEALS)
    plays = _plays(match, deals)
    repeats_itself = player.is_trusted or plays == _plays(match, deals)
    return plays if repeats_itself else b""


def _plays(match: Match, deals: int) -> bytes:
    games = match.play(0, deals).games
    assert games is not None
    return moves_of(games.raw)["plays"].tobytes()


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
