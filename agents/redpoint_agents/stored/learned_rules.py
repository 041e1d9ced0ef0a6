"""The notice that a stored agent plays under other rules than it learned."""

import warnings

from redpoint_env import Rules


class OtherRulesWarning(UserWarning):
    """A policy is playing under other rules than it learned.

    >>> import warnings
    >>> warnings.simplefilter("error", OtherRulesWarning)  # To stop there instead.
    """


class RulesNotice:
    """Warns once for each other set of rules. Of the learned ones, it may know only the players."""

    def __init__(self, learned: Rules | int) -> None:
        self._learned, self._noticed = learned, {learned}

    def give(self, name: str, rules: Rules) -> None:
        if self._learned != rules.players and rules not in self._noticed:
            self._noticed.add(rules)
            is_known = isinstance(self._learned, Rules)
            how = f"under {self._learned} rules" if is_known else f"with {self._learned} players"
            notice = f"{name} learned {how}, and plays under {rules}"
            warnings.warn(notice, OtherRulesWarning, stacklevel=3)
