"""What a note leaves out, found by comparing the seat's logs in worlds that all fit it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_, or_

from attrs import frozen

from rulekit.beliefs.paper.reading import standing_spots
from rulekit.i18n import _
from rulekit.kernels.rules import member_of
from rulekit.play import Game, LogEntry, View
from rulekit.play.notation import HIDDEN
from rulekit.program.types import SetType


@frozen
class Unheard:
    """The announcements are missing."""

    options: tuple[tuple[str, ...], ...]  # some that there could have been, the likeliest first

    def __str__(self) -> str:
        example = ", ".join(f'"{report}"' for report in next(filter(None, self.options)))
        return _("Say what was announced, as in: {line}").format(line=f"reports = [{example}]")


@frozen
class Unseen:
    """Something that the seat sees is missing."""

    place: str  # a var, a zone, or a type of piece
    options: tuple[str, ...]  # names that could be there
    count: int | None  # how many must be given, if that is certain
    is_whole: bool  # things with copies are all to be given, and others only if they are new
    example: tuple[str, ...]
    is_ordered: bool = False

    def __str__(self) -> str:
        key = self.place if self.place.isidentifier() else f'"{self.place}"'
        example = ", ".join(f'"{name}"' for name in self.example)
        if self.is_whole:
            advice = _("Say all that you saw of `{place}`, as in: {line}")
        else:
            advice = _("Say what you saw of `{place}`, as in: {line}")
        return advice.format(place=self.place, line=f"saw = {{ {key} = [{example}] }}")


Gap = Unheard | Unseen


def announced(entry: LogEntry) -> tuple[str, ...]:
    return tuple(sorted(str(report) for report in entry.reports if report.event.kind == "report"))


def _heard(entry: LogEntry) -> tuple[str, ...]:
    """With what was revealed."""
    return tuple(sorted(map(str, entry.reports)))


def gap_among(game: Game, entries: Sequence[LogEntry]) -> Gap | None:
    """None if they differ in nothing that a player could write down."""
    counts = Counter(map(announced, entries))
    if len(counts) > 1:
        return Unheard(tuple(reports for reports, _ in counts.most_common()))
    distinct = {entry.observation: entry for entry in entries}.values()
    places = [contents_of(View(game, entry.observer, (entry,))) for entry in distinct]
    for place in places[0]:
        contents = [names[place] for names in places]
        if any(names != contents[0] for names in contents):
            return _unseen(game, place, contents)
    revealed = Counter(map(_heard, entries))
    return Unheard(tuple(reports for reports, _ in revealed.most_common())) if len(revealed) > 1 else None


def contents_of(view: View) -> dict[str, Counter[str]]:
    """The names in each place that the seat sees. What chance decides comes first, as the rest follows from it."""
    program = view.game.program
    readings = view.readings()
    zoned = {(m.type, m.raw) for it in readings if it.variable.zone and it.value for m in it.value.members}
    contents: dict[str, Counter[str]] = {}
    for reading in sorted(readings, key=lambda it: not it.variable.zone):
        value = reading.value
        pieces = next((pieces for pieces in program.pieces if pieces.kind is reading.variable), None)
        if pieces:
            is_loose = value is not None and (pieces.type, reading.keys[0].raw) not in zoned
            contents = {pieces.name: Counter()} | contents
            contents[pieces.name].update([str(value)] * is_loose)
        else:
            names = () if value is None else value.members if isinstance(value.type, SetType) else (value,)
            contents[reading.name.removesuffix(f" of seat {view.seat}")] = Counter(map(str, names))
    for place, spot in standing_spots(program).items():
        word = view.log[-1].observation[spot.address]
        values = spot.type.members(word) if isinstance(spot.type, SetType) else [word - spot.origin]
        contents.setdefault(place, Counter(map(member_of(spot.type).show, values)))
    return contents


def unconfirmed(before: View, after: View, told: Mapping[str, Sequence[str]]) -> Unseen | None:
    """A zone with a piece that has come out of hiding, and that neither the move nor the notes have named.

    The worlds at hand may all agree on it just because they descend from a few.
    """
    zones = {it.name.removesuffix(f" of seat {after.seat}"): it for it in after.readings() if it.variable.zone}
    old, new = contents_of(before), contents_of(after)
    entry = after.log[-1]
    known = Counter(re.findall(r"\w+", " ".join(map(str, [entry.move, *announced(entry)]))))
    known.update(name for place, names in told.items() if place not in zones for name in names)
    # A piece may have come from another zone in view. But after a hidden move, it may just as well be a copy of that.
    if not any(HIDDEN in str(recent.move) for recent in after.log[-after.game.seats :]):
        known.update(name for zone in zones for name in (old[zone] - new[zone]).elements())
    gains = {zone: new[zone] - old[zone] for zone in zones if zone not in told and HIDDEN not in new[zone]}
    fresh = sum(gains.values(), Counter[str]()) - known
    for place in (zone for zone, gain in gains.items() if fresh & gain):
        return _unseen(after.game, place, [new[place], old[place] & new[place]])
    return None


def _unseen(game: Game, place: str, contents: list[Counter[str]]) -> Unseen:
    possible = reduce(or_, contents)
    types = [pieces for pieces in game.program.pieces if set(possible) <= {*(pieces.kinds.labels or ()), "?"}]
    is_whole = any(pieces.has_copies for pieces in types)
    certain = Counter[str]() if is_whole else reduce(and_, contents)
    counts = {(names - certain).total() for names in contents}
    example = next(filter(None, (tuple((names - certain).elements()) for names in contents)))
    count = counts.pop() if len(counts) == 1 else None
    zones = [variable.name.rpartition(".")[2] for variable in game.program.variables if variable.zone == "ordered"]
    is_ordered = re.split(r"[ (]", place)[0] in zones and count != 1
    return Unseen(place, _in_order(game, possible - certain), count, is_whole, example, is_ordered)


def _in_order(game: Game, names: Counter[str]) -> tuple[str, ...]:
    """As the rules list them."""
    for kind in game.program.types.values():
        if kind.labels and set(names) <= set(kind.labels):
            return tuple(dict.fromkeys(label for label in kind.labels if label in names))
    return tuple(sorted(names, key=lambda name: (len(name), name)))
