"""Cards that say more than a corner can: large ones with a text, and those with clues beside them."""

from collections.abc import Sequence

from attrs import evolve

from rulekit.present.table import faces
from rulekit.present.table.colours import INK, WHITE, blend, ink_on
from rulekit.present.table.describing import FACE_DOWN, Face
from rulekit.present.table.looks import Style, spoken
from rulekit.present.table.svg import NOTHING, Box, column, flow, label, tag, text, text_width, wrapped

WIDTH = 92
HEIGHT = 112
_BAND = 22
_MARGIN = 4
_TEXT_SIZES = (11, 10, 9, 8, 7, 6)
_CLUE = 12


def large(face: Face, colour: str | None) -> Box:
    """Its name and its label in a band. Below come its glyph, its figures and its text."""
    style = face.style
    band = colour or faces.NEUTRAL
    body = tag("rect", width=WIDTH, height=HEIGHT, rx=6, fill=style.fill or WHITE, stroke="#777")
    body += tag("path", d=f"M0 {_BAND}V6Q0 0 6 0H{WIDTH - 6}Q{WIDTH} 0 {WIDTH} 6V{_BAND}z", fill=band)
    left = _BAND if style.label else _MARGIN
    room = WIDTH - _MARGIN - left
    body += text(
        spoken(style.name or face.text), left + room / 2, _BAND / 2, 13, ink_on(band), room=room - 6, bold=True
    )
    if style.label:
        body += tag("circle", cx=12, cy=11, r=9, fill=WHITE)
        body += text(spoken(style.label), 12, 11, 13, INK, room=16, bold=True)
    body += _inside(face, band).at(0, _BAND)
    return Box(WIDTH, HEIGHT, tag("g", body, opacity=0.5) if style.dim else body)


def compact(face: Face) -> Face:
    """A large card at the usual size, where its name must do."""
    if face.style.shape != "large":
        return face
    return evolve(
        face, style=evolve(face.style, shape="card", label=face.style.name or face.text, name=None, note=None)
    )


def with_clues(card: Box, face: Face) -> Box:
    """A line of small tags under the card for each look. A back shows what the clues leave in no doubt."""
    if face.text == FACE_DOWN.text:
        certain = [line[0] for line in face.clues if len(line) == 1]
        card = _marked_back(certain) if certain else card
    lines = [flow([_clue(style) for style in line], card.width + _CLUE / 2, 0.5) for line in face.clues]
    return column([card, *lines], 2)


def _inside(face: Face, band: str) -> Box:
    style = face.style
    ink = ink_on(style.fill or WHITE)
    words = " ".join(filter(None, dict.fromkeys((style.note, face.effect))))
    room = HEIGHT - _BAND - _MARGIN
    glyph = Box(WIDTH, 32, text(style.glyph, WIDTH / 2, 16, 30, band, room=WIDTH)) if style.glyph else NOTHING
    figures = [f"{spoken(name)} {value}" for name, value in face.figures]
    size = 12 if words or len(figures) > 2 else 16
    rows = [
        Box(WIDTH, size + 2, text(line, WIDTH / 2, size / 2, size, ink, room=WIDTH - 8, bold=True)) for line in figures
    ]
    top = column([glyph, *rows])
    whole = column([top, _paragraph(words, room - top.height - 2, ink)], 2)
    if whole.height > room:
        whole = whole.scaled(room / whole.height)
    return whole.within(WIDTH, HEIGHT - _BAND)


def _paragraph(words: str, height: float, ink: str) -> Box:
    """In the largest type that fits. What does not fit in the smallest is left to the tooltip."""
    for size in _TEXT_SIZES:
        lines = wrapped(words, size, WIDTH - 2 * _MARGIN)
        most = max(1, int(height / (size * 1.15)))
        if len(lines) <= most:
            break
    else:
        lines = [*lines[: most - 1], lines[most - 1][:-1] + "…"]
    return column(Box(WIDTH, size * 1.15, text(line, WIDTH / 2, size * 0.55, size, ink)) for line in lines)


def _marked_back(certain: Sequence[Style]) -> Box:
    colour = next((style.colour for style in certain if style.colour), None)
    words = " ".join(spoken(style.label) for style in certain if style.label)
    fill = blend(colour, INK, 0.15) if colour else faces.BACK
    sign = label(words or "?", 34, ink_on(fill), bold=True)
    sign = sign.scaled(min(1, (faces.CARD_WIDTH - 8) / sign.width))
    return sign.within(faces.CARD_WIDTH, faces.CARD_HEIGHT).on(rx=5, fill=fill, stroke="#e9edf5", stroke_width=2)


def _clue(style: Style) -> Box:
    fill = style.colour or WHITE
    words = spoken(style.glyph or style.label or "")
    width = max(_CLUE, text_width(words, 10) + 2)
    return Box(width, _CLUE + 1, text(words, width / 2, 6.5, 10, ink_on(fill), bold=True)).on(rx=3, fill=fill)
