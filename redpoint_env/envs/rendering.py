"""The render modes that the environments share."""

import warnings

import numpy as np
from numpy.typing import NDArray

from redpoint_env.game.deal import Game, View
from redpoint_env.util.checks import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2

Rendering = str | NDArray[np.uint8] | None


def checked_render_mode(mode: str | None) -> str | None:
    return one_of("render_mode", mode, [None, *RENDER_MODES])


def render(position: Game | View, mode: str | None) -> Rendering:
    """A position as text for "ansi", or as pixels for "rgb_array". "human" prints the text."""
    if mode is None:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
        return None
    if mode == "human":
        print(position, end="\n\n")
        return None
    if mode == "rgb_array":
        from redpoint_env.pictures import to_rgb  # Imported late, since most runs never draw.

        return to_rgb(position)
    return str(position)
