"""Making Python bots repeat, whichever generator they draw from."""

import contextlib
import random
import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from redpoint_agents.user_bots.reachable import reachable
from redpoint_env.seats.players import Player
from redpoint_env.util.seeding import generator_kinds, reseed


def are_compiled(players: Collection[object]) -> bool:
    """Whether these are players, and none of them runs any Python."""
    return bool(players) and all(isinstance(each, Player) and each.is_compiled for each in players)


@contextlib.contextmanager
def seeded_chance(seed: int, players: Collection[object] = ()) -> Iterator[None]:
    """Seed the global generators and those that the players' agents can reach; then put all back.

    Compiled players use none of these, so for them alone nothing is touched, and threads may run.
    Anything else, such as a line-up, is searched as it is.
    """
    if are_compiled(players):
        yield
        return
    torch, kinds = sys.modules.get("torch"), generator_kinds()
    found = reachable((each.agent if isinstance(each, Player) else each for each in players), kinds)
    own = (g for g in found if isinstance(g, kinds) and not isinstance(g, random.SystemRandom))
    with contextlib.ExitStack() as stack:
        for index, generator in enumerate((random, np.random, *own)):
            _reseed(generator, seed, index, stack)
        if torch is not None:
            gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
            for index, generator in enumerate((torch.default_generator, *gpus)):
                _reseed(generator, seed + 1, index, stack)
        yield


def _reseed(generator: Any, seed: int, index: int, undo: contextlib.ExitStack) -> None:
    if isinstance(generator, np.random.Generator):
        undo.callback(setattr, generator.bit_generator, "state", generator.bit_generator.state)
    elif hasattr(generator, "getstate"):
        undo.callback(generator.setstate, generator.getstate())
    else:
        undo.callback(generator.set_state, generator.get_state())
    reseed(generator, seed, index)
