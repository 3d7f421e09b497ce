"""Places in a text and changes to it. An offset counts characters, in a text whose lines end with LF."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

from attrs import frozen
from rich.cells import cell_len

from rulekit.source import Span

_WORD = re.compile(r"[^\s.．()（）@＠]+")
_LINE = re.compile(r"^([^\S\n]*)([^\s#＃].*)", re.MULTILINE)  # that holds more than a comment


@frozen
class Place:
    path: Path
    span: Span


@frozen(order=True)
class Edit:
    start: int
    end: int
    text: str


def applied(text: str, edits: Iterable[Edit]) -> str:
    for edit in sorted(edits, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def edits_between(old: str, new: str) -> list[Edit]:
    """Whole lines, and only those that differ, so that the cursor and the marks on the others stay where they are."""
    before, after = (re.findall(r".*\n|.+", text) for text in (old, new))
    starts = [0, *accumulate(map(len, before))]
    changes = SequenceMatcher(None, before, after).get_opcodes()
    return [Edit(starts[i], starts[j], "".join(after[k:m])) for verb, i, j, k, m in changes if verb != "equal"]


def with_lf(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def words_in(span: Span) -> list[Span]:
    """The parts of a path, or of the head of a clause."""
    return [Span(span.source, *word.span()) for word in _WORD.finditer(span.source.text, span.start, span.end)]


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    return len(text) if (end := text.find("\n", offset)) < 0 else end


def block_end(span: Span, *, siblings: bool = False) -> int:
    """The end of the lines that are indented under a span's first. With `siblings`, of those in line with it too."""
    lines = _LINE.finditer(span.source.text, line_start(span.source.text, span.start))
    first = next(lines, None)
    if first is None:
        return span.end
    least = _width(first[1]) + (0 if siblings else 1)
    end = first.end()
    for line in lines:
        if _width(line[1]) < least and line[2][0] not in ")}":
            break
        end = line.end()
    return max(end, span.end)


def _width(indentation: str) -> int:
    return cell_len(indentation.expandtabs(4))


class Lines:
    """Offsets as lines and columns from 0. Editors count a column in the units of an encoding: 🎲 is two in UTF-16."""

    def __init__(self, text: str, encoding: str = "utf-16") -> None:
        self.text = text
        self._starts = [0, *(newline.end() for newline in re.finditer("\n", text))]
        self._codec, self._unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}.get(encoding, ("utf-32-le", 4))

    def units(self, start: int, end: int) -> int:
        return len(self.text[start:end].encode(self._codec, "surrogatepass")) // self._unit

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, self.units(self._starts[line], offset)

    def offset(self, line: int, column: int) -> int:
        """A position past the end of its line, or of the text, means that end."""
        if line >= len(self._starts):
            return len(self.text)
        start = self._starts[line]
        ends = range(start, line_end(self.text, start) + 1)
        return ends[bisect_right(ends, column, key=lambda end: self.units(start, end)) - 1]
