"""A position as a picture, in SVG or in pixels. Both are drawn from one scene of shapes."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from redpoint_env.game.facts import PublicFacts
from redpoint_env.pictures import opinions, svg, table

__all__ = ["to_rgb", "to_svg"]

_PNG_COLOURS = 64


def to_svg(
    position: PublicFacts,
    names: Sequence[str] | None = None,
    *,
    values: Mapping[Any, float] | None = None,
    beliefs: np.ndarray | None = None,
) -> str:
    """A position as SVG text.

    Args:
        position: A `Game`, with every hand open, or a `View`, as its seat sees it.
        names: A name for each seat.
        values: An agent's `values(view)`, to draw under the table.
        beliefs: `expert`'s `beliefs(view)`, to draw under the table of that view.

    >>> from redpoint_env import Game
    >>> to_svg(Game(seed=0).view(), ["Ann", "Bo", "Cy", "Di"])[:4]
    '<svg'
    """
    scene = table.scene(position, names)
    if values:
        scene = opinions.with_values(scene, values)
    if beliefs is not None:
        scene = opinions.with_beliefs(scene, position, names, beliefs)
    return svg.document(scene)


def to_rgb(position: PublicFacts) -> np.ndarray:
    """The picture of `to_svg` as a uint8 array.

    Args:
        position: A `Game` or a `View`.

    >>> from redpoint_env import Game
    >>> to_rgb(Game(seed=0)).shape
    (608, 896, 3)
    """
    from redpoint_env.pictures import raster  # It imports matplotlib, which is slow to load.

    return raster.pixels(table.scene(position))


def to_png(position: PublicFacts) -> bytes:
    """The picture of `to_rgb` as a PNG file, with few colours so that a notebook can store many."""
    from PIL import Image

    image = Image.fromarray(to_rgb(position)).quantize(_PNG_COLOURS, Image.Quantize.FASTOCTREE)
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()
