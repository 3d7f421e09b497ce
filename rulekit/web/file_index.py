"""The files that the workbench offers: the bundled ones, and those under the folder where it was started."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from attrs import evolve

from rulekit import formats
from rulekit.errors import LoadError
from rulekit.files import read_source
from rulekit.language import Listing, bundled_files, load_rules, parse_variant, read_file
from rulekit.language.merge.catalogue import fold, listing

_DEEPEST = 4
_MOST_FOLDERS = 500  # it may be started in a home folder, and it looks again several times a second
_MOST_MISTAKES = 20
_SKIPPED = ("node_modules", "site-packages", "__pycache__")
_OF_RESULTS = frozenset(("results.toml", "experiment.toml"))
_MOVES = re.compile(r"^\s*moves\s*=", re.MULTILINE)  # tells a record from other TOML files
_SEAT = re.compile(r"^\s*seat\s*=", re.MULTILINE)

Stamps = dict[str, tuple[int, int]]


class FileIndex:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._stamps: Stamps = {}
        self.records: list[str] = []  # newest first
        self.paper_records: list[str] = []
        self._saved: dict[str, str] = {}  # the sort of record that each file is
        self.own: dict[str, Listing] = {}  # by path, as a variant names it
        self.mistakes: dict[str, str] = {}  # by path, why a rule file is offered nowhere
        self._headless: set[str] = set()

    def rescan(self) -> bool:
        """Whether any file has come, gone or changed."""
        before = self._stamps
        self._stamps = stamps(self._walk())
        if before == self._stamps:
            return False
        changed = {path for path, stamp in self._stamps.items() if before.get(path) != stamp}
        self._saved = {path: _sort_of(path) if path in changed else self._saved[path] for path in self._stamps}
        newest = sorted(self._stamps, key=self._stamps.__getitem__, reverse=True)
        self.records = [path for path in newest if self._saved[path] == "game"]
        self.paper_records = [path for path in newest if self._saved[path] == "paper"]
        bundled = {entry.path.resolve() for entry in bundled_files()}
        for path in self._stamps:
            is_new = path in changed and path.lower().endswith(".rk")
            if not is_new or Path(path).resolve() in bundled:
                continue
            if entry := listing(Path(path)):
                self.own[path] = entry
                self._headless.discard(path)
            else:  # a file whose header is broken for the moment keeps its place
                self._headless.add(path)
        self.own = {path: self.own[path] for path in sorted(self.own) if path in self._stamps}
        self._headless &= self._stamps.keys()
        self.mistakes = self._mistakes()
        return True

    def _mistakes(self) -> dict[str, str]:
        known = {fold(entry.name) for _word, entry in self._listed()}
        rules = {path: entry for path, entry in self.own.items() if entry.kind == "rule"}
        strays = {path for path, entry in rules.items() if fold(entry.amends or "") not in known}
        return {path: why for path in sorted(strays | self._headless)[:_MOST_MISTAKES] if (why := _mistake_in(path))}

    def entries(self, kind: str) -> dict[str, Listing]:
        """The headers of one kind of file, by the word that names each in a variant."""
        return {word: entry for word, entry in self._listed() if entry.kind == kind}

    def rules_for(self, games: Collection[str]) -> dict[str, Listing]:
        """As `entries`. Two games may each have a rule of one name, so the games must be known first."""
        names = set(map(fold, games))
        return {word: it for word, it in self._listed() if it.kind == "rule" and fold(it.amends or "?") in names}

    def _listed(self) -> list[tuple[str, Listing]]:
        return [*self.own.items(), *((entry.name, entry) for entry in bundled_files())]

    def word_for(self, given: str) -> str:
        """One spelling for each file, so that a path from the command line matches its place in the index."""
        return next((path for path in self._stamps if os.path.abspath(path) == os.path.abspath(given)), given)

    @property
    def foreign_maps(self) -> list[str]:
        return sorted(path for path in self._stamps if Path(path).suffix.lower() in formats.IMPORTERS)

    def fresh_record(self, name: str) -> str:
        paths = (self._spelled(self.folder / f"{name}-{n}.toml") for n in count(1))
        return next(path for path in paths if not os.path.lexists(path))

    def _walk(self) -> Iterator[str]:
        suffixes = (".rk", ".toml", *formats.IMPORTERS)
        for top, folders, names in islice(os.walk(self.folder), _MOST_FOLDERS):
            is_deep = len(Path(top).relative_to(self.folder).parts) >= _DEEPEST
            folders[:] = sorted(name for name in folders if not (is_deep or name[0] == "." or name in _SKIPPED))
            if Path(top) != self.folder and _OF_RESULTS.issubset(names):
                # Its copies of the rules would pass for the files that are still being edited.
                folders[:] = [name for name in folders if name != "rules"]
            for path in (Path(top, name) for name in names if name[0] != "." and name.lower().endswith(suffixes)):
                if not path.is_symlink() or Path(os.path.realpath(path)).is_relative_to(self.folder):
                    yield self._spelled(path)

    def _spelled(self, path: Path) -> str:
        here = Path.cwd()
        return f"./{path.relative_to(here).as_posix()}" if path.is_relative_to(here) else str(path)


def _mistake_in(path: str) -> str:
    place = None
    try:
        header = read_file(path).header
        place = (header.amends or header).span
        load_rules(parse_variant(path))
    except LoadError as error:
        first = error.diagnostics[0]
        return str(evolve(first, span=first.span or place))
    return ""


def _sort_of(path: str) -> str:
    """Empty if the file is no record."""
    try:
        text = read_source(path).text if path.lower().endswith(".toml") else ""
    except LoadError:
        return ""
    if not _MOVES.search(text):
        return ""
    return "paper" if _SEAT.search(text) else "game"


def stamps(paths: Iterable[str]) -> Stamps:
    found = {}
    for path in paths:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            continue
        found[path] = (status.st_mtime_ns, status.st_size)
    return found
