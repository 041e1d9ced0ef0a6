"""A position as a picture. One scene is drawn both as SVG and as pixels."""

from collections.abc import Sequence

import numpy as np

from redpoint_env.pictures import svg, table
from redpoint_env.public import PublicFacts

__all__ = ["to_rgb", "to_svg"]


def to_svg(position: PublicFacts, names: Sequence[str] | None = None) -> str:
    """A `Game` with every hand open, or a `View` as its seat sees it. `names` go by seat."""
    return svg.document(table.scene(position, names))


def to_rgb(position: PublicFacts) -> np.ndarray:
    """The same picture as a uint8 array of shape (608, 896, 3)."""
    from redpoint_env.pictures import raster  # It imports matplotlib, which is slow to load.

    return raster.pixels(table.scene(position))
