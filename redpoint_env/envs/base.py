"""What the environments share: fixed rules and layout, streams of deals, and recording."""

import copy
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, Self

import numpy as np
from gymnasium import spaces

from redpoint_env.game.deal import Game
from redpoint_env.game.layout import Layout
from redpoint_env.game.rules import Rules
from redpoint_env.util.seeding import Seed


class Streaming:
    """An environment that goes on through a stream of deals, unless a reset gives it a seed.

    Libraries make parallel environments by pickling one, and those would all play the same deals.
    So an unpickled one keeps the deals in play, and then starts a stream of its own. A deep copy
    stays exact.
    """

    # Compiled code trusts the shapes that follow from these, so users can only read them.
    _rules: Rules
    _layout: Layout

    _is_unpickled = False  # True from unpickling until the next reset.

    # Gymnasium keeps its `np_random` and `np_random_seed` under these names.
    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    # `np_random` as it was last seen. If the two differ, the user has assigned a generator.
    _known_np_random: np.random.Generator | None = None

    @property
    def rules(self) -> Rules:
        """The house rules in play."""
        return self._rules

    @property
    def layout(self) -> Layout:
        """The named parts of an observation."""
        return self._layout

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self._is_unpickled = True
        self._known_np_random = self._np_random

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        """An exact copy. Python's own would call `__setstate__`, and so count as unpickled."""
        duplicate = object.__new__(type(self))
        memo[id(self)] = duplicate
        duplicate.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return duplicate

    def _continues_stream(self, seed: Seed, has_dealt: bool) -> bool:
        """Whether a reset takes the next deals of the stream that is under way.

        Each reset calls this once. The first one after unpickling also drops the `np_random` that
        came in the pickle, unless it has a seed or the user has assigned another generator.
        """
        was_unpickled = self._is_unpickled
        self._is_unpickled = False
        if seed is not None:
            return False
        if was_unpickled and self._np_random is self._known_np_random:
            self._np_random = None
            self._np_random_seed = None
        return has_dealt and not was_unpickled


class Recorder(Protocol):
    """What writes an environment's finished deals to a file."""

    @property
    def path(self) -> Path: ...

    def add(self, game: Game, names: list[str | None] | None = None, /) -> None:
        """Write a deal. With opponents, `names` has theirs by seat, and None for the learner."""

    def close(self) -> None: ...


class Recording(Streaming):
    """An environment that `record_games` can attach a recorder to."""

    _recorder: Recorder | None = None

    def record_to(self, open_recorder: Callable[[], Recorder]) -> None:
        # The recorder is opened here, so that a refusal leaves no file open.
        if self._recorder is not None:
            path = self._recorder.path
            raise ValueError(f"this environment already records to {path}; close it first")
        self._recorder = open_recorder()

    def close(self) -> None:
        """Finish the file that `record_games` adds to, if there is one."""
        recorder = self._recorder
        self._recorder = None
        if recorder is not None:
            recorder.close()


def learners_space(layout: Layout, rules: Rules, skip_forced: bool) -> spaces.Box:
    """The observation space of a one-seat environment.

    A saved model keeps its space, so the space also says whether forced moves were skipped. A
    model with a memory must later be shown the same moves as it was in training.
    """
    space = layout.space(rules)
    vars(space)["redpoint"]["skip_forced"] = skip_forced
    return space
