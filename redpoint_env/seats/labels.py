"""How the names of agents are shown."""

from collections.abc import Collection, Sequence
from itertools import count

from redpoint_env.util.text import printable

_LONGEST_MIX = 4  # A longer one is not spelled out.


def marked(name: str, cheats: bool) -> str:
    """The name, with a mark after it if the agent cheats."""
    return f"{name} (cheats)" if cheats else name


def label(name: str, cheats: bool) -> str:
    """A name as it is shown: without control characters, and marked if the agent cheats."""
    return marked(printable(name), cheats)


def numbered(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    names = (name if number == 1 else f"{name} #{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def mix_name(entries: Sequence[str], weights: Sequence[float], cheats: bool = False) -> str:
    """The name of a mix. One that is too long to spell out still says whether any of it cheats."""
    if len(entries) == 1:
        return entries[0]
    if len(entries) > _LONGEST_MIX:
        return marked(f"a mix of {len(entries)}", cheats)
    shares = [weight / sum(weights) for weight in weights]
    return " or ".join(
        f"{entry} ({share:.0%})" for entry, share in zip(entries, shares, strict=True)
    )
