"""The true state of a game in progress."""

from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from attrs import define, evolve, field

from rulekit.engine.machine import Machine, Words, blank_words
from rulekit.errors import ChanceError, IllegalMove, MalformedMove, RuleError, RulekitError
from rulekit.language import parse_statements
from rulekit.play.explain import Refusal, TraceLine, refusal, trace, with_running_clauses
from rulekit.play.notation import Move, Report
from rulekit.play.position import Position
from rulekit.play.tape import load_tape, unused_outcomes
from rulekit.play.view import LogEntry, View, log_entry
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.program.ir import Function, Node
from rulekit.source import Diagnostic

if TYPE_CHECKING:
    from rulekit.play.game import Game


@define(eq=False, repr=False)
class Step:
    """The set-up or one move, with all that it caused. Steps never change, so copies of a state share them."""

    game: "Game"
    previous: "Step | None"
    seat: int | None  # None for the set-up
    move: Move | None
    words: Words  # the position that it led to
    events: tuple[int, ...]
    stream: tuple[int, int]  # the key of the chance stream, and how far along it the game is
    number: int = 0  # moves so far
    entries: dict[int, LogEntry] = field(factory=dict, init=False)  # by seat, made on demand

    @property
    def reports(self) -> list[Report]:
        return self.game.notation.reports(self.events)

    @property
    def chance(self) -> tuple[str, ...]:
        return self.game.notation.outcomes(self.events)

    def trace(self) -> list[TraceLine]:
        """The clauses that ran, in order, with what each one changed. It tells all, secrets too."""
        return trace(self)

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self.move or 'set-up'}>"


class State(Position):
    """A game in progress, with nothing hidden. Give players a `view` instead."""

    def __init__(self, last: Step) -> None:
        self.game = last.game
        self.last = last

    @classmethod
    def opening(cls, game: "Game", key: int, chance: Iterable[str]) -> "State":
        blank = Step(game, None, None, None, blank_words(game.program.state_words), (), (key, 0))
        return cls(advance(game.machine, blank, None, chance))

    @classmethod
    def resumed(cls, game: "Game", words: Sequence[int], key: int) -> "State":
        return cls(Step(game, None, None, None, array("q", words), (), (key, 0)))

    @property
    def words(self) -> Words:
        """A copy of the position, as the engines hold it."""
        return self.last.words[:]

    @property
    def _memory(self) -> Sequence[int]:
        return self.last.words

    @property
    def _me(self) -> int:
        return self.last.words[abi.MOVER] if self.player is None else self.player

    def _held(self, load: Node) -> int:
        return self._compute(load)

    @property
    def history(self) -> list[Step]:
        """The set-up, and then each move."""
        steps = [self.last]
        while steps[-1].previous:
            steps.append(steps[-1].previous)
        return steps[::-1]

    @property
    def payoffs(self) -> tuple[int, ...] | None:
        """What each seat gets, once the game is over."""
        seats = range(self.game.seats)
        return tuple(self.game.machine.run(Entry.PAYOFF, self.last.words, s) for s in seats) if self.is_over else None

    def legal_moves(self) -> list[Move]:
        """Every legal move, in the order of the actions and their arguments. Empty once the game is over."""
        if self.is_over:
            return []
        moves = [self.game.notation.move(code) for code in self.game.machine.legal_codes(self.last.words)]
        if len(set(moves)) < len(moves):
            raise self._ambiguity(next(move for move in moves if moves.count(move) > 1))
        return moves

    def _ambiguity(self, move: Move) -> RuleError:
        span = self.game.program.actions[move.code & abi.ACTION_MASK].span
        hint = "Two seats have a piece of that name. Let the argument range over one seat's pieces, or ask for a cell."
        return RuleError(Diagnostic(f"Two legal moves both print as `{move}`.", span, hint))

    def _legal(self, move: Move | str) -> Move | None:
        codes = [] if self.is_over else self.game.notation.codes(move)
        legal = [code for code in codes if self.game.machine.run(Entry.LEGAL, self.last.words, code) != abi.ILLEGAL]
        if len(legal) > 1:
            raise self._ambiguity(self.game.notation.move(legal[0]))
        return self.game.notation.move(legal[0]) if legal else None

    def why_not(self, move: Move | str) -> Refusal | None:
        """None if the move is legal, else the reason. It may give away secrets; `View.why_not` never does."""
        try:
            return None if self._legal(move) else refusal(self, move)
        except MalformedMove as error:
            return Refusal(str(error))

    def play(self, move: Move | str, chance: Iterable[str] = ()) -> list[Report]:
        """Make a move, and return all its reports, public or not. Chance takes the outcomes in `chance` first.

        Raises `MalformedMove`, `IllegalMove`, `ChanceError` or `RuleError`, and then leaves the state as it was.
        """
        if not (legal := self._legal(move)):
            raise IllegalMove(f"`{' '.join(str(move).split())}` is not legal: {refusal(self, move)}")
        self.last = advance(self.game.machine, self.last, legal, chance)
        return self.last.reports

    def random_move(self, seed: int) -> Move:
        """A uniformly random legal move. The same seed picks the same move, on either engine."""
        if self.is_over:
            raise IllegalMove("The game is over.")
        return self.game.notation.move(self.game.machine.run(Entry.DRAW, self.last.words, abi.signed(seed)))

    def undo(self) -> Move:
        """Take back the last move, and return it."""
        move, previous = self.last.move, self.last.previous
        if move is None or previous is None:
            raise IllegalMove("There is no move to take back.")
        self.last = previous
        return move

    def edit(self, statements: str) -> None:
        """Change the position by statements of the rule language. A record cannot replay an edited game."""
        self.last = edited(self.last, self.game.compiled.edit(parse_statements(statements, "edit"), self._me))

    def view(self, seat: int) -> View:
        """All that a seat knows now, and nothing else."""
        if seat not in range(self.game.seats):
            raise RulekitError(f"There is no seat {seat!r}. The seats are 0 to {self.game.seats - 1}.")
        history = self.history
        for step in history:
            if seat not in step.entries:
                step.entries[seat] = log_entry(step, seat)
        return View(self.game, seat, tuple(step.entries[seat] for step in history))

    def copy(self) -> "State":
        """An independent state, with the same history and the same chance to come."""
        return State(self.last)

    def __copy__(self) -> "State":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.game, [(s.seat, s.move, s.words, s.events, s.stream, s.number) for s in self.history])

    def __repr__(self) -> str:
        standing = "over" if self.is_over else f"seat {self.player} to move"
        return f"<State of {self.game.name} after {self.last.number} moves, {standing}>"


def _restored(game: "Game", steps: list[tuple[Any, ...]]) -> State:
    last = Step(game, None, *steps[0])
    for step in steps[1:]:
        last = Step(game, last, *step)
    return State(last)


def advance(machine: Machine, last: Step, move: Move | None, chance: Iterable[str], *, spare: bool = False) -> Step:
    """The step that a legal move makes, or the set-up if there is none. With `spare`, outcomes may be left over."""
    words, outcomes = last.words[:], load_tape(machine, last.stream, chance)
    try:
        machine.run(Entry.APPLY if move else Entry.START, words, move.code if move else 0)
    except RuleError as error:
        if last.game.program.faults[machine.work[abi.ERROR] - 1].kind == "loop":
            raise
        raise with_running_clauses(error, last, move, outcomes) from None
    except ChanceError as error:
        at = machine.work[abi.TAPE_AT]
        raise ChanceError(f"Chance outcome {at}, {outcomes[at - 1][:80]!r}, is impossible: {error}") from None
    if not spare and (unused := unused_outcomes(machine, outcomes)):
        what = f"`{move}`" if move else "The set-up"
        raise ChanceError(f"{what} takes {len(outcomes) - len(unused)} chance outcomes, but got {len(outcomes)}.")
    stream = (last.stream[0], machine.work[abi.CHANCE_COUNT])
    if move is None:
        return Step(last.game, None, None, None, words, machine.events(), stream)
    return Step(last.game, last, last.words[abi.PLAYER], move, words, machine.events(), stream, last.number + 1)


def edited(last: Step, procedure: Function, chance: Iterable[str] = ()) -> Step:
    """The same step, with a procedure run on the position that it led to."""
    machine, words = last.game.interpreter, last.words[:]
    load_tape(machine, last.stream, chance)
    machine.perform(procedure, words)
    stream = (last.stream[0], machine.work[abi.CHANCE_COUNT])
    return evolve(last, words=words, events=last.events + machine.events(), stream=stream)
