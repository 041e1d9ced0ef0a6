"""What a scene is made of. `svg` and `raster` each know how to draw these, and nothing else."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class Paint:
    """Colours are `#rrggbb`. Lines have round ends and joints."""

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
    left: float
    top: float
    width: float
    height: float
    radius: float
    paint: Paint


@dataclass(frozen=True)
class Text:
    """One line of words on the baseline `y`."""

    words: str
    x: float
    y: float
    size: float
    colour: str
    anchor: Literal["start", "middle", "end"] = "start"
    bold: bool = False


@dataclass(frozen=True)
class Figure:
    """Shapes around an origin, drawn once and placed often. In a scene a name means one figure."""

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
    """Shapes from back to front, with y downward, and what they show in words."""

    width: int
    height: int
    shapes: tuple[Shape, ...]
    description: str


class Area(NamedTuple):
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
        return Area(self.left + by, self.top + by, self.width - 2 * by, self.height - 2 * by)

    def box(self, radius: float, paint: Paint) -> Box:
        return Box(*self, radius, paint)


def centred(width: float, height: float, x: float = 0, y: float = 0) -> Area:
    return Area(x - width / 2, y - height / 2, width, height)


def disc(x: float, y: float, radius: float, paint: Paint) -> Box:
    return centred(2 * radius, 2 * radius, x, y).box(radius, paint)


def best_grid(
    count: int, area: Area, cell: tuple[float, float], largest: float
) -> tuple[int, float]:
    """The columns and scale at which `count` cells are largest in an area, in the fewest rows."""
    choices = []
    for rows in range(1, max(count, 1) + 1):
        columns = max(-(-count // rows), 1)
        scale = min(largest, area.width / (columns * cell[0]), area.height / (rows * cell[1]))
        choices.append((scale, columns))
    scale, columns = max(choices)
    return columns, scale


def ems(words: str) -> float:
    """A generous guess at the width of some words, since the reader's font is not known."""
    return sum(map(_em, words))


def _em(letter: str) -> float:
    from wcwidth import wcwidth

    if letter in "MWmw@%&" or wcwidth(letter) == 2:
        return 1.1
    return 0.4 if letter in "iljI.,:;'| " else 0.8 if letter.isupper() else 0.68


def shortened(words: str, width: float) -> str:
    """The words, cut with an ellipsis if they are wider than `width` ems."""
    used = 0.0
    if ems(words) > width:
        for length, letter in enumerate(words):
            used += _em(letter)
            if used > width - 1:
                return words[:length] + "…"
    return words
