"""A scene as SVG."""

import hashlib
from collections.abc import Iterable
from html import escape

from redpoint_env.pictures.shapes import Box, Figure, Outline, Paint, Placed, Scene, Shape, Text

_FONTS = "system-ui,'Segoe UI',Helvetica,Arial,sans-serif"
_NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'


def document(scene: Scene) -> str:
    """A whole image. Its ids come from its content, so pictures on one page never mix."""
    draft = "".join(_element(shape, "") for shape in scene.shapes) + scene.description
    prefix = f"r{hashlib.sha256(draft.encode()).hexdigest()[:7]}-"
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
        case Outline(path, paint):
            return f'<path d="{path}"{_paint(paint, is_round=True)}/>'
        case Box(left, top, width, height, radius, paint):
            place = _numbers(x=left, y=top, width=width, height=height, rx=radius)
            return f"<rect{place}{_paint(paint, is_round=False)}/>"
        case Text(words, x, y, size, colour, anchor, bold):
            style = f' font-size="{_number(size)}" fill="{colour}"' + ' font-weight="700"' * bold
            style += f' text-anchor="{anchor}"' * (anchor != "start")
            return f"<text{_numbers(x=x, y=y)}{style}>{escape(words)}</text>"
        case Placed(figure, x, y, scale, angle):
            if scale == 1 and angle == 0:
                return f'<use xlink:href="#{prefix}{figure.name}"{_numbers(x=x, y=y)}/>'
            steps = f"translate({_number(x)} {_number(y)})" * bool(x or y)
            steps += f"rotate({_number(angle)})" * bool(angle)
            steps += f"scale({_number(scale)})" * (scale != 1)
            return f'<use xlink:href="#{prefix}{figure.name}" transform="{steps}"/>'


def _paint(paint: Paint, is_round: bool) -> str:
    style = f' fill="{paint.fill or "none"}"'
    if paint.line:
        style += f' stroke="{paint.line}"'
        style += f' stroke-width="{_number(paint.width)}"' * (paint.width != 1)
        style += ' stroke-linecap="round" stroke-linejoin="round"' * is_round
    return style + f' opacity="{_number(paint.opacity)}"' * (paint.opacity != 1)


def _numbers(**values: float) -> str:
    return "".join(f' {name}="{_number(value)}"' for name, value in values.items() if value)


def _number(value: float) -> str:
    return f"{round(value, 2):g}"
