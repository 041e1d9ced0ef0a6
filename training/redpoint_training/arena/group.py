"""Several training runs that are scored as one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from redpoint_env.util.checks import at_most, shown

MOST_LISTED = 1000  # The runs of a group, or the agents of a list.


class Group:
    """Runs of one training method, each with its own seed, to stand where an agent would.

    The result is their mean, with an interval that covers the seeds as well as the deals.

    Args:
        runs: The agents, or their names or paths.
        name: What to call them. By default, what their names begin with.

    >>> from redpoint_training import evaluate
    >>> evaluate(Group(["greedy:epsilon=0.1", "greedy:epsilon=0.2"]), deals=100).agent
    'greedy:epsilon=0.*'
    """

    def __init__(self, runs: Iterable[Any], name: str | None = None) -> None:
        if isinstance(runs, str | bytes | Mapping) or not isinstance(runs, Iterable):
            raise TypeError(f"a Group takes a list of runs, not {shown(runs)}")
        if not isinstance(name, str | None):
            raise TypeError(f"a Group takes a list of runs and then a name, not {shown(name)}")
        self.runs = tuple(at_most(MOST_LISTED, "the group", runs))
        self.name = name or ""
        if not self.runs:
            raise ValueError("a group of runs is empty; give it at least one")

    def __iter__(self) -> Iterator[Any]:
        return iter(self.runs)

    def __repr__(self) -> str:
        return f"Group({shown(list(self.runs))})"
