"""The arrays that a batch writes its timesteps into."""

import numpy as np

from redpoint_env.envs.timestep import Timestep
from redpoint_env.game.layout import STATE_LAYOUT, Layout

_ShapeAndType = tuple[tuple[int, ...], np.dtype]


class TimestepBuffers:
    """Makes timesteps of the right shapes for one batch, and checks those that a user passes."""

    def __init__(self, rows: int, layout: Layout, has_opponents: bool, has_state: bool) -> None:
        self._fields: dict[str, _ShapeAndType] = {
            "observation": ((rows, layout.size), layout.dtype),
            "action_mask": ((rows, layout.actions), np.dtype(np.int8)),
            "player": ((rows,), np.dtype(np.int8)),
            "rewards": ((rows, layout.players), np.dtype(np.float32)),
            "terminated": ((rows,), np.dtype(np.bool_)),
            "scores": ((rows, layout.players), np.dtype(np.float32)),
        }
        if has_opponents:
            self._fields["opponents"] = ((rows,), np.dtype(np.int8))
        if has_state:
            self._fields["state"] = ((rows, STATE_LAYOUT.size), STATE_LAYOUT.dtype)

    def prepare(self, out: Timestep | None) -> Timestep:
        """A timestep that compiled code can safely write into: `out`, or else a new one.

        A user may build `out` from the five arrays that it unpacks to. It is given the others.
        """
        if out is None:
            out = Timestep._make([np.empty(*self._fields[name]) for name in Timestep._fields])
        if not isinstance(out, Timestep):
            raise TypeError(f"out must be a Timestep, not {type(out).__name__}")
        for name, (shape, dtype) in self._fields.items():
            array = getattr(out, name)
            if array is None and name not in Timestep._fields:
                setattr(out, name, np.empty(shape, dtype))
                continue
            fits = (
                isinstance(array, np.ndarray)
                and array.shape == shape
                and array.dtype == dtype
                and array.flags.carray
            )
            if not fits:
                expected = f"writable, contiguous {dtype} array of shape {shape}"
                raise ValueError(f"out.{name} must be a {expected}")
        return out
