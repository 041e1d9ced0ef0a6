"""What the environments share: fixed rules and layout, what a copy deals, and recording."""

import copy
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from redpoint_env.game.layout import Layout
from redpoint_env.game.rules import Rules
from redpoint_env.util.checks import shown
from redpoint_env.util.seeding import Seed


class Streaming:
    """An environment that goes on through a stream of deals, unless a reset gives it a seed.

    Libraries make parallel environments by pickling one, and those would all play the same deals.
    So an unpickled one keeps the deals in play, and then starts a stream of its own. A deep copy
    stays exact.
    """

    # Compiled code trusts the shapes that follow from these, so they cannot be assigned.
    _rules: Rules
    _layout: Layout
    _is_unpickled = False
    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None
    _drawn_from: np.random.Generator | None = None

    @property
    def rules(self) -> Rules:
        """The house rules in play."""
        return self._rules

    @property
    def layout(self) -> Layout:
        """The named parts of an observation."""
        return self._layout

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _is_unpickled=True, _drawn_from=state.get("_np_random"))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(copy.deepcopy(self.__dict__, memo))
        return twin

    def _goes_on(self, seed: Seed, has_dealt: bool) -> bool:
        """Whether a reset takes the next deals of the stream that is under way."""
        is_unpickled, self._is_unpickled = self._is_unpickled, False
        # The user may have assigned another generator since.
        if seed is None and is_unpickled and self._np_random is self._drawn_from:
            self._np_random = self._np_random_seed = None
        return seed is None and has_dealt and not is_unpickled

    def _gymnasium_seed(self: Any, seed: Seed, has_dealt: bool) -> Seed:
        """The seed that a reset starts from, or None to go on, by Gymnasium's conventions.

        `np_random_seed` repeats the first deal, and an assigned `np_random` draws every deal.
        """
        goes_on = self._goes_on(seed, has_dealt)
        if seed is None and self.np_random_seed == -1:
            return int(self.np_random.integers(1 << 63))
        return None if goes_on else self.np_random_seed if seed is None else seed


class Recording(Streaming):
    """One that `record_games` can listen to."""

    _recorder: Any = None  # Its `add` is given each deal that ends, and any opponents' names.

    def record_to(self, open_recorder: Callable[[], Any]) -> None:
        if self._recorder is not None:
            path = self._recorder.path
            raise ValueError(f"this environment already records to {path}; close it first")
        self._recorder = open_recorder()

    def close(self) -> None:
        """Finish the file that `record_games` adds to, if there is one."""
        recorder, self._recorder = self._recorder, None
        if recorder is not None:
            recorder.close()


def learners_space(layout: Layout, rules: Rules, skip_forced: bool) -> spaces.Box:
    """One seat's space. It says if forced moves are skipped, which a model's memory must know."""
    space = layout.space(rules)
    vars(space)["redpoint"]["skip_forced"] = skip_forced
    return space


def known_options(options: Any, *known: str) -> dict[str, Any]:
    """The options of a reset. PettingZoo's own test passes an unknown one, so that only warns."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise TypeError(f"options must be a dict, not {type(options).__name__}")
    for name in options:
        if name not in known:
            listed = ", ".join(known)
            warnings.warn(
                f"reset ignores the option {shown(name)}; it knows {listed}", stacklevel=3
            )
    return {name: options[name] for name in known if options.get(name) is not None}
