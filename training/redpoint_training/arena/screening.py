"""Catching a bot that remembers a deal from one seating to the next.

Each seat plays its own copy of a bot, but copies share class attributes and globals. A bot that
keeps what it sees there has met the hidden cards before, and its score means nothing.
"""

import contextlib
import secrets
import warnings
from dataclasses import replace

from redpoint_env import AgentError, Rules
from redpoint_env.seats.driver import Driver
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant
from redpoint_training.arena.match import against_greedy
from redpoint_training.arena.supervision import supervised

_DEALS_FOR_EACH_TRIAL = 8  # So that the trials stay a small part of a short run.
_FIRST_TRIALS, _MOST_TRIALS, _PROOFS = 6, 30, 6


class SharedMemoryWarning(UserWarning):
    """A bot seems to know a deal from its other seatings, and is marked as cheating.

    >>> import warnings
    >>> warnings.simplefilter("error", SharedMemoryWarning)  # To stop there instead.
    """


def warn_of_memory(who: Entrant, sign: str) -> None:
    advice = "Keep a bot's memory on self, not in a class attribute, a global or a file"
    warnings.warn(f"{who.label} is marked as cheating: {sign}. {advice}", SharedMemoryWarning, 4)


def screened(entrant: Entrant, rules: Rules, deals: int) -> Entrant:
    """The entrant for a run of so many deals, marked if it is caught."""
    trials = min(deals // _DEALS_FOR_EACH_TRIAL, _FIRST_TRIALS)
    # An error is for the run to report, with a deal that can be dealt again.
    with contextlib.suppress(AgentError):
        if entrant.player.is_plain and not entrant.cheats and _remembers(entrant, rules, trials):
            warn_of_memory(entrant, "it plays a deal otherwise once it has seen the other seats")
            return replace(entrant, remembers=True)
    return entrant


def _remembers(entrant: Entrant, rules: Rules, trials: int) -> bool:
    """Play one seat of a new deal, then the others, and then the first twice more.

    Memory changes the second game and not the third. Chance that no seed reaches changes either.
    """
    match, proofs = against_greedy(entrant, rules, Deals(secrets.randbits(64), "screening")), 0

    def play(deal: int, seat: int) -> object:
        games, lineups, dice = match.set_up(deal, 1)
        with supervised(deal, players := [each.player.fresh() for each in match.entrants]):
            Driver(games, lineups, dice, players).run(seat, seat + 1)
        return games[seat].actions

    for deal in range(_MOST_TRIALS):
        if proofs == _PROOFS or (deal >= trials and not proofs):
            break
        first, *_, second, third = (play(deal, seat) for seat in (*range(rules.players), 0, 0))
        if second != third:
            return False
        proofs += first != second
    return proofs == _PROOFS
