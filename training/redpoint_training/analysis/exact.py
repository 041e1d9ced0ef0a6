"""How much a best response takes from an agent in the endgames, by OpenSpiel's exact method."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from redpoint_env import AgentLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import unknown_name, whole_number
from redpoint_env.util.extras import require
from redpoint_env.util.text import printable
from redpoint_training.results import reports
from redpoint_training.results.progress import progress_bar

DRAWS = 32
_LIMITS = "It does not measure the early game, nor beliefs formed before an endgame starts."


@dataclass(frozen=True)
class Exploitability(reports.Result):
    """What `exploitability` returns, in points a game. Print it for a table.

    Attributes:
        agent: The agent's name.
        endgames: By name, what a best response gains in each, as the mean over both seats.
        draws: If the agent uses chance, how often it was asked in each position; otherwise None.
        seed: The seed of those draws.

    >>> exploitability("greedy", ["red-fives"]).mean > 0
    True
    """

    agent: str
    endgames: dict[str, float]
    draws: int | None
    seed: int

    @property
    def mean(self) -> float:
        """The mean over the endgames."""
        return fmean(self.endgames.values())

    def to_dict(self) -> dict[str, Any]:
        """The result, ready for `json.dumps`."""
        return {**reports.heading("exploitability"), **vars(self), "mean": self.mean}

    def _rows(self) -> list[dict[str, Any]]:
        figures = [*self.endgames.items(), ("mean", self.mean)]
        return [{"endgame": printable(name), "exploitability": each} for name, each in figures]

    def __str__(self) -> str:
        rows = [(row["endgame"], f"{row['exploitability']:.3f}") for row in self._rows()]
        how = "exact"
        if self.draws is not None:
            how = f"estimated from {self.draws} draws in each position, since it uses chance"
        title = f"Exploitability of {printable(self.agent)}, in points: {how}.\n{_LIMITS}"
        return f"{title}\n\n{reports.table(rows, '<>')}"


def exploitability(
    agent: AgentLike,
    endgames: Sequence[Any] | None = None,
    *,
    draws: int = DRAWS,
    seed: int = 0,
    progress: bool | None = None,
) -> Exploitability:
    """An agent's exact exploitability in two-player endgames. It needs the `openspiel` extra.

    Args:
        agent: An agent, its class, its name, or the path of a stored one.
        endgames: Each an `Endgame`, or the name of one in the suite. By default, the whole suite.
        draws: How often an agent that uses chance is asked in each position.
        seed: The seed of those draws.
        progress: Whether to show a progress bar. By default, only for a long run.

    >>> list(exploitability("counter", ["red-fives"]).endgames)
    ['red-fives']
    """
    pyspiel = require("pyspiel", "openspiel")
    from redpoint_env.openspiel import ENDGAMES, Endgame

    draws, seed = whole_number("draws", draws, 2), whole_number("seed", seed)
    chosen = [endgames] if isinstance(endgames, str | Endgame) else list(endgames or ENDGAMES)
    for each in chosen:
        if not isinstance(each, Endgame) and each not in ENDGAMES:
            raise unknown_name("endgame", each, ENDGAMES)
    named = as_player(agent)
    figures = {}
    samples = False
    with progress_bar("solving", len(chosen), progress, unit=" endgames") as bar:
        for each in chosen:
            endgame = each if isinstance(each, Endgame) else ENDGAMES[each]
            player = named.fresh()
            with running([player], seed):
                policy = endgame.policy_of(player, draws, seed)
            samples |= any(0 < chance < 1 for row in policy.values() for _, chance in row)
            figures[endgame.name] = max(pyspiel.exploitability(endgame.game, policy), 0.0)
            bar.update()
    return Exploitability(named.name, figures, draws if samples else None, seed)
