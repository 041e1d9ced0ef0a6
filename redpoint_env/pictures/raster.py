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

from redpoint_env.pictures.shapes import Box, Outline, Paint, Placed, Scene, Shape, Text

_BACKDROP = Paint("#14171c")  # A video has no transparency.
_POINTS_PER_INCH = 72  # At this resolution a line's width in points is its width in pixels.
_CODES = {"M": Path.MOVETO, "L": Path.LINETO, "Q": Path.CURVE3, "C": Path.CURVE4}
_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}
_QUARTER_CIRCLE = 0.4477  # How far a Bézier handle lies from the corner, in radii.
_FONT_SCALE = 0.92  # DejaVu Sans is wider than the fonts that the SVG asks for.


def pixels(scene: Scene) -> np.ndarray:
    renderer = RendererAgg(scene.width, scene.height, _POINTS_PER_INCH)
    pen = renderer.new_gc()
    pen.set_capstyle("round")
    pen.set_joinstyle("round")
    pen.set_snap(False)
    backdrop = Box(0, 0, scene.width, scene.height, 0, _BACKDROP)
    y_upward = Affine2D().scale(1, -1).translate(0, scene.height)
    _draw(renderer, pen, (backdrop, *scene.shapes), y_upward, 1)
    return np.asarray(renderer.buffer_rgba())[..., :3].copy()


def _draw(
    renderer: RendererAgg,
    pen: GraphicsContextBase,
    shapes: Iterable[Shape],
    transform: Affine2D,
    scale: float,
) -> None:
    for shape in shapes:
        if isinstance(shape, Placed):
            local = Affine2D().scale(shape.scale).rotate_deg(shape.angle)
            both = Affine2D(transform.get_matrix() @ local.translate(shape.x, shape.y).get_matrix())
            _draw(renderer, pen, shape.figure.shapes, both, scale * shape.scale)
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
        return _lettering(shape)
    data = shape.path if isinstance(shape, Outline) else _rounded(shape)
    points: list[list[float]] = []
    codes = []
    for command, numbers in re.findall(r"([MLQCZ])([^MLQCZ]*)", data):
        pairs = np.array(numbers.split() or [0, 0], float).reshape(-1, 2).tolist()
        points += pairs
        codes += [_CODES.get(command, Path.CLOSEPOLY)] * len(pairs)
    return Path(points, codes)


def _rounded(box: Box) -> str:
    left, top, right, bottom = box.left, box.top, box.left + box.width, box.top + box.height
    r, h = box.radius, box.radius * _QUARTER_CIRCLE
    return (
        f"M{left} {top + r}C{left} {top + h} {left + h} {top} {left + r} {top}"
        f"L{right - r} {top}C{right - h} {top} {right} {top + h} {right} {top + r}"
        f"L{right} {bottom - r}C{right} {bottom - h} {right - h} {bottom} {right - r} {bottom}"
        f"L{left + r} {bottom}C{left + h} {bottom} {left} {bottom - h} {left} {bottom - r}Z"
    )


def _lettering(text: Text) -> Path:
    name = "DejaVuSans-Bold.ttf" if text.bold else "DejaVuSans.ttf"
    font = FontProperties(fname=os.path.join(matplotlib.get_data_path(), "fonts", "ttf", name))
    vertices, codes = text_to_path.get_text_path(font, text.words)
    scale = text.size * _FONT_SCALE / text_to_path.FONT_SCALE
    points = np.array(vertices) * (scale, -scale)
    width = points[np.array(codes) != Path.CLOSEPOLY, 0].max()
    return Path(points + np.array([text.x - width * _ANCHORS[text.anchor], text.y]), codes)
