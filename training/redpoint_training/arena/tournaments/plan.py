"""A tournament's plan: all that decides its numbers, as JSON that can be read back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import msgspec

from redpoint_agents.names import renamed
from redpoint_env import Rules, __version__
from redpoint_env.game.rules import as_rules
from redpoint_env.util.checks import without_repeats
from redpoint_env.util.files import StrPath
from redpoint_env.util.formats import Format
from redpoint_training.arena.captions import json_heading
from redpoint_training.arena.deals import MOST_DEALS
from redpoint_training.results.entries import Entry, Text, drop_contents

Entries = Annotated[tuple[Entry, ...], msgspec.Meta(min_length=1)]

_FORMAT_NAME = "redpoint-tournament"
_LARGEST_FILE = 64 * 2**20  # In bytes.
# The fields that say which deals are played and how they are scored, whoever plays them.
_SETTINGS = ("rules", "seed", "stream", "deals", "control_variate")


@dataclass(frozen=True)
class Plan:
    """Who plays whom in a tournament, on which deals, and under which rules.

    `tournament.json` begins with it. When that is read, msgspec checks it by these annotations.
    """

    agents: Entries  # The rows of the cross table.
    vs: Entries  # Its columns.
    rules: Rules
    seed: Annotated[int, msgspec.Meta(ge=0)]
    stream: str
    deals: Annotated[int, msgspec.Meta(ge=1, le=MOST_DEALS)]
    control_variate: bool
    package_version: Text = __version__

    def __post_init__(self) -> None:
        for key, entries in (("agents", self.agents), ("vs", self.vs)):
            if len(set(_names(entries))) < len(entries):
                raise ValueError(f"two of its {key} have the same name")

    @property
    def single_agents(self) -> list[Entry]:
        """Each single agent, including those in a group, a line-up or a mix."""
        return [single for entry in self.agents + self.vs for single in entry.singles]

    def to_dict(self) -> dict[str, Any]:
        return {
            **json_heading("tournament", self),
            "format_version": PLANS.version,  # Plans have versions of their own.
            "control_variate": self.control_variate,
            "agents": _as_json(self.agents),
            "vs": _as_json(self.vs),
        }

    @classmethod
    def read(cls, path: StrPath) -> "Plan":
        """The plan in a `tournament.json`."""
        with open(path, "rb") as file:
            return cls.parse(file.read(_LARGEST_FILE), str(path))

    @classmethod
    def parse(cls, content: bytes | str, where: str) -> "Plan":
        """The plan in some JSON, of this release or an earlier one. `where` begins any error."""
        data = _tournament_json(content, where)
        try:
            data = PLANS.upgraded(data, data.get("format_version"))
            _refuse_missing_rules(data["rules"])
            return msgspec.convert(data, cls)
        except KeyError as error:
            raise ValueError(f"{where}: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise ValueError(f"{where}: {error}") from None

    def settings_changed_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which its deals, or how they are scored, differ from another's, in words."""
        for setting in _SETTINGS:
            before = getattr(old, setting)
            now = getattr(self, setting)
            if now != before:
                yield f"{setting} was {before}, and is now {now}"

    def changes_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which its settings or its agents differ from another's, in words."""
        yield from self.settings_changed_from(old)
        if _names(self.agents) != _names(old.agents):
            yield f"the agents were {_names(old.agents)}, and are now {_names(self.agents)}"
        elif _names(self.vs) != _names(old.vs):
            yield f"the opponents were {_names(old.vs)}, and are now {_names(self.vs)}"
        elif self.rules == old.rules:  # Under other rules, every fingerprint would differ.
            pairs = zip(old.agents + old.vs, self.agents + self.vs, strict=True)
            for before, now in dict.fromkeys(pairs):  # Once, if it is both a row and a column.
                if now.differs_from(before):
                    yield f"the agent {now.name!r} has changed"


def refuse_other_settings(plan: Plan, old: Plan, folder: Path) -> None:
    """Raise unless a plan has the deals, the rules and the scoring of a folder's old one."""
    changes = "; ".join(plan.settings_changed_from(old))
    if changes:
        raise ValueError(f"{folder} holds another tournament ({changes}); choose another folder")


def _names(entries: Entries) -> list[str]:
    return [entry.name for entry in entries]


def _as_json(entries: Entries) -> list[dict[str, Any]]:
    """Entries as `json.loads` would give them, with lists in place of their tuples."""
    return json.loads(json.dumps(entries, default=vars))


def _tournament_json(content: bytes | str, where: str) -> dict[str, Any]:
    """Decode JSON, and check that it says that it is a tournament's."""
    try:
        data = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where} is not a tournament's JSON, or is cut off: {error}") from None
    if not isinstance(data, dict) or data.get("format") != _FORMAT_NAME:
        fault = f'its "format" is not "{_FORMAT_NAME}"'
        raise ValueError(f"{where} is not a tournament's JSON: {fault}")
    return data


def _refuse_missing_rules(stored_rules: dict[str, Any]) -> None:
    """Raise if the stored rules have a gap.

    New rules are added at the end of `Rules`, so an older file may lack only the last few.
    """
    all_rules = fields(as_rules(stored_rules))
    for rule in all_rules[: len(stored_rules)]:
        if rule.name not in stored_rules:
            raise ValueError(f"its rules lack {rule.name!r}")


def _resolve_names(data: dict[str, Any]) -> dict[str, Any]:
    """From version 1 to 2: split each agent's one text into `spec` and `resolved`.

    Version 1 also left out two rules where they were as usual. If it has no `expert_version`, the
    bot that it calls `expert` is today's `expert_v0`.
    """
    its_expert = "expert" if "expert_version" in data else "expert_v0"
    for entry in data["agents"] + data["vs"]:
        resolved = renamed(entry["spec"], "expert", its_expert)
        entry["resolved"] = resolved
        is_named_as_typed = resolved == renamed(entry["name"], "expert", "expert_v0")
        if is_named_as_typed:
            entry["spec"] = entry["name"]
        is_expert = renamed(resolved, "expert", "") != resolved
        if is_expert:
            entry["contents"] = "expert 1"
    usual_rules = {"black_aces": "by_players", "red_five_payment": 10}
    return data | {"rules": usual_rules | data["rules"]}


def _drop_contents(data: dict[str, Any]) -> dict[str, Any]:
    """From version 2 to 3: replace each entry's `contents` by its `version`."""
    drop_contents(data["agents"] + data["vs"])
    return data


PLANS = Format("tournaments", (_resolve_names, _drop_contents))
