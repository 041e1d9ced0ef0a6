"""Which agents can be read: those that can be asked, quickly, what they would do with a hand."""

from time import perf_counter

from redpoint_env.game.games import Games
from redpoint_env.game.rules import Rules
from redpoint_env.seats.players import Player
from redpoint_env.seats.workload import Workload

_SLOWEST_SECONDS = 0.002  # For a move. Reading one position asks for thousands.
_TIMINGS = 6
_TIMED_GAMES = 64  # For an agent that answers a whole batch at once.


class UnreadableError(ValueError):
    """An agent cannot be asked what it would have done in thousands of positions."""


def check_readable(player: Player, rules: Rules) -> None:
    """Refuse a player that cannot be asked what it would have done with thousands of hands."""
    player.check_rules(rules)
    if player.cheats:
        fault = "cheats, so its moves depend on more than its hand"
    elif player.searches:
        fault = "searches, which is too slow"
    elif Workload([player]).calls_python and not _is_quick(player.fresh(), rules):
        fault = f"takes over {1000 * _SLOWEST_SECONDS:.0f} ms a move, which is too slow"
    else:
        return
    raise UnreadableError(
        f"reading asks an agent about thousands of hands, and {player.name} {fault}; name a quick "
        "agent that plays like it, such as its network alone, expert:worlds=0 or counter"
    )


def _is_quick(player: Player, rules: Rules) -> bool:
    """Whether a player makes a first move within the time allowed.

    The best of several timings decides, since a first call or a busy computer can be slow.
    """
    size = Workload([player]).rows_at_once(_TIMED_GAMES, copies=1)
    for seed in range(_TIMINGS):
        games = Games.dealt(size, seed, rules)
        began = perf_counter()
        player.choose(games)
        if perf_counter() - began < _SLOWEST_SECONDS * size:
            return True
    return False
