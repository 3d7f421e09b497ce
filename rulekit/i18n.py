"""The language in which rulekit speaks, and the gettext catalogues of its own sentences.

A sentence is marked where it is used, as `_("Seat {seat} wins.").format(seat=2)`, and is translated in one of the
files `locale/LANGUAGE/*.po`. What a game's author wrote is translated beside the game: see `language/translation/`.
"""

import difflib
import gettext
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from rulekit.errors import fault

ENGLISH = "en"
LOCALE = Path(__file__).parent / "locale"
_MOST_NAMED = 24
_SETTING = "RULEKIT_LANG"  # in the environment, so that worker processes speak as their parent does
_TAG = re.compile(r"([A-Za-z]{2,3})(?:[-_.@].*)?")  # ja, ja-JP, ja_JP.UTF-8


def language() -> str:
    """The code of the language in force. It is English unless one has been chosen."""
    return code_of(os.environ.get(_SETTING) or ENGLISH)


def code_of(tag: str) -> str:
    if not (match := _TAG.fullmatch(tag)):
        raise fault(f"`{tag}` is not the code of a language.", hint="Write ja for Japanese, or en for English.")
    return match[1].lower()


@contextmanager
def speaking(tag: str) -> Iterator[None]:
    """Within this, the whole process speaks that language. A game keeps the sentences with which it was loaded."""
    former = os.environ.get(_SETTING)
    os.environ[_SETTING] = code_of(tag)
    try:
        yield
    finally:
        del os.environ[_SETTING]
        if former is not None:
            os.environ[_SETTING] = former


def usual_language() -> str:
    """For a command that was given no `--lang`: the one in the environment, or else that of the user's locale."""
    if os.environ.get(_SETTING):
        return language()
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    match = _TAG.fullmatch(next(filter(None, names), _windows_locale()).partition(":")[0])
    return match[1].lower() if match else ENGLISH


def _windows_locale() -> str:
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


@cache
def catalogue(code: str) -> gettext.NullTranslations:
    """rulekit's own sentences in a language. Where it has none, they stay in English."""
    merged = gettext.NullTranslations()
    for path in sorted(LOCALE.glob(f"{code}/*.po")):
        from babel.messages import mofile, pofile  # English needs no Babel, and starts sooner without it

        compiled = io.BytesIO()
        mofile.write_mo(compiled, pofile.read_po(io.BytesIO(path.read_bytes()), locale=code))
        compiled.seek(0)
        merged.add_fallback(gettext.GNUTranslations(compiled))
    return merged


def _(sentence: str) -> str:
    return catalogue(language()).gettext(sentence)


def ngettext(one: str, several: str, count: int) -> str:
    return catalogue(language()).ngettext(one, several, count)


def pgettext(context: str, sentence: str) -> str:
    """For a word that has several senses."""
    return catalogue(language()).pgettext(context, sentence)


def N_(sentence: str) -> str:
    """Marks a constant, which `_` translates when it is used."""
    return sentence


def listed(items: Sequence[str], *, either: bool = False) -> str:
    """As "a, b and c", or with `either` as "a, b or c"."""
    if len(items) < 2:
        return "".join(items)
    ending = _("{most} or {last}") if either else _("{most} and {last}")
    return ending.format(most=pgettext("between the items of a list", ", ").join(items[:-1]), last=items[-1])


def paragraph(sentences: Sequence[str]) -> str:
    """Sentences one after another. Japanese leaves no space after its full stop."""
    return re.sub(r"(?<=[。！？]) ", "", " ".join(filter(None, sentences)))


def suggested(word: str, known: Iterable[str], listing: str = "") -> str:
    """For a player: the nearest known word, or failing that the `listing`, with all of them as its `{names}`."""
    folded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word.casefold()[:100], folded, n=1):
        return _("Did you mean `{name}`?").format(name=folded[nearest[0]])
    names = list(folded.values())
    return listing.format(names=", ".join(names[:_MOST_NAMED] + ["…"] * (len(names) > _MOST_NAMED))) if names else ""
