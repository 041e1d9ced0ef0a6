"""What a tournament is: all that decides its numbers, as JSON that can be read back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Annotated, Any

import msgspec

from redpoint_agents.names import renamed
from redpoint_env import Rules, __version__
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import without_repeats
from redpoint_env.util.files import StrPath
from redpoint_env.util.formats import Format
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.results import reports
from redpoint_training.results.entries import Entry, Text, drop_contents

FORMAT = "redpoint-tournament"
_LARGEST_FILE = 64 << 20


def _resolve_names(data: dict[str, Any]) -> dict[str, Any]:
    """Version 1 kept one text for each agent, and left out two rules where they were as usual.

    Without an `expert_version`, its `expert` is today's `expert_v0`.
    """
    first_expert = "expert" if "expert_version" in data else "expert_v0"
    for entry in data["agents"] + data["vs"]:
        entry["resolved"] = resolved = renamed(entry["spec"], "expert", first_expert)
        if resolved == renamed(entry["name"], "expert", "expert_v0"):
            entry["spec"] = entry["name"]
        if resolved != renamed(resolved, "expert", ""):
            entry["contents"] = "expert 1"
    return data | {"rules": {"black_aces": "by_players", "red_five_payment": 10} | data["rules"]}


def _drop_contents(data: dict[str, Any]) -> dict[str, Any]:
    drop_contents(data["agents"] + data["vs"])
    return data


PLANS = Format("tournaments", (_resolve_names, _drop_contents))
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
            "format_version": PLANS.version,
            "control_variate": self.control_variate,
            **json.loads(json.dumps({"agents": self.agents, "vs": self.vs}, default=vars)),
        }

    @property
    def agents_within(self) -> list[Entry]:
        """Each single agent, in a group, a line-up or a mix too."""
        return [single for entry in self.agents + self.vs for single in entry.singles]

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
            data = PLANS.upgraded(data, data.get("format_version"))
            # Rules are added at the end, so only the newest may take their defaults.
            for rule in fields(as_rules(data["rules"]))[: len(data["rules"])]:
                if rule.name not in data["rules"]:
                    raise ValueError(f"its rules lack {rule.name!r}")
            return msgspec.convert(data, cls)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            fault = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{where}: {fault}") from None

    def terms_changed_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which its deals, or how they are scored, are not an older plan's."""
        for key in ("rules", "seed", "stream", "deals", "control_variate"):
            if getattr(self, key) != getattr(old, key):
                yield f"{key} was {getattr(old, key)}, and is now {getattr(self, key)}"

    def changes_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which this is another tournament than an older plan, in words."""
        yield from self.terms_changed_from(old)
        names = [[e.name for e in group] for group in (old.agents, self.agents, old.vs, self.vs)]
        if names[0] != names[1]:
            yield f"the agents were {names[0]}, and are now {names[1]}"
        elif names[2] != names[3]:
            yield f"the opponents were {names[2]}, and are now {names[3]}"
        elif self.rules == old.rules:
            pairs = zip(old.agents + old.vs, self.agents + self.vs, strict=True)
            for before, now in dict.fromkeys(pairs):
                if now.differs_from(before):
                    yield f"the agent {now.name!r} has changed"
