"""The hints that say just what to write, as edits."""

import re
from collections.abc import Callable, Iterator

from attrs import frozen

from rulekit.editor.text import Edit, line_end, line_start, words_in
from rulekit.language.syntax.scanner import Scanner
from rulekit.language.syntax.written import LANGUAGE, File
from rulekit.source import Diagnostic, Source, Span

Fixer = Callable[[str, Span, Diagnostic, File], Edit | None]
_FIXERS: dict[str, Fixer] = {}  # by the pattern of a hint, whose first group is handed over


@frozen
class Fix:
    title: str
    edit: Edit


def fixes(diagnostic: Diagnostic, file: File) -> Iterator[Fix]:
    span = diagnostic.span
    if span is None or span.source is not file.source:
        return
    for pattern, fixer in _FIXERS.items():
        hint = re.match(pattern, diagnostic.hint or "")
        if hint and (edit := fixer(hint[1], span, diagnostic, file)):
            yield Fix(hint[0], edit)


def _fixes(*patterns: str) -> Callable[[Fixer], Fixer]:
    def register(fixer: Fixer) -> Fixer:
        _FIXERS.update(dict.fromkeys(patterns, fixer))
        return fixer

    return register


@_fixes(r"Did you mean `([^`]+)`\?")
def _misspelt(meant: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit | None:
    """The span may be a whole head, such as `replace def alowance`, and the message then names the word at fault."""
    quoted = re.findall(r"`([^`]+)`", diagnostic.message)
    for name in sorted(quoted, key=len, reverse=True):
        if found := list(re.finditer(rf"(?<![\w-]){re.escape(name)}(?![\w-])", span.text)):
            return Edit(span.start + found[-1].start(), span.start + found[-1].end(), meant)
    if len(words_in(span)) == 1:
        return Edit(span.start, span.end, meant)
    return None


@_fixes(r"Write `(and|or|not|elif)`\.", r"To compare, write `(==)`\.", r"Write a (colon) in place of `then`\.")
def _habit(word: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit | None:
    text = span.source.text
    habit = {"and": " *&& *", "or": r" *\|\| *", "not": "! *", "elif": r"else\s+if", "==": "=", "colon": " *then"}[word]
    spelling = {"and": " and ", "or": " or ", "not": "not ", "colon": ":"}.get(word, word)
    for found in re.compile(habit).finditer(text, line_start(text, span.start), line_end(text, span.start)):
        if found.start() <= span.start < found.end():
            return Edit(*found.span(), spelling)
    return None


@_fixes(r"Say whose, as in `((?:me|it)\.[^`]+)`\.", r"To run a step, write `(do [^`]+)`\.")
def _in_full(text: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit:
    return Edit(span.start, span.end, text)


@_fixes(r"Write `[^`]+\.(kind\.[^`.]+)`\.")
def _of_the_kind(text: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit:
    return Edit(span.start, span.end, text)


@_fixes(r"To change it, write `(replace) (?!table )[^`]+`\.")
def _already_there(word: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit | None:
    return None if span.text.startswith(word) else Edit(span.start, span.start, f"{word} ")


@_fixes(r"Write `(replace (?!let |table |board )[^`:]+)`\.")
def _other_keyword(head: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit | None:
    return Edit(span.start, span.end, head) if span.text.startswith("replace") else None


@_fixes(r"Add the line `(use [^`]+)` under the header\.")
def _unused_file(line: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit:
    end = line_end(span.source.text, _header_end(span.source))
    return Edit(end, end, f"\n{line}")


@_fixes(r"Write `(language \d+)` at the end of this file's header\.")
def _older_language(words: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit:
    return in_newest_language(span.source)


def in_newest_language(source: Source) -> Edit:
    end = _header_end(source)
    asked = re.search(r"\s+language\s+\d+\Z", source.text[:end])
    return Edit(asked.start() if asked else end, end, f" language {LANGUAGE}")


@_fixes(r"Add the `([)}])`\.")
def _unclosed(closer: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit:
    """At the end of the bracket's line, but before a comment, or a colon that opens a block."""
    text = span.source.text
    comments = (comment.start for comment in file.comments if comment.start > span.start)
    end = min(line_end(text, span.start), next(comments, len(text)))
    end = len(text[:end].rstrip().removesuffix(":"))
    return Edit(end, end, closer)


@_fixes(r"Delete the last (comma)\.")
def _last_comma(word: str, span: Span, diagnostic: Diagnostic, file: File) -> Edit | None:
    comma = re.search(r",\s*\Z", span.source.text[: span.start])
    return Edit(*comma.span(), "") if comma else None


def _header_end(source: Source) -> int:
    scanner = Scanner(source)
    next(scanner.clauses())
    return scanner.tokens[-1].end
