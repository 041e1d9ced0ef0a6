"""Misuse of an environment: no reset, an illegal action, or two callers at once."""

import threading
import warnings

from numpy.typing import ArrayLike

from redpoint_env.game.arrays import as_array
from redpoint_env.game.cards import Card
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.game.layout import Layout
from redpoint_env.util.checks import one_of

NO_DEAL_YET = "there is no deal yet; call reset()"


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


class IllegalActionPolicy:
    """An environment's `on_illegal`: whether an illegal action raises, or is replaced.

    Environment checkers and plain PPO step without a mask. Ending the episode with a penalty would
    reward an illegal action in a deal that is going badly, so by default the environment plays a
    random legal card instead.
    """

    def __init__(self, on_illegal: str) -> None:
        self._replaces = one_of("on_illegal", on_illegal, ("random", "raise")) == "random"
        self._has_warned = False

    def raise_or_warn(self, fault: IllegalActionError, actions: ArrayLike, layout: Layout) -> None:
        """Raise the fault, unless the caller may replace these actions. Then warn, but only once.

        An action outside the action space always raises, since it is a bug in the user's code.
        """
        if not (_in_action_space(actions, layout) and self._replaces):
            raise fault
        if not self._has_warned:
            self._has_warned = True
            advice = (
                "A random legal card is played instead, and counted in info['illegal_actions']. "
                "Use action_masks(), or pass on_illegal='raise'."
            )
            warnings.warn(f"{fault}. {advice}", IllegalActionWarning, stacklevel=3)


def _in_action_space(actions: ArrayLike, layout: Layout) -> bool:
    """Whether an action, or each of several, could be legal in some position."""
    if isinstance(actions, Card | str):
        return _is_card(actions)
    numbers = as_array(actions)
    return bool(numbers.min() >= 0 and numbers.max() < layout.actions)


def _is_card(name: Card | str) -> bool:
    try:
        Card(name)
    except ValueError:
        return False
    return True


class Exclusive:
    """A context that one caller may be in at a time. A second caller gets an error at once.

    Compiled code releases the GIL and checks nothing, so two callers could corrupt a deal. Unlike
    a bare lock, this can be copied and pickled.
    """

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
