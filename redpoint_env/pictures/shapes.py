"""What a scene is made of. `svg` and `raster` each know how to draw these, and nothing else.

Lengths are in pixels. x grows to the right, and y downward.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Paint:
    """How a shape is filled and outlined. A colour is `#rrggbb`, or None to leave that part out.

    `width` is that of the line, which has round ends and joints.
    """

    fill: str | None = None
    line: str | None = None
    width: float = 1
    opacity: float = 1


@dataclass(frozen=True)
class Outline:
    """SVG path data, limited to the absolute commands M, L, Q, C and Z, each one written out."""

    path: str
    paint: Paint


@dataclass(frozen=True)
class Box:
    """A rectangle whose corners are rounded to `radius`."""

    left: float
    top: float
    width: float
    height: float
    radius: float
    paint: Paint


@dataclass(frozen=True)
class Text:
    """One line of words on the baseline `y`. `anchor` says which part of it lies at `x`."""

    words: str
    x: float
    y: float
    size: float
    colour: str
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


@dataclass(frozen=True)
class Figure:
    """Shapes around an origin, defined once and placed often. No two in a scene share a name."""

    name: str
    shapes: tuple["Shape", ...]

    def at(self, x: float = 0, y: float = 0, scale: float = 1, angle: float = 0) -> "Placed":
        return Placed(self, x, y, scale, angle)


@dataclass(frozen=True)
class Placed:
    """A figure scaled, turned clockwise by `angle` degrees, and moved."""

    figure: Figure
    x: float
    y: float
    scale: float
    angle: float


Shape = Outline | Box | Text | Placed


@dataclass(frozen=True)
class Scene:
    """A whole picture: its shapes from back to front, and what they show in words."""

    width: int
    height: int
    shapes: tuple[Shape, ...]
    description: str


class Area(NamedTuple):
    """A rectangle to lay shapes out in, which is not itself drawn. `x` and `y` are its centre."""

    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def x(self) -> float:
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        return self.top + self.height / 2

    def inset(self, by: float) -> "Area":
        """The area that is so much smaller on every side."""
        return Area(self.left + by, self.top + by, self.width - 2 * by, self.height - 2 * by)

    def box(self, radius: float, paint: Paint) -> Box:
        """A shape that fills this area."""
        return Box(self.left, self.top, self.width, self.height, radius, paint)


def centred(width: float, height: float, x: float = 0, y: float = 0) -> Area:
    return Area(x - width / 2, y - height / 2, width, height)


def disc(x: float, y: float, radius: float, paint: Paint) -> Box:
    return centred(2 * radius, 2 * radius, x, y).box(radius, paint)
