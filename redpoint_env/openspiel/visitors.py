"""OpenSpiel's bots and policies as our agents."""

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


class _Probe(RedPointState):
    """All seats move at once here, so that a bot for one seat asks for that seat's cards."""

    asked = -1

    def current_player(self) -> int:
        return int(pyspiel.PlayerId.SIMULTANEOUS)

    def _legal_actions(self, player: int) -> list[int]:
        self.asked = player
        raise LookupError


def _bound_seat(player: Any) -> int | None:
    """The seat that a bot was made for. One in C++ does not say, and crashes in any other."""
    if type(player) is not pyspiel.Bot:
        return player.player_id() if callable(getattr(player, "player_id", None)) else None
    probe = _Probe(RedPointGame())
    with contextlib.suppress(LookupError, pyspiel.SpielError):
        player.step(probe)
    return probe.asked if probe.asked >= 0 else None


def _chances(policy: Any, state: Any) -> dict[int, float]:
    """A solver's table is asked by name: asked by state, it plays at random where it has no row."""
    if type(policy) not in (pyspiel.Policy, pyspiel.TabularPolicy):
        return policy.action_probabilities(state)
    with contextlib.suppress(pyspiel.SpielError):
        if row := policy.get_state_policy(state.information_state_string()):
            return dict(row)
    raise ValueError(f"the policy knows no move here; solve it for longer, or {_WHICH_ENDGAME}")


class _Visitor:
    remembers = False

    def __init__(self, players: list[Any], name: str, endgame: Endgame | None) -> None:
        self._players, self.name, self._endgame = players, name, endgame
        self._seats, self._rng = list(map(_bound_seat, players)), np.random.default_rng(0)

    def reset(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def act(self, view: View) -> Card:
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        player, endgame = self._player_for(view), self._endgame
        state = endgame.state_at(view) if endgame else state_of(view.sample(self._rng))
        if isinstance(player, pyspiel.Bot):
            action = player.step(state)
        else:
            actions, chances = zip(*_chances(player, state).items(), strict=True)
            action = self._rng.choice(actions, p=np.divide(chances, np.sum(chances, dtype=float)))
        return Card(state.action_to_string(action) if endgame else action)

    def _player_for(self, view: View) -> Any:
        advice = f"give as_agent a list with one for each seat, from 0 to {view.rules.players - 1}"
        if len(self._players) not in (1, view.rules.players):
            raise ValueError(f"there are {len(self._players)} players in the list; {advice}")
        place = view.seat % len(self._players)
        if (seat := self._seats[place]) not in (None, view.seat):
            raise ValueError(f"a bot for seat {seat} cannot play seat {view.seat}; {advice}")
        return self._players[place]

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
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
    for each in listed or [None]:
        if not isinstance(each, pyspiel.Bot) and not hasattr(each, "action_probabilities"):
            raise TypeError(f"as_agent takes an OpenSpiel bot or policy, not {shown(each)}")
        if isinstance(game := getattr(each, "game", None), pyspiel.Game):  # Those in Python say.
            is_its_own = (
                str(game) == str(endgame.game) if endgame else isinstance(game, RedPointGame)
            )
            if not is_its_own:
                raise ValueError(f"this policy is for another game; {_WHICH_ENDGAME}")
    return _Visitor(listed, name or type(listed[0]).__name__, endgame)
