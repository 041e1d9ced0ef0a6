"""What is told of an agent that was put out of a tournament."""

from typing import NamedTuple

from redpoint_env import AgentError
from redpoint_env.position import format_position
from redpoint_env.util.text import printable


class Failure(NamedTuple):
    """An agent that was put out of a tournament.

    Attributes:
        agent: Its name.
        error: What it did.
        line: Where in its code, if that is known.
        position: What it was shown, as `parse_position` reads it. None if it failed to load.
        report: All that is known, with the way to deal that game again.

    >>> from redpoint_training import tournament
    >>> class Careless:
    ...     def act(self, view):
    ...         return view.unseen[0]
    >>> tournament(["random", "greedy", Careless], deals=10).failures[0].agent
    'Careless'
    """

    agent: str
    error: str
    line: str | None
    position: str | None
    report: str

    def __str__(self) -> str:
        position = self.position and f"Position: {self.position}"
        lines = filter(None, [f"{self.agent}: {self.error}", self.line, position])
        return "\n  ".join(map(printable, lines))


def failure_of(name: str, error: AgentError) -> Failure:
    """From the error of an agent, or of one of the agents in a group or a mix of this name."""
    return Failure(
        agent=name,
        error=error.fault.removeprefix(f"{name} "),
        line=error.lines[-1] if error.lines else None,
        position=None if error.view is None else format_position(error.view),
        report=str(error),
    )
