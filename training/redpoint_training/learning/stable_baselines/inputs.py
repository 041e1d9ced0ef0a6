"""From what an agent observes in any game to what a Stable-Baselines3 policy can read.

Such a policy takes an array, or one flat dict of them. It never sees the mask.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from gymnasium import spaces

from redpoint_agents.stored.trial import MASK, OBSERVATION

Path = tuple[str | int, ...]


class _Leaf(NamedTuple):
    """One array of an observation, and the keys that lead to it."""

    path: Path
    space: spaces.Space[Any]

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
    def name(self) -> str:
        """Its key in the policy's dict. Torch takes none with a dot, or that names a method."""
        name = "/".join(map(str, self.path or [OBSERVATION])).replace(".", "/")
        if not self.is_readable:
            return f"{name}/flat"
        return f"{name}/" if hasattr(torch.nn.ModuleDict(), name) else name

    def of(self, observation: Any) -> Any:
        for key in self.path:
            observation = observation[key]
        return observation if self.is_readable else spaces.flatten(self.space, observation)


class Inputs:
    """A policy's inputs, for a game with this space of observations. `space` is the policy's."""

    def __init__(self, game_space: spaces.Space[Any]) -> None:
        leaves = list(_leaves(_unmasked(game_space), ()))
        if not leaves:
            raise ValueError("an observation must hold something besides its action_mask")
        self._leaves = {leaf.name: leaf for leaf in leaves}
        self._is_array = leaves[0].path == () and leaves[0].is_readable
        parts = {
            name: leaf.space if leaf.is_readable else spaces.flatten_space(leaf.space)
            for name, leaf in self._leaves.items()
        }
        self.space = leaves[0].space if self._is_array else spaces.Dict(parts)

    def of(self, observation: Any) -> Any:
        """The policy's input for an observation, which may be in that form already."""
        observation = _unmasked(observation)
        is_done = isinstance(observation, Mapping) and observation.keys() == self._leaves.keys()
        if self._is_array or is_done:
            return observation
        return {name: leaf.of(observation) for name, leaf in self._leaves.items()}


def mask_in(observation: Any) -> Any:
    """The mask that an observation holds, or None."""
    return observation.get(MASK) if isinstance(observation, Mapping) else None


def _unmasked(observed: Any) -> Any:
    """An observation or its space, less its mask. If only "observation" is left, that itself."""
    if not isinstance(observed, Mapping) or MASK not in list(observed):
        return observed
    rest = {key: part for key, part in observed.items() if key != MASK}
    if list(rest) == [OBSERVATION]:
        return rest[OBSERVATION]
    return spaces.Dict(rest) if isinstance(observed, spaces.Dict) else rest


def _leaves(space: spaces.Space[Any], path: Path) -> Iterator[_Leaf]:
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
