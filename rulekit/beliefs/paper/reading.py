"""Reading a player's notes: a move with `?` in it, the announcements, and what was seen."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import Any

from attrs import evolve, frozen

from rulekit.beliefs.log import ALL_SEEN
from rulekit.beliefs.notes import Alias, Note, Place, Sight
from rulekit.errors import RulekitError
from rulekit.i18n import _, paragraph, suggested
from rulekit.kernels.memory import Words
from rulekit.kernels.rules import EVENT_INDEX, EVENT_VALUES, member_of
from rulekit.play import Game, Move
from rulekit.play.notation import HIDDEN, split_words
from rulekit.play.position import Snapshot
from rulekit.play.records import Played
from rulekit.play.words import called, typeable
from rulekit.program import abi
from rulekit.program.model import Event, Pieces, Program, Variable
from rulekit.program.types import Scalar, SetType, Type, set_of, words_of
from rulekit.source import normalised, printable

_MOST_READINGS = 256
_REVEAL = "reveal"


class Unreadable(RulekitError):
    """A note holds something that means nothing in this game."""


@frozen
class Pattern:
    """A move as far as it was seen."""

    move: Move
    seen: int  # the bits of its code that count
    owners: frozenset[int]  # of the pieces that it names


@frozen
class Spot:
    """One var or zone, under the name that a seat's notes give it."""

    type: Type
    address: int
    hidden_flag: int = 0
    zone: Variable | None = None
    origin: int = 0  # the word that stands for the type's value 0

    @property
    def row(self) -> dict[str, int]:
        return {"offset": self.address, "hidden_flag": self.hidden_flag}


def standing_spots(program: Program) -> dict[str, Spot]:
    """How the game stands is news too: whoever holds a certain card may have to lead, for example."""
    movers = Scalar("seat", 0, program.seats, ["nobody", *map(str, range(program.seats))])
    endings = Scalar("ending", 0, len(program.endings), ["unfinished", *(ending.name for ending in program.endings)])
    return {
        "next": Spot(movers, abi.PLAYER, origin=-1),
        "ending": Spot(endings, abi.ENDING),
        "winners": Spot(set_of(program.types["seat"]), abi.WINNERS),
    }


class Reader:
    def __init__(self, game: Game, seat: int) -> None:
        self.game = game
        self.program = game.program
        self.seat = seat
        self.spots = standing_spots(self.program) | dict(self._spots())
        self._events = {n: event for n, event in enumerate(self.program.events) if event.kind != "chance"}
        self._aliases = list(self._alias_rows())

    def patterns(self, text: str) -> list[Pattern]:
        """More than one if two seats have a piece of the same name. Raises `MalformedMove`."""
        if normalised(text).strip() == HIDDEN:
            return [Pattern(Move(HIDDEN, (), 0), 0, frozenset())]
        index, choices = self.game.notation.choices(text, hidden=True)
        arguments = self.program.actions[index].arguments
        known = [(argument, values) for argument, values in zip(arguments, choices, strict=True) if values]
        seen = abi.ACTION_MASK + sum(argument.mask << argument.shift for argument, _values in known)
        patterns = []
        for values in islice(product(*(values for _argument, values in known)), _MOST_READINGS):
            pairs = [(argument, value) for (argument, _values), value in zip(known, values, strict=True)]
            if all(argument.low <= value <= argument.high for argument, value in pairs):
                code = index + sum(argument.encoded(value) for argument, value in pairs)
                words = iter(argument.type.show(value) for argument, value in pairs)
                shown = tuple(next(words) if values else HIDDEN for values in choices)
                owners = (_owner(argument.pieces, argument.type, value) for argument, value in pairs)
                move = Move(self.program.actions[index].name, shown, code)
                is_whole = len(known) == len(arguments)
                patterns.append(Pattern(move, ALL_SEEN if is_whole else seen, frozenset(owners) - {abi.NONE}))
        if not patterns:
            raise _unreadable(_("`{text}` is never legal in this game."), text)
        return patterns

    def note(self, played: Played, *, is_excused: bool = False) -> tuple[Note, list[int]]:
        """With the words of the events that were heard."""
        events = [self._event_words(report) for report in played.reports or ()]
        # What is shown need not be written as an announcement too, so those count only if the notes have any.
        kinds = {self.program.events[words[EVENT_INDEX]].kind for words in events}
        kinds |= set() if played.reports is None else {"report"}
        note = Note(
            audible=Words.of(event.kind in kinds for event in self.program.events),
            aliases=Alias.of(self._aliases),
            alias_count=len(self._aliases),
            sights=Sight.of(self._sight(place, things) for place, things in played.saw),
            sight_count=len(played.saw),
            is_excused=is_excused,
        )
        return note, [word for words in events for word in words]

    def in_own_names(self, played: Played) -> Played:
        """So that saved notes can be read without the translation in which they were typed."""
        own = self.game.notation.in_own_names
        reports = played.reports and tuple(map(self._own_report, played.reports))
        saw = tuple((own(place), tuple(map(own, things))) for place, things in played.saw)
        return evolve(played, reports=reports, saw=saw)

    def _own_report(self, text: str) -> str:
        return self.game.notation.in_own_names(text, [event.name for event in self._events.values()])

    def _event_words(self, text: str) -> list[int]:
        words = split_words(self._own_report(text)) or [""]
        is_reveal = words[0].casefold() == _REVEAL and len(words) > 1
        name, *arguments = words[1:] if is_reveal else words
        named = {
            index: event
            for index, event in self._events.items()
            if event.name.casefold() == name.casefold() and (event.kind == _REVEAL) == is_reveal
        }
        if not named:
            reports = [typeable(self.game.rules, report.name) for report in self.program.reports]
            hint = suggested(name, reports, _("Its announcements are {names}.")) or _("It has none.")
            raise _unreadable(_("This game has no announcement `{text}`."), text, hint)
        index, event = next(iter(named.items()))
        if len(arguments) != len(event.types):
            usage = " ".join([*words[: 1 + is_reveal], *(member_of(kind).name.upper() for kind in event.types)])
            hint = _("Write `{usage}`.").format(usage=typeable(self.game.rules, usage))
            raise _unreadable(_("`{text}` is not how this announcement is written."), text, hint)
        values = [self._words(kind, word) for kind, word in zip(event.types, arguments, strict=True)]
        return [index, 1, *(word for value in values for word in value)]

    def _words(self, kind: Type, text: str) -> list[int]:
        if isinstance(kind, Scalar):
            return [self._value(kind, text)]
        bits = 0
        for word in text.strip("{}").replace(",", " ").split():
            alike = (1 << value - kind.low for value in self._readings(kind.member, word) if value >= kind.low)
            bits |= next((bit for bit in alike if not bits & bit), 0)
        return [abi.signed(bits >> 64 * n) for n in range(words_of(kind))]

    def _value(self, kind: Scalar, word: str) -> int:
        """Of several with one name, it is another seat's if it can be, since those are the ones in doubt."""
        if word.casefold() == "none" and not kind.read(word):
            return abi.NONE
        pieces = self._pieces(kind)
        return min(self._readings(kind, word), key=lambda value: _owner(pieces, kind, value) == self.seat)

    def _readings(self, kind: Scalar, word: str) -> list[int]:
        if values := kind.read(word):
            return values
        rules = self.game.rules
        name = _("whole number") if kind.name == "int" else called(rules, kind.name)
        hint = suggested(word, (typeable(rules, label) for label in kind.labels or ()))
        raise _unreadable(_("`{text}` is no {kind} in this game."), word, hint, kind=name)

    def _pieces(self, kind: Scalar) -> Pieces | None:
        return next((pieces for pieces in self.program.pieces if pieces.type is kind), None)

    def _alias_rows(self) -> Iterator[dict[str, Any]]:
        def heading(event: Event) -> tuple[str, str]:
            return event.kind, event.name

        firsts = {heading(event): index for index, event in reversed(self._events.items())}
        indices = Words.of(firsts.get(heading(event), 0) for event in self.program.events)
        for index, event in self._events.items():
            position = EVENT_VALUES
            for kind in event.types:
                if isinstance(kind, Scalar) and kind.labels and len(set(kind.labels)) < kind.size:
                    values = Words.of(self._value(kind, label) for label in kind.labels)
                    yield {"event": index, "position": position, "count": kind.size, "values": values}
                position += words_of(kind)
            if firsts[heading(event)] != index:
                yield {"event": index, "position": EVENT_INDEX, "count": len(self.program.events), "values": indices}

    def _spots(self) -> Iterator[tuple[str, Spot]]:
        """A seat's own things go without `of seat 0`."""
        names = iter(reading.name for reading in Snapshot(self.game, self.game.start(0).words).readings())
        for variable in self.program.variables:
            for instance, (_keys, address) in enumerate(variable.addresses()):
                flag = 0 if variable.hidden_flags is None else variable.hidden_flags + instance
                name = next(names).removesuffix(f" of seat {self.seat}")
                if not any(variable is pieces.kind for pieces in self.program.pieces):
                    yield name, Spot(variable.type, address, flag, variable if variable.zone else None)

    def _sight(self, place: str, things: Sequence[str]) -> dict[str, Any]:
        place = self.game.notation.in_own_names(place)
        things = [self.game.notation.in_own_names(thing) for thing in things]
        wanted = " ".join(normalised(place).casefold().split()).removesuffix(f" of seat {self.seat}")
        spot = next((spot for name, spot in self.spots.items() if name.casefold() == wanted), None)
        if spot is None:
            return self._sight_of_pieces(self._type_named(place, things), things)
        kind = spot.type
        if isinstance(kind, SetType):
            sight = self._sight_of_members(kind.member, kind.low, kind.size, [spot], things)
            pieces = self._pieces(kind.member)
            is_ordered = pieces and spot.zone and spot.zone.zone == "ordered"
            heights = (pieces.heights or 0) if pieces and is_ordered else 0
            return sight | {"is_whole": bool(pieces and pieces.has_copies), "heights": heights}
        if len(things) != 1:
            raise _unreadable(_("`{text}` has one value, and {count} are given."), place, count=len(things))
        value = self._value(kind, things[0]) + spot.origin
        return {"places": Place.of([spot.row]), "place_count": 1, "wanted": Words.of([value]), "wanted_count": 1}

    def _type_named(self, place: str, things: Sequence[str]) -> Pieces:
        """With no place, it is the type of piece that has the first name."""
        for pieces in self.program.pieces:
            if pieces.name.casefold() == place.casefold() if place else _names_of(pieces).read(things[0]):
                return pieces
        if place:
            places = [*self.spots, *(pieces.name for pieces in self.program.pieces)]
            hint = suggested(place, places, _("The places are {names}."))
            raise _unreadable(_("This game has no place `{text}`."), place, hint)
        names = [name for pieces in self.program.pieces for name in _names_of(pieces).labels or ()]
        hint = suggested(things[0], names) or _("For the value of a var, write: {line}").format(
            line="saw = { NAME = VALUE }"
        )
        raise _unreadable(_("This game has no card or piece `{text}`."), things[0], hint)

    def _sight_of_pieces(self, pieces: Pieces, things: Sequence[str]) -> dict[str, Any]:
        """Cards lie in zones. Dice, which are pieces that change their kind, are in play while they lie in none."""
        kind = pieces.type
        zones = [spot for spot in self.spots.values() if spot.zone and member_of(spot.type) is kind]
        dealt = (bits for zone in {spot.zone for spot in zones} if zone for bits in zone.initial)
        starts_loose = sum(map(int.bit_count, dealt)) < kind.size
        is_outside = not zones or (starts_loose and _changes_kind(pieces))
        return self._sight_of_members(kind, 0, kind.size, zones, things) | {"is_outside": is_outside}

    def _sight_of_members(
        self, member: Scalar, low: int, size: int, spots: list[Spot], things: Sequence[str]
    ) -> dict[str, Any]:
        pieces = self._pieces(member)
        named = _names_of(pieces) if pieces else member
        names = [named.read(member.show(value)) or [value] for value in range(low, low + size)]
        wanted = [self._readings(named, thing)[0] - named.low for thing in things]
        kinds = Place()
        if pieces and _changes_kind(pieces):
            kinds.update(offset=pieces.kind.address, hidden_flag=pieces.kind.hidden_flags or 0)
        return {
            "places": Place.of(spot.row for spot in spots),
            "place_count": len(spots),
            "is_set": True,
            "size": size,
            "names": Words.of(values[0] - named.low for values in names),
            "kinds": kinds,
            "wanted": Words.of(wanted),
            "wanted_count": len(wanted),
            "balance": Words.zeros(max(named.size, low + size - named.low)),
        }


def _changes_kind(pieces: Pieces) -> bool:
    return pieces.kind.address is not None and not pieces.numbered


def _names_of(pieces: Pieces) -> Scalar:
    """The type whose values the pieces are called by."""
    return pieces.kinds if pieces.has_copies or _changes_kind(pieces) else pieces.type


def _owner(pieces: Pieces | None, kind: Scalar, value: int) -> int:
    return pieces.owner.initial[value] if pieces and pieces.owner and kind is pieces.type else abi.NONE


def _unreadable(problem: str, text: str, hint: str = "", **blanks: object) -> Unreadable:
    return Unreadable(paragraph([problem.format(text=printable(text[:80]), **blanks), hint]))
