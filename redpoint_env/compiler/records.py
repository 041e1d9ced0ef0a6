"""Records for compiled code, declared once as classes, so that mypy knows their fields too.

A record is one element of a NumPy structured array. Its class only lists the fields, and has no
instances. `record_type` makes the dtype, which by custom has the class's name in capitals.
"""

from typing import Annotated, Any, get_args

import numpy as np
from numpy.typing import NDArray

# What a field may be, besides an `int`, a `float` or a `bool`.
Small = Annotated[int, np.int8]
Key = np.uint64  # An RNG key, the state of a generator, or a hash.
Array = np.ndarray  # As `Annotated[Array, element type, shape]`.

Records = NDArray[np.void]  # An array of records.


def record_type(declared: type, compared: bool = False) -> np.dtype:
    """The structured dtype with a class's fields.

    A record that is `compared` as bytes gets a field in place of the padding at its end, which
    NumPy would leave out of a copy. With wide fields before narrow ones, there is no other padding.
    """
    fields = [_field(name, hint) for name, hint in declared.__annotations__.items()]
    padding = np.dtype(fields, align=True).itemsize - np.dtype(fields).itemsize
    if compared and padding > 0:
        fields.append(("spare", np.int8, (padding,)))
    return np.dtype(fields, align=True)


def _field(name: str, hint: object) -> tuple[Any, ...]:
    """A field as NumPy takes it: its name, its type, and its shape if it is an array."""
    type_and_shape = get_args(hint)[1:]
    if type_and_shape:
        return name, *type_and_shape
    return name, hint
