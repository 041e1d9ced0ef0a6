"""How the arena's results say which deals they come from, in reports and in JSON."""

from typing import Any, Protocol

from redpoint_env import Rules
from redpoint_env.util.checks import shown
from redpoint_training.arena.deals import EVALUATION
from redpoint_training.results import reports

ORDINALS = ("1st", "2nd", "3rd", "4th")  # By order of play.


class Origin(Protocol):
    """A result, or a plan for one, that knows which deals were played."""

    @property
    def rules(self) -> Rules: ...

    @property
    def seed(self) -> int: ...

    @property
    def stream(self) -> str: ...

    @property
    def deals(self) -> int: ...


def json_heading(kind: str, origin: Origin) -> dict[str, Any]:
    """The first keys of a result's JSON."""
    return reports.heading(
        kind, rules=origin.rules, seed=origin.seed, stream=origin.stream, deals=origin.deals
    )


def stream_text(stream: str) -> str:
    """A clause that names any stream but the usual one, so that tuning cannot pass for a test."""
    return "" if stream == EVALUATION else f", stream {shown(stream)}"


def seed_text(seed: int, stream: str) -> str:
    """Text such as "seed 0", or "seed 0, stream 'validation'"."""
    return f"seed {seed}{stream_text(stream)}"


def deals_text(origin: Origin, how: str = "from every seat") -> str:
    """Text such as "1,000 deals from every seat, seed 0"."""
    deals = reports.counted(origin.deals, "deal")
    return f"{deals} {how}, {seed_text(origin.seed, origin.stream)}"


def caption(origin: Origin, has_groups: bool, how: str = "from every seat") -> str:
    """The line above a table of scores: the deals, the rules and the unit."""
    unit = "points a game, 95% intervals"
    if has_groups:
        unit += " over runs and deals"
    return f"{deals_text(origin, how)}, {origin.rules} rules; {unit}"
