"""The texts that the page sends, and the only paths at which they may stand."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulekit.editor.analysis import Analysis
from rulekit.editor.neighbours import drafts
from rulekit.editor.service import Service
from rulekit.errors import RulekitError
from rulekit.files import is_bundled, read_source
from rulekit.formats.sheet import SUFFIXES
from rulekit.i18n import _
from rulekit.language import syntax as s
from rulekit.language.merge.catalogue import in_folder
from rulekit.language.syntax.written import File, Replace


class Drafts:
    def __init__(self, service: Service, folder: Path) -> None:
        self.service = service
        self.folder = folder

    def location(self, path: str) -> Path:
        """The page names a file from the folder. It is a rule file, or a sheet that one reads."""
        with suppress(OSError, ValueError):
            location = Path(os.path.abspath(self.folder / path))
            real = Path(os.path.realpath(location))
            is_inside = all(it.is_relative_to(self.folder) for it in (location, real)) and not is_bundled(real)
            is_hidden = is_inside and any(part[0] == "." for part in real.relative_to(self.folder).parts)
            is_ours = all(it.suffix.lower() in (".rk", *SUFFIXES) for it in (location, real))
            if is_inside and is_ours and not is_hidden and (not is_sheet(location) or self.reader_of(location)):
                return location
        raise RulekitError(_("Only rule files in this folder, and the sheets that they read, can be edited."))

    def spelled(self, location: Path) -> str:
        return location.relative_to(self.folder).as_posix()

    def reader_of(self, sheet: Path) -> Path | None:
        """The rule file that reads a sheet. It lies beside it, or further up. A game comes before a house rule."""
        folders = (folder for folder in sheet.parents if folder.is_relative_to(self.folder))
        entries = sorted((entry for folder in folders for entry in in_folder(folder)), key=lambda entry: entry.kind)
        return next((file.location for file in drafts(entries) if sheet in sheets_of(file)), None)

    def opened(self, path: str, text: str) -> Path:
        """The rule file to ask the service about. No other text of the page counts, as the page shows just one."""
        location = self.location(path)
        for other in self.service.texts.keys() - {location}:
            self.service.close(other)
        self.service.open(location, text)
        reader = self.reader_of(location) if is_sheet(location) else None
        if reader:
            self.service.open(reader, read_source(reader).text)
        return reader or location

    @contextmanager
    def analysing(self, path: str, text: str) -> Iterator[Analysis]:
        with self.service.analysing(self.opened(path, text)) as analysis:
            yield analysis


def is_sheet(path: Path | str) -> bool:
    return Path(path).suffix.lower() in SUFFIXES


def sheets_of(file: File) -> list[Path]:
    clauses = (item.clause if isinstance(item, Replace) else item for item in file.items)
    paths = (it.file.value.replace("\\", "/") for it in clauses if isinstance(it, s.Table) and it.file)
    return [Path(os.path.abspath(file.location.parent / path)) for path in paths]


def units(text: str, offset: int) -> int:
    """JavaScript counts in UTF-16."""
    return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2


def characters(text: str, offset: int) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")[: 2 * max(0, offset)].decode("utf-16-le", "replace"))
