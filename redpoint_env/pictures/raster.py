"""A scene as pixels, by matplotlib's Agg renderer and the font that matplotlib ships."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache

import matplotlib
import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from redpoint_env.pictures.shapes import Box, Outline, Paint, Placed, Scene, Shape, Text

_BACKDROP = Paint("#14171c")  # A video has no transparency.
_POINTS_PER_INCH = 72  # At this resolution a line's width in points is its width in pixels.
# matplotlib's code for each command of SVG path data.
_PATH_CODES = {
    "M": Path.MOVETO,
    "L": Path.LINETO,
    "Q": Path.CURVE3,
    "C": Path.CURVE4,
    "Z": Path.CLOSEPOLY,
}
_COMMAND = re.compile(r"([MLQCZ])([^MLQCZ]*)")  # Its letter, and its numbers.
_SHARE_LEFT_OF_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}
# A cubic Bézier curve is nearly a quarter circle if its handles lie so many radii from the corner.
_HANDLE_FROM_CORNER = 0.4477
_FONT_SCALE = 0.92  # DejaVu Sans is wider than the fonts that the SVG asks for.


def pixels(scene: Scene) -> NDArray[np.uint8]:
    """A scene as an array by row, by column, and by red, green and blue."""
    renderer = RendererAgg(scene.width, scene.height, _POINTS_PER_INCH)
    pen = renderer.new_gc()
    pen.set_capstyle("round")
    pen.set_joinstyle("round")
    pen.set_snap(False)
    backdrop = Box(0, 0, scene.width, scene.height, radius=0, paint=_BACKDROP)
    y_upward = Affine2D().scale(1, -1).translate(0, scene.height)  # As Agg has it.
    _draw(renderer, pen, (backdrop, *scene.shapes), y_upward, scale=1)
    return np.asarray(renderer.buffer_rgba())[..., :3].copy()


def _draw(
    renderer: RendererAgg,
    pen: GraphicsContextBase,
    shapes: Iterable[Shape],
    transform: Affine2D,
    scale: float,
) -> None:
    """Draw shapes through a transform. `scale` is its scale, which Agg does not apply to lines."""
    for shape in shapes:
        if isinstance(shape, Placed):
            placing = Affine2D().scale(shape.scale).rotate_deg(shape.angle)
            placing = placing.translate(shape.x, shape.y)
            combined = Affine2D(transform.get_matrix() @ placing.get_matrix())
            _draw(renderer, pen, shape.figure.shapes, combined, scale * shape.scale)
            continue
        paint = Paint(shape.colour) if isinstance(shape, Text) else shape.paint
        pen.set_linewidth(paint.width * scale if paint.line else 0)
        if paint.line:
            pen.set_foreground(to_rgba(paint.line, paint.opacity))
        fill = to_rgba(paint.fill, paint.opacity) if paint.fill else None
        renderer.draw_path(pen, _path_of(shape), transform, fill)


@lru_cache(maxsize=4096)
def _path_of(shape: Outline | Box | Text) -> Path:
    if isinstance(shape, Text):
        return _text_path(shape)
    if isinstance(shape, Box):
        return _parse_path(_box_path_data(shape))
    return _parse_path(shape.path)


def _parse_path(data: str) -> Path:
    """From SVG path data to a path of matplotlib's, which has a code for each point."""
    points: list[list[float]] = []
    codes = []
    for command, numbers in _COMMAND.findall(data):
        if command == "Z":
            pairs = [[0.0, 0.0]]  # Closing needs a point too, though it is ignored.
        else:
            pairs = np.array(numbers.split(), float).reshape(-1, 2).tolist()
        points += pairs
        codes += [_PATH_CODES[command]] * len(pairs)
    return Path(points, codes)


def _box_path_data(box: Box) -> str:
    """A box as SVG path data: a line for each corner, clockwise from the upper left."""
    left, top = box.left, box.top
    right = left + box.width
    bottom = top + box.height
    r = box.radius  # How far from a corner its curve starts and ends.
    h = box.radius * _HANDLE_FROM_CORNER  # How far from it the curve's handles lie.
    return (
        f"M{left} {top + r}C{left} {top + h} {left + h} {top} {left + r} {top}"
        f"L{right - r} {top}C{right - h} {top} {right} {top + h} {right} {top + r}"
        f"L{right} {bottom - r}C{right} {bottom - h} {right - h} {bottom} {right - r} {bottom}"
        f"L{left + r} {bottom}C{left + h} {bottom} {left} {bottom - h} {left} {bottom - r}Z"
    )


def _text_path(text: Text) -> Path:
    """The outlines of a text's letters, in their place."""
    name = "DejaVuSans-Bold.ttf" if text.bold else "DejaVuSans.ttf"
    font = FontProperties(fname=os.path.join(matplotlib.get_data_path(), "fonts", "ttf", name))
    vertices, codes = text_to_path.get_text_path(font, text.words)
    scale = text.size * _FONT_SCALE / text_to_path.FONT_SCALE
    points = np.array(vertices) * (scale, -scale)  # A font's y grows upward.
    is_real_point = np.array(codes) != Path.CLOSEPOLY
    width = points[is_real_point, 0].max()
    left = text.x - width * _SHARE_LEFT_OF_ANCHOR[text.anchor]
    return Path(points + np.array([left, text.y]), codes)
