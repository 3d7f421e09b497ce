"""The tables of a game, with the columns that play reads. A cell that is a formula is worded, or left to its author."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rulekit.i18n import _, listed, paragraph, pgettext
from rulekit.language import syntax as s
from rulekit.language.syntax.wellformed import row_name
from rulekit.play.wording import grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.statements import value
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded
from rulekit.play.words import titled
from rulekit.present.rulebook.book import Book
from rulekit.present.rulebook.document import Block, Grid, Heading, Item, Line, Paragraph
from rulekit.present.rulebook.flow import Flow, Place
from rulekit.program.types import BOOL

_BLANK = "–"


def tables(book: Book) -> Iterator[Block]:
    for table in book.rules.of(s.Table):
        if (
            table.rows
            and not book.lessons.leaves_out(table.path)
            and (not table.inputs or book.relevance.reads(table.path))
        ):
            yield from _Table(book, table).blocks()


class _Table:
    def __init__(self, book: Book, table: s.Table) -> None:
        self.book = book
        self.table = table
        self.rows = [row_name(row) for row in table.rows]
        self.printed = next((each.rows for each in book.game.tables if each.table.name == table.path), [])

    def blocks(self) -> Iterator[Block]:
        book = self.book
        path = self.table.path
        columns = [column for n in range(len(self.table.columns)) if (column := self._column(n))]
        meanings = [self._meaning(row) for row in self.rows]
        if any(map(any, meanings)):
            columns.append([[_("what it does") if self._has_effects else _("meaning")], *meanings])
        names = [[titled(book.rules, row), *book.marks(f"{path}.{row}")] for row in self.rows]
        taught = book.paragraphs(path)
        is_changed = any(len(name) > 1 for name in names)
        is_only_counts = [column[0][0] for column in columns] == [book.words.word("count")]
        has_grid = (columns and not is_only_counts) or is_changed or (columns and self._has_changed_cells(columns))
        if not (has_grid or self.table.sentence or taught):
            return
        yield Heading(3, [book.title(path), *book.marks(path)])
        if self.table.sentence:
            yield Paragraph([book.words.sentence(self.table)])
        yield from taught
        for heading in self.table.columns:
            yield from book.paragraphs(f"{path}.{heading.name.text}")
        if has_grid or (columns and len({cell[0] for cell in columns[0][1:]}) > 1):
            corner = book.words.word(self.table.inputs[0].name.text) if self.table.inputs else _("name")
            header, *rows = zip([[corner], *names], *columns, strict=True)
            yield Grid(header, rows)
        else:
            yield Paragraph([grammar.sentence(listed([book.words.word(row) for row in self.rows]))])

    @staticmethod
    def _has_changed_cells(columns: Sequence[Sequence[Line]]) -> bool:
        return any(len(cell) > 1 for column in columns for cell in column)

    def _column(self, n: int) -> list[Line] | None:
        """Its heading and its cells, unless there is nothing in it for a player."""
        book = self.book
        column = self.table.columns[n]
        name = column.name.text
        path = f"{self.table.path}.{name}"
        if book.lessons.leaves_out(path) or not (self.table.inputs or book.relevance.reads(name)):
            return None
        texts = [self._cell(r, n) for r in range(len(self.rows))]
        if None in texts:
            untold = (r for r, row in enumerate(self.rows) if not book.lessons.covers(f"{self.table.path}.{row}"))
            if not book.lessons.covers(path) and (r := next((r for r in untold if texts[r] is None), None)) is not None:
                formula = self.table.rows[r].cells[n] or column
                book.lacks(
                    f"{self.table.path}.{self.rows[r]}",
                    formula.span,
                    f"The rulebook cannot put this {name} into words.",
                )
            return None
        if not self.table.inputs and set(texts) <= {_BLANK, _("no"), "0"}:
            return None
        marks = [book.marks(f"{self.table.path}.{row}.{name}") for row in self.rows]
        cells: list[Line] = [[text or "", *mark] for text, mark in zip(texts, marks, strict=True)]
        return [[book.words.word(name), *book.marks(path)], *cells]

    def _cell(self, r: int, n: int) -> str | None:
        column = self.table.columns[n]
        expr = self.table.rows[r].cells[n] or column.default
        assert expr
        text = self.printed[r][n + 1]
        hidden = {"it", *(given.name.text for given in column.inputs)}
        is_value = not column.inputs and (
            text != expr.span.text or self.book.words.fixed(expr, hidden) or _is_plain(expr)
        )
        if is_value and text not in self.book.words.values:
            return self._shown(text)
        path = f"{self.table.path}.{column.name.text}"
        if self.book.lessons.covers(path) or self.book.lessons.covers(f"{self.table.path}.{self.rows[r]}"):
            return None
        words = self.book.words
        inputs = [(given.name.text, words.type_named(given.kind.base.span.text)) for given in column.inputs]
        scope = (
            Scope(words)
            .with_variables(inputs)
            .bind("it", Thing(words.word(self.rows[r]), words.type_named(self.table.path)))
        )
        with suppress(Unworded):
            return condition(scope, expr) if words.column_type(path) is BOOL else value(scope, expr)
        return None

    def _shown(self, text: str) -> str:
        plain = {"true": _("yes"), "false": _("no"), "none": _BLANK, "{}": _BLANK}
        members = text[1:-1].split(",") if text.startswith("{") and text.endswith("}") else [text]
        return plain.get(text) or pgettext("between the items of a list", ", ").join(map(self._word, members))

    def _word(self, text: str) -> str:
        return self.book.rules.called(text).replace("_", " ")

    @property
    def _has_effects(self) -> bool:
        return any(any(self._effects(row)) for row in self.rows)

    def _effects(self, row: str) -> Iterator[tuple[s.Routine, s.Step]]:
        for routine in self.book.rules.of(s.Routine):
            cases = (member for member in routine.closing if isinstance(member, s.Step) and member.row)
            yield from ((routine, case) for case in cases if case.row and case.row.text == row)

    def _meaning(self, row: str) -> Line:
        book = self.book
        line = [part for passage in book.taught(f"{self.table.path}.{row}") for part in passage]
        for routine, case in self._effects(row):
            flow = Flow(book)
            scope = flow.scope_of(routine) if isinstance(routine, s.Step | s.Report) else Scope(book.words)
            items = flow.step(case, Place(routine, scope))
            flow.note_gaps()
            line += (
                items[0].line
                if items and book.is_told(case)
                else [paragraph(list(_texts(items))), *book.marks(case.path)]
            )
        return line


def _is_plain(expr: s.Expr) -> bool:
    """A name that two types share is no value by itself, though it is one in its column."""
    return isinstance(expr, s.Name) or (isinstance(expr, s.SetOf) and all(map(_is_plain, expr.members)))


def _texts(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield from (part for part in item.line if isinstance(part, str))
        yield from _texts(item.inner)
