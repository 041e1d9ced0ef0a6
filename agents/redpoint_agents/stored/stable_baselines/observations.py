"""Our observations and their spaces, in the forms in which a model may hold them."""

from collections.abc import Callable, Mapping
from typing import Any, NotRequired, TypedDict

import numpy as np
from gymnasium import Space

# The keys of an observation that comes in a dict with its mask, as is PettingZoo's custom.
OBSERVATION = "observation"
MASK = "action_mask"

# What a wrapper does to one observation.
Transform = Callable[[np.ndarray], np.ndarray]


class SpaceMark(TypedDict):
    """What the observation space of one of our environments says of itself, in plain values."""

    layout: dict[str, Any]
    rules: dict[str, Any]
    skip_forced: NotRequired[bool]  # Whether the learner's forced moves are made for it.


def mark_of(space: Space) -> SpaceMark | None:
    """The mark that `Layout.space` put on a space, or None if the space is not one of ours."""
    return vars(space).get("redpoint")


def without_mask(observed: Any) -> Any:
    """An observation or its space, taken out of any dict that holds just it and the mask."""
    has_mask = isinstance(observed, Mapping) and set(observed) == {OBSERVATION, MASK}
    return observed[OBSERVATION] if has_mask else observed
