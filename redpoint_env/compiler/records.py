"""Records for compiled code, declared once as classes, so that mypy knows their fields too."""

from typing import Annotated, Any, get_args

import numpy as np

Small = Annotated[int, np.int8]
Key = Annotated[Any, np.uint64]  # The state of a generator, or the key of a stream.
Array = np.ndarray  # As `Annotated[Array, element type, shape]`.


def record_type(declared: type, compared: bool = False) -> np.dtype:
    """The structured type with a class's fields.

    A record that is `compared` as bytes gets a field in place of the padding at its end, which
    NumPy would leave out of a copy. With wide fields before narrow ones, there is no other.
    """
    hints = declared.__annotations__
    fields: list[Any] = [(name, *(get_args(hint)[1:] or [hint])) for name, hint in hints.items()]
    spare = np.dtype(fields, align=True).itemsize - np.dtype(fields).itemsize
    return np.dtype(fields + [("spare", np.int8, (spare,))] * (compared and spare > 0), align=True)
