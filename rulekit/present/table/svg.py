"""SVG as strings, and boxes that line it up. Pictures have no ids or style sheets, so any number can share a page."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import takewhile

from attrs import frozen
from rich.cells import cell_len

from rulekit.source import printable

_FONTS = "system-ui,'Segoe UI','Noto Sans','DejaVu Sans',sans-serif"
_WIDTHS = dict.fromkeys("iljI.,:'· ", 0.29) | dict.fromkeys("ftr", 0.4) | dict.fromkeys("mwMW", 0.9)
_NEVER_FIRST = "。、？！）」"


@frozen
class Box:
    """A drawing whose top left corner is at the origin."""

    width: float
    height: float
    body: str = ""

    def at(self, x: float, y: float) -> str:
        if not self.body or (abs(x) < 0.05 and abs(y) < 0.05):
            return self.body
        return f'<g transform="translate({number(x)} {number(y)})">{self.body}</g>'

    def scaled(self, factor: float) -> "Box":
        return Box(self.width * factor, self.height * factor, f'<g transform="scale({factor:.3g})">{self.body}</g>')

    def padded(self, x: float, y: float) -> "Box":
        return Box(self.width + 2 * x, self.height + 2 * y, self.at(x, y))

    def within(self, width: float, height: float) -> "Box":
        """Centred in a box of at least this size."""
        return self.padded(max(0, width - self.width) / 2, max(0, height - self.height) / 2)

    def on(self, **attributes: str | float | None) -> "Box":
        """With a rectangle behind it."""
        return Box(self.width, self.height, tag("rect", width=self.width, height=self.height, **attributes) + self.body)


NOTHING = Box(0, 0)


def number(value: float) -> str:
    return f"{round(value, 1) + 0:g}"


def safe(text: str) -> str:
    return escape(printable(text))


def tag(name: str, body: str = "", /, **attributes: str | float | None) -> str:
    """An element. An underscore in an attribute's name stands for a hyphen, and None leaves the attribute out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{safe(value) if isinstance(value, str) else number(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{body}</{name}>" if body else f"<{name}{written}/>"


def text_width(words: str, size: float) -> float:
    """An estimate, a little on the wide side: the reader's fonts are unknown."""
    return size * sum(_WIDTHS.get(c, 0.68 if c.isupper() else 0.6 * cell_len(c)) for c in words)


def wrapped(words: str, size: float, width: float) -> list[str]:
    """Lines break at spaces, or anywhere in a script that has none."""
    lines = []
    line = ""
    for letter in words:
        line += letter
        if letter != " " and text_width(line, size) > width:
            kept = _unbreakable_end(line)
            lines.append(line[:-kept].removesuffix(" "))
            line = line[-kept:]
    return [*lines, line] if line else lines


def _unbreakable_end(line: str) -> int:
    """How many letters go on to the next line together."""
    word = list(takewhile(lambda letter: letter != " " and cell_len(letter) < 2, reversed(line)))
    if 0 < len(word) < len(line):
        return len(word)
    return 2 if line[-1] in _NEVER_FIRST and len(line) > 2 else 1


def text(words: str, x: float, y: float, size: float, fill: str, *, room: float = 0, bold: bool = False) -> str:
    """Words centred on a point, and shrunk to fit the room if that is given."""
    if not words:
        return ""
    if room:
        size *= min(1, room / max(1, text_width(words, size)))
    return tag("text", safe(words), x=x, y=y + size * 0.35, font_size=size, fill=fill, font_weight=bold * 700 or None)


def label(words: str, size: float, fill: str, *, bold: bool = False) -> Box:
    if not words:
        return NOTHING
    width = text_width(words, size) * (1.06 if bold else 1)
    return Box(width, size * 1.3, text(words, width / 2, size * 0.65, size, fill, bold=bold))


def row(boxes: Iterable[Box], gap: float = 0, align: float = 0.5) -> Box:
    """Side by side. `align` is 0 for tops in line, and 1 for bottoms."""
    shown = [box for box in boxes if box.width]
    height = max((box.height for box in shown), default=0)
    x = 0.0
    body = ""
    for box in shown:
        body += box.at(x, (height - box.height) * align)
        x += box.width + gap
    return Box(x - gap, height, body) if shown else NOTHING


def column(boxes: Iterable[Box], gap: float = 0, align: float = 0.5) -> Box:
    shown = [box for box in boxes if box.height]
    width = max((box.width for box in shown), default=0)
    y = 0.0
    body = ""
    for box in shown:
        body += box.at((width - box.width) * align, y)
        y += box.height + gap
    return Box(width, y - gap, body) if shown else NOTHING


def flow(boxes: Sequence[Box], width: float, gap: float, align: float = 0.5) -> Box:
    """Rows that break before they grow wider than this."""
    rows: list[list[Box]] = [[]]
    for box in boxes:
        if rows[-1] and sum(other.width + gap for other in rows[-1]) + box.width > width:
            rows.append([])
        rows[-1].append(box)
    return column((row(boxes, gap, align) for boxes in rows), gap * 0.6)


def picture(box: Box, description: str, *, role: str = "img") -> str:
    return tag(
        "svg",
        box.body,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {number(box.width)} {number(box.height)}",
        width=box.width,
        height=box.height,
        style="max-width:100%;height:auto",
        font_family=_FONTS,
        text_anchor="middle",
        role=role,
        aria_label=description,
    )
