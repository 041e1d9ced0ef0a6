"""`exploitability`: how much a best response takes from an agent in small endgames.

The agent is asked for its card in every position of an endgame, which gives its policy as a table.
OpenSpiel then works out the exact best response to that. An agent that uses chance is asked several
times in each position, so its table, and with that its figure, is an estimate.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any

from redpoint_env import AgentLike
from redpoint_env.seats.players import as_player
from redpoint_env.seats.running import running
from redpoint_env.util.checks import unknown_name, whole_number
from redpoint_env.util.extras import require
from redpoint_env.util.text import printable
from redpoint_training.results import reports
from redpoint_training.results.progress import progress_bar

if TYPE_CHECKING:
    from redpoint_env.openspiel import Endgame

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
        return [{"endgame": printable(name), "exploitability": gain} for name, gain in figures]

    def __str__(self) -> str:
        rows = [(row["endgame"], f"{row['exploitability']:.3f}") for row in self._rows()]
        if self.draws is None:
            how = "exact"
        else:
            how = f"estimated from {self.draws} draws in each position, since it uses chance"
        title = f"Exploitability of {printable(self.agent)}, in points: {how}.\n{_LIMITS}"
        return f"{title}\n\n{reports.table(rows, '<>')}"


def exploitability(
    agent: AgentLike,
    endgames: "Sequence[Endgame | str] | None" = None,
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
    draws = whole_number("draws", draws, 2)
    seed = whole_number("seed", seed)
    chosen = _chosen_endgames(endgames)
    player = as_player(agent)
    uses_chance = player.is_known_to_use_chance
    gains = {}
    with progress_bar("solving", len(chosen), progress, unit=" endgames") as bar:
        for endgame in chosen:
            fresh_player = player.fresh()
            with running([fresh_player], seed):
                policy = endgame.policy_of(fresh_player, draws, seed)
            # A user's bot need not say that it uses chance, but then its answers show it.
            if any(0 < chance < 1 for row in policy.values() for _, chance in row):
                uses_chance = True
            gain = pyspiel.exploitability(endgame.game, policy)
            gains[endgame.name] = max(gain, 0.0)  # Rounding can leave it just below 0.
            bar.update()
    return Exploitability(player.name, gains, draws if uses_chance else None, seed)


def _chosen_endgames(endgames: "Sequence[Endgame | str] | None") -> "list[Endgame]":
    """The endgames that a user gave or named; by default, the whole suite."""
    from redpoint_env.openspiel import ENDGAMES, Endgame  # This needs the extra.

    if isinstance(endgames, str | Endgame):
        endgames = [endgames]
    chosen = []
    for given in endgames or ENDGAMES:
        if isinstance(given, Endgame):
            chosen.append(given)
        elif given in ENDGAMES:
            chosen.append(ENDGAMES[given])
        else:
            raise unknown_name("endgame", given, ENDGAMES)
    return chosen
