"""How an agent fails in a tournament, and what is reported of it."""

from typing import NamedTuple

from redpoint_env import AgentError, Rules
from redpoint_env.position import format_position
from redpoint_env.util.text import printable
from redpoint_training.parallel.timed_pool import WorkerStoppedError

# An agent raised or chose an illegal card; or it hung or crashed, and its worker was stopped.
AgentFault = AgentError | WorkerStoppedError
AGENT_FAULTS = (AgentError, WorkerStoppedError)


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
        lines = [f"{self.agent}: {self.error}"]
        if self.line:
            lines.append(self.line)
        if self.position:
            lines.append(f"Position: {self.position}")
        return "\n  ".join(printable(line) for line in lines)


def failure_of(name: str, error: AgentError) -> Failure:
    """The failure of a side of this name, from the error of its agent, or of one of its agents."""
    return Failure(
        agent=name,
        error=error.fault.removeprefix(f"{name} "),
        line=error.lines[-1] if error.lines else None,
        position=None if error.view is None else format_position(error.view),
        report=str(error),
    )


def error_of_stop(stop: WorkerStoppedError, name: str, rules: Rules | None) -> AgentError:
    """A stopped worker, as an error of the agent that it was running.

    The error has a view if a move was under way, and the rules are known.
    """
    message = f"{name} {stop}"
    if stop.move is None or rules is None:
        return AgentError(message, name, lines=stop.lines)
    view = stop.move.view(rules)
    return AgentError(message, name, row=stop.move.row, view=view, lines=stop.lines)
