"""TUBSTAP's `.tbsmap` files: records such as `SIZEX[8];`, in any order, among free text in any encoding."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from attrs import frozen

from rulekit import limits
from rulekit.errors import LoadError, fault
from rulekit.files import decode, read_bytes
from rulekit.geometry.board import square_board
from rulekit.source import Diagnostic, Source, Span, suggest

# The format's own vocabulary. What these mean in play is up to the rule file.
TERRAIN = ("blocked", "plain", "sea", "forest", "mountain", "road", "fortress")  # by code
KINDS = ("fighter", "attacker", "panzer", "cannon", "antiair", "infantry")
SIDES = ("Red", "Blue")

_NUMBERS = ("SIZEX", "SIZEY", "TURNLIMIT", "HPTHRESHOLD")
_TAGS = "|".join((*_NUMBERS, "MAP", "UNIT"))
_RECORD = re.compile(rf"\s*({_TAGS})\[([^\]]*)(\]?)", re.IGNORECASE)
# The original program finds a tag anywhere, as after a comment. There it must have a number, or it is just talk of one.
_AMID_TEXT = re.compile(rf"({_TAGS})\[(\s*[-+]?\d[^\]]*)(\]?)")
_FREE_TEXT = re.compile(r"(AUTHOR|MAPCOM)\[([^\[\]]|\[[^\[\]]*\])*\]?", re.IGNORECASE)


@frozen
class _Record:
    value: str
    span: Span

    def error(self, problem: str, hint: str | None = None) -> LoadError:
        shown = self.span.text.replace("\n", "")
        return fault(f"In the record `{shown[:60]}{'…' * (len(shown) > 60)}`, {problem}.", self.span, hint)

    def number(self, text: str, what: str, low: int, high: int = 2**31 - 1) -> int:
        if not re.fullmatch(r"[-+]?\d{1,18}", text.strip()):
            raise self.error(f"{what} must be a whole number, not `{text.strip()[:20]}`")
        if not low <= int(text) <= high:
            bound = f"at least {low}" if high == 2**31 - 1 and int(text) < low else f"from {low} to {high}"
            raise self.error(f"{what} must be {bound}, not {int(text)}")
        return int(text)


def import_tbsmap(path: str) -> Source:
    """The text of a `map` file with the same board, terrain, units and limits."""
    source = _read(path)
    records = _records(source)
    if missing := [tag for tag in _NUMBERS if not records[tag]]:
        hint = "A map has the records SIZEX[…]; SIZEY[…]; TURNLIMIT[…]; HPTHRESHOLD[…]; MAP[…]; and UNIT[…];"
        raise fault(f"`{path}` has no {' or '.join(missing)} record.", hint=hint)
    across, down, turns, threshold = (records[tag][-1] for tag in _NUMBERS)
    width = across.number(across.value, "the width with its border", 3) - 2
    height = down.number(down.value, "the height with its border", 3) - 2
    if width * height > limits.SET_MEMBERS:
        raise across.error(f"the board of {width} by {height} is too large: the limit is {limits.SET_MEMBERS:,} cells")
    if len(records["MAP"]) != height + 2:
        raise down.error(f"there are {height + 2} rows, but the file has {len(records['MAP'])} MAP records")
    ground = [_row(record, width, y in (0, height + 1)) for y, record in enumerate(records["MAP"])][1:-1]
    name = "-".join(re.findall(r"[a-z0-9]+", Path(path).stem.lower())) or "imported"
    lines = [
        f'map {name} "A map in TUBSTAP\'s format."',
        "",
        f"board square({width}, {height})",
        f"def map_turn_limit: {turns.number(turns.value, 'the turn limit', 1)}",
        f"def map_hp_threshold: {threshold.number(threshold.value, 'the threshold', 0)}",
        "",
        "grid cell.ground:",
        *(f"  {' '.join(row)}" for row in ground),
        "",
        "table roster:",
        "  | name | class | owner: seat? | at: cell? | hp | acted |",
        *_roster(records["UNIT"], ground, path),
    ]
    return Source(f"{path} (imported)", "\n".join(lines) + "\n", source.legacy_encoding)


def _read(path: str) -> Source:
    """Only comments hold more than ASCII, so bytes that are in no encoding do no harm."""
    data = read_bytes(path)
    try:
        return decode(data, path)
    except LoadError:
        return Source(path, re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace")))


def _records(source: Source) -> dict[str, list[_Record]]:
    records = defaultdict(list)
    for piece in re.finditer(r"[^;；\s][^;；]*", source.text):
        text = _FREE_TEXT.sub("", unicodedata.normalize("NFKC", piece[0].replace("\n", "")))
        first = _RECORD.match(text)
        for found in filter(None, [first, *_AMID_TEXT.finditer(text, first.end() if first else 0)]):
            record = _Record(found[2], Span(source, piece.start(), piece.start() + len(piece[0].rstrip())))
            if not found[3]:
                raise record.error("the closing `]` is missing", "Is the file cut off?")
            records[found[1].upper()].append(record)
    return records


def _row(record: _Record, width: int, is_border: bool) -> list[str]:
    codes = [record.number(code, "a terrain code", 0, len(TERRAIN) - 1) for code in record.value.split(",")]
    if len(codes) != width + 2:
        raise record.error(f"there are {len(codes)} terrain codes, but SIZEX is {width + 2}")
    if any(codes if is_border else (codes[0], codes[-1])):
        raise record.error("a cell of the border is not 0", "The outermost rows and columns are no part of the board.")
    return [TERRAIN[code] for code in codes[1:-1]]


def _roster(records: list[_Record], ground: list[list[str]], path: str) -> list[str]:
    rows = list[str]()
    errors = list[Diagnostic]()
    taken: dict[tuple[int, int], _Record] = {}
    seats = set()
    board = square_board(len(ground[0]), len(ground))
    for record in records:
        try:
            x, y, kind, seat, hp, acted = _unit(record, ground)
            if taken.setdefault((x, y), record) is not record:
                raise record.error(f"the unit stands on another, that of `UNIT[{taken[x, y].value}]`")
        except LoadError as error:
            errors += error.diagnostics
            continue
        seats.add(seat)
        cell = board.names[(y - 1) * len(ground[0]) + x - 1]
        rows.append(f"  | u{len(rows) + 1} | {kind} | {seat} | {cell} | {hp} | {str(acted).lower()} |")
    if errors:
        raise LoadError(*errors[:10])
    for seat, side in enumerate(SIDES):
        if seat not in seats:
            raise fault(f"`{path}` has no UNIT record for {side}, seat {seat}.", hint="Each side needs a unit.")
    return rows


def _unit(record: _Record, ground: list[list[str]]) -> tuple[int, int, str, int, int, bool]:
    values = record.value.split(",")
    if len(values) != 6:
        raise record.error(f"there are {len(values)} values, not 6", "A unit is UNIT[x,y,kind,seat,hp,acted];")
    x = record.number(values[0], "x, to be on the board,", 1, len(ground[0]))
    y = record.number(values[1], "y, to be on the board,", 1, len(ground))
    kind = values[2].strip().lower()
    if kind not in KINDS:
        raise record.error(f"`{kind[:20]}` is no kind of unit", suggest(kind, KINDS, "The kinds are"))
    if ground[y - 1][x - 1] == TERRAIN[0]:
        raise record.error("the unit stands on a blocked cell")
    seat = record.number(values[3], "the seat", 0, 1)
    hp = record.number(values[4], "HP", 1, 10)
    return x, y, kind, seat, hp, record.number(values[5], "the acted flag", -(2**31)) != 0
