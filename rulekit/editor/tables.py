"""Tables as grids. A change to a cell becomes whatever the file must say: its own row, or a `replace table`."""

from collections.abc import Iterator

from attrs import frozen

from rulekit.editor.analysis import Analysis
from rulekit.editor.blocks import Block, Line, cell_text, rewritten
from rulekit.editor.text import Edit
from rulekit.errors import RulekitError
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.merge.sheet_values import as_name
from rulekit.language.syntax.phrases import Phrases
from rulekit.language.syntax.wellformed import row_name
from rulekit.language.syntax.written import Remove, Replace
from rulekit.source import is_identifier, normalised


@frozen
class Cell:
    text: str  # without quotes, in a column of texts
    default: str  # what it means when it is empty
    is_own: bool  # this file gives it


@frozen
class Grid:
    name: str
    sentence: str
    columns: list[str]
    rows: dict[str, list[Cell]]
    can_grow: bool
    sheet: str | None  # the path of the CSV file that this file reads it from, and in which it is to be edited


def grids(file: Analysis) -> list[Grid]:
    """The tables that have columns, as all the files leave them. Those of pieces come first."""
    rules = file.rules
    if rules is None:
        return []
    of_pieces = {name.text for piece in rules.of(s.Piece) for name in (piece.table, piece.of) if name}
    tables = sorted((it for it in rules.of(s.Table) if it.columns), key=lambda table: table.path not in of_pieces)
    return [_grid(table, file) for table in tables]


def _grid(table: s.Table, file: Analysis) -> Grid:
    def shown(value: s.Expr | None, column: int) -> str:
        return (
            "" if value is None else value.value if isinstance(value, s.Text) and texts[column] else Phrases().of(value)
        )

    texts = [_holds_texts(table, column) for column in range(len(table.columns))]
    rows = {
        row_name(row): [
            Cell(shown(value, n), shown(column.default, n), bool(value and value.span.source in file.own.sources))
            for n, (column, value) in enumerate(zip(table.columns, row.cells, strict=True))
        ]
        for row in table.rows
    }
    sheets = (it.file for it in _written(file, table.path) if it.file)
    sheet = next((str(file.path.parent / path.value.replace("\\", "/")) for path in sheets), None)
    return Grid(table.path, table.sentence or "", [it.name.text for it in table.columns], rows, not table.inputs, sheet)


def _holds_texts(table: s.Table, column: int) -> bool:
    values = list(filter(None, [table.columns[column].default, *(row.cells[column] for row in table.rows)]))
    return bool(values) and all(isinstance(value, s.Text) for value in values)


def _written(file: Analysis, name: str, *, replacing: bool | None = None) -> Iterator[s.Table]:
    for item in file.file.items:
        table = item.clause if isinstance(item, Replace) else item
        if isinstance(table, s.Table) and table.path == name and replacing in (None, table is not item):
            yield table


class TableEditor:
    """Each change gives the new text of the file."""

    def __init__(self, file: Analysis, name: str) -> None:
        if file.syntax_errors:
            raise RulekitError(_("Mend this error first: {fault}").format(fault=file.syntax_errors[0].message))
        table = next((it for it in (file.rules.of(s.Table) if file.rules else ()) if it.path == name), None)
        if table is None:
            raise RulekitError(_("The table has changed. Look at it again."))
        self.file = file
        self.source = file.file.source
        self.table = table
        self.rows = {row_name(row): row for row in table.rows}
        self.columns = {column.name.text: column for column in table.columns}

    def set_cell(self, row: str, column: str, typed: str) -> str:
        """An empty cell gets back what the game gave it, or else the default of its column."""
        if row not in self.rows or column not in self.columns:
            raise RulekitError(_("The table has changed. Look at it again."))
        value = cell_text(typed, is_text=_holds_texts(self.table, list(self.columns).index(column)))
        is_new = self.source in (self.rows[row].name.span.source, self.columns[column].name.span.source)
        found = self._block(row, column, replacing=not is_new)
        if found is None:
            return (
                self._with_block([[self._key, column], [row, value]], replacing=not is_new)
                if value
                else self.source.text
            )
        table, block = found
        columns = [it.name.text for it in table.columns]
        rows = [row_name(it) for it in table.rows]
        if column not in columns:
            columns.append(column)
            for line in block.lines:
                line.cells.append(column if line is block.lines[0] else "")
        if row not in rows:
            rows.append(row)
            block.lines.append(Line([row, *[""] * len(columns)]))
        block.lines[1 + rows.index(row)].cells[1 + columns.index(column)] = value
        if not is_new:
            _drop_empty(block)
        return rewritten(self.source, block.edits())

    def add_row(self, typed: str) -> str:
        """It starts as a copy of the last, so that the file goes on loading."""
        name = self._new_name(typed, self.rows)
        last = self.table.rows[-1].cells if self.table.rows else [None] * len(self.columns)
        cells = {column: Phrases().of(value) if value else "" for column, value in zip(self.columns, last, strict=True)}
        own = [it for it in _written(self.file, self.table.path, replacing=False) if it.columns and not it.file]
        whole = next((it for it in own if {column.name.text for column in it.columns} == cells.keys()), None)
        if whole is None:
            return self._with_block([[self._key, *cells], [name, *cells.values()]], replacing=False)
        block = Block(whole.span)
        block.lines.append(Line([name, *(cells[column.name.text] for column in whole.columns)]))
        return rewritten(self.source, block.edits())

    def add_column(self, typed: str) -> str:
        heading = f"{self._new_name(typed, self.columns)} = 0"
        own = next((it for it in _written(self.file, self.table.path, replacing=False) if it.columns), None)
        if own is None:
            return self._with_block([[self._key, heading]], replacing=False)
        block = Block(own.span)
        for line in block.lines:
            line.cells.append(heading if line is block.lines[0] else "")
        return rewritten(self.source, block.edits())

    def remove_row(self, row: str) -> str:
        if row not in self.rows:
            raise RulekitError(_("The table has changed. Look at it again."))
        edits = []
        for table in _written(self.file, self.table.path):
            rows = [row_name(it) for it in table.rows]
            if row in rows and table.columns:
                block = Block(table.span)
                del block.lines[1 + rows.index(row)]
                declares = any(self.columns[it.name.text].name is it.name for it in table.columns)
                if not block.lines[1:] and not declares:
                    block.lines.clear()
                edits += block.edits()
        if self.rows[row].name.span.source is not self.source:
            is_after_a_removal = self.file.file.items and isinstance(self.file.file.items[-1], Remove)
            edits.append(self._at_the_end(f"remove {self.table.path}.{row}", apart=not is_after_a_removal))
        return rewritten(self.source, edits)

    @property
    def _key(self) -> str:
        return self.table.inputs[0].name.text if self.table.inputs else "name"

    def _block(self, row: str, column: str, *, replacing: bool) -> tuple[s.Table, Block] | None:
        """Of those in this file, the one that is nearest to having the cell."""

        def nearness(table: s.Table) -> tuple[bool, bool]:
            return row in map(row_name, table.rows), any(it.name.text == column for it in table.columns)

        tables = [it for it in _written(self.file, self.table.path, replacing=replacing) if it.columns]
        best = max(tables, key=nearness, default=None)
        return (best, Block(best.span)) if best else None

    def _with_block(self, lines: list[list[str]], *, replacing: bool) -> str:
        rows = "".join(f"\n  | {' | '.join(cells)} |" for cells in lines)
        return rewritten(self.source, [self._at_the_end(f"{'replace ' * replacing}table {self.table.path}:{rows}")])

    def _at_the_end(self, clause: str, *, apart: bool = True) -> Edit:
        text = self.source.text
        return Edit(len(text.rstrip()), len(text), ("\n\n" if apart else "\n") + clause + "\n")

    @staticmethod
    def _new_name(typed: str, taken: dict[str, s.Row] | dict[str, s.Column]) -> str:
        plain = normalised(typed.strip())
        name = plain if is_identifier(plain) else as_name(plain)
        if not is_identifier(name):
            raise RulekitError(_("A name starts with a letter."))
        if name in taken:
            raise RulekitError(_("There is already a “{name}”.").format(name=name))
        return name


def _drop_empty(block: Block) -> None:
    """In a `replace`, an empty row or column says nothing."""
    headings, *rows = block.lines
    rows = [line for line in rows if any(line.cells[1:])]
    says_more = [not is_identifier(heading) and not heading.lstrip("-").isdigit() for heading in headings.cells]
    kept = [n for n in range(len(headings.cells)) if n == 0 or says_more[n] or any(line.cells[n] for line in rows)]
    block.lines = [headings, *rows] if kept[1:] else []
    for line in block.lines:
        line.cells = [line.cells[n] for n in kept]
