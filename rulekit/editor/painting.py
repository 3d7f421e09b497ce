"""Painting on the board: a file's grids are its terrain, and its tables that have a column of cells are its units."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from attrs import frozen

from rulekit.editor.analysis import Analysis
from rulekit.editor.blocks import Block, Line, cell_text, rewritten
from rulekit.editor.text import Edit
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import Phrases
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import File, Replace
from rulekit.program.types import BOOL, INT, Scalar, Type

BLANK = "."
LONGEST_SIDE = 99
_MOST_LISTED = 60  # values of a type. A number is typed


@frozen
class Terrain:
    name: str
    values: list[str]  # all that can be painted
    entries: list[str]  # by cell


@frozen
class Trait:
    name: str
    values: list[str] | None  # none if it is typed
    usual: str
    is_seat: bool


@frozen
class Units:
    name: str
    place: str  # the column that holds each one's cell
    traits: list[Trait]  # the other columns
    cells: list[str]


def _clauses(file: File) -> Iterator[s.Clause]:
    items = (item.clause if isinstance(item, Replace) else item for item in file.items)
    return (item for item in items if isinstance(item, s.Clause))


def _pictures(file: File) -> dict[str, s.Def]:
    return {it.path: it for it in _clauses(file) if isinstance(it, s.Def) and isinstance(it.value, s.Picture)}


def can_be_painted(file: File) -> bool:
    return file.header.kind == "map" or bool(_pictures(file))


class Painter:
    """Each change gives the new text of the file."""

    def __init__(self, file: Analysis) -> None:
        game = file.game
        if game.program.board is None:
            raise RulekitError(_("No game with a board takes this file, so there is nothing to paint on."))
        self.game = game
        self.board = game.program.board
        self.file = file.file
        self._types: dict[str, Type] = {formula.name: formula.type for formula in game.program.formulas}
        self._pictures = _pictures(self.file)
        self._tables = {it.path: it for it in self.file.items if isinstance(it, s.Table) and self._place_in(it)}

    @property
    def terrains(self) -> list[Terrain]:
        return [self._terrain(clause) for clause in self._pictures.values()]

    @property
    def units(self) -> list[Units]:
        return [self._units(table) for table in self._tables.values()]

    @property
    def can_be_resized(self) -> bool:
        return self._size() is not None

    def _terrain(self, clause: s.Def) -> Terrain:
        entries = [entry for line in Block(clause.span, is_table=False).lines for entry in line.cells]
        values = self._values(self._types[clause.path])
        if values is None:
            numbers = [int(entry) for entry in entries if re.fullmatch(r"-?\d+", entry)] or [0]
            low, high = min(0, *numbers), max(numbers) + 2
            values = list(map(str, range(low, high + 1) if high - low < _MOST_LISTED else sorted(set(numbers))))
        return Terrain(clause.path, list(dict.fromkeys([*values, *entries])), entries)

    def _values(self, kind: Type) -> list[str] | None:
        if not isinstance(kind, Scalar) or kind is INT or kind.size > _MOST_LISTED:
            return None
        is_named = kind is BOOL or kind in self.game.program.types.values()
        return [kind.show(value) for value in kind.values] if is_named else None

    def _place_in(self, table: s.Table) -> str | None:
        cell = self.game.program.types.get("cell")
        columns = (it.name.text for it in table.columns if not it.inputs and not table.file)
        return next((name for name in columns if self._types.get(f"{table.path}.{name}") is cell), None)

    def _units(self, table: s.Table) -> Units:
        place = self._place_in(table)
        assert place
        names = [column.name.text for column in table.columns]
        lines = Block(table.span).lines[1:]
        traits = []
        for index, column in enumerate(table.columns, 1):
            written = [line.cells[index] or Phrases().after("", column.default).strip() for line in lines]
            kind = self._types[f"{table.path}.{column.name.text}"]
            values = self._values(kind)
            usual = max(written, key=written.count) if written else (values or ["0"])[0]
            if column.name.text != place:
                listed = values and list(dict.fromkeys([*values, usual]))
                traits.append(Trait(column.name.text, listed, usual, kind is self.game.program.types["seat"]))
        return Units(table.path, place, traits, [line.cells[1 + names.index(place)] for line in lines])

    def paint(self, name: str, cells: Sequence[str], value: str) -> str:
        if name not in self._pictures or value not in (*self._terrain(self._pictures[name]).values, BLANK):
            raise RulekitError(_("The map has changed. Look at it again."))
        block = Block(self._pictures[name].span, is_table=False)
        for cell in cells:
            assert self.board.places
            x, y = self.board.places[self._number(cell)]
            block.lines[y].cells[x] = value
        return rewritten(self.file.source, block.edits())

    def place(self, name: str, cells: Sequence[str], traits: Mapping[str, str] | None) -> str:
        """Put a unit on each cell, in place of any that is there. With no `traits`, just take those away."""
        if name not in self._tables:
            raise RulekitError(_("The map has changed. Look at it again."))
        table = self._tables[name]
        units = self._units(table)
        block = Block(table.span)
        standing = dict(zip(units.cells, block.lines[1:], strict=True))
        for cell in dict.fromkeys(cells):
            self._number(cell)
            if traits is None:
                block.lines = [line for line in block.lines if line is not standing.get(cell)]
                continue
            if cell not in standing:
                standing[cell] = Line([self._fresh_name(table, block)])
                block.lines.append(standing[cell])
            given = {trait.name: cell_text(traits.get(trait.name, trait.usual)) for trait in units.traits}
            standing[cell].cells[1:] = [given.get(column.name.text, cell) for column in table.columns]
        return rewritten(self.file.source, block.edits())

    def resize(self, width: int, height: int) -> str:
        """Cells come and go at the edges that are furthest from A1, so the others keep their names."""
        size = self._size()
        if size is None or not (1 <= width <= LONGEST_SIDE and 1 <= height <= LONGEST_SIDE):
            raise RulekitError(_("Give a whole number from {low} to {high}.").format(low=1, high=LONGEST_SIDE))
        board = self.board
        columns = _kept(board.legend.columns, width)
        rows = _kept(board.legend.rows, height)
        edits = [Edit(old.span.start, old.span.end, str(new)) for old, new in zip(size, (width, height), strict=True)]
        for clause in self._pictures.values():
            block = Block(clause.span, is_table=False)
            former = [line.cells for line in block.lines]
            entries = [entry for cells in former for entry in cells]
            usual = max(entries, key=entries.count)
            block.lines = [*block.lines, *(Line([]) for _row in range(height))][:height]
            for line, y in zip(block.lines, rows, strict=True):
                line.cells = [usual if x is None or y is None else former[y][x] for x in columns]
            edits += block.edits()
        lost = {
            name
            for name, (x, y) in zip(board.names, board.places or (), strict=True)
            if x not in columns or y not in rows
        }
        for table in self._tables.values():
            block = Block(table.span)
            standing = zip(self._units(table).cells, block.lines[1:], strict=True)
            block.lines[1:] = [line for cell, line in standing if cell not in lost]
            edits += block.edits()
        return rewritten(self.file.source, edits)

    def _size(self) -> tuple[s.Number, s.Number] | None:
        for clause in _clauses(self.file):
            match clause:
                case s.Setting(
                    path="board", value=s.Call(arguments=(s.Number() as width, s.Number() as height, *_rest))
                ):
                    return width, height
        return None

    def _number(self, cell: str) -> int:
        if cell not in self.board.names:
            raise RulekitError(_("The map has changed. Look at it again."))
        return self.board.names.index(cell)

    def _fresh_name(self, table: s.Table, block: Block) -> str:
        """After `u12` comes `u13`."""
        stem = (row_name(table.rows[-1]).rstrip("0123456789") if table.rows else "") or "u"
        taken = {line.cells[0] for line in block.lines}
        return next(name for n in count(len(block.lines)) if (name := f"{stem}{n}") not in taken)


def _kept(labels: Sequence[int], length: int) -> list[int | None]:
    """For each column or row of the new board, which it was."""
    is_reversed = len(labels) > 1 and labels[0] > labels[1]
    former = range(len(labels))[::-1] if is_reversed else range(len(labels))
    kept: list[int | None] = [*former, *[None] * length][:length]
    return kept[::-1] if is_reversed else kept
