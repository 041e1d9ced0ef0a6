"""A tournament's entrants: their names, and fingerprints that tell when one has changed."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from redpoint_agents.expert import as_first_released
from redpoint_agents.registry import NAMES, stored_at
from redpoint_agents.user_bots.fingerprint import contents_digest
from redpoint_env import AgentLike, Rules
from redpoint_env.seats.lineup import Lineup
from redpoint_env.util.checks import shown
from redpoint_training.arena.deals import Deals
from redpoint_training.arena.entrants import Entrant, enter
from redpoint_training.arena.match import Match
from redpoint_training.arena.plan import Entry, Plan

_PROBE_DEALS = 4

Field = Iterable[AgentLike] | Mapping[str, AgentLike]


def enrol(agents: Field, known: list[Entrant]) -> list[Entrant]:
    """Entrants with distinct names, from a list or from a mapping of names to agents.

    One who is already `known` is the same entrant again.
    """
    names = list(agents) if isinstance(agents, Mapping) else []
    if not all(isinstance(name, str) and name for name in names):
        raise TypeError(f"an agent's name must be some text, unlike one of {shown(names)}")
    given = agents.items() if isinstance(agents, Mapping) else ((None, each) for each in agents)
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


def as_stored(entrant: Entrant, plan: Plan | None) -> Entrant:
    """In a folder that the first release began, `expert` goes on as `expert_v0`."""
    first = as_first_released(entrant.spec)
    for entry in plan.agents + plan.vs if plan else ():
        if entry.name == entrant.name and entry.spec == first != entrant.spec:
            return replace(enter(first), name=entrant.name)
    return entrant


def entry_for(entrant: Entrant, rules: Rules) -> Entry:
    """Its fingerprint is of its file, if it has one, and of how it plays a few deals.

    Stored folders hold this digest, so its recipe never changes. A new check gets a new key.
    """
    digest, file = hashlib.blake2b(digest_size=8), _file_of(entrant)
    is_code = entrant.spec is None or (file is not None and file.suffix == ".py")
    contents = contents_digest(entrant.agent) if is_code else None
    if file:
        content = file.read_bytes()
        if file.suffix == ".py":  # A checkout on another system is the same bot.
            content = content.replace(b"\r\n", b"\n")
        digest.update(content)
    deals = Deals(0, "fingerprint")
    probe = Match(entrant, Lineup("greedy", rules, enter), rules, deals, False, keep_games=True)
    tries = [probe.play(0, _PROBE_DEALS).games for _ in range(1 if entrant.is_compiled else 2)]
    plays = {games["plays"].astype(np.int8).tobytes() for games in tries if games is not None}
    if len(plays) == 1:  # A bot that never repeats itself can be known only by its name.
        digest.update(plays.pop())
    return Entry(entrant.name, entrant.spec, entrant.cheats, digest.hexdigest(), contents)


def _file_of(entrant: Entrant) -> Path | None:
    spec = entrant.spec or ""
    if spec.strip().partition(":")[0].lower() in NAMES:
        return None
    while spec:  # A class and options may follow the path.
        if file := stored_at(spec):
            return file
        spec = spec.rpartition(":")[0]
    return None
