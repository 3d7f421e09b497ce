"""The history of a game, as a chain of steps, and the ways to make the next one."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from attrs import define, evolve, field

from rulekit import limits
from rulekit.compiler.checker import Fragment
from rulekit.engine.machine import Machine, Words, blank_words
from rulekit.errors import ChanceError, RuleError, RulekitError
from rulekit.play.log import LogEntry, log_entry
from rulekit.play.notation import Move, Report
from rulekit.play.runtime import Runtime
from rulekit.play.tape import load_tape, unused_outcomes
from rulekit.play.tracing import TraceLine, trace, with_running_clauses
from rulekit.program import abi
from rulekit.program.abi import Entry


@define(eq=False, repr=False)
class Step:
    """The set-up or one move, with all that it caused. Steps never change, so copies of a state share them."""

    game: Runtime
    previous: "Step | None"
    seat: int | None  # None for the set-up
    move: Move | None
    words: Words  # the position that it led to
    events: tuple[int, ...]
    stream: tuple[int, int]  # the key of the chance stream, and how far along it the game is
    number: int = 0  # moves so far
    _entries: dict[int, LogEntry] = field(factory=dict, init=False)  # by seat, made on demand

    @property
    def reports(self) -> list[Report]:
        return self.game.notation.reports(self.events)

    @property
    def chance(self) -> tuple[str, ...]:
        return self.game.notation.outcomes(self.events)

    def trace(self) -> list[TraceLine]:
        """The clauses that ran, in order, with what each one changed. It tells all, secrets too."""
        return trace(self.game, (self.previous or self).words, self.move, self.stream, self.chance)

    def seen_by(self, seat: int) -> LogEntry:
        if seat not in self._entries:
            before = self.previous.words if self.previous else None
            self._entries[seat] = log_entry(self.game, seat, before, self.move, self.words, self.events)
        return self._entries[seat]

    def since_move_of(self, seat: int) -> list[LogEntry]:
        """The end of a seat's log, from its own last move or else from the set-up."""
        steps = [self]
        while steps[-1].previous and steps[-1].seat != seat:
            steps.append(steps[-1].previous)
        return [step.seen_by(seat) for step in reversed(steps)]

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self.move or 'set-up'}>"


def first_step(game: Runtime, key: int, words: "Words | None" = None) -> Step:
    """Where a history begins: at the given position, or else at the blank one that the set-up fills in."""
    if words is None:
        words = blank_words(game.program.state_words)
    return Step(game, previous=None, seat=None, move=None, words=words, events=(), stream=(key, 0))


def advance(last: Step, move: Move | None, chance: Iterable[str], *, spare: bool = False) -> Step:
    """The step that a legal move makes, or the set-up if there is none. With `spare`, outcomes may be left over."""
    game = last.game
    machine = game.machine
    words = last.words[:]
    outcomes = load_tape(machine, last.stream, chance)
    try:
        machine.run(Entry.APPLY if move else Entry.START, words, move.code if move else 0)
    except RuleError as error:
        if game.program.faults[machine.work[abi.ERROR] - 1].kind == "loop":
            raise
        raise with_running_clauses(error, game, last.words, move, last.stream, outcomes) from None
    except ChanceError as error:
        at = machine.work[abi.TAPE_AT]
        raise ChanceError(f"Chance outcome {at}, {outcomes[at - 1][:80]!r}, is impossible: {error}") from None
    if not spare and (unused := unused_outcomes(machine, outcomes)):
        taken = len(outcomes) - len(unused)
        raise ChanceError(f"{_name_of(move)} takes {taken} chance outcomes, but got {len(outcomes)}.")
    return _recorded(machine, last, move, words)


def every_outcome(last: Step, move: Move | None, limit: int) -> Iterator[tuple[Step, Fraction]]:
    """Each step that a legal move, or the set-up, can make, with its probability."""
    machine = last.game.machine
    cursor = 0
    for _ in range(limit):
        words = last.words[:]
        load_tape(machine, last.stream, ())
        cursor = machine.run(Entry.OUTCOME, words, move.code if move else abi.SET_UP, cursor)
        if cursor == abi.TOO_MANY:
            raise ChanceError(f"{_name_of(move)} has too many outcomes to list: the odds against one pass 2**62.")
        probability = Fraction(machine.work[abi.WEIGHT], machine.work[abi.TOTAL_WEIGHT])
        yield _recorded(machine, last, move, words), probability
        if cursor == 0:
            return
    raise ChanceError(f"{_name_of(move)} has more outcomes than the limit of {limit:,}.")


def edited(last: Step, edit: Fragment, chance: Iterable[str] = ()) -> Step:
    """The same step, with some statements run on the position that it led to."""
    machine = last.game.interpreter
    words = last.words[:]
    load_tape(machine, last.stream, chance)
    machine.work[abi.EVENT_END] = 0
    machine.evaluate(edit.function, words, {}, edit.faults)
    events = last.events + machine.events()
    if len(events) > limits.EVENT_WORDS:
        raise RulekitError(f"These edits make more than the limit of {limits.EVENT_WORDS:,} words of reports.")
    return evolve(last, words=words, events=events, stream=(last.stream[0], machine.work[abi.CHANCE_COUNT]))


def _recorded(machine: Machine, last: Step, move: Move | None, words: Words) -> Step:
    """The step that the machine has just played."""
    stream = (last.stream[0], machine.work[abi.CHANCE_COUNT])
    if move is None:
        return Step(last.game, None, None, None, words, machine.events(), stream)
    return Step(last.game, last, last.words[abi.PLAYER], move, words, machine.events(), stream, last.number + 1)


def _name_of(move: Move | None) -> str:
    return f"`{move}`" if move else "The set-up"
