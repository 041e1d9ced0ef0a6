"""Misuse of an environment, and what the one-seat ones do about a card that is not legal.

Checkers and plain PPO step without a mask. Ending the episode with a penalty would reward that in
a deal that is going badly, so by default a random legal card is played instead.
"""

import threading
import warnings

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


class IllegalActionPolicy:
    def __init__(self, on_illegal: str) -> None:
        self.replaces = one_of("on_illegal", on_illegal, ("random", "raise")) == "random"
        self._has_warned = False

    def warn_once(self, fault: Exception) -> None:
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
