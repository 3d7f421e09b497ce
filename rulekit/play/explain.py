"""Why a move is refused, and what a move did."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Literal

from attrs import define, evolve, field, frozen

from rulekit.errors import RuleError
from rulekit.play.notation import Move
from rulekit.play.position import Hidden, Position, Reading
from rulekit.play.tape import load_tape
from rulekit.play.witness import witnesses
from rulekit.program import abi
from rulekit.program.ir import Local
from rulekit.program.model import Action, Ask, Named, Offer, Test
from rulekit.source import Span, printable

if TYPE_CHECKING:
    from rulekit.play.state import Step

_RETRACED_ROUNDS = 200_000  # the interpreter is slow, and an error must be quick


@frozen
class Refusal:
    message: str  # the clause's own sentence, if a clause refused
    clause: str | None = None  # its path, such as `fire.in_range`
    span: Span | None = field(default=None, repr=False)
    witness: tuple[tuple[str, str], ...] = ()  # the names and values at which an `all` or a `no` failed

    @property
    def file(self) -> str | None:
        return self.span.source.path if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def reason(self) -> str:
        """The message, with the witness if there is one."""
        found = ", ".join(f"{name} = {value}" for name, value in self.witness)
        return f"{self.message} It fails for {found}." if found else self.message

    def __str__(self) -> str:
        return printable(f"{self.reason} ({self.clause}, {self.file}:{self.line})" if self.span else self.reason)


NOT_LEGAL = Refusal("That move is not legal.")


def refusal(position: Position, move: Move | str) -> Refusal:
    """The reason against a move that is known to be illegal, as far as it can be read from the position."""
    if not isinstance(ask := position.asking, Ask):
        return Refusal("The game is over.")
    program, (index, readings) = position.game.program, position.game.notation.read(move)
    action = program.actions[index]
    offer = next((offer for offer in ask.offers if program.actions[offer.action] is action), None)
    if offer is None:
        names = ", ".join(program.actions[offer.action].name for offer in ask.offers)
        return Refusal(f"This is not the time for `{action.name}`. The choice is: {names}.", action.name, action.span)
    try:
        # A name may fit several pieces. The one that gets furthest is the one that the player meant.
        failures = [_failure(position, ask, offer, bound) for bound in _readings(position, action, offer, readings)]
        if not (found := [failure for failure in failures if failure]):
            return NOT_LEGAL
        test, bound = max(found, key=lambda failure: offer.tests.index(failure[0]))
        if test.argument is not None:
            word = action.arguments[test.argument].type.show(readings[0][test.argument])
            return Refusal(f"{word} is not a choice here: the rule asks for `{test.sentence}`.", test.name, test.span)
        return Refusal(test.sentence or test.name, test.name, test.span, witnesses(position, test.holds, bound))
    except Hidden:
        return NOT_LEGAL


def _readings(
    position: Position, action: Action, offer: Offer, readings: Sequence[Sequence[int]]
) -> Iterator[dict[Local, int]]:
    for reading in readings:
        choices = []
        for argument, value in zip(action.arguments, reading, strict=True):
            pieces = argument.pieces
            if pieces and pieces.has_copies:
                names = (position.value(pieces.type, piece) for piece in pieces.type.values)
                choices.append([name.raw for name in names if name.text == pieces.kinds.show(value)] or [abi.NONE])
            else:
                choices.append([value - argument.low])
        yield from (dict(zip(offer.arguments, values, strict=True)) for values in product(*choices))


def _failure(
    position: Position, ask: Ask, offer: Offer, arguments: Mapping[Local, int]
) -> tuple[Test, dict[Local, int]] | None:
    bound = dict(arguments)
    for test in offer.tests:
        if test.argument is not None:
            local = offer.arguments[test.argument]
            if not local.sort.low <= bound[local] <= local.sort.high:
                return test, bound
        for local in test.holds.free - bound.keys():
            bound[local] = position._held(ask.frame[local])
        try:
            if not position._compute(test.holds, bound):
                return test, bound
        except RuleError:
            continue  # the engine refused at a later condition, which it tried first
    return None


@define
class TraceLine:
    """A clause that ran or held, or something that happened inside the clause on the nearest shallower line."""

    kind: Literal["action", "condition", "step", "ending", "change", "report", "chance"]
    depth: int
    text: str  # a clause's path; `shots: 0 → 1`; a report; an outcome
    clause: Named | None = field(default=None, repr=False)  # its sentence and span

    def __str__(self) -> str:
        place = f"  ({self.clause.span.source.path}:{self.clause.span.line})" if self.clause else ""
        sentence = f' "{self.clause.sentence}"' if self.clause and self.clause.sentence else ""
        word = "" if self.kind == "change" else f"{self.kind} "
        return printable(f"{'  ' * self.depth}{word}{self.text}{sentence}{place}")


def trace(step: "Step") -> list[TraceLine]:
    """Play a step again on the interpreter, and watch."""
    game, machine = step.game, step.game.interpreter
    lines: list[TraceLine] = []
    words = (step.previous or step).words[:]
    before: list[Reading] | None = game.state_from(words).readings() if step.previous else None
    heard = depth = 0

    def catch_up() -> None:
        nonlocal before, heard
        events = machine.events()[heard:]
        heard += len(events)
        lines.extend(TraceLine("chance", depth, outcome) for outcome in game.notation.outcomes(events))
        after = game.state_from(words).readings()
        for old, new in zip(before or after, after, strict=True):
            if old.value and new.value and (old.value.raw, old.value.members) != (new.value.raw, new.value.members):
                lines.append(TraceLine("change", depth, _change(old, new)))
        lines.extend(TraceLine("report", depth, str(report)) for report in game.notation.reports(events))
        before = after

    def watch(kind: str, clause: Named) -> None:
        nonlocal depth
        catch_up()
        if kind == "leave":
            depth = max(0, depth - 1)
        elif kind in ("action", "condition", "step", "ending"):
            lines.append(TraceLine(kind, depth, clause.name, clause))  # type: ignore[arg-type]
            depth += kind in ("action", "step")

    load_tape(machine, step.stream, step.chance)
    with machine.watched(watch):
        machine.run(abi.Entry.APPLY if step.move else abi.Entry.START, words, step.move.code if step.move else 0)
    catch_up()
    return lines


def with_running_clauses(error: RuleError, last: "Step", move: Move | None, chance: list[str]) -> RuleError:
    """A fault in a def that many clauses use says little by itself, so add the steps that led there."""
    machine, running, (diagnostic,) = last.game.interpreter, list[Named](), error.diagnostics

    def watch(kind: str, clause: Named) -> None:
        if kind in ("action", "step"):
            running.append(clause)
        elif kind == "leave" and running:
            running.pop()

    load_tape(machine, last.stream, chance)
    fuel, machine.fuel = machine.fuel, _RETRACED_ROUNDS
    with machine.watched(watch):
        machine.attempt(abi.Entry.APPLY if move else abi.Entry.START, last.words[:], move.code if move else 0)
    machine.fuel, fault = fuel, diagnostic.span
    elsewhere = [c for c in running[::-1] if not fault or (c.span.source, c.span.line) != (fault.source, fault.line)]
    return RuleError(evolve(diagnostic, related=tuple((f"while `{c.name}` ran", c.span) for c in elsewhere[:3])))


def _change(old: Reading, new: Reading) -> str:
    assert old.value and new.value
    if max(len(old.value.members), len(new.value.members)) <= 3:
        return f"{new.name}: {old.value} → {new.value}"
    gained = [str(member) for member in new.value.members if member not in old.value.members]
    lost = [str(member) for member in old.value.members if member not in new.value.members]
    parts = [f"{verb} {', '.join(members)}" for verb, members in (("gains", gained), ("loses", lost)) if members]
    return f"{new.name}: {'; '.join(parts) or 'is reordered'}"
