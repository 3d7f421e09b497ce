"""The files round the one in hand: the game with which to check it, and the house rules that may name its things."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from rulekit.errors import LoadError
from rulekit.files import is_bundled, read_source, shown_path
from rulekit.language import Listing, Variant, bundled_files, load_rules, parse_variant
from rulekit.language import syntax as s
from rulekit.language.merge.catalogue import find_in, fold, in_folder
from rulekit.language.syntax.parser import parse_draft
from rulekit.language.syntax.written import File


def variant_of(file: File) -> Variant | None:
    """The least variant that holds a file. A library or a map has none until some game is found that takes it."""
    path = str(file.location)
    if file.header.kind == "game":
        return Variant(path)
    if file.header.amends:
        beside = find_in(file.location.parent, file.header.amends.text, file.header.amends.span)
        return Variant(str(beside or file.header.amends.text), (path,))
    return next(_users_of(file) if file.header.kind == "library" else _players_of(file), None)


def _users_of(library: File) -> Iterator[Variant]:
    entries = [*in_folder(library.location.parent), *(bundled_files() if is_bundled(library.location) else ())]
    entries = [entry for entry in entries if entry.kind in ("game", "rule")]
    for file in drafts(_holding(entries, re.escape(library.header.name))):
        if any(fold(name.text) == fold(library.header.name) for name in file.uses):
            yield parse_variant(file.location, [library.location])


def _players_of(chart: File) -> Iterator[Variant]:
    """A map does not name its game, so that is one whose own map declares some of the same things."""
    nearby = [entry for folder in chart.location.parents[:2] for entry in in_folder(folder)]
    for entry in [*_with_a_map(nearby), *_bundled_with_a_map()]:
        with suppress(LoadError):
            for param, usual in load_rules(Variant(str(entry.path))).maps.items():
                if usual.location == chart.location or _declared(usual) & _declared(chart):
                    yield Variant(str(entry.path), params={param: str(chart.location)})


def _declared(file: File) -> set[str]:
    return {item.path for item in file.items if isinstance(item, s.Clause)} - {"board"}


def _with_a_map(entries: Iterable[Listing]) -> list[Listing]:
    return list(_holding((entry for entry in entries if entry.kind == "game"), r"[:：]\s*file\b"))


@cache
def _bundled_with_a_map() -> list[Listing]:
    return _with_a_map(bundled_files())


def _holding(entries: Iterable[Listing], pattern: str) -> Iterator[Listing]:
    """A look at the text spares the parsing of most files."""
    for entry in entries:
        with suppress(LoadError):
            if re.search(pattern, read_source(entry.path).text, re.IGNORECASE):
                yield entry


def relatives(files: Iterable[File], folders: Iterable[Path] = ()) -> list[Listing]:
    """The house rules for these files' games that are not among them, and lie beside one or in the `folders`."""
    files = list(files)
    games = {fold(file.header.name) for file in files if file.header.kind == "game"}
    taken = {file.location for file in files}
    places = dict.fromkeys([*(file.location.parent for file in files), *folders])
    entries = (entry for folder in places for entry in in_folder(folder))
    return [entry for entry in entries if fold(entry.amends or "") in games and entry.path not in taken]


def drafts(entries: Iterable[Listing]) -> Iterator[File]:
    for entry in entries:
        with suppress(LoadError):
            yield parse_draft(read_source(shown_path(entry.path)), entry.path).file
