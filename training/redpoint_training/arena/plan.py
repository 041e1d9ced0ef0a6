"""What a tournament is: all that decides its numbers, as JSON that can be read back."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from redpoint_env import Rules, __version__
from redpoint_env.checks import flag, shown, whole_number, without_repeats
from redpoint_env.files import StrPath
from redpoint_env.rules import as_rules
from redpoint_training.arena import reports
from redpoint_training.arena.deals import MOST_DEALS, Deals
from redpoint_training.arena.entrants import Entrant, enter, line_up
from redpoint_training.arena.match import Match

FORMAT = "redpoint-tournament"
_LARGEST_FILE = 64 << 20
_PROBE_DEALS = 4


class Entry(NamedTuple):
    """An agent as a result names it. `spec` is what makes it again, and None for an object."""

    name: str
    spec: str | None
    cheats: bool
    fingerprint: str


@dataclass(frozen=True)
class Plan:
    agents: tuple[Entry, ...]
    vs: tuple[Entry, ...]
    rules: Rules
    seed: int
    stream: str
    deals: int
    control_variate: bool
    package_version: str = __version__

    def to_dict(self) -> dict[str, Any]:
        return {
            **reports.heading("tournament", self.rules, self.seed, self.stream, self.deals),
            "package_version": self.package_version,
            "control_variate": self.control_variate,
            "agents": [entry._asdict() for entry in self.agents],
            "vs": [entry._asdict() for entry in self.vs],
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
            version = whole_number("format_version", data["format_version"], 1)
            if version > reports.FORMAT_VERSION:
                known = f"this redpoint-env reads {reports.FORMAT_VERSION}; upgrade it"
                raise ValueError(f"it is in a newer format, version {version}, and {known}")
            return cls(
                agents=_entries("agents", data["agents"]),
                vs=_entries("vs", data["vs"]),
                rules=_all_rules(data["rules"]),
                seed=whole_number("seed", data["seed"]),
                stream=_text("stream", data["stream"]),
                deals=whole_number("deals", data["deals"], 1, MOST_DEALS),
                control_variate=flag("control_variate", data["control_variate"]),
                package_version=_text("package_version", data["package_version"]),
            )
        except KeyError as error:
            raise ValueError(f"{where} lacks the key {error}") from None
        except (ValueError, TypeError) as error:
            raise ValueError(f"{where}: {error}") from None

    def changes_from(self, old: "Plan") -> Iterator[str]:
        """Each way in which this differs from an older plan, in words."""
        for key in ("package_version", "rules", "seed", "stream", "deals", "control_variate"):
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
                if before.fingerprint != now.fingerprint:
                    yield f"the agent {now.name!r} has changed"


def _text(name: str, value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise TypeError(f"{name} must be some text, not {shown(value)}")
    return value


def _all_rules(rules: Any) -> Rules:
    """A rule that is missing must not quietly take its default."""
    if not isinstance(rules, dict):
        raise TypeError(f"rules must be an object with every rule, not {shown(rules)}")
    return as_rules(rules | {name: rules[name] for name in asdict(Rules())})


def _entries(name: str, listed: Any) -> tuple[Entry, ...]:
    if not isinstance(listed, list) or not listed or not all(isinstance(e, dict) for e in listed):
        raise TypeError(f"{name} must be a list of agents, not {shown(listed)}")
    entries = tuple(
        Entry(
            _text("name", each["name"]),
            None if each["spec"] is None else _text("spec", each["spec"]),
            flag("cheats", each["cheats"]),
            _text("fingerprint", each["fingerprint"]),
        )
        for each in listed
    )
    if len({entry.name for entry in entries}) < len(entries):
        raise ValueError(f"two of its {name} have the same name")
    return entries


def enrol(agents: Any, known: list[Entrant]) -> list[Entrant]:
    """Entrants with distinct names, from a list or from a mapping of names to agents.

    One who is already `known` is the same entrant again.
    """
    if isinstance(agents, Mapping):
        given = [(_text("an agent's name", name), agent) for name, agent in agents.items()]
    else:
        given = [(None, agent) for agent in agents]  # type: ignore[misc]
    enrolled: list[Entrant] = []
    for name, agent in given:
        entrant = enter(agent)
        for other in known:
            is_same = other.agent is entrant.agent or (other.spec and other.spec == entrant.spec)
            if is_same and name in (None, other.name) and other not in enrolled:
                enrolled.append(other)
                break
        else:
            name = base = name or entrant.name
            taken, number = {each.name for each in known + enrolled}, 1
            while name in taken:
                number += 1
                name = f"{base} #{number}"
            enrolled.append(replace(entrant, name=name))
    return enrolled


def entry_for(entrant: Entrant, rules: Rules) -> Entry:
    """Its fingerprint is of its file, if it has one, and of how it plays a few deals."""
    digest = hashlib.blake2b(digest_size=8)
    if file := _file_of(entrant):
        content = file.read_bytes()
        if file.suffix == ".py":  # A checkout on another system is the same bot.
            content = content.replace(b"\r\n", b"\n")
        digest.update(content)
    deals = Deals(0, "fingerprint")
    probe = Match(entrant, line_up("greedy", rules), rules, deals, False, keep_games=True)
    tries = [probe.play(0, _PROBE_DEALS).games for _ in range(1 if entrant.is_compiled else 2)]
    plays = {games["plays"].tobytes() for games in tries if games is not None}
    if len(plays) == 1:  # A bot that never repeats itself can be known only by its name.
        digest.update(plays.pop())
    return Entry(entrant.name, entrant.spec, entrant.cheats, digest.hexdigest())


def _file_of(entrant: Entrant) -> Path | None:
    from redpoint_agents.registry import BEST_MODEL, BEST_POLICY, NAMES

    spec = entrant.spec or ""
    if spec.strip().partition(":")[0].lower() in NAMES:
        return None
    while spec:  # A class and options may follow the path.
        path = Path(os.path.expanduser(spec))
        for file in (path, path / BEST_POLICY, path / BEST_MODEL):
            if os.path.isfile(file):
                return file
        spec = spec.rpartition(":")[0]
    return None
