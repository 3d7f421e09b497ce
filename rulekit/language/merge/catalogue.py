"""Finding rule files by the names in their headers, without parsing the rest of them."""

import os
import unicodedata
from functools import cache
from pathlib import Path
from typing import cast, get_args

from attrs import frozen

from rulekit.errors import LoadError, fault
from rulekit.files import bundled, read_source
from rulekit.language.syntax.scanner import Scanner, is_word, slug
from rulekit.language.syntax.written import FileKind
from rulekit.language.translation.glossary import bundled_name
from rulekit.source import Span


@frozen
class Listing:
    """What a file's header says."""

    kind: FileKind
    name: str
    amends: str | None
    sentence: str
    path: Path


def fold(name: str) -> str:
    """Files' names are compared without regard to letter case or width."""
    return unicodedata.normalize("NFKC", name).casefold()


def listing(path: Path) -> Listing | None:
    """`None` if the file has no header that can be read. Parsing it will say why."""
    try:
        tokens = next(Scanner(read_source(path)).clauses(), None)
    except LoadError:
        return None
    if not isinstance(tokens, list) or tokens[0].value.lower() not in get_args(FileKind) or not is_word(tokens[1]):
        return None
    kind = cast(FileKind, tokens[0].value.lower())
    name, after = slug(tokens, 1)
    amends = slug(tokens, after + 1)[0].value if tokens[after].value.lower() == "amends" else None
    if amends and not os.path.isfile(path.with_name(f"{amends}.rk")):
        amends = bundled_name(amends)
    return Listing(kind, name.value, amends, next((token.value for token in tokens if token.kind == "TEXT"), ""), path)


@cache
def bundled_files() -> tuple[Listing, ...]:
    """Every bundled game, house rule, library and map, by name."""
    found = filter(None, map(listing, bundled("variants").rglob("*.rk")))
    return tuple(sorted(found, key=lambda entry: (entry.name, entry.path)))


def in_folder(folder: Path) -> list[Listing]:
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".rk")
    except OSError:
        return []
    return list(filter(None, map(listing, paths)))


def find_in(folder: Path, name: str, span: Span | None = None, *, maps: bool = False) -> Path | None:
    """The file of that name in a folder. Of several, it is the one called NAME.rk."""

    def fits(entry: Listing | None) -> bool:
        return entry is not None and fold(entry.name) == fold(name) and (entry.kind == "map") == maps

    called = folder / f"{name}.rk"
    if fits(own := listing(called)):
        return called
    found = [entry.path for entry in in_folder(folder) if fits(entry)]
    if len(found) > 1:
        message = f"Both `{found[0]}` and `{found[1]}` go by the name `{name}`."
        raise fault(message, span, f"Change the name in one of their headers, or call the right one {name}.rk.")
    broken = own is None and os.path.isfile(called)
    if found:
        return found[0]
    if broken:
        return called
    return None
