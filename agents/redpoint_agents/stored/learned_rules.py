"""The notice that a stored agent plays under other rules than it learned."""

import warnings

from redpoint_env import Rules


class OtherRulesWarning(UserWarning):
    """A policy is playing under other rules than it learned.

    >>> import warnings
    >>> warnings.simplefilter("error", OtherRulesWarning)  # To stop there instead.
    """


class RulesNotice:
    """Warns that an agent did not learn the rules that it plays, once for each set of rules."""

    def __init__(self, learned: Rules) -> None:
        self._learned = learned
        self._rules_met = {learned}

    def give(self, name: str, rules: Rules) -> None:
        """Warn about the agent of this name, unless it has met these rules before."""
        if rules not in self._rules_met:
            self._rules_met.add(rules)
            notice = f"{name} learned under {self._learned} rules, and plays under {rules}"
            warnings.warn(notice, OtherRulesWarning, stacklevel=3)
