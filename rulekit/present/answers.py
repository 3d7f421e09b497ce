"""The answer to a question as a picture: the board with the question's marks, and a side view along its line."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from attrs import evolve

from rulekit.i18n import _
from rulekit.play import Mark, Position
from rulekit.play.explaining.questions import Answer, Reply
from rulekit.present.table.board import BoardPicture
from rulekit.present.table.colours import FAINT, INK, PAPER, WHITE, blend, read_colour
from rulekit.present.table.looks import Looks, Placed, Style
from rulekit.present.table.svg import NOTHING, Box, column, flow, label, number, picture, row, tag, text, wrapped

_YES = "#1f7a45"
_NO = "#c4281c"
_LOW, _HIGH = "#f1edd8", "#9c6a33"
_GROUND = "#cdb184"
_BOARD_SPAN = 380
_SIDE_TOP = 24
_SIDE_HEIGHT = 100
_SCALE_WIDTH = 38


def verdict(answer: Answer) -> str:
    if answer.heading:
        form = _("{heading}: yes") if answer.holds else _("{heading}: no")
        return form.format(heading=answer.heading)
    return _("Yes") if answer.holds else _("No")


def reply_svg(reply: Reply) -> str:
    """All the answers side by side, each with its words."""
    panels = []
    for answer in reply.answers:
        drawn = _drawing(reply.position, answer)
        lines = [line for sentence in answer.sentences for line in wrapped(sentence, 14.5, max(drawn.width, 360))]
        written = "".join(text(line, 0, 9 + 18 * n, 13, INK) for n, line in enumerate(lines))
        words = Box(max(drawn.width, 360), 18 * len(lines), tag("g", written, text_anchor="start"))
        panels.append(column([label(verdict(answer), 17, _colour(answer), bold=True), drawn, words], 8))
    whole = column([label(reply.sentence, 19, INK, bold=True), flow(panels, 1400, 24, 0)], 10)
    return picture(whole.padded(14, 14).on(rx=12, fill=PAPER), reply.sentence)


def answer_svg(position: Position, answer: Answer) -> str | None:
    """The next question can be picked on it, as on `board_svg`."""
    drawn = _drawing(position, answer, clickable=True)
    return picture(drawn.padded(6, 6).on(rx=8, fill=PAPER), verdict(answer), role="group") if drawn.width else None


def board_svg(position: Position, marks: Sequence[Mark], chosen: Sequence[str]) -> str:
    """The board on which cells are picked. Each has its name in `data-cell`."""
    assert position.game.program.board
    names = position.game.program.board.names
    drawing, body = _board(position, marks)
    body += drawing.rings(map(names.index, chosen)) + _targets(drawing)
    whole = column([drawing.box(body), _legend(position, marks, drawing.width)], 4)
    return picture(whole.padded(6, 6).on(rx=8, fill=PAPER), _("The board"), role="group")


def _targets(drawing: BoardPicture) -> str:
    return "".join(
        tag("path", d=drawing.outline([cell]), fill="transparent", data_cell=name, role="button", aria_label=name)
        for cell, name in enumerate(drawing.board.names)
    )


def _colour(answer: Answer) -> str:
    return _YES if answer.holds else _NO


def _drawing(position: Position, answer: Answer, *, clickable: bool = False) -> Box:
    board = position.game.program.board
    if not board or not answer.marks:
        return NOTHING
    drawing, body = _board(position, answer.marks)
    turning = drawing.outline(map(board.names.index, answer.cells))
    body += tag("path", d=turning, fill="none", stroke=_colour(answer), stroke_width=3.5) if turning else ""
    ends = [drawing.points[cell] for mark in answer.marks if _is_line(mark) for cell in mark.at or ()]
    body += _line(ends, _colour(answer)) + (_targets(drawing) if clickable else "")
    side = _side_view(position, answer, drawing.width)
    return column([drawing.box(body), _legend(position, answer.marks, drawing.width), side], 6)


def _board(position: Position, marks: Sequence[Mark]) -> tuple[BoardPicture, str]:
    """A question that shades the ground takes only the counters from the game's own looks."""
    assert position.game.program.board
    looks = Looks(position)
    shades = _shades(marks)
    placed = [mark for mark in looks.placed if not shades and not mark.is_counter]
    for mark in (mark for mark in marks if mark.at and not _is_line(mark)):
        shade = _number(mark, "shade")
        fill = read_colour(mark.fill) if shade is None else shades[shade]
        digit = str(shade) if shade else None
        style = Style(glyph=mark.glyph, label=mark.label or digit, colour=read_colour(mark.colour), fill=fill)
        placed.append(Placed(mark.at or (), style))
    placed += [evolve(mark, side=None) for mark in looks.placed if mark.is_counter]
    drawing = BoardPicture(position.game.program.board, _BOARD_SPAN)
    return drawing, drawing.ground(placed) + drawing.marks(placed, looks.colour)


def _shades(marks: Sequence[Mark]) -> dict[int, str]:
    """Evenly spread over the values that occur, so that neighbouring ones are always told apart."""
    values = sorted({shade for mark in marks if (shade := _number(mark, "shade")) is not None})
    return {value: blend(_LOW, _HIGH, rank / max(2, len(values) - 1)) for rank, value in enumerate(values)}


def _legend(position: Position, marks: Sequence[Mark], width: float) -> Box:
    name = next((_name(position, mark) for mark in marks if "shade" in mark.extra), "")
    keys = [
        row([Box(13, 13).on(rx=3, fill=fill, stroke=FAINT), label(f"{name} {value}".strip(), 12, FAINT)], 3)
        for value, fill in _shades(marks).items()
    ]
    return flow(keys, width, 12)


class _Bar(NamedTuple):
    column: int
    height: int
    mark: Mark


def _side_view(position: Position, answer: Answer, width: float) -> Box:
    """Of the marks with a `column` and a `height`, those with a `fill` are bars, and the others trace the ground."""
    standing = [mark for mark in answer.marks if {"column", "height"} <= mark.extra.keys()]
    bars = [_Bar(mark.extra["column"].raw, mark.extra["height"].raw, mark) for mark in standing]
    if not bars:
        return NOTHING
    first = min(bar.column for bar in bars)
    step = (width - _SCALE_WIDTH) / (max(bar.column for bar in bars) - first + 1)
    floor = min(0, *(bar.height for bar in bars))
    rise = max(1, max(bar.height for bar in bars) - floor)
    bottom = _SIDE_TOP + _SIDE_HEIGHT + 6

    def point(bar: _Bar) -> tuple[float, float]:
        share = (bar.height - floor) / rise
        return _SCALE_WIDTH + (bar.column - first + 0.5) * step, _SIDE_TOP + _SIDE_HEIGHT * (1 - share)

    solid = [bar for bar in bars if not _is_line(bar.mark)]
    body = _scale({bar.height: point(bar)[1] for bar in solid}, width)
    ground = [point(bar) for bar in solid if not bar.mark.fill]
    for bar in solid:
        x, y = point(bar)
        if fill := read_colour(bar.mark.fill):
            body += tag("rect", x=x - step / 6, y=y, width=step / 3, height=bottom - y, fill=fill)
        for n, word in enumerate((bar.mark.label or "").strip("{}").split(",")):
            ink = _colour(answer) if word in answer.cells else FAINT
            body += text(word, x, bottom + 9 + 13 * n, 12, ink, room=step, bold=word in answer.cells)
    if ground:
        outline = [(ground[0][0], bottom), *ground, (ground[-1][0], bottom)]
        body += tag("path", d=_path(outline), fill=_GROUND)
    body += _line([point(bar) for bar in bars if _is_line(bar.mark)], _colour(answer))
    unit = next(filter(None, (_name(position, mark) for mark in standing)), "")
    return Box(width, bottom + 30, label(unit, 11, FAINT).body + body)


def _scale(levels: Mapping[int, float], width: float) -> str:
    """A rule at each height, from the bottom up. Figures that would overlap are left out."""
    body = ""
    last = math.inf
    for height, y in sorted(levels.items()):
        if last - y >= 11:
            body += text(str(height), _SCALE_WIDTH / 2, y, 11, FAINT)
            body += tag("path", d=f"M{_SCALE_WIDTH} {number(y)}H{number(width)}", stroke=FAINT, opacity=0.25)
            last = y
    return body


def _line(points: Sequence[tuple[float, float]], colour: str) -> str:
    if not points:
        return ""
    ends = "".join(tag("circle", cx=x, cy=y, r=4.5, fill=colour, stroke=WHITE, stroke_width=1.5) for x, y in points)
    return tag("path", d=_path(points), fill="none", stroke=colour, stroke_width=2.5) + ends


def _path(points: Sequence[tuple[float, float]]) -> str:
    return "M" + "L".join(f"{number(x)} {number(y)}" for x, y in points)


def _is_line(mark: Mark) -> bool:
    return "shape" in mark.extra and mark.extra["shape"].text == "line"


def _number(mark: Mark, hint: str) -> int | None:
    return mark.extra[hint].raw if hint in mark.extra else None


def _name(position: Position, mark: Mark) -> str:
    return position.game.rules.called(mark.extra["name"].text) if "name" in mark.extra else ""
