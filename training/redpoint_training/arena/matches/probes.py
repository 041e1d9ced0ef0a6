"""Taking an agent's `Entry`, for which it plays a few deals against `greedy`."""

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
from redpoint_training.arena.matches.match import against_greedy
from redpoint_training.results.entries import Entry

_FEW_DEALS = 4
_MANY_DEALS = 256


def entry_for(player: Player, rules: Rules, is_thorough: bool = False) -> Entry:
    """What to store of a player. If it `is_thorough`, any but a built-in bot plays many deals too.

    Stored folders hold these digests, so no recipe may change. A new check is a new key.
    """
    source = None if player.source is None else Name.parse(player.source).source
    content = b""
    if isinstance(source, Path):
        content = source_of(source) if source.suffix == ".py" else source.read_bytes()
    play = None
    if is_thorough and not isinstance(source, str):
        play = _digest(_plays(player, rules, _MANY_DEALS))
    return Entry(
        name=player.name,
        spec=player.typed,
        cheats=player.cheats,
        fingerprint=_digest(content + _plays(player, rules, _FEW_DEALS)),
        version=expert.VERSION if source == "expert" else None,
        resolved=player.source,
        files=None if player.source is None else files_digest(player.source),
        play=play,
    )


def _plays(player: Player, rules: Rules, deals: int) -> bytes:
    """The cards played in so many deals; or nothing, for a bot that does not repeat itself."""
    match = against_greedy(player, rules, Deals(0, "fingerprint"))

    def play() -> bytes:
        games = match.play(0, deals).games
        assert games is not None
        return moves_of(games.raw)["plays"].tobytes()

    plays = play()
    return plays if player.is_trusted or plays == play() else b""


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
