"""Reading a gettext catalogue that an author wrote, by hand or in an editor such as Poedit."""

import io
import re
from itertools import pairwise
from typing import TYPE_CHECKING

from attrs import define

from rulekit.errors import fault
from rulekit.source import Source, Span

if TYPE_CHECKING:
    from babel.messages import Catalog

_LINE = re.compile(r'(#~|)\s*(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)\s+)?"((?:[^"\\]|\\.)*)"')
_REMARK = re.compile(r"|#[^~].*|#|#~|#~\|.*")
_MAY_FOLLOW = {"msgctxt": ("msgid",), "msgid": ("msgstr",), "msgstr": ("msgctxt", "msgid")}
_SHAPE = 'An entry is two lines, in straight quotes: msgid "The original." and then msgstr "Its translation."'


@define
class _Part:
    """A keyword, and its text over however many lines."""

    line: int
    mark: str  # `#~` in an entry that is set aside
    keyword: str
    text: str


def read_catalogue(source: Source) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po  # most variants need no translation

    # Babel takes any first and last character for the quotes, so a line with one missing would silently lose a letter.
    lines = []
    parts: list[_Part] = []
    for number, line in enumerate(map(str.strip, source.text.split("\n")), 1):
        if _REMARK.fullmatch(line):
            lines.append("" if line.startswith("#~") else line)  # Babel refuses msgmerge's `#~|`
            continue
        if not (found := _LINE.fullmatch(line)):
            raise fault("This line is not part of a translation.", line_of(source, number), _SHAPE)
        mark, keyword, text = found.groups("")
        lines.append(f'{mark} {keyword} "{text}"')  # Babel knows no wide or no-break space
        if parts and not keyword and mark == parts[-1].mark:
            parts[-1].text += text
        else:
            parts.append(_Part(number, mark, keyword, text))
    _check_order(source, parts)
    _check_repeats(source, parts)
    try:
        return read_po(io.StringIO("\n".join(lines)), abort_invalid=True)
    except PoFileError as error:
        raise fault("This line is out of place.", line_of(source, error.lineno + 1), _SHAPE) from None
    except (ValueError, LookupError) as error:
        raise fault(f"The header of this translation cannot be read: {error}.", line_of(source, 1)) from None


def _check_order(source: Source, parts: list[_Part]) -> None:
    """Babel would give a line that has lost its partner to the next entry."""
    before = _Part(0, "", "msgstr", "")
    for part in parts:
        if part.keyword == "msgid_plural":
            raise fault("A game's sentences have no plural forms.", line_of(source, part.line), _SHAPE)
        if part.keyword not in _MAY_FOLLOW[before.keyword] or (before.keyword != "msgstr" and part.mark != before.mark):
            raise fault("This line is out of place.", line_of(source, part.line), _SHAPE)
        before = part
    if before.keyword != "msgstr":
        raise fault("This entry is not finished.", line_of(source, before.line), _SHAPE)


def _check_repeats(source: Source, parts: list[_Part]) -> None:
    """Babel would keep the first entry, even an empty one, and drop the other."""
    firsts: dict[tuple[str | None, str], int] = {}
    for before, part in pairwise([None, *parts]):
        if part and part.keyword == "msgid" and not part.mark:
            context = before.text if before and before.keyword == "msgctxt" else None
            if (first := firsts.setdefault((context, part.text), part.line)) != part.line:
                other = "It is here too.", line_of(source, first)
                raise fault("This has an entry already.", line_of(source, part.line), "Delete one of the two.", other)


def line_of(source: Source, number: int) -> Span:
    lines = source.text.split("\n")[: max(1, number)]
    end = len("\n".join(lines))
    return Span(source, end - len(lines[-1]), end)
