"""A CSV file as a grid. Each change rewrites only the rows that it touches, with the file's own separator."""

import csv
import io
from typing import NamedTuple

from rulekit.errors import RulekitError
from rulekit.formats.sheet import separator_of
from rulekit.i18n import _
from rulekit.source import Source


class _Record(NamedTuple):
    cells: list[str]
    text: str  # as it is written, with its line ending


class SheetEditor:
    def __init__(self, text: str) -> None:
        self._separator = separator_of(Source("", text))
        lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
        reader = csv.reader(lines, delimiter=self._separator, skipinitialspace=True)
        self._records = list[_Record]()
        start = 0
        try:
            for cells in reader:
                self._records.append(_Record(cells, "".join(lines[start : reader.line_num])))
                start = reader.line_num
        except csv.Error:
            raise RulekitError(_("This file cannot be shown as a grid. Edit its text.")) from None
        self._width = max(len(record.cells) for record in self._records)

    @property
    def rows(self) -> list[list[str]]:
        return [record.cells + [""] * (self._width - len(record.cells)) for record in self._records]

    def set_cell(self, row: int, column: int, value: str) -> str:
        """One past the last column adds one."""
        cells = [*self._row(row), ""]
        if column not in range(len(cells)):
            raise RulekitError(_("The table has changed. Look at it again."))
        cells[column] = value
        return self._with(row, row + 1, [cells if cells[-1] else cells[:-1]])

    def copy_row(self, row: int, name: str) -> str:
        return self._with(row + 1, row + 1, [[name, *self._row(row)[1:]]])

    def remove_row(self, row: int) -> str:
        self._row(row)
        return self._with(row, row + 1, [])

    def _row(self, row: int) -> list[str]:
        if row not in range(len(self._records)):
            raise RulekitError(_("The table has changed. Look at it again."))
        return self.rows[row]

    def _with(self, start: int, end: int, rows: list[list[str]]) -> str:
        written = io.StringIO()
        csv.writer(written, delimiter=self._separator, lineterminator="\n").writerows(rows)
        texts = [record.text for record in self._records]
        return "".join([*texts[:start], written.getvalue(), *texts[end:]])
