"""From what an agent observes in any game to what a Stable-Baselines3 policy can read.

A game may nest its arrays in dicts and tuples, and keep the mask among them. A policy takes one
array, or one flat dict of them, and never sees the mask. So `{"me": {"hand": a}, "table": b,
"action_mask": m}` becomes `{"me/hand": a, "table": b}`.

An observation is the game's own object, and can be of any type.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium import spaces

from redpoint_agents.stored.stable_baselines.observations import MASK, OBSERVATION

PolicyInput = np.ndarray | dict[str, np.ndarray]
_Path = tuple[str | int, ...]


class _Leaf(NamedTuple):
    """One array or number in an observation: the keys that lead to it, and its space."""

    path: _Path
    space: spaces.Space

    @property
    def is_readable(self) -> bool:
        """Whether a policy reads it as it is. Any other is flattened first."""
        space = self.space
        if isinstance(space, spaces.Discrete):
            return bool(space.start == 0)
        if isinstance(space, spaces.MultiDiscrete):
            return space.nvec.ndim == 1 and not space.start.any()
        return isinstance(space, spaces.Box | spaces.MultiBinary) and space.shape != ()

    @property
    def input_space(self) -> spaces.Space:
        """Its space, as the policy has it."""
        return self.space if self.is_readable else spaces.flatten_space(self.space)

    @property
    def name(self) -> str:
        """Its key in the policy's dict. Saved models hold these."""
        name = "/".join(str(key) for key in self.path) if self.path else OBSERVATION
        # The policy keeps a torch module under each key. Torch takes none with a dot in it, and
        # none that is the name of a method, such as "items".
        name = name.replace(".", "/")
        if not self.is_readable:
            return f"{name}/flat"
        if hasattr(torch.nn.ModuleDict(), name):
            return f"{name}/"
        return name

    def of(self, observation: Any) -> Any:
        """Its value in an observation, as the policy reads it."""
        value = observation
        for key in self.path:
            value = value[key]
        return value if self.is_readable else spaces.flatten(self.space, value)


class PolicyInputs:
    """Makes a policy's inputs from the observations in `game_space`. `space` is the inputs' own."""

    def __init__(self, game_space: spaces.Space) -> None:
        leaves = list(_leaves(_drop_mask(game_space), path=()))
        if not leaves:
            raise ValueError("an observation must hold something besides its action_mask")
        self._leaves = {leaf.name: leaf for leaf in leaves}
        is_nested = leaves[0].path != ()
        self._is_one_array = not is_nested and leaves[0].is_readable
        if self._is_one_array:
            self.space = leaves[0].space
        else:
            self.space = spaces.Dict(
                {name: leaf.input_space for name, leaf in self._leaves.items()}
            )

    def of(self, observation: object) -> PolicyInput:
        """The policy's input for an observation, which may be in that form already."""
        rest = _drop_mask(observation)
        if self._is_one_array:
            return rest
        is_input_already = isinstance(rest, Mapping) and rest.keys() == self._leaves.keys()
        if is_input_already:
            return rest
        return {name: leaf.of(rest) for name, leaf in self._leaves.items()}


def mask_in(observation: object) -> np.ndarray | None:
    """The mask that an observation holds under its own key, if any."""
    return observation.get(MASK) if isinstance(observation, Mapping) else None


def _drop_mask(observed: object) -> Any:
    """An observation or its space, less its mask. If only "observation" is left, that itself."""
    # Through a list of the keys, since `in` asks a space whether it has this value.
    if not isinstance(observed, Mapping) or MASK not in list(observed):
        return observed
    rest = {key: part for key, part in observed.items() if key != MASK}
    if list(rest) == [OBSERVATION]:
        return rest[OBSERVATION]
    return spaces.Dict(rest) if isinstance(observed, spaces.Dict) else rest


def _leaves(space: spaces.Space, path: _Path) -> Iterator[_Leaf]:
    """The leaves of a space, which itself lies at `path` in an observation."""
    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            yield from _leaves(part, (*path, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space):
            yield from _leaves(part, (*path, index))
    elif space.is_np_flattenable:
        yield _Leaf(path, space)
    else:
        raise ValueError(
            f"a policy reads observations of one size, and {space} has none; pad it into a Box"
        )
