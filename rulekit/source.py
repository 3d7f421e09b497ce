"""Places in users' files, and diagnostics that point at them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from attrs import field, frozen
from rich.cells import cell_len

_WIDEST_EXCERPT = 160


@frozen(eq=False)
class Source:
    """One text that a user wrote. Two sources are equal only if they are the same object."""

    path: str  # as it is shown to the user
    text: str = field(repr=False)  # decoded, with every line ending as LF
    legacy_encoding: str | None = None  # the name of the encoding that it was read in, unless that was Unicode

    @property
    def warnings(self) -> tuple["Diagnostic", ...]:
        """Only Unicode can be told for sure from the bytes, so any other reading is shown for the author to check."""
        if self.legacy_encoding is None:
            return ()
        doubtful = re.search(r"[^\x00-\x7f]+", self.text)
        span = Span(self, *doubtful.span()) if doubtful else None
        message = f"`{self.path}` is not in Unicode, and was read as {self.legacy_encoding}."
        hint = "If its text looks wrong, save the file in UTF-8."
        return (Diagnostic(message, span, hint, severity="warning", is_pressing=True),)

    def whereabouts(self, start: int) -> str | None:
        """Where a character lies, in words, if a line and a column are not how the author sees the file."""
        return None


@frozen
class Span:
    """The characters `start:end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    def excerpt(self) -> str:
        """The author's line, with carets under the span."""
        rest = self.source.text[self.start :].partition("\n")[0]
        before = self.source.text[self.start - self.column + 1 : self.start].expandtabs(4)
        if len(before) > _WIDEST_EXCERPT:
            before = "…" + before[-_WIDEST_EXCERPT // 2 :]
        if len(rest) > _WIDEST_EXCERPT:
            rest = rest[:_WIDEST_EXCERPT] + "…"
        before, rest = printable(before), rest.replace("\t", " ")
        carets = "^" * max(1, cell_len(printable(rest[: self.end - self.start])))
        number = str(self.line)
        return f" {number} | {before}{printable(rest)}\n {' ' * len(number)} | {' ' * cell_len(before)}{carets}"


@frozen
class Diagnostic:
    """One fault: what is wrong, where, and a next step."""

    message: str
    span: Span | None = None
    hint: str | None = None
    related: tuple[tuple[str, Span], ...] = ()  # other places that matter, each with a label
    severity: Literal["error", "warning"] = "error"
    is_pressing: bool = False  # of a warning: results may be wrong, so every command shows it, and not just `check`
    discreet: str | None = None  # of a rule error: the message without the value at fault, which may be a secret

    def __str__(self) -> str:
        place = f"{printable(str(self.span))}: " if self.span else ""
        lines = [f"{place}{self.severity}: {printable(self.message)}"]
        if self.span and (whereabouts := self.span.source.whereabouts(self.span.start)):
            lines[0] += f" It is in {printable(whereabouts)}."
        if self.span:
            lines.append(self.span.excerpt())
        for label, span in self.related:
            lines += [printable(f"{span}: {label}"), span.excerpt()]
        if self.hint:
            lines += [f"  {printable(line)}" for line in self.hint.split("\n")]
        if self.severity == "error" and self.span and self.span.source.legacy_encoding:  # that may be the real cause
            lines.append(
                f"  The file was read as {self.span.source.legacy_encoding}. If that is wrong, save it in UTF-8."
            )
        return "\n".join(lines)


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a file cannot steer the terminal."""
    return "".join(ascii(c)[1:-1] if _steers(c) else c for c in text)


def _steers(character: str) -> bool:
    reorders = "\u202a" <= character <= "\u202e" or "\u2066" <= character <= "\u2069"
    return reorders or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def counted(count: int, thing: str) -> str:
    return f"1 {thing}" if count == 1 else f"{count:,} {thing}s"


def suggest(name: str, known: Iterable[str], listing: str | None = None) -> str | None:
    """A hint that offers the nearest known name or, failing that and given a `listing` phrase, names them all."""
    names = list(dict.fromkeys(known))
    folded = {candidate.casefold(): candidate for candidate in reversed(names)}
    if nearest := difflib.get_close_matches(name.casefold()[:100], folded, n=1):
        return f"Did you mean `{folded[nearest[0]]}`?"
    if listing and names:
        return f"{listing} {', '.join(names[:24])}{', …' if len(names) > 24 else '.'}"
    return None


def is_identifier(text: str) -> bool:
    """Whether this can be a name. Japanese parts words with `・`, which Python allows only from version 3.13."""
    return (text[:1] + re.sub("[・･]", "_", text[1:])).isidentifier()


def is_plain_number(text: str) -> bool:
    """False if NFKC would turn it into another number than people read: `10²` is not 102, nor `①②` 12."""
    odd = [c for c in text if c.isnumeric() and not c.isdecimal()]
    is_raised = any(unicodedata.decomposition(c).startswith(("<super>", "<sub>")) for c in odd)
    return not odd or (len(text.strip()) == 1 and not is_raised)


def normalised(text: str) -> str:
    """In NFKC, but for signs such as `²`, which must not pass for the digits of a number."""
    runs = groupby(text, lambda c: c.isnumeric() and not c.isdecimal())
    return "".join("".join(run) if is_odd else unicodedata.normalize("NFKC", "".join(run)) for is_odd, run in runs)
