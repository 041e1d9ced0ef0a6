"""Catching a bot that remembers a deal from one seating to the next.

Each seat plays its own copy of a bot, but copies share class attributes and globals. A bot that
keeps what it sees there has met the hidden cards before, and its score means nothing.
"""

import secrets
import warnings
from collections.abc import Sequence

from redpoint_env import AgentError, Card, Rules
from redpoint_env.seats.driver import Driver
from redpoint_env.seats.players import Player
from redpoint_env.seats.running import running
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.matches.match import Match, against_greedy

_DEALS_FOR_EACH_TRIAL = 8  # So that the trials stay a small part of a short run.
_MOST_TRIALS_WITHOUT_A_CHANGE = 6
_MOST_TRIALS = 30
_CHANGES_TO_BE_CAUGHT = 6


class SharedMemoryWarning(UserWarning):
    """A bot seems to know a deal from its other seatings, and is marked as cheating.

    >>> import warnings
    >>> warnings.simplefilter("error", SharedMemoryWarning)  # To stop there instead.
    """


def warn_of_memory(player: Player, evidence: str) -> None:
    """Tell the user that a player is marked as cheating, and why."""
    advice = "Keep a bot's memory on self, not in a class attribute, a global or a file"
    message = f"{player.label} is marked as cheating: {evidence}. {advice}"
    warnings.warn(message, SharedMemoryWarning, stacklevel=4)


def mark_for_remembering(player: Player) -> Player:
    """Warn of a player that `remembers_deals` caught, and return it marked as cheating."""
    warn_of_memory(player, "it plays a deal otherwise once it has seen the other seats")
    return player.marked_as_cheating()


def remembers_deals(player: Player, rules: Rules, deals: int) -> bool:
    """Whether a player is caught, in as many trials as suit a run of so many deals."""
    if player.cheats or not player.has_shared_copies:
        return False
    # Deals that the bot cannot have met before, in this run or another.
    secret_deals = Deals(secrets.randbits(64), "screening")
    match = against_greedy(player, rules, secret_deals)
    trials_without_a_change = min(deals // _DEALS_FOR_EACH_TRIAL, _MOST_TRIALS_WITHOUT_A_CHANGE)
    try:
        return _is_caught(match, trials_without_a_change)
    except AgentError:
        return False  # The run itself will report the error, with a deal that can be dealt again.


def _is_caught(match: Match, trials_without_a_change: int) -> bool:
    """Whether the scored player keeps changing its game once it has seen the other seats.

    In each trial, it plays a new deal from seat 0, then from every other seat, and then from seat 0
    twice more. Memory changes the second game from seat 0, and the third repeats the second. If
    the third differs too, the bot has chance that no seed reaches, and nothing can be told.
    """
    changes = 0
    for deal in range(_MOST_TRIALS):
        if changes == 0 and deal >= trials_without_a_change:
            return False
        first = _actions_from_seat(match, deal, 0)
        for seat in range(1, match.rules.players):
            _actions_from_seat(match, deal, seat)
        second = _actions_from_seat(match, deal, 0)
        third = _actions_from_seat(match, deal, 0)
        if third != second:
            return False
        if second != first:
            changes += 1
        if changes == _CHANGES_TO_BE_CAUGHT:
            return True
    return False


def _actions_from_seat(match: Match, deal: int, seat: int) -> Sequence[Card]:
    """Play one deal with the scored player in one seat, and return every action of the game."""
    setup = match.set_up(deal, 1)  # It has a row for each seat.
    players = [player.fresh() for player in match.players]
    with running(players, deal):
        Driver(setup.games, setup.lineups, setup.rng_keys, players).run(seat, seat + 1)
    return setup.games[seat].actions
