"""Filling in the tables that come from CSV files. This is done before the merge, so house rules amend them as usual."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import evolve

from rulekit import limits
from rulekit.errors import LoadError, fault
from rulekit.files import shown_path
from rulekit.formats.sheet import SUFFIXES, Sheet, SheetCell, read_sheet
from rulekit.language import syntax as s
from rulekit.language.merge import names
from rulekit.language.merge.sheet_values import Vocabulary, as_name, at, texts
from rulekit.language.syntax.parser import parse_file
from rulekit.language.syntax.trees import is_name
from rulekit.language.syntax.wellformed import check_item, row_name
from rulekit.language.syntax.written import File, Item, Replace, SheetFile
from rulekit.source import Diagnostic, Source, is_identifier

_WORDS = ("none", "nobody", "north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest")
_BUILT_IN = ("it", "me", "old", "min", "max", "size", "near", "cell", "seat", "direction", "orthogonal")
_LIKE_COUNT = ("copies", "quantity", "qty", "number_of_copies", "how_many", "counts", "枚数", "個数")


def with_sheets(files: Sequence[File]) -> dict[File, File]:
    """The files that have such tables, each with what it becomes."""
    sheets = {table: _read(file, table) for file in files for table in _tables(file) if table.file}
    if not sheets:
        return {}
    reader = _Reader(files, sheets)
    return {file: reader.filled(file) for file in files if any(table.file for table in _tables(file))}


def _tables(file: File) -> Iterator[s.Table]:
    clauses = (item.clause if isinstance(item, Replace) else item for item in file.items)
    return (clause for clause in clauses if isinstance(clause, s.Table))


def _location(file: File, path: s.Text) -> Path:
    return Path(os.path.abspath(file.location.parent / path.value.replace("\\", "/")))


def _read(file: File, table: s.Table) -> Sheet:
    assert table.file
    path = table.file
    if Path(path.value).suffix.lower() not in SUFFIXES:
        raise fault(
            f"`{path.value}` is not a CSV file.", path.span, "Save the sheet as CSV, under a name such as cards.csv."
        )
    if os.path.isabs(path.value) or re.match(r"[A-Za-z]:|~", path.value):
        hint = "Keep the two files together, so that they can be copied with results, or to another machine."
        raise fault("A table's path starts from the folder of this file.", path.span, hint)
    try:
        sheet = read_sheet(shown_path(_location(file, path)))
    except LoadError as error:
        raise LoadError(*(evolve(part, span=part.span or path.span) for part in error.diagnostics)) from None
    if len(sheet.rows) > limits.SET_MEMBERS or len(sheet.headings) > limits.TABLE_COLUMNS:
        most = f"{limits.SET_MEMBERS:,} rows and {limits.TABLE_COLUMNS} columns"
        raise fault(f"`{path.value}` is too large: the limit is {most}.", path.span)
    return sheet


class _Reader:
    def __init__(self, files: Sequence[File], sheets: dict[s.Table, Sheet]) -> None:
        self.sheets = sheets
        self.declarations: dict[str, list[s.Table]] = {}
        for table in (table for file in files for table in _tables(file)):
            self.declarations.setdefault(table.path, []).append(table)
        clauses = (item.clause if isinstance(item, Replace) else item for file in files for item in file.items)
        self.tables_of_pieces = {clause.table.text for clause in clauses if isinstance(clause, s.Piece)}
        self.mentioned = {file: names.mentioned(file) for file in files}
        self.words = frozenset(_BUILT_IN).union(*self.mentioned.values())
        self.spellings = {word.lower(): word for word in sorted(self.words)}
        values = [*_WORDS, *(name for file in files for name in _value_names(file))]
        for file in files:
            for table in (table for table in _tables(file) if table.file and not table.inputs):
                values += [self._spelled(row[0], table, file) for row in sheets[table].rows]
        self.vocabulary = Vocabulary({name.lower(): name for name in values}, self.words)
        self.warnings: list[Diagnostic] = []

    def filled(self, file: File) -> File:
        read = []
        items = list[Item]()
        for item in file.items:
            table = item.clause if isinstance(item, Replace) else item
            if isinstance(table, s.Table) and table.file:
                self.warnings = []
                whole = self._table(table, file)
                item = evolve(item, clause=whole) if isinstance(item, Replace) else whole
                if errors := check_item(item):
                    raise LoadError(*errors[:10])
                self.warnings += self._uncounted(whole)
                sheet = self.sheets[table]
                titles = tuple(
                    (row_name(row), cells[0].text) for row, cells in zip(whole.rows, sheet.rows, strict=False)
                )
                read.append(SheetFile(sheet.source, _location(file, table.file), tuple(self.warnings), titles))
            items.append(item)
        return evolve(file, items=tuple(items), sheets=tuple(read))

    def _uncounted(self, table: s.Table) -> Iterator[Diagnostic]:
        """A column that is meant as `count` would otherwise leave a pack with one of each card, unnoticed."""
        headings = {column.name.text: column for column in table.columns}
        if table.path not in self.tables_of_pieces or "count" in headings or "count" in self.words:
            return
        for name in _LIKE_COUNT:
            if name in headings and name not in self.words:
                message = f"No rule reads `{name}`, so there is just one piece for each row of `{table.path}`."
                hint = "If it is the number of copies, head the column `count`."
                yield Diagnostic(message, headings[name].span, hint, severity="warning", is_pressing=True)

    def _spelled(self, cell: SheetCell, table: s.Table, file: File) -> str:
        """In lower case, unless the rules write it otherwise."""
        name = as_name(cell.text)
        if not name:
            raise fault(f"`{cell.text[:40]}` makes no name.", cell.span, "A name needs a letter or a digit.")
        if not is_identifier(name):
            name = f"{table.path}_{name}"
        if name in self.mentioned[file] or name not in self.spellings:
            return name
        return min((word for word in self.mentioned[file] if word.lower() == name), default=self.spellings[name])

    def _label(self, cell: SheetCell, table: s.Table, file: File) -> s.Name | s.Number:
        """A table with two inputs is labelled with their values, which may be numbers."""
        if table.inputs and re.fullmatch(r"-?[0-9]{1,9}", cell.text):
            return s.Number(cell.span, int(cell.text))
        return s.Name(cell.span, self._spelled(cell, table, file))

    def _heading(self, cell: SheetCell, table: s.Table, file: File) -> s.Column:
        """`Victory Points`, or all that a heading in a rule file can be: `speed: 0..9 = 1`."""
        if not table.inputs and re.fullmatch(r"[-+]?[\d.,]+", cell.text):
            hint = "The first row of the table holds its headings, such as name,cost. Only a title may stand above it."
            raise fault(f"A heading is needed here, and `{cell.text}` is a number.", cell.span, hint)
        words, rest = re.split(r"(?=[(:=]|$)", cell.text, maxsplit=1)
        column = _parsed_heading(rest)
        label = self._label(SheetCell(words.strip(), cell.span) if column else cell, table, file)
        name = label if isinstance(label, s.Name) else s.Name(cell.span, str(label.value))
        return evolve(at(cell.span, column), name=name) if column else s.Column(cell.span, name)

    def _table(self, table: s.Table, file: File) -> s.Table:
        """The block under `from` may give headings their types and defaults, and add columns, rows and cells."""
        sheet = self.sheets[table]
        own_columns = {column.name.text: column for column in table.columns}
        columns = []
        values = []
        for index, cell in enumerate(sheet.headings[1:], 1):
            column = self._heading(cell, table, file)
            column = own_columns.pop(column.name.text, column)
            cells = [row[index] for row in sheet.rows]
            read = self._values(cells, column, table)
            if blank := self._blank(read, column, table):
                read = [value or at(given.span, blank) for value, given in zip(read, cells, strict=True)]
                if len(self.declarations[table.path]) > 1:  # the rows that are added there may be empty too
                    column = evolve(column, default=blank)
            columns.append(evolve(column, kind=None) if _is_text(column) else column)
            values.append(read)
        columns += own_columns.values()
        values += [[None] * len(sheet.rows)] * len(own_columns)
        rows = []
        for index, record in enumerate(sheet.rows):
            name = self._label(record[0], table, file)
            rows.append(s.Row(record[0].span, name, tuple(column[index] for column in values)))
        rows = _with_own_rows(table, columns, rows)
        if len(self.declarations[table.path]) == 1:  # otherwise another declaration may have the default
            _check_filled(table, sheet, columns, rows)
        return evolve(table, columns=tuple(columns), rows=tuple(rows), file=None)

    def _is_read(self, column: s.Column, table: s.Table) -> bool:
        return column.name.text in self.words or column.name.text == "count" or bool(table.inputs)

    def _values(self, cells: list[SheetCell], column: s.Column, table: s.Table) -> list[s.Expr | None]:
        if _is_text(column):
            return texts(cells)
        if self._is_read(column, table) or column.kind or column.default:
            return self.vocabulary.column(cells, column)
        return self._unread(cells, column)

    def _blank(self, values: list[s.Expr | None], column: s.Column, table: s.Table) -> s.Expr | None:
        """What an empty cell means, where that need not be said."""
        if column.default or table is not self.declarations[table.path][0]:
            return None  # it takes a default, or stays as it was
        if (not column.kind or _is_text(column)) and _are_all(values, s.Text):
            return s.Text(column.span, "")
        may_be_none = column.kind.optional if column.kind else not self._is_read(column, table)
        return s.Name(column.span, "none") if may_be_none else None

    def _unread(self, cells: list[SheetCell], column: s.Column) -> list[s.Expr | None]:
        """A sheet often has columns that are no concern of the rules. Nothing in those is an error."""
        try:
            values = self.vocabulary.column(cells, column)
        except LoadError as error:
            first = error.diagnostics[0]
            message = f"No rule reads `{column.name.text}`, and it is kept as text. {first.message}"
            self.warnings.append(Diagnostic(message, first.span, severity="warning"))
            return texts(cells)
        are_truths = all(is_name(value, "true", "false") for value in values if value)
        return values if are_truths or _are_all(values, s.Number, s.Unary) else texts(cells)


def _is_text(column: s.Column) -> bool:
    return column.kind is not None and is_name(column.kind.base, "text")


def _are_all(values: list[s.Expr | None], *kinds: type[s.Expr]) -> bool:
    return all(isinstance(value, kinds) for value in values if value)


def _value_names(file: File) -> Iterator[str]:
    for item in file.items:
        clause = item.clause if isinstance(item, Replace) else item
        if isinstance(clause, s.Table):
            yield from () if clause.inputs else map(row_name, clause.rows)
        elif isinstance(clause, s.GraphBoard):
            yield from (point.text for line in clause.lines for point in line)
        elif isinstance(clause, s.Param | s.Def) and "." not in clause.path:
            yield clause.path


def _parsed_heading(rest: str) -> s.Column | None:
    if not rest:
        return None
    text = f'library headings "Headings." language 2\ntable headings:\n  | name | heading{rest} |\n'
    try:
        (table,) = parse_file(Source("heading", text), Path()).items
    except LoadError:
        return None  # it is all words, as in `Cost (gold)`
    return table.columns[0] if isinstance(table, s.Table) else None


def _with_own_rows(table: s.Table, columns: list[s.Column], rows: list[s.Row]) -> list[s.Row]:
    places = {row_name(row): index for index, row in enumerate(rows)}
    for own in table.rows:
        given = dict(zip((column.name.text for column in table.columns), own.cells, strict=True))
        cells = [given.get(column.name.text) for column in columns]
        if (index := places.get(row_name(own))) is None:
            rows.append(evolve(own, cells=tuple(cells)))
            continue
        for cell, read in zip(cells, rows[index].cells, strict=True):
            if cell and read:
                raise fault("This cell already has a value.", cell.span, None, ("It is given here.", read.span))
        both = (cell or read for cell, read in zip(cells, rows[index].cells, strict=True))
        rows[index] = evolve(rows[index], cells=tuple(both))
    return rows


def _check_filled(table: s.Table, sheet: Sheet, columns: list[s.Column], rows: list[s.Row]) -> None:
    faults: dict[str, Diagnostic] = {}  # the first of each column, so that one visit to the sheet mends them all
    for row, record in zip(rows, sheet.rows, strict=False):
        for column, value, cell in zip(columns, row.cells, record[1:], strict=False):
            if not value and not column.default and (name := column.name.text) not in faults:
                hint = f"Fill it in, or say what an empty cell means: head the column `{name} = 0`."
                message = f"In the table `{table.path}`, the row `{row_name(row)}` has no `{name}`."
                faults[name] = Diagnostic(message, cell.span, hint)
    if faults:
        raise LoadError(*faults.values())
