"""Misuse of an environment, and what the one-seat ones do about a card that is not legal.

Checkers and plain PPO step without a mask. Ending the episode with a penalty would reward that in
a deal that is going badly, so by default a random legal card is played instead.
"""

import threading
import warnings
from typing import Any

from redpoint_env.game.cards import Card
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.games import as_array
from redpoint_env.game.layout import Layout
from redpoint_env.util.checks import one_of


class ResetNeededError(ValueError):
    """An environment was used before `reset`, or after its episode ended.

    >>> from redpoint_env import BatchEnv
    >>> try:
    ...     BatchEnv(1).step([0])
    ... except ResetNeededError:
    ...     print("refused")
    refused
    """


class IllegalActionWarning(UserWarning):
    """An illegal action was replaced by a random legal one.

    >>> import warnings
    >>> warnings.simplefilter("error", IllegalActionWarning)  # To stop there instead.
    """


def _is_card(name: Card | str) -> bool:
    try:
        Card(name)
    except ValueError:
        return False
    return True


class IllegalActionPolicy:
    def __init__(self, on_illegal: str) -> None:
        self._replaces = one_of("on_illegal", on_illegal, ("random", "raise")) == "random"
        self._has_warned = False

    def excuse(self, fault: IllegalActionError, actions: Any, layout: Layout) -> None:
        """Raise the fault, unless legal cards may be played in place of these actions."""
        if isinstance(actions, Card | str):
            is_known = _is_card(actions)
        else:  # What is outside the action space is a fault in the caller's code.
            numbers = as_array(actions)
            is_known = numbers.min() >= 0 and numbers.max() < layout.actions
        if not (self._replaces and is_known):
            raise fault
        if not self._has_warned:
            self._has_warned = True
            advice = (
                "A random legal card is played instead, and counted in info['illegal_actions']. "
                "Use action_masks(), or pass on_illegal='raise'."
            )
            warnings.warn(f"{fault}. {advice}", IllegalActionWarning, stacklevel=3)


class Exclusive:
    """A context that one caller may be in at a time. It never waits, and it can be copied."""

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError(
                "this environment is in use by another thread, or by the call that asked this "
                "agent to move; give each its own environment"
            )

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type["Exclusive"], tuple[()]]:
        return Exclusive, ()
