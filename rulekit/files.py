"""Reading users' files as people really save them, writing files safely, and the folders that rulekit itself uses."""

import codecs
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from rulekit import limits
from rulekit.errors import fault
from rulekit.source import Source, Span, suggest

T = TypeVar("T")
PathLike = str | os.PathLike[str]

_MARKS = (  # UTF-32 comes first, since its mark begins with that of UTF-16
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Western text often happens to be valid Shift-JIS, but then gives lone characters amid Latin letters.
_JAPANESE = re.compile(
    r"[\u3000-\u30ff\uff01-\uff5e]|[\u4e00-\u9fff]{2}|[\uff66-\uff9f]{3}|(?<![a-zA-Z])[\u4e00-\u9fff](?![a-zA-Z])"
)
_NOT_WESTERN = re.compile(r"[^\x00-\x7f]{4}")

_confines: ContextVar[Path | None] = ContextVar("confines", default=None)


def bundled(folder: str) -> Path:
    """`grammar` or `variants`: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder() -> Path:
    """Where compiled code is kept. It may be absent or read-only, and anything in it may be deleted at any time."""
    if chosen := os.environ.get("RULEKIT_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("rulekit")


@contextmanager
def confined(folder: PathLike) -> Iterator[None]:
    """Within this, only bundled files and those under `folder` can be read, wherever a link may point."""
    token = _confines.set(Path(os.path.realpath(folder)))
    try:
        yield
    finally:
        _confines.reset(token)


def read_bytes(path: PathLike, limit: int = limits.FILE_BYTES) -> bytes:
    """The contents of an ordinary file of at most `limit` bytes."""
    shown = os.fspath(path)
    try:
        if (folder := _confines.get()) and not any(
            Path(os.path.realpath(path)).is_relative_to(root) for root in (folder, bundled("variants"))
        ):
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
    shown = os.fspath(path)
    text = decode(read_bytes(path, limit), shown)
    text = re.sub(r"\r*\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    if _BINARY.search(text):
        raise fault(f"`{shown}` is a binary file, not text.", hint="Save it as plain text, in UTF-8.")
    return Source(shown, text)


def decode(data: bytes, shown: str) -> str:
    """The text of a file's bytes. A `LoadError` names the line where they make no sense in any encoding."""
    marked = next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)
    encoding = marked or _unmarked_utf16(data) or "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace")
    if encoding == "utf-8" and b"\0" in data:
        raise fault(f"`{shown}` is a binary file, not text.", hint="Save it as plain text, in UTF-8.")
    if not marked and before.isascii():  # sound UTF-8 before the fault means damage, and no other encoding
        if (text := _decoded(data, "cp932")) and _JAPANESE.search(text):
            return text
        if (text := _decoded(data, "cp1252")) and not _NOT_WESTERN.search(text):
            return text
    place = Span(Source(shown, data.decode(encoding, "replace")), len(before), len(before) + 1)
    raise fault(
        f"This is not {encoding.upper()} text: the file is binary, cut off, or in an unknown encoding.",
        place,
        "Save it as plain text, in UTF-8.",
    )


def read_toml(path: PathLike, limit: int = limits.FILE_BYTES) -> tuple[dict[str, Any], Source]:
    """The table in a TOML file, which may have curly quotes, full-width characters and the like."""
    from rulekit.toml import parse

    source = read_source(path, limit)
    return parse(source), source


def structure(table: dict[str, Any], source: Source, into: type[T], *, version: int = 1) -> T:
    """A table from `read_toml` as an attrs class. `version` is the newest `format` that the caller understands."""
    from rulekit import toml

    return toml.structure(table, source, into, version)


def write_atomically(path: PathLike, text: str | bytes) -> None:
    """Write a whole file, in UTF-8 and making its folder, or else leave the old one as it was."""
    try:
        target = Path(os.path.realpath(path))
        data = text if isinstance(text, bytes) else text.encode()
        if target.exists() and not target.is_file():  # a device must be written to, not replaced
            target.write_bytes(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError) as error:
        raise fault(f"Cannot write `{os.fspath(path)}`: {_reason(error)}.") from None


def _unmarked_utf16(data: bytes) -> str | None:
    """Mostly Latin text in UTF-16 has a zero in every other byte."""
    even, odd = data[:400:2].count(0), data[1:400:2].count(0)
    if max(even, odd) > len(data[:400]) // 8 and min(even, odd) * 4 < max(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decoded(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _similar_file(path: str) -> str | None:
    folder, name = os.path.split(path)
    try:
        return suggest(name, sorted(os.listdir(folder or ".")))
    except OSError:
        return None


def _reason(error: OSError | ValueError) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
