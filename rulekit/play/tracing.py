"""What a move did, found by playing it again on the interpreter and watching."""

from collections.abc import Container, Sequence
from typing import Literal

from attrs import define, evolve, field

from rulekit.engine.machine import Words
from rulekit.errors import RuleError
from rulekit.i18n import _, pgettext
from rulekit.play.notation import Move
from rulekit.play.position import Reading, Snapshot
from rulekit.play.runtime import Runtime
from rulekit.play.tape import load_tape
from rulekit.play.words import place_called, typeable
from rulekit.program import abi
from rulekit.program.model import Named
from rulekit.source import printable

_RETRACED_ROUNDS = 200_000  # the interpreter is slow, and an error must be quick


@define
class TraceLine:
    """A clause that ran or held, or something that happened inside the clause on the nearest shallower line."""

    kind: Literal["action", "condition", "step", "ending", "unasked", "change", "report", "chance"]
    depth: int
    text: str  # a clause's path; `shots: 0 → 1`; a report; an outcome
    clause: Named | None = field(default=None, repr=False)  # its sentence and span

    def __str__(self) -> str:
        place = f"  ({self.clause.span.source.path}:{self.clause.span.line})" if self.clause else ""
        sentence = f' "{self.clause.sentence}"' if self.clause and self.clause.sentence else ""
        words = {
            "action": pgettext("in a trace", "action"),
            "condition": pgettext("in a trace", "condition"),
            "step": pgettext("in a trace", "step"),
            "ending": pgettext("in a trace", "ending"),
            "unasked": pgettext("in a trace", "tested before the ask in"),
            "report": pgettext("in a trace", "report"),
            "chance": pgettext("in a trace", "chance"),
        }
        word = f"{words[self.kind]} " if self.kind in words else ""
        return printable(f"{'  ' * self.depth}{word}{self.text}{sentence}{place}")


def trace(
    game: Runtime, start: Words, move: Move | None, stream: tuple[int, int], chance: Sequence[str]
) -> list[TraceLine]:
    """The set-up has no move, and ignores what is in `start`."""
    machine = game.interpreter
    lines: list[TraceLine] = []
    words = start[:]
    position = Snapshot(game, words)
    before = position.readings() if move else None
    heard = depth = 0

    def catch_up() -> None:
        nonlocal before, heard
        events = machine.events()[heard:]
        heard += len(events)
        lines.extend(TraceLine("chance", depth, outcome) for outcome in game.notation.outcomes(events))
        after = position.readings()
        for old, new in zip(before or after, after, strict=True):
            if old.value and new.value and (old.value.raw, old.value.members) != (new.value.raw, new.value.members):
                lines.append(TraceLine("change", depth, _change(game, old, new)))
        lines.extend(
            TraceLine("report", depth, typeable(game.rules, report)) for report in game.notation.reports(events)
        )
        before = after

    def watch(kind: str, clause: Named) -> None:
        nonlocal depth
        catch_up()
        if kind == "leave":
            depth = max(0, depth - 1)
        elif kind in ("action", "condition", "step", "ending", "unasked"):
            lines.append(TraceLine(kind, depth, clause.name, clause))  # type: ignore[arg-type]
            if kind in ("action", "step"):
                depth += 1

    load_tape(machine, stream, chance)
    with machine.watched(watch):
        machine.run(abi.Entry.APPLY if move else abi.Entry.START, words, move.code if move else 0)
    catch_up()
    return lines


def positions_after(
    game: Runtime,
    start: Words,
    move: Move | None,
    stream: tuple[int, int],
    chance: Sequence[str],
    paths: Container[str],
) -> list[tuple[str, Words]]:
    """Each time that one of these steps or actions ends in the course of a move: its path, and the position then."""
    machine = game.interpreter
    words = start[:]
    found = []

    def watch(kind: str, clause: Named) -> None:
        if kind == "leave" and clause.name in paths:
            found.append((clause.name, words[:]))

    load_tape(machine, stream, chance)
    with machine.watched(watch):
        machine.run(abi.Entry.APPLY if move else abi.Entry.START, words, move.code if move else 0)
    return found


def with_running_clauses(
    error: RuleError, game: Runtime, start: Words, move: Move | None, stream: tuple[int, int], chance: Sequence[str]
) -> RuleError:
    """A fault in a def that many clauses use says little by itself, so add the steps that led there."""
    machine = game.interpreter
    (diagnostic,) = error.diagnostics
    running: list[Named] = []

    def watch(kind: str, clause: Named) -> None:
        if kind in ("action", "step"):
            running.append(clause)
        elif kind == "leave" and running:
            running.pop()

    load_tape(machine, stream, chance)
    fuel = machine.fuel
    machine.fuel = _RETRACED_ROUNDS
    with machine.watched(watch):
        machine.attempt(abi.Entry.APPLY if move else abi.Entry.START, start[:], move.code if move else 0)
    machine.fuel = fuel
    fault = diagnostic.span
    elsewhere = [c for c in running[::-1] if not fault or (c.span.source, c.span.line) != (fault.source, fault.line)]
    return RuleError(evolve(diagnostic, related=tuple((f"while `{c.name}` ran", c.span) for c in elsewhere[:3])))


def _change(game: Runtime, old: Reading, new: Reading) -> str:
    assert old.value and new.value
    rules = game.rules
    name = place_called(rules, new.name)
    if max(len(old.value.members), len(new.value.members)) <= 3:
        return f"{name}: {typeable(rules, old.value)} → {typeable(rules, new.value)}"
    gained = ", ".join(typeable(rules, member) for member in new.value.members if member not in old.value.members)
    lost = ", ".join(typeable(rules, member) for member in old.value.members if member not in new.value.members)
    parts = (
        verb.format(things=things)
        for verb, things in ((_("gains {things}"), gained), (_("loses {things}"), lost))
        if things
    )
    return f"{name}: " + ("; ".join(parts) or _("is reordered"))
