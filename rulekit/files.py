"""Reading users' files as people really save them, writing files safely, and the folders that rulekit itself uses."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from rulekit import limits
from rulekit.errors import fault
from rulekit.source import Source, suggest

T = TypeVar("T")
PathLike = str | os.PathLike[str]

_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
_LEGACY = {"cp932": "Shift-JIS", "cp1252": "Windows-1252"}  # with the names that users know
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAVE_AS_TEXT = "Save it as plain text, in UTF-8."

_confines: ContextVar[Path | None] = ContextVar("confines", default=None)
_remembered: ContextVar[dict[str, bytes] | None] = ContextVar("remembered", default=None)
_unsaved: ContextVar[Mapping[Path, str] | None] = ContextVar("unsaved", default=None)


def bundled(folder: str) -> Path:
    """`grammar` or `variants`: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def is_bundled(path: PathLike) -> bool:
    """Whether a file came with rulekit."""
    roots = bundled("variants"), Path(__file__).resolve().parent
    return any(Path(path).resolve().is_relative_to(root) for root in roots)


def shown_path(location: Path) -> str:
    """An absolute path as a message gives it: from the working directory, if it is under that."""
    return os.fspath(location.relative_to(Path.cwd()) if location.is_relative_to(Path.cwd()) else location)


def cache_folder() -> Path:
    """Where compiled code is kept. It may be absent or read-only, and anything in it may be deleted at any time."""
    if chosen := os.environ.get("RULEKIT_CACHE"):
        return Path(chosen)
    import platformdirs  # `--help` and `list` need no cache, and start sooner without it

    return platformdirs.user_cache_path("rulekit")


@contextmanager
def confined(folder: PathLike) -> Iterator[None]:
    """Within this, only bundled files and those under `folder` can be read, wherever a link may point."""
    token = _confines.set(Path(os.path.realpath(folder)))
    try:
        yield
    finally:
        _confines.reset(token)


def may_be_read(path: PathLike) -> bool:
    folder = _confines.get()
    return not folder or any(Path(os.path.realpath(path)).is_relative_to(top) for top in (folder, bundled("variants")))


@contextmanager
def unchanging() -> Iterator[None]:
    """Within this, a file reads as it did the first time, whatever has been saved since."""
    token = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(token)


@contextmanager
def unsaved(texts: Mapping[Path, str]) -> Iterator[None]:
    """Within this, these texts are read in place of the files at these absolute paths, which need not exist."""
    token = _unsaved.set(texts)
    try:
        yield
    finally:
        _unsaved.reset(token)


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """The contents of an ordinary file of at most `limit` bytes."""
    texts = _unsaved.get()
    if texts and (text := texts.get(Path(os.path.abspath(path)))) is not None:
        return text.encode(errors="replace")
    remembered = _remembered.get()
    if remembered is None:
        return _read_afresh(path, limit)
    key = os.path.abspath(path)
    if key not in remembered:
        remembered[key] = _read_afresh(path, limit)
    return remembered[key]


def _read_afresh(path: PathLike, limit: int) -> bytes:
    shown = os.fspath(path)
    try:
        if not may_be_read(path):
            raise fault(f"`{shown}` is outside the folder that may be read.")
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):  # to open a pipe or a device could block for ever
            raise fault(f"`{shown}` is {'a folder' if stat.S_ISDIR(mode) else 'a pipe or a device'}, not a file.")
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise fault(f"There is no file `{shown}`.", hint=_similar_file(shown)) from None
    except (OSError, ValueError) as error:
        raise fault(f"Cannot read `{shown}`: {_reason(error)}.") from None
    if len(data) > limit:
        raise fault(f"`{shown}` is too large: the limit is {limit / 1e6:g} MB.")
    return data


def read_source(path: PathLike, limit: int = limits.FILE_BYTES) -> Source:
    """A text file in UTF-8, UTF-16, UTF-32, Shift-JIS or Windows-1252, with any kind of line ending."""
    source = decode(read_bytes(path, limit), os.fspath(path))
    if _BINARY.search(source.text):
        raise fault(f"`{source.path}` is a binary file, not text.", hint=_SAVE_AS_TEXT)
    return source


def decode(data: bytes, shown: str) -> Source:
    """The text of a file's bytes, with LF for every line ending. `shown` is the file's name in messages."""
    from charset_normalizer import from_bytes  # `--help` reads no file, and need not wait for it

    # Rule files are mostly English keywords and signs. So allow more "mess" than prose has, and give little weight to
    # a likeness to some language. A comment such as `# coding: x` declares nothing.
    readings = from_bytes(
        data, cp_isolation=[*_UNICODE, *_LEGACY], threshold=1.0, language_threshold=0.4, preemptive_behaviour=False
    )
    if not readings:
        raise fault(f"`{shown}` is binary, cut off, or in an encoding that rulekit does not read.", hint=_SAVE_AS_TEXT)
    # The likeliest comes first, but the library can rank sound UTF-8 such as "ação" below Shift-JIS.
    reading = min(readings, key=lambda reading: reading.encoding != "utf_8")
    text = str(reading).lstrip("\ufeff").removesuffix("\x1a")
    return Source(shown, re.sub(r"\r*\n|\r", "\n", text), _LEGACY.get(reading.encoding))


def read_toml(path: PathLike, limit: int = limits.FILE_BYTES) -> tuple[dict[str, Any], Source]:
    """The table in a TOML file, which may have curly quotes, full-width characters and the like."""
    from rulekit.toml import parse  # cattrs is slow to import, and most commands read no TOML

    source = read_source(path, limit)
    return parse(source), source


def structure(table: dict[str, Any], source: Source, into: type[T], *, version: int = 1) -> T:
    """A table from `read_toml` as an attrs class. `version` is the newest `format` that the caller understands."""
    from rulekit import toml  # as in `read_toml`

    return toml.structure(table, source, into, version)


def write_atomically(path: PathLike, contents: str | bytes) -> None:
    """Write a whole file, with text in UTF-8, or else leave the old one as it was."""
    with open_atomically(path) as file:
        file.write(contents if isinstance(contents, bytes) else contents.encode())


@contextmanager
def open_atomically(path: PathLike) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once the block has ended without an error. Its folder is made if need be."""
    with explaining_write_errors(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():  # a device must be written to, not replaced
            with target.open("wb") as file:
                yield file
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
        try:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def discard_drafts(folder: Path) -> None:
    """Those that a killed process left in a folder, in which nobody else may be writing."""
    for draft in folder.glob(f".{'[0-9a-f]' * 16}.tmp"):
        draft.unlink(missing_ok=True)


@contextmanager
def explaining_write_errors(path: PathLike) -> Iterator[None]:
    """Turns a full disk, a bad name and the like into a `LoadError` that names the path."""
    try:
        yield
    except (OSError, ValueError) as error:
        # Windows will not replace a file that is open, and calls that a lack of permission.
        may_be_open = isinstance(error, PermissionError) and os.path.isfile(path)
        hint = "If it is open in another program, such as Excel, close it there and try again." if may_be_open else None
        raise fault(f"Cannot write `{os.fspath(path)}`: {_reason(error)}.", hint=hint) from None


def _similar_file(path: str) -> str | None:
    folder, name = os.path.split(path)
    try:
        return suggest(name, sorted(os.listdir(folder or ".")))
    except OSError:
        return None


def _reason(error: OSError | ValueError) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
