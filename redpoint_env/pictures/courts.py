"""The jack, queen and king: the upper half of each, which a card shows again upside down.

Shapes are listed from back to front, and the strings are SVG path data.
"""

from functools import cache

from redpoint_env.pictures.colours import BLACK, BLUE, GOLD, PAPER, RED
from redpoint_env.pictures.shapes import Box, Figure, Outline, Paint, Shape, disc

_SKIN = "#ffe6cc"
_STEEL = "#d5dce6"
_AUBURN = "#8a4b22"
_LEAF_GREEN = "#2c7a44"
_INK_WIDTH = 0.7


def _inked(path: str, fill: str) -> Outline:
    """A filled shape with a thin black edge."""
    return Outline(path, Paint(fill, line=BLACK, width=_INK_WIDTH))


def _fist(radius: float) -> Box:
    return disc(21.4, -10, radius, Paint(_SKIN, line=BLACK, width=_INK_WIDTH))


@cache
def court(rank: str, is_red: bool) -> Figure:
    """A half figure, 54 wide, that stands on the origin and is 55 high."""
    robe = RED if is_red else BLUE
    trim = BLUE if is_red else RED
    draw_head = {"J": _jack, "Q": _queen, "K": _king}[rank]
    name = f"{'red' if is_red else 'blue'}-{rank}"
    return Figure(name, (*_body(robe, trim), *draw_head(robe)))


def _body(robe: str, trim: str) -> tuple[Shape, ...]:
    shoulders = "M-27 0L-27 -7C-24 -16 -13 -18 -6 -21L10 -21C16 -18 25 -16 27 -9L27 0Z"
    chest = "M-8 -20L12 -20L8 0L-8 0Z"
    lapels = "M-13 -18L-8 -20L-5 0L-10 0ZM17 -18L12 -20L5 0L10 0Z"
    brooch = "M0.6 -9L3 -5.5L0 -2L-2.2 -5.5Z"
    folds = "M-17 -12L-15 -3M-22 -8L-21 -3M17 -12L14 -3"
    return (
        _inked(shoulders, robe),
        _inked(chest, trim),
        _inked(lapels, GOLD),
        Outline(brooch, Paint(PAPER)),
        Outline(folds, Paint(line=PAPER, width=1.1)),
    )


@cache
def _face() -> Figure:
    head = "M-6 -40L10 -40L10 -30C10 -18 -6 -18 -6 -30Z"
    brows_and_nose = "M-4 -35Q-2 -36.4 0 -35M4 -35Q6 -36.4 8 -35M2 -33L1 -28.6L2.8 -28.4"
    eyes = [disc(x, -33, 0.9, Paint(BLACK)) for x in (-2, 6)]
    mouth = "M0 -25.4Q2 -24.2 4 -25.4"
    shapes: tuple[Shape, ...] = (
        _inked(head, _SKIN),
        Outline(brows_and_nose, Paint(line=BLACK, width=0.8)),
        *eyes,
        Outline(mouth, Paint(line=RED, width=1.1)),
    )
    return Figure("face", shapes)


def _king(robe: str) -> tuple[Shape, ...]:
    hair = "M-7 -40C-12 -33 -8 -29 -12 -23Q-7 -19 -3 -24L7 -24Q11 -19 16 -23C12 -29 16 -33 11 -40Z"
    beard = "M-6 -30Q-4 -23 2 -23.4Q8 -23 10 -30C11 -21 7 -16 2 -11C-3 -16 -7 -21 -6 -30Z"
    moustache = "M2 -27.8Q-2 -28.4 -4 -24.6Q0 -25 2 -26.6Q4 -25 8 -24.6Q6 -28.4 2 -27.8Z"
    cap = "M-7 -42C-8 -53 12 -53 11 -42Z"
    crown = "M-8 -38.6L-11 -50L-3.6 -44L2 -52.4L7.6 -44L15 -50L12 -38.6Z"
    jewel = disc(2, -42.4, 1.6, Paint(RED))
    blade = "M19.4 -17L19.4 -46L21.4 -51L23.4 -46L23.4 -17Z"
    hilt = "M16 -18L26.4 -18L26.4 -15L22.8 -15L22.8 -4L20 -4L20 -15L16 -15Z"
    return (
        _inked(hair, _STEEL),
        _face().at(),
        _inked(beard, PAPER),
        _inked(moustache, _STEEL),
        _inked(cap, robe),
        _inked(crown, GOLD),
        jewel,
        _inked(blade, _STEEL),
        _inked(hilt, GOLD),
        _fist(radius=3),
    )


def _queen(robe: str) -> tuple[Shape, ...]:
    hair = "M-6 -42C-14 -35 -8 -27 -14 -17Q-7 -14 -3 -21L7 -21Q11 -14 17 -17C12 -27 17 -35 10 -42Z"
    neck = "M-1 -24L5 -24L5 -20L9 -18Q2 -8 -5 -18L-1 -20Z"
    fringe = "M-7 -31Q-6 -37 2 -39Q10 -37 11 -31L11 -41L-7 -41Z"
    crown = "M-6.6 -40L-8.6 -48L-3 -44.6L2 -50L7 -44.6L12.6 -48L10.6 -40Q2 -42 -6.6 -40Z"
    jewels = [disc(x, y, 1.5, Paint(robe)) for x, y in ((-8.6, -49), (2, -51), (12.6, -49))]
    pendant = disc(2, -16, 1.5, Paint(RED))
    return (
        _inked(hair, _AUBURN),
        _inked(neck, _SKIN),
        _face().at(),
        Outline(fringe, Paint(_AUBURN)),
        _inked(crown, GOLD),
        *jewels,
        pendant,
        *_flower(),
        _fist(radius=2.8),
    )


def _flower() -> tuple[Shape, ...]:
    x, y = 20.6, -35
    stem = "M21 -8Q22.6 -20 20.6 -32M21.6 -19Q24 -24 25 -24"
    petal_offsets = ((0, -3.2), (3, -1), (1.9, 2.6), (-1.9, 2.6), (-3, -1))
    petals = [disc(x + dx, y + dy, 2.3, Paint(RED)) for dx, dy in petal_offsets]
    centre = disc(x, y, 1.7, Paint(GOLD))
    return (Outline(stem, Paint(line=_LEAF_GREEN, width=1.4)), *petals, centre)


def _jack(robe: str) -> tuple[Shape, ...]:
    hair = "M-7 -40C-10 -34 -8 -31 -11 -27Q-9 -22 -4 -25L8 -25Q13 -22 15 -27C12 -31 14 -34 11 -40Z"
    collar = "M-3 -24L7 -24L12 -19L6 -14L2 -18L-2 -14L-8 -19Z"
    feather = "M3 -46C6 -53 12 -54 17 -52C14 -48 10 -46 3 -46Z"
    cap = "M-7 -40C-15 -45 -7 -50 2 -49C11 -49 17 -44 11 -40Z"
    cap_band = "M-7.6 -41L11.6 -41L11.2 -38L-7.2 -38Z"
    spear_shaft = "M20.4 -42L22.4 -42L22.4 -2L20.4 -2Z"
    spear_head = "M21.4 -52L24.8 -43L21.4 -37L18 -43Z"
    return (
        _inked(hair, GOLD),
        _inked(collar, PAPER),
        _face().at(),
        _inked(feather, PAPER),
        _inked(cap, robe),
        _inked(cap_band, GOLD),
        _inked(spear_shaft, GOLD),
        _inked(spear_head, _STEEL),
        _fist(radius=3),
    )
