"""The one place that decides how the games of some players are shared out."""

from collections.abc import Iterable

from redpoint_env.seats.players import Player

# Python bots start afresh in each of the arena's blocks, so their block is part of what a seed
# means. Our own agents keep no state, and theirs only spreads the work, and bounds the wait after
# Ctrl-C.
LARGEST_BLOCK = 256
_PYTHON_BLOCK = 64
_NETWORK_BLOCK = 64
_SEARCH_BLOCK = 8
_MIXED_DEALS = 16


class Workload:
    """What some players allow: threads or processes, and how many games at a time.

    What a player costs is judged by its kind and never timed, since results depend on it.
    """

    def __init__(self, players: Iterable[Player]) -> None:
        self._players = list(players)
        self._has_plain_bot = any(player.is_plain for player in self._players)
        self._has_search = any(player.searches for player in self._players)
        # Python holds the GIL, so threads are of no use to it.
        self.calls_python = not all(player.is_compiled for player in self._players)

    @property
    def is_instant(self) -> bool:
        """Whether all of them are rules of thumb, whose moves cost no more than the rules do."""
        return all(player.is_instant for player in self._players)

    @property
    def is_slow(self) -> bool:
        """Whether any of them searches, or is asked in Python for one move at a time."""
        return self._has_plain_bot or self._has_search

    @property
    def fits_in_rollouts(self) -> bool:
        """Whether compiled code can ask them for every move of its many trial games."""
        return not self.calls_python and not self._has_search

    @property
    def has_python_object(self) -> bool:
        """Whether any of them is a Python object, which its owner may be watching in a debugger."""
        return any(player.source is None and not player.is_compiled for player in self._players)

    def threads(self, wanted: int) -> int:
        """How many threads may share their games, of so many."""
        return 1 if self.calls_python else wanted

    def rows_at_once(self, rows: int, copies: int) -> int:
        """How many of some games may be under way, with room for so many copies of a plain bot."""
        return copies if self._has_plain_bot else rows

    def games_at_once(self, games: int, seats: int) -> int:
        """How many games of one of the arena's blocks are under way together.

        A plain bot needs a copy for each, so it plays one at a time, unless an agent that is
        quicker in batches sits with it.
        """
        is_mixed = any(player.is_batched for player in self._players)
        return self.rows_at_once(games, _MIXED_DEALS * seats if is_mixed else 1)

    @property
    def block_size(self) -> int:
        """How many deals the arena gives a worker at a time."""
        if self._has_plain_bot:
            all_search = all(player.searches for player in self._players if player.is_plain)
            return _SEARCH_BLOCK if all_search else _PYTHON_BLOCK
        if self.calls_python or self.is_instant:
            return LARGEST_BLOCK
        return _SEARCH_BLOCK if self._has_search else _NETWORK_BLOCK
