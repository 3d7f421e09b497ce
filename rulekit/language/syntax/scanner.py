"""From text to tokens, with the layout made plain, one top-level clause at a time.

Full-width forms and other lookalikes are swapped one for one before scanning, so a token's offsets are also offsets
into the author's own text.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from rulekit import limits
from rulekit.errors import LoadError, fault
from rulekit.source import Source, Span, is_identifier, is_plain_number

LARGEST_NUMBER = 2**31 - 1
NEWLINE = "_NEWLINE"
INDENT = "_INDENT"
DEDENT = "_DEDENT"

_LOOKALIKES = {"−": "-", "–": "-", "‐": "-", "‑": "-", "、": ",", "“": '"', "”": '"', "„": '"'}
_LOOKALIKES |= dict.fromkeys("「｢", '"')
_LOOKALIKES |= dict.fromkeys("\ufeff\u200b\u2060\u200e\u200f", " ")
_TOKEN = re.compile(
    r"""[ \t\f]* (?: (?P<end>(?:\#[^\n]*)?(?:\n|\Z)) | (?P<quote>") | (?P<fraction>\d+\.\d+)
      | (?P<word>[0-9A-Z_a-z\x80-\U0010ffff]+) | (?P<sign>\.\.|[-+=!<>]=|.) )""",
    re.VERBOSE,
)
_TEXTS = (re.compile(r'"((?:[^"\\\n]|\\.)*)"'), re.compile(r'.((?:[^"“”＂\\\n]|\\.)*)["“”＂]'))
_NESTED_QUOTES = re.compile(r'“((?:[^"“”\\\n]|\\.|“[^"“”\\\n]*”)*)”')
_CORNER_QUOTES = re.compile(r"[「｢]((?:[^「｢」｣\\\n]|\\.|[「｢][^「｢」｣\\\n]*[」｣])*)[」｣]")
_CLOSERS = {"(": ")", "{": "}"}
# At the margin inside an open bracket, two words in a row can only be the next clause.
_NEXT_CLAUSE = re.compile(r"(?!(?:not|can|for|if|else|and|or|in)\b)[\w・]+ +(?!(?:not|for|if|else|and|or|in)\b)\w")
_MARGIN = re.compile(r"\n(?=([ \t]*)[^\s#|)}])(?![ \t]*(?:else|elif)\b)")


class Token(NamedTuple):
    kind: str  # NAME, INT, TEXT, SIGN, ODD (a word that starts with a digit), or a piece of layout
    value: str
    start: int
    end: int


class _Depth(NamedTuple):
    """How far a line is indented. A full-width space is one space but looks like two, and may be meant either way."""

    plain: int
    seen: int
    start: int  # of its first token


class Scanner:
    def __init__(self, source: Source) -> None:
        self.source = source
        swaps = {ord(c): plain for c in set(source.text) if not c.isascii() and (plain := _plain(c))}
        self.text = source.text.translate(swaps)
        self.at = 0
        self.margin: int | None = None  # a whole file may be indented, as when it is pasted from a page
        self.comments: list[Span] = []  # all so far
        self.tokens: list[Token] = []  # of the latest clause, as far as it could be read

    def clauses(self) -> Iterator[list[Token] | LoadError]:
        """The tokens of each top-level clause, or what is wrong with it."""
        while depth := self._next_line():
            self.margin = depth.plain if self.margin is None else min(self.margin, depth.plain)
            try:
                yield self._clause(depth)
            except LoadError as error:
                yield error

    def _next_line(self) -> _Depth | None:
        """Go to the start of the next line that is not blank, and give its depth."""
        while self.at < len(self.text):
            found = self._match()
            if found.lastgroup != "end":
                start = found.start(found.lastgroup or 0)
                plain = len(self.text[self.at : start].expandtabs(4))
                return _Depth(plain, plain + self.source.text.count("\u3000", self.at, start), start)
            self._end_line(found)
        return None

    def _end_line(self, found: re.Match[str]) -> None:
        if comment := found["end"].rstrip():
            self.comments.append(Span(self.source, found.start("end"), found.start("end") + len(comment)))
        self.at = found.end()

    def _match(self) -> re.Match[str]:
        found = _TOKEN.match(self.text, self.at)
        assert found, "every character is some token"
        return found

    def _clause(self, margin: _Depth) -> list[Token]:
        tokens = self.tokens = []
        blocks = [margin]
        brackets = list[Token]()
        while True:
            self._line(tokens, brackets)
            depth = self._next_line()
            last = tokens[-1]
            at_margin = depth is None or depth.plain <= margin.plain
            if brackets:
                if depth is None or (at_margin and _NEXT_CLAUSE.match(self.text, depth.start)):
                    closer = _CLOSERS[brackets[-1].value]
                    raise fault("This bracket is never closed.", self._span(brackets[-1]), f"Add the `{closer}`.")
                continue
            opens = last[:2] == ("SIGN", ":")
            level = 0 if depth is None or at_margin else self._level(depth, blocks, opens)
            if level == len(blocks) and not opens:
                continue
            tokens.append(Token(NEWLINE, "", last.end, last.end))
            if depth and level == len(blocks):
                blocks.append(depth)
                tokens.append(Token(INDENT, "", last.end, last.end))
                if level > limits.NESTING:
                    raise self._give_up(too_deep(self._span(last)))
            tokens += [Token(DEDENT, "", last.end, last.end)] * (len(blocks) - 1 - level)
            del blocks[level + 1 :]
            if level == 0:
                return tokens

    def _level(self, depth: _Depth, blocks: list[_Depth], opens: bool) -> int:
        """The index of the open block that a line is in line with, or the next index if it is deeper than all."""
        levels = [n for n, block in enumerate(blocks) if block.plain == depth.plain or block.seen == depth.seen]
        if (opens or not levels) and (depth.plain > blocks[-1].plain or depth.seen > blocks[-1].seen):
            return len(blocks)
        if len(levels) == 1:
            return levels[0]
        place = Span(self.source, depth.start, depth.start + 1)
        if levels:
            message = (
                "Full-width and ordinary spaces are mixed here, so this line could belong to either of two blocks."
            )
            raise self._give_up(fault(message, place, "Indent with one kind of space."))
        hint = "Line it up with the block that it belongs to. A tab counts as 4 spaces."
        raise self._give_up(fault("This line is not in line with any above it.", place, hint))

    def _line(self, tokens: list[Token], brackets: list[Token]) -> None:
        while (found := self._match()).lastgroup != "end":
            try:
                token = self._token(found)
                if token.kind == "SIGN":
                    self._balance(token, brackets)
            except LoadError as error:
                self.at = found.end()
                raise self._give_up(error) from None
            tokens.append(token)
            self.at = token.end
        self._end_line(found)

    def _give_up(self, error: LoadError) -> LoadError:
        """Skip the rest of a clause that cannot be read."""
        lines = _MARGIN.finditer(self.text, self.at)
        self.at = next(
            (line.end() for line in lines if len(line[1].expandtabs(4)) <= (self.margin or 0)), len(self.text)
        )
        return error

    def _token(self, found: re.Match[str]) -> Token:
        group = found.lastgroup or ""
        value = found[group]
        (start, end) = found.span(group)
        if group == "sign":
            return Token("SIGN", value, start, end)
        if group == "quote":
            return self._text(start)
        span = Span(self.source, start, end)
        if group == "fraction":
            raise fault(
                "Numbers are whole.", span, "Count in smaller units, such as hundredths. A range has two dots: 1..6"
            )
        if not value.isascii():
            value = unicodedata.normalize("NFKC", value)
            if not is_identifier(f"_{value}"):
                odd = next((n for n, c in enumerate(span.text) if not is_identifier(f"_{c}")), 0)
                character = span.text[odd]
                name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
                place = Span(self.source, start + odd, start + odd + 1)
                hint = 'A text goes in double quotes: "…"' if unicodedata.category(character)[0] == "P" else None
                raise fault(f"`{character}` ({name}) has no meaning here.", place, hint)
        if not value.isdecimal():
            return Token("NAME" if is_identifier(value) else "ODD", value, start, end)
        if not is_plain_number(span.text):
            raise fault(
                f"`{span.text[:40]}` is no plain number.", span, "There are no powers. Write it in ordinary digits."
            )
        if len(value) > 100 or int(value) > LARGEST_NUMBER:
            raise fault(f"This number is too large: the limit is {LARGEST_NUMBER:,}.", span)
        return Token("INT", value, start, end)

    def _text(self, start: int) -> Token:
        in_corners = self.source.text[start] in "「｢"
        for pattern in [_CORNER_QUOTES] if in_corners else [_NESTED_QUOTES, *_TEXTS]:
            if found := pattern.match(self.source.text, start):
                break
        else:
            closer = "」" if in_corners else '"'
            hint = f"A text stays on one line, and ends with `{closer}`."
            raise fault("This text has no closing quote.", Span(self.source, start, start + 1), hint)
        for escape in re.finditer(r"\\(.)", found[1]):
            if escape[1] not in ('"\\「」｢｣' if in_corners else '"\\“”'):
                place = Span(self.source, found.start(1) + escape.start(), found.start(1) + escape.end())
                hint = 'Write \\\\ for a backslash and \\" for a quote. In a path, write / between folders.'
                raise fault(f"`{escape[0]}` means nothing in a text.", place, hint)
        return Token("TEXT", re.sub(r"\\(.)", r"\1", found[1]), start, found.end())

    def _balance(self, token: Token, brackets: list[Token]) -> None:
        if token.value in _CLOSERS:
            brackets.append(token)
            if len(brackets) > limits.NESTING:
                raise too_deep(self._span(token))
        elif token.value in _CLOSERS.values():
            if not brackets:
                raise fault("This bracket closes nothing.", self._span(token), "Delete it, or open one before it.")
            opener = brackets.pop()
            if token.value != (closer := _CLOSERS[opener.value]):
                related = ("The bracket opens here.", self._span(opener))
                raise fault(f"Expected `{closer}`, but found `{token.value}`.", self._span(token), None, related)

    def _span(self, token: Token) -> Span:
        return Span(self.source, token.start, token.end)


def slug(tokens: list[Token], index: int) -> tuple[Token, int]:
    """The hyphenated name that starts at a word, and the index after it."""
    parts = [tokens[index]]
    while index + 2 < len(tokens):
        hyphen, word = tokens[index + 1 : index + 3]
        if hyphen[:2] != ("SIGN", "-") or not is_word(word) or parts[-1].end + 1 != word.start:
            break
        parts.append(word)
        index += 2
    return Token("SLUG", "-".join(part.value for part in parts), parts[0].start, parts[-1].end), index + 1


def is_word(token: Token) -> bool:
    return token.kind in ("NAME", "INT", "ODD")


def too_deep(span: Span) -> LoadError:
    hint = "Give some of its parts names of their own, with `def` or `step`. Each operator in a chain is a level."
    return fault(f"This is nested too deeply: the limit is {limits.NESTING} levels.", span, hint)


def _plain(character: str) -> str | None:
    normal = _LOOKALIKES.get(character) or unicodedata.normalize("NFKC", character)
    return normal if len(normal) == 1 and normal.isascii() else None
