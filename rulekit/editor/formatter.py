"""The one layout of a rule file.

It works on tokens, and asks the parser what can stand at each, so a new form in the grammar needs nothing here. Where
lines break is the author's choice. The indentation, the spaces and the blank lines are not.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Literal

from attrs import define, field
from rich.cells import cell_len

from rulekit.language.syntax.grammar import literals
from rulekit.language.syntax.parser import parse_file
from rulekit.language.syntax.phrases import quoted
from rulekit.language.syntax.reader import Reader, Word
from rulekit.language.syntax.scanner import DEDENT, INDENT, NEWLINE, Scanner
from rulekit.source import Source, Span

_INDENT = 2
_NO_SPACE_BEFORE = (")", "}", ",", ":", "?", ".", "..", "@")
_NO_SPACE_AFTER = ("(", "{", ".", "..", "@")


@define
class _Line:
    start: int  # in the author's text
    end: int
    indent: int
    shape: Literal["plain", "table", "grid", "comment"] = "plain"
    cells: list[str] = field(factory=lambda: [""])  # the whole of a plain line is one
    continues: bool = False  # the line above
    opens: bool = False  # a block
    comment: str = ""


def formatted(source: Source) -> str:
    """Raises `LoadError` if the file has a mistake of syntax."""
    comments = parse_file(source, Path(source.path).absolute()).comments
    lines = list[_Line]()
    for number, tokens in enumerate(Scanner(source).clauses()):
        assert isinstance(tokens, list), "the file has been parsed"
        lines += _lines(source, Reader(tokens, "item" if number else "header"))
    for _, run in groupby(lines, lambda line: (line.shape, line.indent)):
        _align(list(run))
    return "".join(_written(source, _with_comments(source, lines, comments)))


def _lines(source: Source, reader: Reader) -> Iterator[_Line]:
    """Those of one clause."""
    level = 0
    brackets = list[int]()  # for each that is open, how far in its lines are
    statement = list[_Line]()  # a line, and those that continue it
    is_tight = False  # no space follows the last word
    for word in reader.words():
        token = word.token
        level += (token.kind == INDENT) - (token.kind == DEDENT)
        if token.kind == NEWLINE:
            statement[-1].opens = reader.tokens[word.after].kind == INDENT
            yield from _settled(statement)
            statement = []
        if token.start == token.end:
            continue
        sign = token.value if token.kind == "SIGN" else ""
        if not statement:
            # Only a grid's row can begin with a dot.
            is_grid = reader.parse.takes(literals()["."])
            shape: Literal["plain", "table", "grid"] = "table" if sign == "|" else "grid" if is_grid else "plain"
            statement.append(_Line(token.start, token.end, level * _INDENT, shape, [] if is_grid else [""]))
        elif "\n" in source.text[statement[-1].end : token.start]:
            inset = (brackets[-1] if brackets else 0) + (0 if sign in (")", "}") else _INDENT)
            statement.append(_Line(token.start, token.end, statement[0].indent + inset, continues=True))
        line = statement[-1]
        line.end = token.end
        text = _spelling(source, word)
        begins_value = reader.parse.takes("INT")
        if line.shape == "grid":
            line.cells.append(line.cells.pop() + text if line.cells[-1:] == ["-"] else text)
        elif line.shape == "table" and sign == "|":
            line.cells.append("")
        else:
            is_attached = sign in _NO_SPACE_BEFORE or (sign == "(" and not begins_value)
            line.cells[-1] += text if is_tight or is_attached or not line.cells[-1] else f" {text}"
        is_tight = sign in _NO_SPACE_AFTER or (sign == "-" and begins_value)
        if sign in ("(", "{"):
            brackets.append(line.indent - statement[0].indent)
        elif sign in (")", "}"):
            brackets.pop()


def _settled(statement: list[_Line]) -> list[_Line]:
    first, *rest = statement
    for line in rest if statement[-1].opens else ():
        line.indent += _INDENT  # or it would look like the first line of the block
    if rest and first.shape != "plain":  # a row of several lines has no columns
        first.cells = [(" | " if first.shape == "table" else " ").join(first.cells).strip()]
        first.shape = "plain"
    return statement


def _spelling(source: Source, word: Word) -> str:
    """Lookalikes become ASCII. Other scripts, and the corner quotes that go with Japanese, stay as they are."""
    token = word.token
    written = source.text[token.start : token.end]
    if token.kind == "TEXT":
        return written if written[0] in "「｢" else quoted(token.value)
    return word.value if word.value.isascii() else written


def _align(run: list[_Line]) -> None:
    """Turn the cells of each row into one text."""
    if run[0].shape == "plain":
        return
    widths = [max(map(cell_len, column)) for column in zip_longest(*(line.cells for line in run), fillvalue="")]
    for line in run:
        padded = [cell + " " * (width - cell_len(cell)) for cell, width in zip(line.cells, widths, strict=False)]
        line.cells = [(" | " if line.shape == "table" else " ").join(padded).strip(" ")]


def _with_comments(source: Source, lines: list[_Line], comments: tuple[Span, ...]) -> list[_Line]:
    starts = [line.start for line in lines]
    own = list[_Line]()
    for following, group in groupby(comments, lambda comment: bisect_left(starts, comment.start)):
        deepest = None  # a comment never stands further in than the one before it
        for comment in group:
            text = f"#{comment.text[1:]}"
            if following and "\n" not in source.text[lines[following - 1].end : comment.start]:
                lines[following - 1].comment = text
                continue
            indent = _indent_of_comment(source, comment, lines, following)
            deepest = indent if deepest is None else min(indent, deepest)
            continues = following < len(lines) and lines[following].continues
            own.append(_Line(comment.start, comment.end, deepest, "comment", [text], continues))
    return sorted(lines + own, key=lambda line: line.start)


def _indent_of_comment(source: Source, comment: Span, lines: list[_Line], following: int) -> int:
    """That of the next line, unless the author set it in line with a block that ends here."""
    below = lines[following].indent if following < len(lines) else 0
    depth = _depth(source, comment.start)
    if following < len(lines) and (lines[following].continues or depth <= _depth(source, lines[following].start)):
        return below
    innermost = None
    for index in reversed(range(following)):
        line = lines[index]
        if line.indent <= below and not line.continues:
            break
        if not line.continues and (innermost is None or line.indent < innermost):
            innermost = line.indent
            if _depth(source, line.start) <= depth:
                return line.indent
    return below


def _depth(source: Source, start: int) -> int:
    """How far in the author began a line."""
    return cell_len(source.text[source.text.rfind("\n", 0, start) + 1 : start].expandtabs(4))


def _written(source: Source, lines: list[_Line]) -> Iterator[str]:
    for above, line in zip([None, *lines], lines, strict=False):
        is_apart = above and not above.opens and source.text.count("\n", above.end, line.start) > 1
        if is_apart and not line.continues:
            yield "\n"
        yield f"{' ' * line.indent}{line.cells[0]}{'  ' * bool(line.comment)}{line.comment}\n"
