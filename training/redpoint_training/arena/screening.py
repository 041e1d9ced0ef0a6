"""Catching a bot that remembers a deal from one seating to the next.

Each seat plays its own copy of a bot, but copies share class attributes and globals. A bot that
keeps what it sees there has met the hidden cards before, and its score means nothing.
"""

import secrets
import warnings
from dataclasses import replace

from redpoint_env import AgentError, AgentLike, Rules
from redpoint_env.game.games import Games
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.lineup import Lineup
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant, enter
from redpoint_training.arena.match import Match
from redpoint_training.arena.supervision import supervised

_DEALS_FOR_EACH_TRIAL = 8  # So that the trials stay a small part of a short run.
_FIRST_TRIALS, _MOST_TRIALS, _PROOFS = 6, 30, 6


class SharedMemoryWarning(UserWarning):
    """A bot seems to know a deal from its other seatings, and is marked as cheating.

    >>> import warnings
    >>> warnings.simplefilter("error", SharedMemoryWarning)  # To stop there instead.
    """


def warn_of_memory(who: str, sign: str) -> None:
    advice = "Keep a bot's memory on self, not in a class attribute, a global or a file"
    warnings.warn(f"{who} is marked as cheating: {sign}. {advice}", SharedMemoryWarning, 4)


def screened(agent: AgentLike | Entrant, rules: Rules, deals: int) -> Entrant:
    """The entrant for a run of so many deals, marked if it is caught."""
    entrant, trials = enter(agent), min(deals // _DEALS_FOR_EACH_TRIAL, _FIRST_TRIALS)
    try:
        if not entrant.is_plain or entrant.cheats or not _remembers(entrant, rules, trials):
            return entrant
    except AgentError:  # It is for the run to report, with a deal that can be dealt again.
        return entrant
    warn_of_memory(entrant.label, "it plays a deal otherwise once it has seen the other seats")
    return replace(entrant, remembers=True)


def _remembers(entrant: Entrant, rules: Rules, trials: int) -> bool:
    """Play one seat of a new deal, then the others, and then the first twice more.

    Memory changes the second game and not the third. Chance that no seed reaches changes either.
    """
    source = Deals(secrets.randbits(64), "screening")
    match, proofs = Match(entrant, Lineup("greedy", rules, enter), rules, source), 0

    def play(deal: int, seat: int) -> bytes:
        games, lineups, dice = match.set_up(deal, 1)
        agents = [each.player.fresh() for each in match.entrants]
        with supervised(deal, agents):
            Driver(Games.of(rules, games), lineups, dice, agents).run(seat, seat + 1)
        return games[seat].tobytes()

    for deal in range(_MOST_TRIALS):
        if deal >= trials and not proofs:
            break
        first, *_, second = (play(deal, seat) for seat in (*range(rules.players), 0))
        if (first != second or proofs) and play(deal, 0) != second:
            break
        if (proofs := proofs + (first != second)) == _PROOFS:
            return True
    return False
