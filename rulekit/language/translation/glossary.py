"""Finding a variant's translation files, and looking words up in them."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from pathlib import Path

from attrs import field, frozen

from rulekit import i18n
from rulekit.errors import LoadError, fault
from rulekit.files import bundled, may_be_read, read_source, shown_path
from rulekit.formats.po import line_of, read_catalogue
from rulekit.source import Source, normalised

NAME = "name"  # the context of an entry for a name. One for a sentence has none
_FILE = re.compile(r"(.+)\.([a-z]{2,3})\.po")
_NUMBERED = re.compile(r"(.*?)([#]?\d+)")
_OF = i18n.N_("{rank} of {suit}")


@frozen(eq=False)
class Translation:
    language: str
    sentences: Mapping[str, str]
    names: Mapping[str, tuple[str, ...]]  # the first word is shown, and any may be typed

    def called(self, name: str) -> str | None:
        if name in self.names:
            return self.names[name][0]
        if (numbered := _NUMBERED.fullmatch(name)) and (kind := self.called(numbered[1])):
            return kind + numbered[2]
        rank, _, suit = name.partition("_of_")
        if rank in self.names and suit in self.names:
            return self._card.format(rank=self.names[rank][0], suit=self.names[suit][0])
        return self.sentences.get(name)

    def title(self, name: str) -> str:
        """Of a game or a house rule. One that shares its name with a piece, as Battleship does, is translated apart."""
        return self.called(as_title(name)) or self.called(name) or name

    def meant(self, word: str) -> list[str]:
        """The names that a word may stand for: the inverse of `called`."""
        if found := [name for name, words in self.names.items() if _plain(word) in map(_plain, words)]:
            return found
        pattern = re.escape(_plain(self._card)).replace(r"\{", "(?P<").replace(r"\}", ">.+?)")
        if card := re.fullmatch(pattern, _plain(word)):
            return [f"{rank}_of_{suit}" for rank in self.meant(card["rank"]) for suit in self.meant(card["suit"])]
        numbered = _NUMBERED.fullmatch(word)
        return [kind + numbered[2] for kind in self.meant(numbered[1])] if numbered and numbered[1] else []

    @property
    def _card(self) -> str:
        return i18n.catalogue(self.language).gettext(_OF)


@frozen(eq=False, slots=False)
class Glossary:
    """The translations of one variant. Where two say different things, the later one counts."""

    paths: tuple[Path, ...] = ()
    spoken: Translation = field(factory=lambda: _merged(i18n.ENGLISH, []))  # all of those in the language in force

    @classmethod
    def of(cls, names: Iterable[str], folders: Iterable[Path]) -> "Glossary":
        """Those that are named after any of the variant's files, and lie in any of the folders."""
        wanted = set(map(_plain, names))
        found = (path for folder in dict.fromkeys(folders) for path in _in_folder(folder))
        paths = tuple(path for path in found if _plain(_parts(path)[0]) in wanted and may_be_read(path))
        language = i18n.language()
        return cls(paths, _merged(language, [read(path) for path in paths if _parts(path)[1] == language]))

    def meant(self, word: str) -> list[str]:
        """The names for which a word stands, in any language."""
        return list(dict.fromkeys(name for language in self._languages for name in language.meant(word)))

    def words_for(self, name: str) -> list[str]:
        return [word for language in self._languages if (word := language.called(name))]

    @cached_property
    def _languages(self) -> list[Translation]:
        found: dict[str, list[Translation]] = {}
        for path in self.paths:
            with suppress(LoadError):  # a broken file stops only those who ask for its language
                found.setdefault(_parts(path)[1], []).append(read(path))
        return [_merged(language, translations) for language, translations in found.items()]


def as_title(name: str) -> str:
    return name.replace("-", " ").title()


def bundled_name(word: str) -> str:
    """The bundled game, house rule or library for which a word such as 海戦ゲーム stands, or else the word itself."""
    if word.isascii():  # no bundled translation has such a word, so they need not be read
        return word
    files = {path.stem for path in bundled("variants").rglob("*.rk")}
    return next((name for each in _bundled() for name in each.meant(word) if name in files), word)


@cache
def _bundled() -> list[Translation]:
    return [read(path) for path in sorted(bundled("variants").rglob("*.po"))]


def read(path: Path) -> Translation:
    source = read_source(shown_path(path))
    return _parsed(source.path, source.text, source.legacy_encoding, path)


@lru_cache(maxsize=64)
def _parsed(shown: str, text: str, legacy_encoding: str | None, path: Path) -> Translation:
    source = Source(shown, text, legacy_encoding)
    sentences = {}
    names = {}
    for entry in read_catalogue(source):
        if not (entry.id and entry.string) or entry.fuzzy:
            continue
        place = line_of(source, entry.lineno or 1)
        if not (isinstance(entry.id, str) and isinstance(entry.string, str)) or entry.context not in (None, NAME):
            raise fault("This entry is neither a sentence nor a name.", place, f'A name has msgctxt "{NAME}" above it.')
        if entry.context:
            if words := tuple(filter(None, map(str.strip, re.split("[,，、]", entry.string)))):
                names[entry.id] = words
        elif strange := _blanks(entry.string) - _blanks(entry.id):
            hint = "What stands in braces is filled in from the game, so it stays as it is in the original."
            raise fault(f"The translation has `{min(strange)}`, and the original does not.", place, hint)
        else:
            sentences[entry.id] = entry.string
    return Translation(_parts(path)[1], sentences, names)


def _merged(language: str, translations: list[Translation]) -> Translation:
    sentences = {original: new for each in translations for original, new in each.sentences.items()}
    names: dict[str, tuple[str, ...]] = {}
    for each in translations:
        for name, words in each.names.items():
            names[name] = words + names.get(name, ())
    return Translation(language, sentences, names)


def _in_folder(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if _FILE.fullmatch(name.lower())]
    except OSError:
        return []


def _parts(path: Path) -> tuple[str, str]:
    """What a file translates, and into which language."""
    name, language, _ = path.name.lower().rsplit(".", 2)
    return name, language


def _blanks(sentence: str) -> set[str]:
    return set(re.findall(r"\{[^{}]*\}", sentence))


def _plain(word: str) -> str:
    """A name cannot hold a blank, so `porte avions` is typed as `porte_avions`."""
    return normalised(word).casefold().replace(" ", "_")
