"""How the names of agents are shown."""

from collections.abc import Collection, Sequence

from redpoint_env.util.text import printable

_MOST_ENTRIES_SPELLED_OUT = 4


def marked(name: str, cheats: bool) -> str:
    """The name, with a mark after it if the agent cheats."""
    return f"{name} (cheats)" if cheats else name


def label(name: str, cheats: bool) -> str:
    """A name as it is shown: without control characters, and marked if the agent cheats."""
    return marked(printable(name), cheats)


def numbered(name: str, taken: Collection[str]) -> str:
    """The name; or if it is taken, the first of "name #2", "name #3" and so on that is free."""
    candidate = name
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{name} #{number}"
    return candidate


def mix_name(entries: Sequence[str], weights: Sequence[float], cheats: bool = False) -> str:
    """The name of a mix of opponents, such as "greedy (75%) or random (25%)".

    A long mix is only counted. Its entries' own marks are then lost, so `cheats` marks the whole.
    """
    if len(entries) == 1:
        return entries[0]
    if len(entries) > _MOST_ENTRIES_SPELLED_OUT:
        return marked(f"a mix of {len(entries)}", cheats)
    total = sum(weights)
    parts = [
        f"{entry} ({weight / total:.0%})" for entry, weight in zip(entries, weights, strict=True)
    ]
    return " or ".join(parts)
