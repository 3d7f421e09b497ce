"""The rows of a table or a grid as they stand in a text, to be changed without touching the lines between them."""

from collections.abc import Iterator
from itertools import pairwise

from attrs import define

from rulekit.editor.formatter import formatted
from rulekit.editor.text import Edit, applied, block_end, line_end, line_start
from rulekit.errors import LoadError, RulekitError
from rulekit.i18n import _
from rulekit.language import parse_expression
from rulekit.language.syntax.phrases import Phrases, quoted
from rulekit.language.syntax.scanner import DEDENT, INDENT, NEWLINE, Scanner, Token
from rulekit.source import Source, Span


@define(eq=False)
class Line:
    cells: list[str]
    place: tuple[int, int] | None = None  # none if it is new


class Block:
    """Change `lines`, and then ask for the `edits`. Those of a table begin with its headings."""

    def __init__(self, head: Span, *, is_table: bool = True) -> None:
        self.head = head
        self.is_table = is_table
        self._end = block_end(head)
        self.lines = [self._line(tokens) for tokens in _rows(head)]
        self._former = list(self.lines)

    def _line(self, tokens: list[Token]) -> Line:
        text = self.head.source.text
        if self.is_table:
            bars = [token for token in tokens if token[:2] == ("SIGN", "|")]
            cells = [text[left.end : right.start].strip() for left, right in pairwise(bars)]
        else:
            cells = " ".join(token.value for token in tokens).replace("- ", "-").split()
        return Line(cells, (tokens[0].start, tokens[-1].end))

    def edits(self) -> list[Edit]:
        """With no lines left, the clause goes too."""
        text = self.head.source.text
        if not self.lines:
            return [Edit(line_start(text, self.head.start), min(len(text), self._end + 1), "")]
        first = self._former[0].place if self._former else None
        indentation = text[line_start(text, first[0]) : first[0]] if first else "  "
        edits = []
        for line in self._former:
            assert line.place
            start, end = line.place
            is_kept = line in self.lines
            edits.append(
                Edit(start, end, self._written(line))
                if is_kept
                else Edit(line_start(text, start) - 1, line_end(text, end), "")
            )
        new = "".join(f"\n{indentation}{self._written(line)}" for line in self.lines if line.place is None)
        return [*edits, Edit(self._end, self._end, new)]

    def _written(self, line: Line) -> str:
        return f"| {' | '.join(line.cells)} |" if self.is_table else " ".join(line.cells)


def _rows(head: Span) -> Iterator[list[Token]]:
    clauses = (tokens for tokens in Scanner(head.source).clauses() if isinstance(tokens, list))
    clause = next(tokens for tokens in clauses if tokens[-1].end >= head.end)
    row = list[Token]()
    is_inside = False
    for token in clause:
        if token.kind == NEWLINE and row:
            yield row
            row = []
        elif is_inside and token.kind not in (NEWLINE, DEDENT):
            row.append(token)
        is_inside |= token.kind == INDENT


def cell_text(typed: str, *, is_text: bool = False) -> str:
    """What a person typed, as a cell of a table must have it."""
    typed = " ".join(typed.split())
    if not typed or is_text:
        return typed and quoted(typed)
    try:
        return Phrases().of(parse_expression(typed))
    except LoadError as error:
        message = _("“{text}” is no value: {fault}")
        raise RulekitError(message.format(text=typed[:60], fault=error.diagnostics[0].message)) from None


def rewritten(source: Source, edits: list[Edit]) -> str:
    """The text after the edits, in the standard layout. Raises `LoadError` if they broke its syntax."""
    return formatted(Source(source.path, applied(source.text, edits)))
