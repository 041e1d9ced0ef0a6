"""OpenSpiel's bots and policies as our agents, which are called visitors here.

Those may be written in C++ or in Python and share no base class, so their type here is `Any`.
"""

import contextlib
import copy
from typing import Any, Self

import numpy as np
import pyspiel

from redpoint_env.game.cards import Card
from redpoint_env.game.deal import View
from redpoint_env.openspiel.endgames import Endgame
from redpoint_env.openspiel.game import RedPointGame, RedPointState, state_of
from redpoint_env.seats.agents import Agent
from redpoint_env.util.checks import shown

_WHICH_ENDGAME = "if it was solved for an endgame, name that one: as_agent(policy, endgame=...)"


class _SeatProbe(RedPointState):
    """A state that finds out which seat a C++ bot was made for.

    It claims that all seats move at once, so the bot asks for its own seat's legal actions. The
    probe records that seat, and raises to end the bot's step.
    """

    seat_asked_for: int | None = None

    def current_player(self) -> int:
        return int(pyspiel.PlayerId.SIMULTANEOUS)

    def _legal_actions(self, player: int) -> list[int]:
        if player >= 0:  # OpenSpiel's negative numbers stand for chance and the like.
            self.seat_asked_for = player
        raise LookupError


def _own_seat(player: Any) -> int | None:
    """The one seat that a bot was made for, or None if it can play any."""
    if type(player) is pyspiel.Bot:  # One in C++ does not say, and crashes in any other seat.
        probe = _SeatProbe(RedPointGame())
        with contextlib.suppress(LookupError, pyspiel.SpielError):
            player.step(probe)
        return probe.seat_asked_for
    if callable(getattr(player, "player_id", None)):
        return player.player_id()
    return None


def _action_chances(policy: Any, state: pyspiel.State) -> dict[int, float]:
    """A policy's probability for each action, or an error if a solver's table lacks the state."""
    is_solvers_table = type(policy) in (pyspiel.Policy, pyspiel.TabularPolicy)
    if not is_solvers_table:
        return policy.action_probabilities(state)
    # It is asked by the state's string. Asked by the state, it plays at random where it has no row.
    with contextlib.suppress(pyspiel.SpielError):
        row = policy.get_state_policy(state.information_state_string())
        if row:
            return dict(row)
    raise ValueError(f"the policy knows no move here; solve it for longer, or {_WHICH_ENDGAME}")


class _Visitor:
    """The agent that `as_agent` returns. `players` has one bot or policy, or one for each seat."""

    remembers = False  # It is given the whole history with each state.

    def __init__(self, players: list[Any], name: str, endgame: Endgame | None) -> None:
        self.name = name
        self._players = players
        self._endgame = endgame
        self._seats = [_own_seat(player) for player in players]
        self._rng = np.random.default_rng(0)

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> Card:
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        player = self._player_for(view)
        if self._endgame is None:
            state = state_of(view.sample(self._rng))
            return Card(self._choose(player, state))
        # An endgame numbers its actions in its own way, but names them after their cards.
        state = self._endgame.state_at(view)
        return Card(state.action_to_string(self._choose(player, state)))

    def _choose(self, player: Any, state: pyspiel.State) -> int:
        if isinstance(player, pyspiel.Bot):
            return player.step(state)
        chances = _action_chances(player, state)
        weights = np.array(list(chances.values()), float)
        return int(self._rng.choice(list(chances), p=weights / weights.sum()))

    def _player_for(self, view: View) -> Any:
        advice = f"give as_agent a list with one for each seat, from 0 to {view.rules.players - 1}"
        if len(self._players) not in (1, view.rules.players):
            raise ValueError(f"there are {len(self._players)} players in the list; {advice}")
        index = 0 if len(self._players) == 1 else view.seat
        own_seat = self._seats[index]
        if own_seat not in (None, view.seat):
            raise ValueError(f"a bot for seat {own_seat} cannot play seat {view.seat}; {advice}")
        return self._players[index]

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return copy.copy(self)  # OpenSpiel's C++ objects cannot be copied.


def as_agent(player: Any, name: str | None = None, *, endgame: Endgame | None = None) -> Agent:
    """An OpenSpiel bot or policy as an agent. It is shown a state whose hidden cards are redrawn.

    Args:
        player: A bot that needs only `step(state)`, or a policy; or a list with one for each seat.
        name: What results call it. By default, its class's name.
        endgame: The `Endgame` whose `game` it was made for. It then plays that endgame alone.

    >>> from redpoint_env import Game
    >>> view = Game(seed=0).view()
    >>> as_agent(pyspiel.UniformPolicy()).act(view) in view.legal_actions
    True
    """
    if not isinstance(endgame, Endgame | None):
        raise TypeError(f"endgame must be an Endgame, as in ENDGAMES, not {shown(endgame)}")
    listed = list(player) if isinstance(player, list | tuple) else [player]
    if not listed:
        raise _not_a_player(None)
    for each in listed:
        _check_player(each, endgame)
    return _Visitor(listed, name or type(listed[0]).__name__, endgame)


def _check_player(player: object, endgame: Endgame | None) -> None:
    """Refuse what is no bot or policy, or one that says that it is for another game."""
    if not isinstance(player, pyspiel.Bot) and not hasattr(player, "action_probabilities"):
        raise _not_a_player(player)
    game = getattr(player, "game", None)
    if game is None or not isinstance(game, pyspiel.Game):  # Only those in Python say.
        return
    if endgame is None:
        is_right_game = isinstance(game, RedPointGame)
    else:
        is_right_game = str(game) == str(endgame.game)
    if not is_right_game:
        raise ValueError(f"this policy is for another game; {_WHICH_ENDGAME}")


def _not_a_player(given: object) -> TypeError:
    return TypeError(f"as_agent takes an OpenSpiel bot or policy, not {shown(given)}")
