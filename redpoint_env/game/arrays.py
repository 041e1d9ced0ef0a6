"""Taking a user's list, array or torch tensor as a checked NumPy array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redpoint_env.game.cards import Card
from redpoint_env.game.facts import IllegalActionError
from redpoint_env.util.checks import shown

_LARGEST_INT64 = np.iinfo(np.int64).max


def as_array(values: Any) -> np.ndarray:
    """A NumPy array of a list, an array or a torch tensor on any device."""
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def action_array(actions: object, size: int, what: str, slots: int = 0) -> NDArray[np.int64]:
    """`size` whole numbers, as a new array. Whether they are legal is not asked here.

    `what` is their name in an error. `slots` is the size of the menu, if they are slots of one.
    """
    try:
        array = as_array(actions)
    except ValueError:
        raise ValueError(f"{what} must have shape ({size},), not be ragged") from None
    if array.shape not in ((size,), (size, 1)):
        raise ValueError(f"{what} must have shape ({size},), one for each row, not {array.shape}")
    if array.dtype.kind not in "iu" and size:  # An empty list becomes an array of floats.
        raise TypeError(f"{what} must be whole numbers, not {array.dtype}, like {shown(array[0])}")
    # A Card is an int too, so it would silently be taken for the slot with its number.
    if slots and isinstance(actions, list | tuple) and Card in map(type, actions):
        raise ValueError(f"{what} must be slots of the menu, not cards like {shown(actions)}")
    if array.dtype == np.uint64 and array.max(initial=0) > _LARGEST_INT64:  # It would wrap around.
        raise IllegalActionError(f"{what} hold {array.max()}, which is no action")
    return array.astype(np.int64).reshape(size)
