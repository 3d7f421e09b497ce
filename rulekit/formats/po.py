"""Reading a gettext catalogue that an author wrote, by hand or in an editor such as Poedit."""

import io
import re
from typing import TYPE_CHECKING

from rulekit.errors import fault
from rulekit.source import Source, Span

if TYPE_CHECKING:
    from babel.messages import Catalog

_LINE = re.compile(r'\s*(?:(#.*)|(?:(msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)\s+)?("(?:[^"\\]|\\.)*"))?\s*')
_SHAPE = 'An entry is two lines, in straight quotes: msgid "The original." and then msgstr "Its translation."'


def read_catalogue(source: Source) -> "Catalog":
    from babel.messages.pofile import PoFileError, read_po  # most variants need no translation

    # Babel takes any first and last character for the quotes, so a line with one missing would silently lose a letter.
    lines = []
    for number, line in enumerate(source.text.split("\n"), 1):
        if not (parts := _LINE.fullmatch(line)):
            raise fault("This line is not part of a translation.", line_of(source, number), _SHAPE)
        lines.append(" ".join(filter(None, parts.groups())))  # Babel knows no wide or no-break space
    try:
        return read_po(io.StringIO("\n".join(lines)), abort_invalid=True)
    except PoFileError as error:
        raise fault("This line is out of place.", line_of(source, error.lineno + 1), _SHAPE) from None
    except (ValueError, LookupError) as error:
        raise fault(f"The header of this translation cannot be read: {error}.", line_of(source, 1)) from None


def line_of(source: Source, number: int) -> Span:
    lines = source.text.split("\n")[: max(1, number)]
    end = len("\n".join(lines))
    return Span(source, end - len(lines[-1]), end)
