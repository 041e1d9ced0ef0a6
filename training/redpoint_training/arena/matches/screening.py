"""Catching a bot that remembers a deal from one seating to the next.

Each seat plays its own copy of a bot, but copies share class attributes and globals. A bot that
keeps what it sees there has met the hidden cards before, and its score means nothing.
"""

import contextlib
import secrets
import warnings

from redpoint_env import AgentError, Rules
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.players import Player
from redpoint_env.seats.running import running
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.matches.match import against_greedy

_DEALS_FOR_EACH_TRIAL = 8  # So that the trials stay a small part of a short run.
_FIRST_TRIALS, _MOST_TRIALS, _PROOFS = 6, 30, 6


class SharedMemoryWarning(UserWarning):
    """A bot seems to know a deal from its other seatings, and is marked as cheating.

    >>> import warnings
    >>> warnings.simplefilter("error", SharedMemoryWarning)  # To stop there instead.
    """


def warn_of_memory(who: Player, sign: str) -> None:
    advice = "Keep a bot's memory on self, not in a class attribute, a global or a file"
    warnings.warn(f"{who.label} is marked as cheating: {sign}. {advice}", SharedMemoryWarning, 4)


def screened(player: Player, remembers: bool) -> Player:
    """The player, marked and with a warning if `remembers_deals` said that it does."""
    if not remembers:
        return player
    warn_of_memory(player, "it plays a deal otherwise once it has seen the other seats")
    return player.marked_as_cheating()


def remembers_deals(player: Player, rules: Rules, deals: int) -> bool:
    """Whether a player is caught, in as many trials as suit a run of so many deals."""
    if player.cheats or not player.has_shared_copies:
        return False
    trials = min(deals // _DEALS_FOR_EACH_TRIAL, _FIRST_TRIALS)
    # An error is for the run to report, with a deal that can be dealt again.
    with contextlib.suppress(AgentError):
        return _remembers(player, rules, trials)
    return False


def _remembers(player: Player, rules: Rules, trials: int) -> bool:
    """Play one seat of a new deal, then the others, and then the first twice more.

    Memory changes the second game and not the third. Chance that no seed reaches changes either.
    """
    match, proofs = against_greedy(player, rules, Deals(secrets.randbits(64), "screening")), 0

    def play(deal: int, seat: int) -> object:
        games, lineups, rng_keys = match.set_up(deal, 1)
        players = [each.fresh() for each in match.members]
        with running(players, deal):
            Driver(games, lineups, rng_keys, players).run(seat, seat + 1)
        return games[seat].actions

    for deal in range(_MOST_TRIALS):
        if proofs == _PROOFS or (deal >= trials and not proofs):
            break
        first, *_, second, third = (play(deal, seat) for seat in (*range(rules.players), 0, 0))
        if second != third:
            return False
        proofs += first != second
    return proofs == _PROOFS
