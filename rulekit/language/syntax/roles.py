"""What each stretch of a text is, so that it can be coloured. Any text will do: a file, a few lines, or a mistake."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rulekit.language.syntax.grammar import keywords
from rulekit.language.syntax.reader import Reader, Word
from rulekit.language.syntax.scanner import Scanner
from rulekit.source import Source

Role = Literal["comment", "text", "number", "keyword", "constant", "declared", "call", "name", "sign"]

CONSTANTS = ("true", "false", "none", "nobody", "me", "it", "old", "stuck", "over", "winners")
_STARTS = ("header", "item", "statements", "expression")
# For what the scanner refuses. It is simpler than the scanner, and takes anything.
_PIECE = re.compile(
    r"""(?P<comment>[#＃][^\n]*) | (?P<text>"(?:[^"\\\n]|\\.)*"? | [“「][^”」\n]*[”」]?)
      | (?P<number>\d+\b) | (?P<name>\w[\w・]*) | (?P<sign>\.\.|[-+=!<>]=|\S)""",
    re.VERBOSE,
)


class Stretch(NamedTuple):
    start: int
    end: int
    role: Role


def stretches(text: str) -> list[Stretch]:
    """In order, and all but the blanks between them."""
    scanner = Scanner(Source("", text))
    known = list[Stretch]()
    for _ in scanner.clauses():
        readings = (list(Reader(scanner.tokens, start).words()) for start in _STARTS)
        known += _read(next(filter(None, readings), []))
    result = list[Stretch]()
    for stretch in known:
        result += _guessed(text, result[-1].end if result else 0, stretch.start)
        result.append(stretch)
    return result + list(_guessed(text, result[-1].end if result else 0, len(text)))


def _read(words: list[Word]) -> Iterator[Stretch]:
    words = [word for word in words if word.token.end > word.token.start]
    declared = _declared(words)
    for index, word in enumerate(words):
        role: Role
        if word.is_keyword:
            role = "keyword"
        elif word.terminal == "SLUG" or index in declared:
            role = "declared"
        elif word.terminal != "NAME":
            role = "text" if word.terminal == "TEXT" else "number" if word.terminal == "INT" else "sign"
        elif word.value in CONSTANTS and not _is_sign(words, index - 1, "."):
            role = "constant"
        else:
            role = "call" if _is_sign(words, index + 1, "(") else "name"
        yield Stretch(word.token.start, word.token.end, role)


def _declared(words: list[Word]) -> set[int]:
    """The names in the path of the clause, and those of its steps and conditions."""
    found = set()
    is_head = True  # all the words so far are keywords
    for index, word in enumerate(words):
        before = words[index - 1]
        names_member = index > 0 and before.is_keyword and before.value in ("step", "require", "ensure")
        opens_clause = is_head and index > 0 and before.value in keywords("item") - {"seats", "board", "payoff"}
        goes_on = index - 2 in found and _is_sign(words, index - 1, ".")
        if word.terminal == "NAME" and (names_member or opens_clause or goes_on):
            found.add(index)
        is_head = is_head and word.is_keyword
    return found


def _is_sign(words: list[Word], index: int, sign: str) -> bool:
    return 0 <= index < len(words) and words[index].token[:2] == ("SIGN", sign)


def _guessed(text: str, start: int, end: int) -> Iterator[Stretch]:
    for piece in _PIECE.finditer(text, start, end):
        role: Role = piece.lastgroup  # type: ignore[assignment]
        if role == "name" and text[piece.start() - 1 : piece.start()] != ".":
            if piece[0] in CONSTANTS:
                role = "constant"
            elif piece[0] in keywords():
                role = "keyword"
        yield Stretch(piece.start(), piece.end(), role)
