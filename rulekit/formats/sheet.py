"""Reading a CSV file as a spreadsheet saves it: finding its separator, its headings, and where each cell lies."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from attrs import field, frozen

from rulekit.errors import fault
from rulekit.files import read_source
from rulekit.geometry import column_name
from rulekit.source import Source, Span

SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n')  # Excel's own first line
_NUMBER = re.compile(r"[-+−]?\d[\d.,]*")
_KEYS = ("", "#", "id", "no", "key", "code")  # headings of a first column that may stand beside a `name`
_TOTALS = ("total", "totals", "sum", "合計")


@frozen(eq=False)
class SheetSource(Source):
    places: dict[tuple[int, int], str] = field(factory=dict, repr=False)  # of each cell, by its start and its end

    def whereabouts(self, start: int) -> str | None:
        return next((place for (first, last), place in self.places.items() if first <= start <= last), None)


class SheetCell(NamedTuple):
    text: str  # on one line, with no blanks round it
    span: Span


Record = list[SheetCell]


@frozen
class Sheet:
    """The rows have as many cells as there are headings."""

    source: Source
    headings: Record
    rows: list[Record]


def read_sheet(path: str) -> Sheet:
    """Titles, remarks that begin with `#`, empty rows and columns, and a closing row of totals are left out."""
    plain = read_source(path)
    source = SheetSource(plain.path, plain.text, plain.legacy_encoding)
    numbered = enumerate(_records(source, separator_of(source)), 1)
    rows = {number: record for number, record in numbered if _filled(record) and not _is_remark(record)}
    if not rows:
        raise fault(f"`{path}` is empty.", hint="Its first row holds the headings, and each later one a thing.")
    used = sorted({column for record in rows.values() for column in _filled(record)})
    rows = {number: _padded(record, used[-1] + 1) for number, record in rows.items()}
    top = _heading_row(rows)
    for number, record in rows.items():
        for column, (cell, heading) in enumerate(zip(record, rows[top], strict=True)):
            under = f" (`{heading.text[:40]}`)" if heading.text and number > top else ""
            source.places.setdefault(
                (cell.span.start, cell.span.end), f"row {number}, column {column_name(column)}{under}"
            )
    headings, *body = (record for number, record in rows.items() if number >= top)
    kept = [column for column in used if any(record[column].text for record in (headings, *body))]
    headings, *body = ([record[column] for column in kept] for record in (headings, *body))
    _check(headings, body)
    return Sheet(source, headings, body[:-1] if _is_total(body) else body)


def separator_of(source: Source) -> str:
    """The one that splits the most rows alike. A comma in some cell's text does not split the headings."""
    if declared := _DECLARED_SEPARATOR.match(source.text):
        return declared[1]
    scores = {}
    for separator in _SEPARATORS:
        try:
            widths = [
                len(row) for row in csv.reader(source.text.split("\n"), delimiter=separator, skipinitialspace=True)
            ]
        except csv.Error:
            widths = []  # reading it in earnest will say where
        alike = Counter(width for width in widths if width > 1)
        scores[separator] = alike.total(), max(alike.values(), default=0), sum(widths)
    first, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    if scores[first] == scores[second] and scores[first][0]:
        message = f"The columns of `{source.path}` could be parted by {_SEPARATORS[first]} or by {_SEPARATORS[second]}."
        raise fault(message, Span(source, 0, 0), f"Say which in a first line of its own: sep={first}")
    return first


def _records(source: Source, separator: str) -> Iterator[Record]:
    lines = [f"{line}\n" for line in source.text.split("\n")]
    starts = [0, *accumulate(map(len, lines))]
    after_quote = re.compile(rf'(?<=") +(?={re.escape(separator)}|$)')  # blanks, which the strict reader would refuse
    tidy = (after_quote.sub("", line) for line in lines)
    reader = csv.reader(tidy, delimiter=separator, skipinitialspace=True, strict=True)
    at = 0
    try:
        for values in reader:
            record = []
            is_declaration = at == 0 and _DECLARED_SEPARATOR.match(source.text)
            for value in () if is_declaration else values:
                record.append(_cell(source, at, value))
                after = source.text.find(separator, record[-1].span.end)
                at = after + 1 if after >= 0 else len(source.text)
            yield record
            at = starts[reader.line_num]
    except csv.Error:
        message = "The quotation marks in this row do not pair up, or a cell is too long."
        hint = 'A cell that begins with " must end with one. Inside it, write "" for each quotation mark.'
        raise fault(message, Span(source, at, at + 1), hint) from None


def _cell(source: Source, at: int, value: str) -> SheetCell:
    """The csv module does not say where a value lies, so it is sought from the start of its cell."""
    core = value.strip()
    is_quoted = source.text[at : at + 100].lstrip(" ").startswith('"')
    written = core.replace('"', '""') if is_quoted else core
    start = source.text.find(written, at, at + 2 * len(value) + 100)
    span = Span(source, start, start + len(written)) if start >= 0 else Span(source, at, at)
    return SheetCell(" ".join(core.replace("\u200b", "").split()), span)


def _filled(record: Record) -> list[int]:
    return [column for column, cell in enumerate(record) if cell.text]


def _is_remark(record: Record) -> bool:
    """Beside other cells, a lone `#` is the heading of a column of numbers, and `#12` or `#1 Fan` is a name."""
    is_a_label = re.match(r"#($|\d)", record[0].text) and len(_filled(record)) > 1
    return record[0].text.startswith(("#", "```")) and not is_a_label


def _is_number(cell: SheetCell) -> bool:
    return bool(_NUMBER.fullmatch(unicodedata.normalize("NFKC", cell.text)))


def _padded(record: Record, width: int) -> Record:
    end = record[-1].span.end
    return (record + [SheetCell("", Span(record[-1].span.source, end, end))] * width)[:width]


def _heading_row(rows: dict[int, Record]) -> int:
    """The row that says `name`, or else the first that has a heading for every column that most rows fill."""
    for number, record in rows.items():
        if record[_filled(record)[0]].text.casefold() == "name" and not any(map(_is_number, record)):
            return number
    usual = set[int]()
    fills = Counter[int]()
    top = 0
    for count, (number, record) in enumerate(reversed(rows.items()), 1):
        # The first column may do without a heading. A row with a number in it is no title, and so is never skipped.
        filled = _filled(record)
        is_title = not usual <= {0, *filled} or (len(filled) == 1 and len(usual) > 1)
        if not is_title or (len(filled) > 2 and any(map(_is_number, record))):
            top = number
        if top == number:
            fills.update(filled)
            usual = {column for column, times in fills.items() if 2 * times > count}
    return top


def _check(headings: Record, rows: list[Record]) -> None:
    for heading in headings[1:]:
        if heading.text.casefold() == "name" and headings[0].text.casefold().rstrip(".") not in _KEYS:
            message = f"The first column names the rows, but it is `{headings[0].text[:40]}`, and this one is `name`."
            raise fault(message, heading.span, "Move this column to the left, or head it `title`.")
    for row in rows:
        for heading, cell in list(zip(headings, row, strict=True))[1:]:
            if cell.text and not heading.text:
                hint = "Give the column a heading. If the cell is part of the one before it, put the whole in quotes."
                raise fault("This cell has no heading.", cell.span, hint)
        if not row[0].text:
            hint = "The first column names the rows. Fill the name in, or delete the row."
            raise fault("This row has no name.", row[0].span, hint)
    if not rows:
        raise fault(f"`{headings[0].span.source.path}` has headings, but no rows.", headings[0].span)


def _is_total(rows: list[Record]) -> bool:
    *others, last = rows
    if last[0].text.casefold().rstrip(":") not in _TOTALS:
        return False
    columns = [[cell.text for cell in column if cell.text] for column in zip(*others, last, strict=True)]
    sums = [list(map(int, column)) for column in columns if all(re.fullmatch(r"-?\d{1,12}", text) for text in column)]
    return any(len(column) > 1 and column[-1] == sum(column[:-1]) for column in sums)
