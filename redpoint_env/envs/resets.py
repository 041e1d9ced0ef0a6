"""The two arguments of a reset: its seed and its options."""

import warnings
from collections.abc import Mapping
from typing import Any

from gymnasium import Env
from gymnasium.vector import VectorEnv

from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Seed

SINGLE_DEAL_OPTIONS = ("deck", "leader", "start")
_ASSIGNED_GENERATOR = -1  # Gymnasium's `np_random_seed`, once a user has assigned `np_random`.
_SEED_LIMIT = 1 << 63


def gymnasium_seed(env: Env | VectorEnv, seed: Seed, continues_stream: bool) -> Seed:
    """The seed that a reset deals from, or None to go on with the stream that is under way.

    This keeps two of Gymnasium's conventions for a reset without a seed. An `np_random` that the
    user assigned decides every deal, and `np_random_seed` is a seed that repeats the first deal.
    """
    if seed is not None:
        return seed
    if env.np_random_seed == _ASSIGNED_GENERATOR:
        return int(env.np_random.integers(_SEED_LIMIT))
    if continues_stream:
        return None
    return env.np_random_seed


def known_options(options: object, *known: str) -> dict[str, Any]:
    """The options of a reset that are `known` and not None.

    An unknown one only warns, because PettingZoo's own test passes one.
    """
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict, not {type(options).__name__}")
    for name in options:
        if name not in known:
            message = f"reset ignores the option {shown(name)}; it knows {', '.join(known)}"
            warnings.warn(message, stacklevel=3)
    return {name: options[name] for name in known if options.get(name) is not None}
