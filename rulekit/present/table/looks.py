"""The hints of a position's looks, sorted into marks on the board and styles for everything else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from attrs import define, evolve, field, fields, frozen

from rulekit.i18n import _
from rulekit.language import syntax
from rulekit.language.rules import Rules
from rulekit.play import Mark, Position, Reading, Value
from rulekit.play.runtime import Runtime
from rulekit.play.words import called, said, typeable
from rulekit.present.table.colours import read_colour, seat_colour
from rulekit.program.abi import NONE
from rulekit.program.model import Look, Pieces
from rulekit.program.types import Scalar, SetType, Type


@frozen
class Style:
    """One field for each hint. None means that no look gives it."""

    owner: int | None = None
    glyph: str | None = None
    label: str | None = None
    colour: str | None = None
    fill: str | None = None
    shape: str | None = None
    name: str | None = None
    note: str | None = None
    length: int | None = None
    pips: int | None = None
    dim: bool | None = None
    edges: tuple[int, ...] | None = None
    plays: tuple[str, ...] | None = None
    figures: tuple[str, ...] | None = None
    text: str | None = None  # the sentence of a look that styles a thing

    def under(self, top: "Style") -> "Style":
        given = {hint.name: value for hint in fields(Style) if (value := getattr(top, hint.name)) is not None}
        return evolve(self, **given)


PLAIN = Style()


@frozen
class Placed:
    """A mark on the board."""

    cells: tuple[int, ...]
    style: Style
    subject: Value | None = None  # the look's first argument
    side: int | None = None
    about: str | None = None

    @property
    def is_counter(self) -> bool:
        """It stands on its cell, as opposed to being a part of the cell."""
        style = self.style
        has_body = style.owner is not None or style.shape or (style.colour and not style.glyph)
        is_blank = style == PLAIN and self.about is None
        return not (style.fill or self.is_gap) and style.edges is None and bool(has_body or is_blank)

    @property
    def is_gap(self) -> bool:
        """Its cells are cut out of the board."""
        return self.style.shape == "none"


@frozen
class Laid:
    """A mark that has a `column` or a `row`, and so is a part of the layout."""

    column: int
    row: int
    style: Style
    seat: int | None  # the first of the look's arguments that is a seat
    subject: Value | None  # and the first that is not


@define
class Clues:
    """The marks on one place of an ordered zone, such as what a seat has been told of its third card."""

    place: Value | None = None
    lines: dict[str, list[Style]] = field(factory=dict)  # by look


class Looks:
    def __init__(self, position: Position) -> None:
        self.position = position
        self.program = position.game.program
        self.rules = position.game.rules
        self.readings = position.readings()
        self.placed: list[Placed] = []
        self.laid: list[Laid] = []
        self._styles: dict[tuple[str | None, str | None, int | None], Style] = defaultdict(Style)
        self._clues: dict[tuple[str, tuple[int, ...]], Clues] = defaultdict(Clues)
        key_counts = {short_name(v.name): len(v.keys) for v in self.program.variables if v.zone == "ordered"}
        self._whose: dict[tuple[str, int], int | None] = {}
        sentences = {look.name: look.sentence for look in self.program.looks}
        for_the_log = step_looks(position.game)
        for mark in position.marks([look for look in self.program.looks if look not in for_the_log]):
            style = _style(mark, self.rules)
            about = _text(mark, "about")
            subject = mark.arguments[0] if mark.arguments else None
            if mark.at is not None:
                self.placed.append(Placed(mark.at, style, subject, mark.side, about))
            elif "column" in mark.extra or "row" in mark.extra:
                self.laid += _laid(mark, style)
            elif about in key_counts and _names_a_place(mark, key_counts[about]):
                *keys, place = mark.arguments[: key_counts[about] + 1]
                clues = self._clues[about, (*(key.raw for key in keys), place.raw)]
                clues.place = place
                clues.lines.setdefault(mark.look, []).append(style)
            else:
                for name in _names(mark, "about") or [None]:
                    self._add_style(name, subject, style if about else evolve(style, text=sentences[mark.look]))
        styles = (*self._styles.values(), *(mark.style for mark in self.placed))
        self.played = {action for style in styles for action in style.plays or ()}
        self.aims: dict[str | None, list[Placed]] = defaultdict(list)  # marks by the action that they are about
        for placed in self.placed:
            self.aims[placed.about].append(placed)
        self.drawn = _names_read_by_looks(position.game.rules)
        if self.program.board and not any("at" in look.hints for look in self.program.looks):
            guesses = [(reading, mark) for reading in self.readings for mark in self._guess(reading)]
            self.placed = [mark for _, mark in guesses]
            self.drawn |= {short_name(reading.variable.name) for reading, _ in guesses}

    def _add_style(self, about: str | None, subject: Value | None, style: Style) -> None:
        inputs = next((report.types for report in self.program.reports if report.name == about), ())
        if about and subject and type_name(subject.type) == "seat" and inputs and inputs[0] is not subject.type:
            self._whose[about, subject.raw] = style.owner
            return
        kind = None if about or subject is None else type_name(subject.type)
        key = (about, kind, None if subject is None else subject.raw)
        self._styles[key] = self._styles[key].under(style)

    def whose(self, report: str, mover: int | None) -> int | None:
        """A report gives only the name of a piece. Where each seat has one of that name, a look may say whose it is."""
        return None if mover is None else self._whose.get((report, mover))

    def called(self, name: str) -> str:
        return called(self.rules, name)

    def said(self, text: object) -> str:
        return said(self.rules, text)

    def typeable(self, text: object) -> str:
        return typeable(self.rules, text)

    def style(self, value: Value) -> Style:
        """How a value looks wherever it appears. A piece starts from the style of its kind."""
        own = self._styles.get((None, type_name(value.type), value.raw), PLAIN)
        if (pieces := self.pieces_of(value.type)) and (kind := self.kind_of(pieces, value)) is not None:
            return self._styles.get((None, pieces.kinds.name, kind), PLAIN).under(own)
        return own

    def about(self, name: str, value: Value | None = None) -> Style:
        """What the looks say about a var, a zone or a report: as a whole, and for one value or key."""
        whole = self._styles.get((short_name(name), None, None), PLAIN)
        return whole.under(self._styles.get((short_name(name), None, value.raw), PLAIN)) if value else whole

    def clues(self, zone: Reading, place: int) -> Clues | None:
        return self._clues.get((short_name(zone.variable.name), (*(key.raw for key in zone.keys), place)))

    def seat(self, seat: int) -> Style:
        given = self._styles.get((None, "seat", seat), PLAIN)
        return Style(colour=seat_colour(seat), name=_("Seat {seat}").format(seat=seat)).under(given)

    def seat_name(self, seat: int) -> str:
        return spoken(self.seat(seat).name or "")

    def colour(self, style: Style) -> str | None:
        return style.colour or (None if style.owner is None else self.seat(style.owner).colour)

    def pieces_of(self, kind: Type) -> Pieces | None:
        return next((pieces for pieces in self.program.pieces if pieces.type is kind), None)

    def kind_of(self, pieces: Pieces, piece: Value) -> int | None:
        if pieces.kind.address is None:
            return None if piece.raw == NONE else pieces.kind.initial[piece.raw]
        return self._var_of(pieces.kind.name, piece)

    def owner_of(self, piece: Value) -> int | None:
        pieces = self.pieces_of(piece.type)
        if pieces and pieces.owner and pieces.owner.address is None:
            return pieces.owner.initial[piece.raw]
        return self._var_of(f"{type_name(piece.type)}.owner", piece)

    def vars_of(self, subject: Value) -> list[Reading]:
        """The vars of a piece, a cell or the like that can be seen."""
        return [r for r in self.readings if r.keys[:1] == (subject,) and r.value and not r.variable.zone]

    def _var_of(self, name: str, subject: Value) -> int | None:
        found = (r.value.raw for r in self.vars_of(subject) if r.variable.name == name and r.value)
        return next((raw for raw in found if raw != NONE), None)

    def _guess(self, reading: Reading) -> Iterator[Placed]:
        """Marks for a game that has no looks yet, so that a first draft can be played."""
        value = reading.value
        key = reading.keys[0] if len(reading.keys) == 1 else None
        if value is None or value.raw == NONE or len(reading.keys) > 1:
            return
        if type_name(value.type) == "cell":
            cells = tuple(cell.raw for cell in members(value))
            if key is None:
                yield Placed(cells, Style(glyph="•"))
            elif type_name(key.type) == "seat":
                yield from (Placed((cell,), Style(owner=key.raw), key) for cell in cells)
            elif cells:
                yield Placed(cells, Style(owner=self.owner_of(key), glyph=key.text[0].upper(), shape="disc"), key)
        elif key and type_name(key.type) == "cell":
            if type_name(value.type) == "seat":
                yield from (Placed((key.raw,), Style(owner=seat.raw)) for seat in members(value))
            elif value.python:
                yield Placed((key.raw,), Style(glyph="•" if value.python is True else value.text))


def member_type(kind: Type) -> Scalar:
    return kind.member if isinstance(kind, SetType) else kind


def type_name(kind: Type) -> str:
    """The name of a type, or of the members of a set."""
    return member_type(kind).name


def members(value: Value) -> Sequence[Value]:
    if isinstance(value.type, SetType):
        return value.members
    if value.raw == NONE:
        return ()
    return (value,)


def short_name(path: str) -> str:
    return path.rpartition(".")[2]


def spoken(name: str) -> str:
    return name.replace("_", " ")


def _text(mark: Mark, hint: str) -> str | None:
    return (mark.extra[hint].text or None) if hint in mark.extra else None


def _names(mark: Mark, hint: str) -> tuple[str, ...] | None:
    return tuple((_text(mark, hint) or "").replace(",", " ").split()) or None


def _count(mark: Mark, hint: str) -> int | None:
    return max(0, mark.extra[hint].raw) if hint in mark.extra else None


def _names_a_place(mark: Mark, key_count: int) -> bool:
    """Whether its arguments go on, after the keys of its zone, with a number."""
    return len(mark.arguments) > key_count and member_type(mark.arguments[key_count].type).labels is None


def _laid(mark: Mark, style: Style) -> Iterator[Laid]:
    """Nothing if its place is `none`."""
    column, row = (mark.extra[hint].raw if hint in mark.extra else 1 for hint in ("column", "row"))
    seat = next((value.raw for value in mark.arguments if type_name(value.type) == "seat"), None)
    subject = next((value for value in mark.arguments if type_name(value.type) != "seat"), None)
    if NONE not in (column, row):
        yield Laid(column, row, style, seat, subject)


def _style(mark: Mark, rules: Rules) -> Style:
    label, name, note = (it and rules.called(it) for it in (mark.label, _text(mark, "name"), _text(mark, "note")))
    return Style(
        owner=mark.owner,
        glyph=mark.glyph,
        label=label,
        colour=read_colour(mark.colour),
        fill=read_colour(mark.fill),
        shape=_text(mark, "shape"),
        name=name,
        note=note,
        length=_count(mark, "length"),
        pips=_count(mark, "pips"),
        dim=bool(mark.extra["dim"].raw) if "dim" in mark.extra else None,
        edges=tuple(way.raw for way in members(mark.extra["edges"])) if "edges" in mark.extra else None,
        plays=_names(mark, "plays"),
        figures=_names(mark, "figures"),
    )


def names_read(rules: Rules, clauses: Sequence[syntax.Node]) -> set[str]:
    """Every name that the clauses read, even through defs. Fields go by their last part."""
    defs = {short_name(clause.path): clause for clause in rules.of(syntax.Def)}
    pending = list(clauses)
    names: set[str] = set()
    while pending:
        found = {node.text for node in syntax.walk(pending.pop()) if isinstance(node, syntax.Name)} - names
        names |= found
        pending += [defs[name] for name in found & defs.keys()]
    return names


@lru_cache(maxsize=8)
def _names_read_by_looks(rules: Rules) -> frozenset[str]:
    """A set that a look reads is on the table already, and need not be listed as well."""
    return frozenset(names_read(rules, [it for it in rules.of(syntax.Look) if it.path not in _steps_with_looks(rules)]))


def step_looks(game: Runtime) -> dict[Look, str]:
    """The looks that are for the log, each with the path of the step that it is `about`."""
    paths = _steps_with_looks(game.rules)
    return {look: paths[look.name] for look in game.program.looks if look.name in paths}


@lru_cache(maxsize=8)
def _steps_with_looks(rules: Rules) -> dict[str, str]:
    steps = {node.path for clause in rules.clauses for node in syntax.walk(clause) if isinstance(node, syntax.Step)}
    return {
        look.path: hint.value.value
        for look in rules.of(syntax.Look)
        for hint in look.hints
        if hint.name.text == "about" and isinstance(hint.value, syntax.Text) and hint.value.value in steps
        if look.sentence
    }


@lru_cache(maxsize=8)
def row_sentences(rules: Rules) -> dict[str, list[str]]:
    """By the name of a row, the sentences of its `on` clauses."""
    found = defaultdict(list)
    for member in (member for routine in rules.of(syntax.Routine) for member in routine.closing):
        if isinstance(member, syntax.Step) and member.row and member.sentence:
            found[member.row.text].append(member.sentence)
    return dict(found)
