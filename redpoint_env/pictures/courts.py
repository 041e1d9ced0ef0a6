"""The jack, queen and king: the upper half of each, to be mirrored through the card's centre."""

from functools import cache

from redpoint_env.pictures.glyphs import BLACK, GOLD, PAPER, RED
from redpoint_env.pictures.shapes import Figure, Outline, Paint, Shape, disc

BLUE = "#24478f"
_SKIN, _STEEL, _AUBURN, _LEAF = "#ffe6cc", "#d5dce6", "#8a4b22", "#2c7a44"
_FINE = Paint(line=BLACK, width=0.8)


def _inked(path: str, fill: str) -> Outline:
    return Outline(path, Paint(fill, BLACK, 0.7))


@cache
def court(rank: str, is_red: bool) -> Figure:
    """A half figure, 54 wide, that stands on the origin and is 55 high."""
    robe, trim = (RED, BLUE) if is_red else (BLUE, RED)
    head = {"J": _jack, "Q": _queen, "K": _king}[rank](robe)
    body = (
        _inked("M-27 0L-27 -7C-24 -16 -13 -18 -6 -21L10 -21C16 -18 25 -16 27 -9L27 0Z", robe),
        _inked("M-8 -20L12 -20L8 0L-8 0Z", trim),
        _inked("M-13 -18L-8 -20L-5 0L-10 0ZM17 -18L12 -20L5 0L10 0Z", GOLD),
        Outline("M0.6 -9L3 -5.5L0 -2L-2.2 -5.5Z", Paint(PAPER)),
        Outline("M-17 -12L-15 -3M-22 -8L-21 -3M17 -12L14 -3", Paint(line=PAPER, width=1.1)),
    )
    return Figure(f"{'red' if is_red else 'blue'}-{rank}", (*body, *head))


@cache
def _face() -> Figure:
    return Figure(
        "face",
        (
            _inked("M-6 -40L10 -40L10 -30C10 -18 -6 -18 -6 -30Z", _SKIN),
            Outline("M-4 -35Q-2 -36.4 0 -35M4 -35Q6 -36.4 8 -35M2 -33L1 -28.6L2.8 -28.4", _FINE),
            disc(-2, -33, 0.9, Paint(BLACK)),
            disc(6, -33, 0.9, Paint(BLACK)),
            Outline("M0 -25.4Q2 -24.2 4 -25.4", Paint(line=RED, width=1.1)),
        ),
    )


def _king(robe: str) -> tuple[Shape, ...]:
    hair = "M-7 -40C-12 -33 -8 -29 -12 -23Q-7 -19 -3 -24L7 -24Q11 -19 16 -23C12 -29 16 -33 11 -40Z"
    beard = "M-6 -30Q-4 -23 2 -23.4Q8 -23 10 -30C11 -21 7 -16 2 -11C-3 -16 -7 -21 -6 -30Z"
    return (
        _inked(hair, _STEEL),
        _face().at(),
        _inked(beard, PAPER),
        _inked("M2 -27.8Q-2 -28.4 -4 -24.6Q0 -25 2 -26.6Q4 -25 8 -24.6Q6 -28.4 2 -27.8Z", _STEEL),
        _inked("M-7 -42C-8 -53 12 -53 11 -42Z", robe),
        _inked("M-8 -38.6L-11 -50L-3.6 -44L2 -52.4L7.6 -44L15 -50L12 -38.6Z", GOLD),
        disc(2, -42.4, 1.6, Paint(RED)),
        _inked("M19.4 -17L19.4 -46L21.4 -51L23.4 -46L23.4 -17Z", _STEEL),
        _inked("M16 -18L26.4 -18L26.4 -15L22.8 -15L22.8 -4L20 -4L20 -15L16 -15Z", GOLD),
        disc(21.4, -10, 3, Paint(_SKIN, BLACK, 0.7)),
    )


def _queen(robe: str) -> tuple[Shape, ...]:
    hair = "M-6 -42C-14 -35 -8 -27 -14 -17Q-7 -14 -3 -21L7 -21Q11 -14 17 -17C12 -27 17 -35 10 -42Z"
    petals = ((0, -3.2), (3, -1), (1.9, 2.6), (-1.9, 2.6), (-3, -1))
    return (
        _inked(hair, _AUBURN),
        _inked("M-1 -24L5 -24L5 -20L9 -18Q2 -8 -5 -18L-1 -20Z", _SKIN),
        _face().at(),
        Outline("M-7 -31Q-6 -37 2 -39Q10 -37 11 -31L11 -41L-7 -41Z", Paint(_AUBURN)),
        _inked("M-6.6 -40L-8.6 -48L-3 -44.6L2 -50L7 -44.6L12.6 -48L10.6 -40Q2 -42 -6.6 -40Z", GOLD),
        *(disc(x, y, 1.5, Paint(robe)) for x, y in ((-8.6, -49), (2, -51), (12.6, -49))),
        disc(2, -16, 1.5, Paint(RED)),
        Outline("M21 -8Q22.6 -20 20.6 -32M21.6 -19Q24 -24 25 -24", Paint(line=_LEAF, width=1.4)),
        *(disc(20.6 + x, -35 + y, 2.3, Paint(RED)) for x, y in petals),
        disc(20.6, -35, 1.7, Paint(GOLD)),
        disc(21.4, -10, 2.8, Paint(_SKIN, BLACK, 0.7)),
    )


def _jack(robe: str) -> tuple[Shape, ...]:
    hair = "M-7 -40C-10 -34 -8 -31 -11 -27Q-9 -22 -4 -25L8 -25Q13 -22 15 -27C12 -31 14 -34 11 -40Z"
    return (
        _inked(hair, GOLD),
        _inked("M-3 -24L7 -24L12 -19L6 -14L2 -18L-2 -14L-8 -19Z", PAPER),
        _face().at(),
        _inked("M3 -46C6 -53 12 -54 17 -52C14 -48 10 -46 3 -46Z", PAPER),
        _inked("M-7 -40C-15 -45 -7 -50 2 -49C11 -49 17 -44 11 -40Z", robe),
        _inked("M-7.6 -41L11.6 -41L11.2 -38L-7.2 -38Z", GOLD),
        _inked("M20.4 -42L22.4 -42L22.4 -2L20.4 -2Z", GOLD),
        _inked("M21.4 -52L24.8 -43L21.4 -37L18 -43Z", _STEEL),
        disc(21.4, -10, 3, Paint(_SKIN, BLACK, 0.7)),
    )
