"""What the looks add to a log: who took a trick, what was under the cups, and which unit stood on a cell.

A trick is gathered before its move is over, so no log holds it. The move is played again, and is stopped where a look
asks. The looks then read the position as the seat would have seen it, but for one with `shape = "open"`.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from attrs import field, frozen

from rulekit.engine.machine import Words
from rulekit.play import Mark, Position, Step, Value
from rulekit.play.position import Observed, Snapshot
from rulekit.play.runtime import Runtime
from rulekit.play.tracing import positions_after
from rulekit.play.words import called, said
from rulekit.present.table.describing import Face, face_of
from rulekit.present.table.looks import Looks, step_looks, type_name

# A log is told afresh after every move. Steps never change, so each is worked out once for each reader.
_remarks: WeakKeyDictionary[Step, dict[int | None, tuple["Remark", ...]]] = WeakKeyDictionary()
_occupants: WeakKeyDictionary[Step, dict[int | None, dict[str, str]]] = WeakKeyDictionary()


@frozen(slots=False)
class Remark:
    """A line of the log: a seat, a look's sentence, and any things or label that follow it."""

    seat: int | None
    sentence: str
    things: tuple[Value, ...]
    position: Position = field(eq=False, repr=False)

    @property
    def words(self) -> str:
        return ", ".join(said(self.position.game.rules, thing) for thing in self.things)

    @cached_property
    def faces(self) -> list[Face]:
        looks = Looks(self.position)
        return [face_of(looks, thing) for thing in self.things]


def remarks_on(step: Step, reader: int | None) -> tuple[Remark, ...]:
    """A `reader` of None sees everything."""
    known = _remarks.setdefault(step, {})
    if reader not in known:
        known[reader] = tuple(remark for path, words in _stops(step) for remark in _at(step.game, path, words, reader))
    return known[reader]


def occupants(step: Step, reader: int | None) -> dict[str, str]:
    """By the name of a cell, the piece that stands there after this step, if its look gives it a `name`."""
    game = step.game
    known = _occupants.setdefault(step, {})
    if reader not in known:
        tracked = {track.name for track in game.program.tracks}
        naming = [look for look in game.program.looks if look.name in tracked and "name" in look.hints]
        # Where each seat has a board, the name of a cell does not say which is meant.
        naming = [look for look in naming if "side" not in look.hints]
        marks = _seen(game, step.words, reader).marks(naming) if naming else []
        cells = game.program.board.names if game.program.board else ()
        named = ((cell, mark.extra["name"]) for mark in marks if "name" in mark.extra for cell in mark.at or ())
        known[reader] = {cells[cell]: called(game.rules, name.text) for cell, name in named}
    return known[reader]


def _stops(step: Step) -> list[tuple[str, Words]]:
    if not (paths := set(step_looks(step.game).values())):
        return []
    return positions_after(step.game, (step.previous or step).words, step.move, step.stream, step.chance, paths)


def _seen(game: Runtime, words: Words, reader: int | None) -> Position:
    if reader is None:
        return Snapshot(game, words)
    return Snapshot(game, Observed.of(game.program, game.machine.observation(words, reader)))


def _at(game: Runtime, path: str, words: Words, reader: int | None) -> list[Remark]:
    remarks = []
    for look in (look for look, about in step_looks(game).items() if about == path):
        position: Position = Snapshot(game, words)
        marks = [mark for mark in position.marks([look]) if str(mark.extra.get("shape")) == "open"]
        if not marks:
            position = _seen(game, words, reader)
            marks = position.marks([look])
        lines: dict[tuple[int | None, str | None], list[Value]] = defaultdict(list)
        for mark in (mark for mark in marks if mark.owner is not None or "owner" not in look.hints):
            lines[mark.owner, mark.label] += _thing_of(mark)
        for (seat, label), things in lines.items():
            sentence = " ".join(filter(None, (look.sentence, label and called(game.rules, label))))
            remarks.append(Remark(seat, sentence, tuple(things), position))
    return remarks


def _thing_of(mark: Mark) -> Sequence[Value]:
    """Its last argument that is not a seat."""
    return [value for value in mark.arguments if type_name(value.type) != "seat"][-1:]
