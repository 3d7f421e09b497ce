"""Pits, tracks and score sheets: the spaces that looks lay out by `column` and `row`, with no need of a board.

A space stands for the arguments of its looks. So `look hollows(p in seat, h in pit)` makes the space that seat `p`
clicks to choose pit `h`, and two seats may know one space by different numbers, as they do in backgammon.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from attrs import frozen

from rulekit.play import View
from rulekit.present.table.looks import Laid, Looks, Style, spoken, type_name

_ON_PAPER = ("box", "total")


@frozen
class Space:
    column: int  # from 0, as the viewer sees it
    row: int
    height: int  # in rows
    style: Style
    spot: str
    name: str
    seats: frozenset[int]  # those among the arguments of its looks
    counters: tuple[tuple[int, int], ...]  # each owner, with how many it has here


class Layout:
    """Columns and rows only give the order: those that no look uses are left out."""

    def __init__(self, looks: Looks, viewer: int) -> None:
        marks = looks.laid
        position = looks.position
        # Where seats share a screen, the table stays as it lies, but the numbers are those of the seat that it is for.
        reader = position.seat if isinstance(position, View) else position.player
        reader = viewer if reader is None else reader
        is_across = looks.program.seats == 2 and viewer == 1
        self.is_sheet = any(mark.style.shape in _ON_PAPER for mark in marks)
        # The second of two players sits across the table. A sheet is handed over instead.
        is_turned = is_across and any(mark.style.shape in ("pit", "point") for mark in marks)
        self._spots: dict[tuple[int | None, str, str], set[str]] = defaultdict(set)
        shared: dict[tuple[int, int], list[Laid]] = defaultdict(list)
        for mark in marks:
            shared[mark.column, mark.row].append(mark)
            if mark.subject:
                self._spots[mark.seat, type_name(mark.subject.type), mark.subject.text].add(_spot(mark))
        columns = {column: n for n, column in enumerate(sorted({mark.column for mark in marks}, reverse=is_turned))}
        rows = {row: n for n, row in enumerate(sorted({mark.row for mark in marks}))}
        self.width = len(columns)
        self.height = len(rows)
        self.spaces: list[Space] = []
        for (column, row), here in shared.items():
            style = _merged(here, reader)
            height = max(1, min(style.length or 1, self.height - rows[row]))
            top = self.height - rows[row] - height if is_turned else rows[row]
            subject = next((mark.subject for mark in here if mark.subject and mark.seat in (None, reader)), None)
            subject = subject or here[0].subject
            name = spoken(style.name or (looks.said(subject) if subject else ""))
            owners = frozenset(mark.seat for mark in here if mark.seat is not None)
            self.spaces.append(
                Space(columns[column], top, height, style, _spot(here[0]), name, owners, _counters(here))
            )

    def spots(self, seat: int, kind: str, word: str) -> frozenset[str]:
        """Where a seat clicks to choose a value."""
        return frozenset(self._spots.get((seat, kind, word)) or self._spots.get((None, kind, word)) or ())

    def row_name(self, row: int) -> str:
        return next((space.name for space in self.spaces if space.row == row), "")

    def seat_of_column(self, column: int) -> int | None:
        seats = {seat for space in self.spaces if space.column == column for seat in space.seats}
        return seats.pop() if len(seats) == 1 else None


def pencilled(space: Space, mover: int | None) -> str:
    """What an empty box would get is shown only to help the seat that can now fill it."""
    is_due = mover is not None and (mover in space.seats or not space.seats)
    return spoken(space.style.note or "") if is_due and not space.style.label else ""


def _spot(mark: Laid) -> str:
    return f"space:{mark.column},{mark.row}"


def _merged(marks: Sequence[Laid], reader: int) -> Style:
    """The reader's own looks go on top, so that it reads its own numbers."""
    ordered = sorted(marks, key=lambda mark: mark.seat in (None, reader))
    return reduce(Style.under, (mark.style for mark in ordered))


def _counters(marks: Sequence[Laid]) -> tuple[tuple[int, int], ...]:
    styles = (mark.style for mark in marks)
    counts = ((style.owner, 1 if style.pips is None else style.pips) for style in styles)
    return tuple((owner, count) for owner, count in counts if owner is not None and count)
