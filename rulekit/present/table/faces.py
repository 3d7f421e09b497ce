"""Cards, dice, counters and stones, in SVG."""

import math
from collections.abc import Sequence

from rich.cells import cell_len

from rulekit.present.table.colours import GOLD, INK, WHITE, blend, brightness, ink_on
from rulekit.present.table.describing import FACE_DOWN, Face
from rulekit.present.table.looks import Style, spoken
from rulekit.present.table.svg import Box, number, tag, text

CARD_WIDTH = 60
CARD_HEIGHT = 84
NEUTRAL = "#8b9096"
BACK = "#33507f"
_MOST_PIPS = 12
_WOOD = "#f7e6bd"
_SOLID = dict(zip("♔♕♖♗♘♙", "♚♛♜♝♞♟", strict=True))
_AS_TEXT = {"♟": "♟\ufe0e"}  # some systems draw it as an emoji, which takes no colour
# A wedge's corners, clockwise from its tip, in a square of side 1.
_WEDGE = ((0, -0.54), (0.34, -0.4), (0.46, 0.52), (-0.46, 0.52), (-0.34, -0.4))
# Where a die has its pips, on a grid of three by three.
_DIE_PIPS = ((), (4,), (2, 6), (2, 4, 6), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))


def card(face: Face, colour: str | None) -> Box:
    """The corner says all that matters, since cards overlap both sideways and downwards."""
    if face.text == FACE_DOWN.text:
        return card_backs(1, 0)
    style = face.style
    is_dark = ink_on(style.fill or WHITE) == WHITE
    ink = (colour or WHITE) if is_dark else _readable(colour or INK)
    title = spoken(style.label or ("" if style.glyph else face.text))
    is_index = len(title) == cell_len(title) <= 2  # a wide character is a word
    body = tag("rect", width=CARD_WIDTH, height=CARD_HEIGHT, rx=6, fill=style.fill or WHITE, stroke="#777")
    if style.glyph and is_index:
        body += text(title, 12, 13, 17, ink, room=20, bold=True) + text(style.glyph, 12, 30, 16, ink, room=20)
        body += text(style.glyph, 38, 57, 36, ink, room=40)
    else:
        band = colour or NEUTRAL
        body += tag("path", d="M0 24V6Q0 0 6 0H54Q60 0 60 6V24z", fill=band)
        body += text(title, 14 if is_index else 30, 12, 17, ink_on(band), room=50, bold=True)
        body += text(style.glyph or (title if is_index else title[:1].upper()), 30, 48, 30, ink, bold=True)
        body += text(spoken(style.note or style.name or ""), 30, 73, 11, ink, room=54)
    return Box(CARD_WIDTH, CARD_HEIGHT, tag("g", body, opacity=0.5) if style.dim else body)


def card_backs(count: int, step: float) -> Box:
    """Cards face down, each this much to the right of the last."""
    sizes = {"width": CARD_WIDTH - 2, "height": CARD_HEIGHT - 2, "rx": 5}
    right = (count - 1) * step
    body = "".join(tag("rect", x=n * step + 1, y=1, **sizes) for n in range(count))
    body += tag("path", d=f"M{number(right + 30)} 22l14 20-14 20-14-20z", stroke_width=1, opacity=0.6)
    return Box(CARD_WIDTH + right, CARD_HEIGHT, tag("g", body, fill=BACK, stroke="#e9edf5", stroke_width=2))


def card_space(ink: str) -> Box:
    return Box(CARD_WIDTH, CARD_HEIGHT).on(rx=6, fill=ink, opacity=0.1)


def die(face: Face, colour: str | None, size: float = 48) -> Box:
    pips = face.style.pips
    if face.text == FACE_DOWN.text:
        fill = colour or BACK
        marking = text("?", size / 2, size / 2, size / 2, ink_on(colour or BACK), bold=True)
    elif pips is not None and pips < len(_DIE_PIPS):
        points = [(size * (0.26 + n % 3 * 0.24), size * (0.26 + n // 3 * 0.24)) for n in _DIE_PIPS[pips]]
        fill = WHITE
        marking = dots(points, size * 0.18, _readable(face.style.colour or INK))
    else:
        words = face.style.glyph or face.style.label or str(pips or face.text)
        fill = WHITE
        marking = text(words, size / 2, size / 2, size / 2, INK, room=size - 6, bold=True)
    return Box(size, size, marking).on(rx=size / 6, fill=fill, stroke="#555")


def chips(count: int, colour: str | None) -> Box:
    count = max(1, min(count, _MOST_PIPS))
    chip = tag("circle", cx=15, cy=15, r=14, fill=colour or GOLD, stroke=INK)
    chip += tag("circle", cx=15, cy=15, r=11, fill="none", stroke=WHITE, stroke_width=4, stroke_dasharray="4.3")
    return Box(30 + 18 * (count - 1), 30, "".join(Box(30, 30, chip).at(18 * n, 0) for n in range(count)))


def stone(face: Face, colour: str | None) -> Box:
    fill = colour or "#b9b5aa"
    outline = "M4 30Q0 14 12 6Q28-2 46 4Q60 10 57 28Q55 38 30 38Q6 38 4 30z"
    body = tag("path", d=outline, fill=fill, stroke=blend(fill, INK, 0.5), stroke_width=1.5)
    words = face.style.glyph or face.style.label or spoken(face.text)
    return Box(CARD_WIDTH, 40, body + text(words, 30, 21, 17, ink_on(fill), room=48, bold=True))


def counter(style: Style, colour: str | None, x: float, y: float, size: float) -> str:
    """A playing piece about a point: a disc, a square, a small peg, a wedge, or its bare glyph."""
    if style.shape == "wedge":
        return _wedge(style, colour, x, y, size)
    fill = colour or NEUTRAL
    half = size / 2
    if style.dim:
        fill = blend(fill, "#d8d8d8", 0.55)
    ink, edge = ink_on(fill), blend(fill, "#000000", 0.4)
    if style.shape == "peg":
        size = size * 0.62
        half = half * 0.62
    if style.shape == "bare":
        body = _figurine(style.glyph or "●", fill, x, y, size)
    else:
        if style.shape == "square":
            side = size * 0.92
            body = tag("rect", x=x - side / 2, y=y - side / 2, width=side, height=side, rx=4, fill=fill, stroke=edge)
        else:
            body = tag("circle", cx=x, cy=y, r=half, fill=fill, stroke=edge)
        glyph_size = size * (0.46 if style.note else 0.56)
        glyph_size *= 1.3 if style.shape == "peg" else 1
        body += text(style.glyph or "", x, y - bool(style.note) * size * 0.03, glyph_size, ink, room=size, bold=True)
        body += text(spoken(style.note or ""), x, y + size * 0.31, size * 0.22, ink, room=size * 0.86)
    if pips := min(style.pips or 0, _MOST_PIPS):
        pitch = size * min(0.15, 0.7 / pips)
        body += dots([(x - size * 0.33 + n * pitch, y - size * 0.34) for n in range(pips)], size * 0.1, ink)
    if style.label:
        cx = x + half * 0.8
        cy = y + half * (-0.8 if style.note else 0.75)
        radius = max(7, size * 0.19)
        body += tag("circle", cx=cx, cy=cy, r=radius, fill=WHITE, stroke=edge)
        body += text(spoken(style.label), cx, cy, radius * 1.4, INK, room=radius * 1.7, bold=True)
    return body


def _figurine(glyph: str, fill: str, x: float, y: float, size: float) -> str:
    """A hollow glyph is filled with the colour, and a pale one is outlined, so that either shows on a pale cell."""

    def drawn(sign: str, colour: str) -> str:
        room = 0 if sign in _AS_TEXT else size * 1.3
        return text(_AS_TEXT.get(sign, sign), x, y, size * 1.05, colour, room=room)

    if glyph in _SOLID:
        return drawn(_SOLID[glyph], fill) + drawn(glyph, ink_on(fill))
    if brightness(fill) < 0.8:
        return drawn(glyph, fill)
    return tag("g", drawn(glyph, fill), stroke=INK, stroke_width=size / 20, paint_order="stroke")


def _wedge(style: Style, colour: str | None, x: float, y: float, size: float) -> str:
    """It points up, and only its lettering has the colour."""
    ink = _readable(colour or INK)
    corners = " ".join(f"{number(x + dx * size)},{number(y + dy * size)}" for dx, dy in _WEDGE)
    body = tag("polygon", points=corners, fill=_WOOD, stroke=blend(_WOOD, INK, 0.6), stroke_linejoin="round")
    body += text(style.glyph or "", x, y - size * 0.05, size * 0.5, ink, room=size * 0.7, bold=True)
    body += text(spoken(style.note or style.label or ""), x, y + size * 0.37, size * 0.2, ink, room=size * 0.8)
    return tag("g", body, opacity=0.5) if style.dim else body


def hull(points: Sequence[tuple[float, float]], colour: str | None, size: float) -> str:
    """One long piece, from the first point to the last."""
    (x0, y0) = points[0]
    (x1, y1) = points[-1]
    fill = colour or NEUTRAL
    line = {"d": f"M{number(x0)} {number(y0)}L{number(x1)} {number(y1)}", "stroke_linecap": "round"}
    body = tag("path", **line, stroke=blend(fill, INK, 0.45), stroke_width=size)
    body += tag("path", **line, stroke=fill, stroke_width=size - 3)
    return body + dots(points, size * 0.3, blend(fill, INK, 0.3))


def is_straight(points: Sequence[tuple[float, float]], unit: float) -> bool:
    """Whether the points are neighbours in one line."""
    return math.isclose(math.dist(points[0], points[-1]), unit * (len(points) - 1), rel_tol=0.01) and len(points) > 1


def dots(points: Sequence[tuple[float, float]], size: float, colour: str) -> str:
    path = "".join(f"M{number(x)} {number(y)}h0" for x, y in points)
    return tag("path", d=path, stroke=colour, stroke_width=size, stroke_linecap="round") if points else ""


def _readable(colour: str) -> str:
    """Dark enough for text on white."""
    return blend(colour, INK, 0.3) if brightness(colour) > 0.6 else colour
