"""The render modes that the environments share."""

import warnings
from typing import Any

from redpoint_env.game.deal import Game, View
from redpoint_env.util.checks import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


def checked_render_mode(mode: str | None) -> str | None:
    return one_of("render_mode", mode, [None, *RENDER_MODES])


def render(position: Game | View, mode: str | None) -> Any:
    if mode is None:
        warnings.warn("render() does nothing without a render_mode", stacklevel=3)
        return None
    if mode == "human":
        print(position, end="\n\n")
        return None
    if mode == "rgb_array":
        from redpoint_env.pictures import to_rgb  # Most runs never draw.

        return to_rgb(position)
    return str(position)
