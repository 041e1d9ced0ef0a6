"""A scene as SVG. Each figure is defined once, in `<defs>`, and then placed by `<use>`."""

import hashlib
from collections.abc import Iterable
from html import escape

from redpoint_env.pictures.shapes import Box, Figure, Outline, Paint, Placed, Scene, Shape, Text

_FONTS = "system-ui,'Segoe UI',Helvetica,Arial,sans-serif"
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def document(scene: Scene) -> str:
    """A scene as a whole SVG image."""
    prefix = _id_prefix(scene)
    size = f'width="{scene.width}" height="{scene.height}"'
    lines = [
        f'<svg {_NAMESPACES} {size} viewBox="0 0 {scene.width} {scene.height}" role="img"'
        f' aria-label="A deal of Pick Red Points" font-family="{_FONTS}"'
        ' style="max-width:100%;height:auto">',
        f"<desc>{escape(scene.description)}</desc>",
        definitions(_figures_in(scene.shapes), prefix),
        *(_element(shape, prefix) for shape in scene.shapes),
        "</svg>\n",
    ]
    return "\n".join(lines)


def _id_prefix(scene: Scene) -> str:
    """A start for a scene's ids that comes from its content, so pictures on one page never mix."""
    content = "".join(_element(shape, prefix="") for shape in scene.shapes) + scene.description
    digest = hashlib.sha256(content.encode()).hexdigest()
    return f"r{digest[:7]}-"


def definitions(figures: Iterable[Figure], prefix: str) -> str:
    """A `<defs>` with these figures and all that they use, each under `prefix` and its name."""
    groups: dict[str, str] = {}

    def define(figure: Figure) -> None:
        if figure.name not in groups:
            content = "".join(_element(shape, prefix) for shape in figure.shapes)
            groups[figure.name] = f'<g id="{prefix}{figure.name}">{content}</g>'
            for part in _figures_in(figure.shapes):
                define(part)

    for figure in figures:
        define(figure)
    return f"<defs>{''.join(groups.values())}</defs>"


def _figures_in(shapes: Iterable[Shape]) -> list[Figure]:
    return [shape.figure for shape in shapes if isinstance(shape, Placed)]


def _element(shape: Shape, prefix: str) -> str:
    match shape:
        case Outline():
            return f'<path d="{shape.path}"{_paint_attributes(shape.paint, round_ends=True)}/>'
        case Box():
            return _rect_element(shape)
        case Text():
            return _text_element(shape)
        case Placed():
            return _use_element(shape, prefix)


def _rect_element(box: Box) -> str:
    place = _number_attributes(
        x=box.left, y=box.top, width=box.width, height=box.height, rx=box.radius
    )
    return f"<rect{place}{_paint_attributes(box.paint, round_ends=False)}/>"


def _text_element(text: Text) -> str:
    attributes = _number_attributes(x=text.x, y=text.y)
    attributes += f' font-size="{_number(text.size)}" fill="{text.colour}"'
    if text.bold:
        attributes += ' font-weight="700"'
    if text.anchor != "start":
        attributes += f' text-anchor="{text.anchor}"'
    return f"<text{attributes}>{escape(text.words)}</text>"


def _use_element(placed: Placed, prefix: str) -> str:
    link = f'xlink:href="#{prefix}{placed.figure.name}"'
    if placed.scale == 1 and placed.angle == 0:
        return f"<use {link}{_number_attributes(x=placed.x, y=placed.y)}/>"
    transform = ""
    if placed.x or placed.y:
        transform += f"translate({_number(placed.x)} {_number(placed.y)})"
    if placed.angle:
        transform += f"rotate({_number(placed.angle)})"
    if placed.scale != 1:
        transform += f"scale({_number(placed.scale)})"
    return f'<use {link} transform="{transform}"/>'


def _paint_attributes(paint: Paint, round_ends: bool) -> str:
    """The attributes of a paint, each after a space. Those at SVG's default are left out."""
    fill = paint.fill or "none"
    attributes = f' fill="{fill}"'
    if paint.line:
        attributes += f' stroke="{paint.line}"'
        if paint.width != 1:
            attributes += f' stroke-width="{_number(paint.width)}"'
        if round_ends:
            attributes += ' stroke-linecap="round" stroke-linejoin="round"'
    if paint.opacity != 1:
        attributes += f' opacity="{_number(paint.opacity)}"'
    return attributes


def _number_attributes(**values: float) -> str:
    """Attributes, each after a space. One that is 0, which is SVG's default, is left out."""
    return "".join(f' {name}="{_number(value)}"' for name, value in values.items() if value)


def _number(value: float) -> str:
    return f"{round(value, 2):g}"
