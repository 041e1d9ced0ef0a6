"""The one place that decides how the games of some players are shared out."""

from collections.abc import Iterable

from redpoint_env.seats.players import Player

# The arena gives each worker a block of deals at a time, and these are the sizes of a block.
# Python bots start afresh in each block, so for them its size is part of what a seed means. Our own
# agents keep no state, so for them it only spreads the work, and bounds the wait after Ctrl-C.
LARGEST_BLOCK = 256
_PYTHON_BOT_BLOCK = 64
_NETWORK_BLOCK = 64
_SEARCH_BLOCK = 8

_DEALS_AT_ONCE_WITH_BOT_AND_BATCH = 16


class Workload:
    """What some players allow: threads or processes, and how many games at a time.

    A player's cost is judged by its kind. It is never timed, because results depend on these sizes.

    Attributes:
        calls_python: Whether any of the players moves in Python, and so holds the GIL.
    """

    def __init__(self, players: Iterable[Player]) -> None:
        self._players = list(players)
        self._has_python_bot = any(player.is_python_bot for player in self._players)
        self._has_search = any(player.searches for player in self._players)
        self.calls_python = not all(player.is_compiled for player in self._players)

    @property
    def is_instant(self) -> bool:
        """Whether all of them are rules of thumb, whose moves cost no more than the rules do."""
        return all(player.is_instant for player in self._players)

    @property
    def is_slow(self) -> bool:
        """Whether any of them searches, or is asked in Python for one move at a time."""
        return self._has_python_bot or self._has_search

    @property
    def fits_in_rollouts(self) -> bool:
        """Whether compiled code can afford to ask them for every move of its many rollouts."""
        return not self.calls_python and not self._has_search

    @property
    def has_python_object(self) -> bool:
        """Whether any of them is a Python object, which its owner may be watching in a debugger."""
        return any(player.source is None and not player.is_compiled for player in self._players)

    def threads(self, wanted: int) -> int:
        """How many of the `wanted` threads may share their games."""
        return 1 if self.calls_python else wanted

    def rows_at_once(self, rows: int, copies: int) -> int:
        """How many of so many rows may be under way, if a Python bot has memories for `copies`."""
        return copies if self._has_python_bot else rows

    def games_at_once(self, games: int, seats: int) -> int:
        """How many games of one of the arena's blocks are under way together.

        A Python bot needs a copy for each, so it plays one at a time, unless an agent that is
        quicker in batches sits with it. The arena plays each deal once for each of the `seats`.
        """
        has_batched = any(player.is_batched for player in self._players)
        copies = _DEALS_AT_ONCE_WITH_BOT_AND_BATCH * seats if has_batched else 1
        return self.rows_at_once(games, copies)

    @property
    def block_size(self) -> int:
        """How many deals the arena gives a worker at a time."""
        if self._has_python_bot:
            bots = [player for player in self._players if player.is_python_bot]
            return _SEARCH_BLOCK if all(bot.searches for bot in bots) else _PYTHON_BOT_BLOCK
        if self.calls_python or self.is_instant:
            return LARGEST_BLOCK
        return _SEARCH_BLOCK if self._has_search else _NETWORK_BLOCK
