"""What a tournament is: all that decides its numbers, as JSON that can be read back."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

import msgspec

from redpoint_agents.expert import as_first_released
from redpoint_env import Rules, __version__
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import without_repeats
from redpoint_env.util.files import StrPath
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.results import reports

FORMAT = "redpoint-tournament"
_LARGEST_FILE = 64 << 20
Text = Annotated[str, msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Entry:
    """An agent as a result names it. `spec` is what makes it again, and None for an object."""

    name: Text
    spec: Text | None
    cheats: bool
    fingerprint: Text
    contents: Text | None = None  # A digest of a Python agent's code and weights, if one was made.

    def differs_from(self, old: "Entry") -> bool:
        has_both = self.contents and old.contents
        return self.fingerprint != old.fingerprint or bool(
            has_both and self.contents != old.contents
        )


Entries = Annotated[tuple[Entry, ...], msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class Plan:
    agents: Entries
    vs: Entries
    rules: Rules
    seed: Annotated[int, msgspec.Meta(ge=0)]
    stream: str
    deals: Annotated[int, msgspec.Meta(ge=1, le=MOST_DEALS)]
    control_variate: bool
    package_version: Text = __version__

    def __post_init__(self) -> None:
        for name, entries in (("agents", self.agents), ("vs", self.vs)):
            if len({entry.name for entry in entries}) < len(entries):
                raise ValueError(f"two of its {name} have the same name")

    def to_dict(self) -> dict[str, Any]:
        return {
            **reports.heading(
                "tournament", rules=self.rules, seed=self.seed, stream=self.stream, deals=self.deals
            ),
            "package_version": self.package_version,
            "expert_version": 1,
            "control_variate": self.control_variate,
            "agents": [asdict(entry) for entry in self.agents],
            "vs": [asdict(entry) for entry in self.vs],
        }

    @classmethod
    def read(cls, path: StrPath) -> "Plan":
        with open(path, "rb") as file:
            return cls.parse(file.read(_LARGEST_FILE), str(path))

    @classmethod
    def parse(cls, content: bytes | str, where: str) -> "Plan":
        try:
            data = json.loads(content, object_pairs_hook=without_repeats)
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"{where} is not a tournament's JSON, or is cut off: {error}"
            ) from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f'{where} is not a tournament\'s JSON: its "format" is not "{FORMAT}"')
        try:
            data = reports.RESULTS.upgraded(data, data.get("format_version"))
            plan = msgspec.convert(data, cls)
            # Every file has these, so one that is missing must not quietly take its default.
            if missing := [
                name
                for name in (
                    "capture",
                    "double_red_five",
                    "no_points_bonus",
                    "peek",
                    "redeal",
                    "players",
                )
                if name not in data["rules"]
            ]:
                raise ValueError(f"its rules lack {missing[0]!r}")
            as_rules(data["rules"])  # A rule that this release lacks must not be passed over.
        except (ValueError, TypeError) as error:
            raise ValueError(f"{where}: {error}") from None
        if "expert_version" in data:
            return plan
        agents, vs = (
            tuple(replace(entry, spec=as_first_released(entry.spec)) for entry in entries)
            for entries in (plan.agents, plan.vs)
        )
        return replace(plan, agents=agents, vs=vs)

    def changes_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which this is another tournament than an older plan, in words."""
        for key in ("rules", "seed", "stream", "deals", "control_variate"):
            if getattr(self, key) != getattr(old, key):
                yield f"{key} was {getattr(old, key)}, and is now {getattr(self, key)}"
        names = [[e.name for e in group] for group in (old.agents, self.agents, old.vs, self.vs)]
        if names[0] != names[1]:
            yield f"the agents were {names[0]}, and are now {names[1]}"
        elif names[2] != names[3]:
            yield f"the opponents were {names[2]}, and are now {names[3]}"
        elif self.rules == old.rules:
            pairs = dict.fromkeys(zip(old.agents + old.vs, self.agents + self.vs, strict=True))
            for before, now in pairs:
                if now.differs_from(before):
                    yield f"the agent {now.name!r} has changed"
