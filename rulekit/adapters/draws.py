"""A move's chance, one draw at a time. A whole deal has too many outcomes to list, and each card of it has few."""

from collections.abc import Iterator, Sequence
from itertools import count

from attrs import frozen

from rulekit import limits
from rulekit.engine.machine import Machine
from rulekit.errors import fault
from rulekit.play import Move, Step
from rulekit.program import abi
from rulekit.program.model import Event
from rulekit.program.types import Scalar

_OUTCOME, _TOTAL, _WEIGHT = (abi.EVENT_HEADER + word for word in (0, 1, 3))
MOST_NUMBERS = 4 * limits.RANGE_AS_SET


@frozen
class Option:
    raw: int
    text: str  # as `State.play` takes it
    probability: float


def next_draw(last: Step, move: Move | None, drawn: Sequence[Option]) -> dict[int, Option]:
    """The options of the draw that follows those made so far in a move or the set-up. Empty if there are no more.

    A name is keyed by its value, and a number by its rank.

    The move is played once for each value that the draw might have. The engine takes a value only if it is possible,
    and then records its weight.
    """
    machine = last.game.machine
    _run(machine, last, move, [option.raw for option in drawn])
    found = _chance_record(machine, len(drawn))
    if found is None:
        return {}
    event, at = found
    work = machine.work
    kind = event.types[0]
    assert isinstance(kind, Scalar)
    total = work[at + _TOTAL]
    options = []
    missing = total
    for raw in kind.values if kind.labels is not None else _outwards(work[at + _OUTCOME]):
        _run(machine, last, move, [*(option.raw for option in drawn), raw])
        if work[at + _OUTCOME] == raw:
            options.append(Option(raw, kind.show(raw), work[at + _WEIGHT] / total))
            missing -= work[at + _WEIGHT]
        if not missing:
            options.sort(key=lambda option: option.raw)
            return {rank if kind.labels is None else option.raw: option for rank, option in enumerate(options)}
        if kind.labels is None and len(options) >= MOST_NUMBERS:
            break
    raise fault(f"This draw has too many outcomes to list: the limit is {MOST_NUMBERS:,}.", event.span)


def _run(machine: Machine, last: Step, move: Move | None, tape: Sequence[int]) -> None:
    """A rule error further on is left for the move that really meets it."""
    work = machine.work
    for at, raw in enumerate(tape):
        work[abi.TAPE + at] = raw
    work[abi.CHANCE_KEY], work[abi.CHANCE_COUNT] = last.stream
    work[abi.TAPE_AT] = 0
    work[abi.TAPE_END] = len(tape)
    work[abi.TAPE_STRICT] = 0
    work[abi.RECORDING] = 1
    machine.attempt(abi.Entry.APPLY if move else abi.Entry.START, last.words[:], move.code if move else 0)


def _chance_record(machine: Machine, number: int) -> tuple[Event, int] | None:
    """The event of that draw of the last run, and where its words are in the work area."""
    at = abi.EVENTS
    while at < abi.EVENTS + machine.work[abi.EVENT_END]:
        event = machine.program.events[machine.work[at]]
        if event.kind == "chance":
            if not number:
                return event, at
            number -= 1
        at += abi.EVENT_HEADER + event.words
    return None


def _outwards(number: int) -> Iterator[int]:
    yield number
    for step in count(1):
        yield from (number - step, number + step)
