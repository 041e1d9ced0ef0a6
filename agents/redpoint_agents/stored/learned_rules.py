"""The notice that a stored agent plays under other rules than it learned."""

import warnings

from redpoint_env import Rules


class OtherRulesWarning(UserWarning):
    """A policy is playing under other rules than it learned.

    >>> import warnings
    >>> warnings.simplefilter("error", OtherRulesWarning)  # To stop there instead.
    """


class RulesNotice:
    """Warns once for each other set of rules."""

    def __init__(self, learned: Rules) -> None:
        self._learned, self._noticed = learned, {learned}

    def give(self, name: str, rules: Rules) -> None:
        if rules not in self._noticed:
            self._noticed.add(rules)
            notice = f"{name} learned under {self._learned} rules, and plays under {rules}"
            warnings.warn(notice, OtherRulesWarning, stacklevel=3)
