"""Writing a text back in the form in which its file was saved."""

import codecs
import re
from contextlib import suppress

from rulekit.source import Source

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_UNMARKED = ("utf-8", "utf-16-le", "utf-16-be", "cp932", "cp1252")


def encoded_like(text: str, former: bytes, source: Source) -> bytes:
    """In the encoding of the bytes that gave `source`, if it can hold the text, and with their commoner line ending."""
    mark = next((mark for mark in _MARKS if former.startswith(mark)), b"")
    for codec in [_MARKS[mark]] if mark else _UNMARKED:
        with suppress(UnicodeError):
            written = former[len(mark) :].decode(codec)
            if re.sub(r"\r*\n|\r", "\n", written).removesuffix("\x1a") == source.text:
                if 2 * written.count("\r\n") > written.count("\n"):
                    text = text.replace("\n", "\r\n")
                return mark + text.encode(codec)
    return text.encode()
