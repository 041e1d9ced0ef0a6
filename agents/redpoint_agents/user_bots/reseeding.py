"""Making Python bots repeat, whichever generator they draw from."""

import contextlib
import random
import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from redpoint_agents.user_bots.reachable import reachable
from redpoint_env.seats.players import Player

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


@contextlib.contextmanager
def seeded_chance(seed: int, players: Collection[object] = ()) -> Iterator[None]:
    """Seed the global generators and those that the players' agents can reach; then put all back.

    Compiled players use none of these, so for them alone nothing is touched, and threads may run.
    Anything else, such as a line-up, is searched as it is.
    """
    if players and all(isinstance(each, Player) and each.is_compiled for each in players):
        yield
        return
    torch = sys.modules.get("torch")
    kinds = _GENERATORS + ((torch.Generator,) if torch else ())
    found = reachable((each.agent if isinstance(each, Player) else each for each in players), kinds)
    own = (g for g in found if isinstance(g, kinds) and not isinstance(g, random.SystemRandom))
    with contextlib.ExitStack() as stack:
        for index, generator in enumerate((random, np.random, *own)):
            _reseed(generator, _seed_for(seed, index), stack)
        if torch is not None:
            gpus = torch.cuda.default_generators if torch.cuda.is_initialized() else ()
            for index, generator in enumerate((torch.default_generator, *gpus)):
                _reseed(generator, _seed_for(seed + 1, index), stack)
        yield


def _seed_for(seed: int, index: int) -> int:
    return int(np.random.SeedSequence([seed, index]).generate_state(1)[0])


def _reseed(generator: Any, seed: int, undo: contextlib.ExitStack) -> None:
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        undo.callback(setattr, bits, "state", bits.state)
        bits.state = type(bits)(seed).state
    elif hasattr(generator, "getstate"):
        undo.callback(generator.setstate, generator.getstate())
        generator.seed(seed)
    else:
        undo.callback(generator.set_state, generator.get_state())
        (getattr(generator, "manual_seed", None) or generator.seed)(seed)
