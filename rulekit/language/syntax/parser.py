"""From the text of a file to its syntax tree, with every mistake that can be seen without the other files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve
from lark import Tree

from rulekit import limits
from rulekit.errors import LoadError, fault
from rulekit.language import syntax as s
from rulekit.language.syntax.builder import build
from rulekit.language.syntax.hoisting import hoisted
from rulekit.language.syntax.mistakes import HEADERS, unexpected
from rulekit.language.syntax.queries import Explanation
from rulekit.language.syntax.reader import Reader
from rulekit.language.syntax.recovery import MISSING, recovered
from rulekit.language.syntax.scanner import NEWLINE, Scanner, Token, too_deep
from rulekit.language.syntax.trees import deep_recursion
from rulekit.language.syntax.wellformed import check_item, check_statements
from rulekit.language.syntax.written import LANGUAGE, File, Header, Item, Use
from rulekit.source import Diagnostic, Source, Span

MOST_ERRORS = 10
_MOST_SALVAGED = 200
_LONGEST_RUN = 50 * limits.NESTING  # tokens with no comma or new line among them
_NESTING = {"binary", "not", "negate", "conditional", "comparison", "field", "call", "can", "set", "set_builder"}


class Draft(NamedTuple):
    """A file as its author has it so far. Where there are errors, the tree has whatever could be saved."""

    file: File
    errors: tuple[Diagnostic, ...]


_standing_in: ContextVar[File | None] = ContextVar("standing_in", default=None)


@contextmanager
def standing_in(file: File) -> Iterator[None]:
    """Within this, whatever is at the file's location parses as this tree. So a draft can be merged and checked."""
    token = _standing_in.set(file)
    try:
        yield
    finally:
        _standing_in.reset(token)


def parse_file(source: Source, location: Path) -> File:
    if (file := _standing_in.get()) and file.location == location:
        return file
    draft = _parse_file(source.path, source.text, source.legacy_encoding, location, False)
    if draft.errors:
        raise LoadError(*draft.errors)
    return draft.file


def parse_draft(source: Source, location: Path) -> Draft:
    """For editors. The errors are those that `parse_file` would raise."""
    return _parse_file(source.path, source.text, source.legacy_encoding, location, True)


@lru_cache(maxsize=128)  # a comparison loads the same base game again and again
def _parse_file(shown: str, text: str, legacy_encoding: str | None, location: Path, salvage: bool) -> Draft:
    source = Source(shown, text, legacy_encoding)
    scanner = Scanner(source)
    clauses = scanner.clauses()
    parsed: list[Item | Use | Explanation] = []
    errors: list[Diagnostic] = []
    most = MOST_ERRORS
    try:
        header = _header(source, next(clauses, None))
    except LoadError as error:
        if not salvage:
            raise
        errors += error.diagnostics
        most = len(errors)  # without a header, this may be no rule file at all
        header = _likely_header(source, scanner.tokens)
    for tokens in clauses:
        with deep_recursion():
            try:
                if isinstance(tokens, LoadError):
                    raise tokens
                items = hoisted(_parse(source, tokens, "item", header.language))
                errors += [error for item in items for error in check_item(item)]
            except LoadError as error:
                errors += error.diagnostics
                item = salvage and _salvaged(source, scanner.tokens, "item")
                items = hoisted(item) if item else []
        parsed += items
        if len(errors) >= (_MOST_SALVAGED if salvage else MOST_ERRORS):
            break
    file = File(
        source,
        location,
        header,
        uses=tuple(name for item in parsed if isinstance(item, Use) for name in item.names),
        items=tuple(item for item in parsed if not isinstance(item, Use | s.Scenario | Explanation)),
        scenarios=tuple(item for item in parsed if isinstance(item, s.Scenario)),
        explanations=tuple(item for item in parsed if isinstance(item, Explanation)),
        comments=tuple(scanner.comments),
    )
    return Draft(file, tuple(errors[:most]))


def _header(source: Source, tokens: list[Token] | LoadError | None) -> Header:
    if tokens is None:
        raise fault("This file is empty.", Span(source, 0, 0), HEADERS)
    if isinstance(tokens, LoadError):
        raise tokens
    header: Header = _parse(source, tokens, "header")
    return header


def _likely_header(source: Source, tokens: list[Token]) -> Header:
    """The words before the sentence say which game to look in. Failing that, the file is taken to stand alone."""
    words = list(takewhile(lambda token: token.kind not in ("TEXT", NEWLINE), tokens))
    end = words[-1].end if words else 0
    header: Header | None = _salvaged(source, [*words, Token("TEXT", MISSING, end, end)], "header")
    return evolve(header or Header(Span(source, 0, 0), "library", MISSING, None, MISSING), language=LANGUAGE)


def parse_expression(text: str, label: str = "<expression>") -> s.Expr:
    """One expression from outside the files. `label` stands for the file's name in messages."""
    expression: s.Expr = _parse(*_fragment(text, label, "an expression"), "expression")
    return expression


def parse_statements(text: str, label: str = "<statements>") -> s.Block:
    """Statements from outside the files, one to a line."""
    block: s.Block = _parse(*_fragment(text, label, "a statement"), "statements")
    if errors := check_statements(block):
        raise LoadError(*errors[:MOST_ERRORS])
    return block


def _fragment(text: str, label: str, wanted: str) -> tuple[Source, list[Token]]:
    if len(text) > limits.FILE_BYTES:
        raise fault(f"{label} is too long: the limit is {limits.FILE_BYTES:,} characters.")
    source = Source(label, text.replace("\r\n", "\n").replace("\r", "\n"))
    tokens = list[Token]()
    for clause in Scanner(source).clauses():
        if isinstance(clause, LoadError):
            raise clause
        tokens += clause
    if not tokens:
        raise fault(f"Expected {wanted}, but found nothing.", Span(source, 0, 0))
    return source, tokens


def _parse(source: Source, tokens: list[Token], start: str, language: int = LANGUAGE) -> Any:
    _check_length(source, tokens)
    reader = Reader(tokens, start)
    if not reader.read():
        raise LoadError(unexpected(source, reader.tokens, reader.index, reader.parse))
    return _built(source, tokens, reader.tree, language)


def _salvaged(source: Source, tokens: list[Token], start: str) -> Any:
    """What can be made of a clause that has a mistake, if anything."""
    with suppress(LoadError):
        _check_length(source, tokens)
        if tree := recovered(tokens, start):
            return _built(source, tokens, tree, LANGUAGE)
    return None


def _built(source: Source, tokens: list[Token], tree: Tree[Any], language: int) -> Any:
    if len(tokens) >= limits.NESTING:
        _check_depth(tree, source)
    with deep_recursion():
        return build(tree, source, language)


def _check_length(source: Source, tokens: list[Token]) -> None:
    """A vast expression is turned away before the slow work of parsing it."""
    run = 0
    for token in tokens:
        run = 0 if token.kind == NEWLINE or token.value in (",", "|") else run + 1
        if run > _LONGEST_RUN:
            raise too_deep(Span(source, token.start, token.end))


def _check_depth(root: Tree[Any], source: Source) -> None:
    pending = [(root, 0)]
    while pending:
        tree, depth = pending.pop()
        depth += tree.data in _NESTING
        if depth > limits.NESTING:
            raise too_deep(Span(source, tree.meta.start_pos, tree.meta.end_pos))
        pending += [(child, depth) for child in tree.children if isinstance(child, Tree)]
