"""What lies on the table in a position, whatever it is then drawn with. It all follows from types, keys and looks.

- A zone or a var of a seat lies at that seat's place, and any other in the middle.
- A zone of a seat and one more key, such as `stone.side(p: seat)`, makes a line of posts with a side for each seat.
- A var of a piece, a cell or a post is shown by the looks, and in that thing's tooltip.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import define, evolve, field, frozen

from rulekit.i18n import _, listed, ngettext, paragraph
from rulekit.language import syntax
from rulekit.play import LogEntry, Move, Position, Reading, State, Step, Value, View
from rulekit.present.table.describing import FACE_DOWN, Face, face_of, spot
from rulekit.present.table.layout import Layout
from rulekit.present.table.looks import (
    PLAIN,
    Looks,
    Placed,
    Style,
    member_type,
    members,
    names_read,
    short_name,
    type_name,
)
from rulekit.program.abi import ACTION_MASK, NONE
from rulekit.program.model import Action, Argument, Ask, Pieces, Program, Variable
from rulekit.program.subsets import Subsets
from rulekit.program.types import BOOL, Scalar, SetType, read_value

_LONGEST_TURN = 12  # moves that count as recent
_LONGEST_ROW = 13  # cards, in the middle
_MOST_STACKS = 30
_HEAP_SHAPES = ("row", "small", "middle")  # with which a var is laid out as cards
_LARGEST_STOCK = 999  # of one good. The rest are counted, but not stacked


@frozen
class Heap:
    """A zone, or the pieces of a seat that are nowhere else."""

    name: str
    faces: tuple[Face, ...]
    size: int  # more than the faces, if it is hidden
    style: Style = PLAIN
    spot: str | None = None
    seat: int | None = None

    @property
    def stacks(self) -> Counter[Face]:
        """Its copies, each kind with its number."""
        return Counter(self.faces)


@frozen
class Figure:
    """A var, or a report that has a look."""

    name: str
    face: Face
    is_news: bool = False


@define
class Place:
    """A seat's part of the table, or the middle."""

    seat: int | None
    figures: list[Figure] = field(factory=list)
    heaps: list[Heap] = field(factory=list)
    tray: list[Face] = field(factory=list)


@define
class Post:
    """One member of a line."""

    face: Face
    sides: dict[int, list[Face]] = field(factory=lambda: defaultdict(list))
    beside: list[Face] = field(factory=list)


def member_argument(argument: Argument, program: Program) -> Argument:
    """One member of an argument that is a set, as if it were an argument itself."""
    assert isinstance(argument.type, Subsets)
    kind = argument.type.member
    printed = {pieces.kinds if pieces.has_copies else pieces.type: pieces for pieces in program.pieces}
    return evolve(argument, type=kind, pieces=printed.get(kind))


class Tableau:
    def __init__(self, position: Position, viewer: int | None = None) -> None:
        self.position = position
        self.program = position.game.program
        self.looks = Looks(position)
        if viewer is not None:
            self.viewer = viewer
        elif isinstance(position, View):
            self.viewer = position.seat
        else:
            self.viewer = 0
        self.layout = Layout(self.looks, self.viewer)
        self.middle, self.places = Place(None), [Place(seat) for seat in range(self.program.seats)]
        self.lines: dict[str, dict[int, Post]] = {
            key.name: {} for variable in self.program.variables if (key := _line_key(variable))
        }
        for reading in self.looks.readings:
            if reading.variable.zone:
                self._lay_zone(reading)
            else:
                self._lay_var(reading)
        for pieces in self.program.pieces:
            self._lay_tray(pieces)
        self.middle.figures += self._news()

    @property
    def sides(self) -> Sequence[int | None]:
        """The boards to draw: one for all, or one for each seat with the viewer's first."""
        if self.program.board is None:
            return ()
        return self.round_the_table if any("side" in look.hints for look in self.program.looks) else (None,)

    @property
    def round_the_table(self) -> list[int]:
        return [(self.viewer + n) % self.program.seats for n in range(self.program.seats)]

    def marks(self, side: int | None) -> list[Placed]:
        return [mark for mark in self.looks.placed if mark.side in (None, side)]

    @property
    def status(self) -> str:
        position = self.position
        if position.player is not None:
            return _("{seat} to move.").format(seat=self.looks.seat_name(position.player))
        if names := [self.looks.seat_name(seat) for seat in position.winners]:
            verdict = ngettext("{seats} wins.", "{seats} win.", len(names)).format(seats=listed(names))
        elif position.is_draw:
            verdict = _("A draw.")
        elif self.program.seats == 1:
            verdict = _("{seat} loses.").format(seat=self.looks.seat_name(0))
        else:
            verdict = _("Nobody wins.")
        return paragraph([verdict, (position.ending and position.ending.sentence) or ""])

    def face(self, value: Value, about: str | None = None) -> Face:
        return face_of(self.looks, value, about)

    def cell_spots(self, cell: int, sides: Sequence[int | None]) -> set[str]:
        assert self.program.board
        name = self.program.board.names[cell]
        return {spot("cell", name if side is None else f"{name}@{side}") for side in sides}

    def sides_of(self, action: Action, mover: int) -> Sequence[int | None]:
        """Whose board an action is played on: one's own if it handles a piece or is secret, and else the others'."""
        if None in self.sides:
            return (None,)
        at_home = self.program.seats == 1 or action.secret or any(a.pieces or a.secret for a in action.arguments)
        return [side for side in self.sides if (side == mover) == at_home]

    @property
    def side_in_play(self) -> int:
        """Where each seat has a board: the one on which the viewer is to act, or last acted."""
        ask = self.position.asking if self.position.player == self.viewer else None
        own = (step.move for step in reversed(self.past) if step.seat == self.viewer and step.move)
        numbers = (
            [offer.action for offer in ask.offers] if isinstance(ask, Ask) else [m.code & ACTION_MASK for m in own]
        )
        sides = (side for n in numbers for side in self.sides_of(self.program.actions[n], self.viewer))
        return next((side for side in sides if side is not None), self.viewer)

    def standing(self, argument: Argument, raw: int, mover: int) -> Placed | None:
        """The mark of the piece that an argument names, if that piece is on the board."""
        if not (pieces := argument.pieces):
            return None
        marks = [mark for mark in self._marks_by_name[pieces.type.name, argument.type.show(raw)] if mark.subject]
        if not pieces.has_copies:
            marks = [mark for mark in marks if mark.subject and mark.subject.raw == raw]
        return max(marks, key=lambda mark: mark.style.owner == mover, default=None)

    @cached_property
    def _marks_by_name(self) -> dict[tuple[str, str], list[Placed]]:
        found = defaultdict(list)
        for mark in self.looks.placed:
            if mark.subject:
                found[type_name(mark.subject.type), mark.subject.text].append(mark)
        return found

    @cached_property
    def past(self) -> Sequence[Step | LogEntry]:
        position = self.position
        if isinstance(position, View):
            return position.log
        if isinstance(position, State):
            return position.history
        return ()

    @cached_property
    def last_turn(self) -> list[Step | LogEntry]:
        """The latest moves that one seat made in a row."""
        turn: list[Step | LogEntry] = []
        for step in reversed(self.past[-_LONGEST_TURN:]):
            if step.seat != self.past[-1].seat:
                break
            turn.insert(0, step)
        return turn

    @cached_property
    def recent(self) -> set[str]:
        """The spots that the last turn touched, or just the last move while that turn goes on."""
        spots: set[str] = set()
        is_going_on = bool(self.last_turn) and self.last_turn[-1].seat == self.position.player
        steps = self.last_turn[-1:] if is_going_on else self.last_turn
        for step in steps:
            if step.move is None or step.seat is None or not step.move.arguments:
                continue
            action = self.program.actions[step.move.code & ACTION_MASK]
            sides = self.sides_of(action, step.seat)
            for argument, raw in self._named(action, step.move):
                if argument.type.name == "cell":
                    spots |= self.cell_spots(raw, sides)
                elif spaces := self.layout.spots(step.seat, argument.type.name, argument.type.show(raw)):
                    spots |= spaces
                elif mark := self.standing(argument, raw, step.seat):
                    spots.update(*(self.cell_spots(cell, [mark.side]) for cell in mark.cells))
                elif argument.pieces:
                    spots.add(spot(argument.pieces.type.name, argument.type.show(raw)))
        return spots or self._arrivals()

    def _named(self, action: Action, move: Move) -> Iterator[tuple[Argument, int]]:
        """Each value that a move is seen to name, the members of a set among them."""
        for argument, word in zip(action.arguments, move.arguments, strict=True):
            raw = argument.value(move.code)
            if word == FACE_DOWN.text:
                continue
            if isinstance(argument.type, Subsets):
                yield from ((member_argument(argument, self.program), member) for member in argument.type.members(raw))
            else:
                yield argument, raw

    def _arrivals(self) -> set[str]:
        """Where counters have just appeared, as when the move names only a column."""
        position = self.position
        if not self.sides or len(self.past) < 2:
            return set()
        if isinstance(position, View):
            before = Looks(View(position.game, position.seat, position.log[:-1]))
        else:
            assert isinstance(position, State) and position.last.previous
            before = Looks(State(position.last.previous))
        now, then = (
            {(cell, m.side) for m in looks.placed if m.is_counter for cell in m.cells} for looks in (self.looks, before)
        )
        return {spot for cell, side in now - then for spot in self.cell_spots(cell, [side])}

    def _lay_zone(self, reading: Reading) -> None:
        variable = reading.variable
        seat = _seat_of(reading)
        keys = _other_keys(reading)
        faces = tuple(map(self.face, reading.value.members)) if reading.value else ()
        style = self.looks.about(variable.name, reading.keys[0] if reading.keys else None)
        if style.shape == "none":
            return
        if len(keys) == 1 and type_name(keys[0].type) in self.lines:
            post = self._post(keys[0])
            pieces = post.beside if seat is None else post.sides[seat]
            pieces += faces or [FACE_DOWN] * (reading.size or 0)
            return
        if style.shape == "ranked" and reading.value:
            faces = tuple(map(self.face, sorted(reading.value.members, key=self._rank_of)))
        if self._is_out_of_reach(reading):
            faces = tuple(evolve(face, is_out_of_reach=not face.style.plays) for face in faces)
        faces = self._with_clues(reading, faces)
        if seat is None:
            seat = style.owner
        if style.shape is None:
            is_row = seat is not None or any(face.clues for face in faces)
            style = evolve(style, shape="row" if is_row else _middle_shape(reading, faces))
        if style.shape == "pile" and variable.zone == "plain" and reading.value:
            faces = _with_on_top(faces, self._latest_arrival(reading))
        name = self.looks.said(" ".join((*map(str, keys), short_name(variable.name))))
        where = spot(type_name(keys[0].type), keys[0].text) if keys else spot("zone", reading.name.replace(" ", "_"))
        place = self.middle if seat is None or style.shape == "middle" else self.places[seat]
        place.heaps.append(Heap(style.name or name, faces, reading.size or 0, style, where, seat))

    def _latest_arrival(self, zone: Reading) -> str | None:
        """The spot of the last piece to come to a zone, of those that are still there. The zone itself has no order."""
        variable = zone.variable
        address = dict(variable.addresses())[tuple(key.raw for key in zone.keys)]
        assert zone.value
        present = Counter(piece.text for piece in zone.value.members)
        later = zone.value.raw
        for step in reversed(self.past[:-1] if present else ()):
            bits = read_value(step.words if isinstance(step, Step) else step.observation, address, variable.type)
            if bits != later:
                earlier = Counter(piece.text for piece in self.position.value(variable.type, bits).members)
                if arrived := present - earlier:
                    return spot(type_name(variable.type), list(arrived)[-1])
            later = bits
        return None

    def _is_out_of_reach(self, zone: Reading) -> bool:
        """Copies share a spot. So a click on a card in your hand must not buy another from the supply."""
        pieces = self.looks.pieces_of(member_type(zone.variable.type))
        zones = {short_name(v.name) for v in self.program.variables if v.zone and v.type == zone.variable.type}
        sources = zones & self._names_on_offer
        return bool(pieces and pieces.has_copies and sources) and short_name(zone.variable.name) not in sources

    @cached_property
    def _names_on_offer(self) -> set[str]:
        """What the arguments of the present decision range over."""
        ask = self.position.asking
        offered = {self.program.actions[offer.action].name for offer in ask.offers} if isinstance(ask, Ask) else set()
        rules = self.position.game.rules
        actions = (action for action in rules.of(syntax.Action) if action.path in offered)
        return names_read(rules, [choice.source for action in actions for choice in action.choices])

    def _rank_of(self, piece: Value) -> int:
        pieces = self.looks.pieces_of(piece.type)
        assert pieces
        kind = self.looks.kind_of(pieces, piece) or 0
        return next(
            (ranks[kind] for ranks in pieces.parts.values()), pieces.numbers[piece.raw] if pieces.numbered else kind
        )

    def _with_clues(self, zone: Reading, faces: tuple[Face, ...]) -> tuple[Face, ...]:
        """If there are clues, a hidden zone is laid out card by card, and its mover can click each by its place."""
        found = [self.looks.clues(zone, n + 1) for n in range(zone.size or 0)]
        if not any(found):
            return faces
        marked = []
        for face, clues in zip(faces or [FACE_DOWN] * len(found), found, strict=True):
            if clues and clues.place:
                face = evolve(face, clues=tuple(map(tuple, clues.lines.values())))
                if _seat_of(zone) in (None, self.position.player):
                    face = evolve(face, spot=spot(type_name(clues.place.type), clues.place.text))
            marked.append(face)
        return tuple(marked)

    def _lay_as_cards(self, reading: Reading, value: Value, style: Style) -> None:
        """A var of numbers or rows that stands for cards. Its look paints them."""
        seat = _seat_of(reading)
        paint = Style(owner=style.owner, glyph=style.glyph, colour=style.colour, fill=style.fill)
        faces = []
        for member in members(value):
            face = self.face(member)
            face = evolve(face, style=evolve(paint, label=face.text).under(face.style))
            faces.append(face if self._is_picked_from(reading) else evolve(face, spot=None))
        name = style.name or self.looks.said(
            " ".join((*map(str, _other_keys(reading)), short_name(reading.variable.name)))
        )
        place = self.middle if seat is None or style.shape == "middle" else self.places[seat]
        place.heaps.append(Heap(name, tuple(faces), len(faces), evolve(style, label=None), seat=seat))

    def _is_picked_from(self, reading: Reading) -> bool:
        """The same value may lie in several vars. A click means the mover's set, or failing that one in the middle."""
        kind = reading.variable.type
        holders = {_seat_of(other) for other in self.looks.readings if other.variable.type == kind}
        mover = self.position.player
        return isinstance(kind, SetType) and _seat_of(reading) == (mover if mover in holders else None)

    def _post(self, key: Value) -> Post:
        line = self.lines[type_name(key.type)]
        if key.raw not in line:
            face = self.face(key)
            if face.style == PLAIN:
                face = evolve(face, style=Style(owner=self.looks.owner_of(key)))
            line[key.raw] = Post(face)
        return line[key.raw]

    def _lay_var(self, reading: Reading) -> None:
        variable = reading.variable
        value = reading.value
        seat = _seat_of(reading)
        keys = _other_keys(reading)
        has_tooltip = any(self.looks.pieces_of(k.type) or type_name(k.type) in ("cell", *self.lines) for k in keys)
        if value is None or has_tooltip or self.looks.about(variable.name).shape == "none":
            return
        if (style := self.looks.about(variable.name, next(iter(reading.keys), None))).shape in _HEAP_SHAPES:
            self._lay_as_cards(reading, value, style)
            return
        if self.looks.about(variable.name).shape == "stacks" and len(keys) == 1 and isinstance(value.python, int):
            self._lay_stock(variable, seat, keys[0], value.python)
            return
        if keys and self.layout.spaces and short_name(variable.name) in self.looks.drawn:
            return
        if not members(value) or (not value.python and (keys or value.type is BOOL)):
            return
        place = self.middle if seat is None else self.places[seat]
        if isinstance(value.type, SetType):
            if any(self.looks.about(variable.name, member).shape for member in value.members):
                faces = (self.face(member, variable.name) for member in value.members)
                place.figures += (
                    Figure(self.looks.called(short_name(variable.name)), face, is_news=True) for face in faces
                )
                return
            if short_name(variable.name) in self.looks.drawn:
                return
            face = Face(" ".join(self.face(member).text for member in value.members))
        else:
            face = Face("") if value.type is BOOL else self.face(value, variable.name)
        name = self.looks.about(variable.name).name or self.looks.said(
            " ".join((short_name(variable.name), *map(str, keys)))
        )
        place.figures.append(Figure(name, evolve(face, spot=None, tip=variable.sentence or "")))

    def _lay_stock(self, variable: Variable, seat: int | None, good: Value, count: int) -> None:
        """A var that counts each of some goods is one heap, as if they were pieces."""
        heaps = (self.middle if seat is None else self.places[seat]).heaps
        style = self.looks.about(variable.name)
        name = style.name or self.looks.called(short_name(variable.name))
        if not any(heap.name == name for heap in heaps):
            heaps.append(Heap(name, (), 0, style, seat=seat))
        face = self.face(good)
        if seat not in (None, self.position.player):
            face = evolve(face, spot=None)  # every seat's goods have the same names, and a click means the mover's
        n = next(n for n, heap in enumerate(heaps) if heap.name == name)
        faces = heaps[n].faces + (face,) * min(count, _LARGEST_STOCK)
        heaps[n] = evolve(heaps[n], faces=faces, size=heaps[n].size + max(0, count))

    def _lay_tray(self, pieces: Pieces) -> None:
        """A seat's pieces that are in no zone and not seen on the board: dice, or a fleet that is yet to be placed."""
        zones = [r for r in self.looks.readings if r.variable.zone and type_name(r.variable.type) == pieces.type.name]
        if any(zone.value is None and zone.size for zone in zones):
            return
        elsewhere = {piece.raw for zone in zones if zone.value for piece in zone.value.members}
        elsewhere |= {m.subject.raw for m in self.looks.placed if m.subject and m.subject.type is pieces.type}
        for raw in pieces.type.values:
            piece = self.position.value(pieces.type, raw)
            if raw in elsewhere or (self.program.board and self.looks.style(piece) == PLAIN):
                continue
            if (owner := self.looks.owner_of(piece)) is not None:
                face = self.face(piece)
                news = self._last_heard.get((pieces.type.name, raw)) if pieces.numbered else None
                self.places[owner].tray.append(evolve(face, style=evolve(face.style, note=face.style.note or news)))

    @cached_property
    def _last_heard(self) -> dict[tuple[str, int], str]:
        """For each piece that a report has named, the name of the latest such report."""
        heard: dict[tuple[str, int], str] = {}
        for step in self.past:
            for report in (report for report in step.reports if report.event.kind == "report"):
                for kind, raw in zip(report.event.types, report.values, strict=True):
                    pieces = next((it for it in self.program.pieces if it.type.name == type_name(kind)), None)
                    if pieces and isinstance(kind, Scalar) and not pieces.has_copies and raw != NONE:
                        meant = self._meant(pieces, raw, self.looks.whose(report.name, step.seat))
                        heard |= {(pieces.type.name, piece): self.looks.called(report.name) for piece in meant}
        return heard

    def _meant(self, pieces: Pieces, raw: int, owner: int | None) -> list[int]:
        """The one piece that has this one's name, and this owner if several have it. Empty if that is in doubt."""
        alike = [other for other in pieces.type.values if pieces.type.show(other) == pieces.type.show(raw)]
        if len(alike) > 1 and pieces.owner:
            alike = [other for other in alike if pieces.owner.initial[other] == owner]
        return alike if len(alike) == 1 else []

    def _news(self) -> Iterator[Figure]:
        for report in (report for step in self.last_turn for report in step.reports if report.values):
            value = self.position.value(report.event.types[0], report.values[0])
            if report.event.kind == "report" and self.looks.about(report.name, value) != PLAIN:
                face = evolve(self.face(value, report.name), spot=None, tip=self.looks.said(report))
                yield Figure(self.looks.called(report.name), face, is_news=True)


def _with_on_top(faces: tuple[Face, ...], top: str | None) -> tuple[Face, ...]:
    return tuple(sorted(faces, key=lambda face: face.spot != top))


def _middle_shape(zone: Reading, faces: Sequence[Face]) -> str:
    if zone.variable.zone == "ordered" or zone.value is None:
        return "pile"
    if len(faces) <= _LONGEST_ROW:
        return "row"
    # A supply is many copies of a few kinds, and a player must see which are left.
    return "stacks" if len(set(faces)) <= min(_MOST_STACKS, len(faces) // 2) else "pile"


def _line_key(variable: Variable) -> Scalar | None:
    others = [key for key in variable.keys if key.name != "seat"]
    return others[0] if variable.zone and len(variable.keys) == 2 and len(others) == 1 else None


def _seat_of(reading: Reading) -> int | None:
    return next((key.raw for key in reading.keys if type_name(key.type) == "seat"), None)


def _other_keys(reading: Reading) -> list[Value]:
    """The keys, less the first that is a seat."""
    seat = next((key for key in reading.keys if type_name(key.type) == "seat"), None)
    return [key for key in reading.keys if key is not seat]
