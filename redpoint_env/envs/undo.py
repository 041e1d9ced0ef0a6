"""Making a step against opponents all or nothing."""

from collections.abc import Callable

import numpy as np

from redpoint_env.seats.driver import Driver


def step_or_undo(step: Callable[[], object], driver: Driver, *arrays: np.ndarray) -> None:
    """Call `step`. If it raises, or Ctrl-C stops it, put back the driver's deals and `arrays`.

    An opponent in Python may fail after the learner has moved, and the user can then step again.
    The opponents' memories need no undoing: a `Player` notices that a deal has gone back.
    """
    arrays = (driver.games.raw, *arrays)
    if driver.workload.calls_python:
        # In a batch, it may also fail after some row has been dealt and seated again.
        arrays += (driver.lineups, driver.rng_keys)
    # Bytes are the quickest copy, since NumPy copies a record field by field.
    saved = [array.tobytes() for array in arrays]
    try:
        step()
    except BaseException:
        for array, content in zip(arrays, saved, strict=True):
            array[:] = np.frombuffer(content, array.dtype).reshape(array.shape)
        raise
