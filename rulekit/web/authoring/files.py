"""Starting, opening and saving files."""

import codecs
import os
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path

from attrs import evolve

from rulekit import limits
from rulekit.editor.neighbours import drafts
from rulekit.editor.saving import encoded_like
from rulekit.editor.text import block_end
from rulekit.errors import LoadError, RulekitError
from rulekit.files import decode, is_bundled, read_bytes, read_source, write_atomically
from rulekit.i18n import _
from rulekit.language import Rules, Variant, bundled_files, load_rules
from rulekit.language.merge.catalogue import fold, in_folder
from rulekit.language.syntax.phrases import quoted
from rulekit.language.syntax.recovery import MISSING
from rulekit.language.syntax.written import LANGUAGE
from rulekit.web.authoring.drafts import Drafts, is_sheet, sheets_of
from rulekit.web.protocol import Json
from rulekit.web.workbench import Workbench


class FileCommands:
    """A version is a hash of a file's bytes, or empty while there is no such file."""

    def __init__(self, drafts: Drafts, workbench: Workbench) -> None:
        self._drafts = drafts
        self._bench = workbench

    def shelf(self) -> Json:
        """What there is to write for, and to open."""
        with self._bench.working():
            self._bench.notice_files()
            index = self._bench.files
            games = [{"value": word, "name": entry.name} for word, entry in index.entries("game").items()]
            paths = [Path(os.path.abspath(word)) for word in index.own]
            entries = [evolve(entry, path=entry.path.absolute()) for entry in index.own.values()]
            game = self._bench.variant.game
        paths += [sheet for file in drafts(entries) for sheet in sheets_of(file) if os.path.isfile(sheet)]
        sentences = {entry.path: entry.sentence for entry in entries}
        folder = self._drafts.folder
        paths += folder.glob("[!.]*.rk")  # one whose header is broken must be opened to be mended
        return {
            "folder": str(folder),
            "game": game,
            "games": games,
            "files": [
                {"path": self._drafts.spelled(path), "sentence": sentences.get(path, "")}
                for path in sorted(set(paths))
                if path.is_relative_to(folder)
            ],
        }

    def new_rule(self, game: str, taken: list[str]) -> Json:
        """`taken` are the paths of the page's own unsaved files."""
        rules = self._rules(game)
        sentence = quoted(_("My house rule."))
        return self._new(
            rules, "my-rule", taken, f"rule {{}} amends {rules.game.name} {sentence} language {LANGUAGE}\n"
        )

    def new_map(self, game: str, taken: list[str]) -> Json:
        rules = self._rules(game)
        if not rules.maps:
            raise RulekitError(_("This game has no map."))
        original = next(iter(rules.maps.values()))
        sentence = quoted(_("My map."))
        body = original.source.text[block_end(original.header.span) :]
        return self._new(rules, "my-map", taken, f"map {{}} {sentence} language {LANGUAGE}{body}")

    def _rules(self, game: str) -> Rules:
        with self._bench.working():
            if game not in self._bench.files.entries("game"):
                raise RulekitError(_("That game is no longer there."))
        return load_rules(Variant(game))

    def _new(self, rules: Rules, stem: str, taken: list[str], template: str) -> Json:
        """Beside a game of the user's own, since that is where `amends` looks."""
        game = next(file.location for file in rules.written if file.header.name == rules.game.name)
        folder = self._drafts.folder if is_bundled(game) else game.parent
        name = fresh_name(stem, folder, {Path(path).stem for path in taken})
        return {
            "path": self._drafts.spelled(folder / f"{name}.rk"),
            "text": template.replace("{}", name, 1),
            "version": "",
        }

    def open(self, path: str) -> Json:
        location = self._drafts.location(path)
        version = _version(location)  # first, so that an edit in between is taken for one that came later
        return {"path": path, "text": read_source(location).text, "version": version}

    def version(self, path: str) -> Json:
        return {"version": _version(self._drafts.location(path))}

    def save(self, path: str, text: str, version: str, is_new: bool) -> Json:
        """Only over the version that the page last saw. A new file takes the name in its header."""
        location = self._drafts.location(path)
        if is_new and not is_sheet(location):
            with self._drafts.analysing(path, text) as analysis:
                name = analysis.file.header.name
            if name != MISSING:
                location = self._drafts.location(str(location.with_name(f"{name}.rk")))
        path = self._drafts.spelled(location)
        text = text.encode(errors="replace").decode()
        if len(text.encode()) > limits.FILE_BYTES:
            raise RulekitError(_("This text is too long for a file."))
        present = _version(location)
        if present and present != version:
            return {"conflict": self.open(path)}
        data = text.encode()
        with suppress(LoadError):
            former = read_bytes(location)
            data = encoded_like(text, former, decode(former, path))
            # Excel reads UTF-8 only after a byte order mark.
            if is_sheet(location) and _is_unmarked_utf_8(data) and not _is_unmarked_utf_8(former):
                data = codecs.BOM_UTF8 + data
        write_atomically(location, data)
        return {"path": path, "version": sha256(data).hexdigest()}

    def play(self, path: str) -> None:
        """Put a saved file's rules on the workbench's table."""
        with self._drafts.analysing(path, read_source(self._drafts.location(path)).text) as analysis:
            variant = analysis.variant
        if variant is None:
            raise RulekitError(_("No game takes this file yet."))
        with self._bench.working():
            self._bench.notice_files()
            word = self._bench.files.word_for
            params = {name: word(str(value)) for name, value in variant.params.items()}
            self._bench.open(Variant(word(variant.game), map(word, variant.rules), params))


def fresh_name(stem: str, folder: Path, taken: Collection[str] = ()) -> str:
    """One that no file in the folder has, on disk or in its header, and no bundled file either."""
    stem = stem.replace("_", "-").strip("-")
    names = {fold(entry.name) for entry in (*in_folder(folder), *bundled_files())} | set(map(fold, taken))
    candidates = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return next(name for name in candidates if fold(name) not in names and not os.path.lexists(folder / f"{name}.rk"))


def _is_unmarked_utf_8(data: bytes) -> bool:
    is_utf_8 = data.decode(errors="ignore").encode() == data
    return is_utf_8 and not data.isascii() and not data.startswith(codecs.BOM_UTF8)


def _version(location: Path) -> str:
    return sha256(read_bytes(location)).hexdigest() if os.path.lexists(location) else ""
