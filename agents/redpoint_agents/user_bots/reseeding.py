"""Making Python bots repeat, whichever generator they draw from."""

import contextlib
import random
import sys
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np

from redpoint_agents.user_bots.reachable import reachable
from redpoint_env.seats.agents import runs_compiled


@contextlib.contextmanager
def seeded_chance(seed: int, agents: Collection[object] = ()) -> Iterator[None]:
    """Seed the global generators and those that the agents can reach; then put all back.

    Compiled agents use none of these, so for them alone nothing is touched, and threads may run.
    """
    if agents and all(map(runs_compiled, agents)):
        yield
        return
    torch = sys.modules.get("torch")
    generators = [random, np.random, *_reachable_generators(agents)]
    with contextlib.ExitStack() as stack:
        for index, generator in enumerate(generators):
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


def _reachable_generators(agents: Iterable[Any]) -> list[Any]:
    kinds: tuple[type, ...] = (random.Random, np.random.Generator, np.random.RandomState)
    if torch := sys.modules.get("torch"):
        kinds += (torch.Generator,)
    found = (thing for thing in reachable(agents, kinds) if isinstance(thing, kinds))
    return [thing for thing in found if not isinstance(thing, random.SystemRandom)]
