"""The objects that a user plays with. A game starts a state, a state gives a view, and a view imagines states.

Each of the three leads to the others, so they share this file. They hand their work to the rest of the package.
"""

import io
import os
import pickle
import secrets
from array import array
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

from attrs import field, frozen

from rulekit import hooks
from rulekit.engine.machine import Words
from rulekit.errors import IllegalMove, MalformedMove, RuleError, RulekitError
from rulekit.i18n import _
from rulekit.language import Variant, load_rules, parse_statements, parse_variant
from rulekit.play.explain import Refusal, refusal
from rulekit.play.log import LogEntry
from rulekit.play.notation import Move, Report
from rulekit.play.position import Observed, Position
from rulekit.play.runtime import Runtime
from rulekit.play.steps import Step, advance, edited, every_outcome, first_step
from rulekit.process import deep_recursion
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.program.ir import Node
from rulekit.program.model import Variable
from rulekit.source import Diagnostic

USUAL_OUTCOMES = 10_000  # each comes with a state, so a longer list has to be asked for


class Game(Runtime):
    """The fixed rules. A game is safe to share between threads, and pickles with all its files."""

    def start(self, seed: int | None = None, chance: Iterable[str] = (), *, number: int = 0) -> "State":
        """A new game, at its first decision.

        Chance takes the outcomes in `chance` first. It then follows the stream of game `number` in a simulation with
        this seed. Without a seed, every game differs.
        """
        return State(advance(first_step(self, _chance_key(seed, number)), None, chance))

    def outcomes(self, seed: int | None = None, *, limit: int = USUAL_OUTCOMES) -> list["Outcome"]:
        """Every way that chance can go in the set-up. The chance that comes later follows the seed."""
        return _outcomes(first_step(self, _chance_key(seed, 0)), None, limit)

    def state_from(self, words: Sequence[int], seed: int = 0) -> "State":
        """The state with these words, which must come from this game's engine. Its history starts here."""
        return State(first_step(self, abi.stream_key(seed, 0, None), array("q", words)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling recurses over the syntax trees, and the caller's stack may have no room for that.
        with deep_recursion():
            _PortablePickler(files := io.BytesIO()).dump((self.variant, self.rules))
        return _rebuilt, (files.getvalue(), self.engine, self.editable)

    def __deepcopy__(self, memo: object) -> "Game":
        return self

    def __repr__(self) -> str:
        return f"<Game {self.name}>"


class State(Position):
    """A game in progress, with nothing hidden. Give players a `view` instead."""

    game: Game

    def __init__(self, last: Step) -> None:
        assert isinstance(last.game, Game)
        self.game = last.game
        self.last = last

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
    def key(self) -> int:
        """A 64-bit hash of the position, secrets and all. How play came to it makes no difference."""
        return self.game.machine.run(Entry.POSITION_KEY, self.last.words)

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
        if not self.is_over:
            return None
        return tuple(self.game.machine.run(Entry.PAYOFF, self.last.words, seat) for seat in range(self.game.seats))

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
        self.last = advance(self.last, self._checked(move), chance)
        return self.last.reports

    def outcomes(self, move: Move | str, *, limit: int = USUAL_OUTCOMES) -> list["Outcome"]:
        """Every way that chance can go in a move. Raises as `play` does, and `ChanceError` past the limit."""
        return _outcomes(self.last, self._checked(move), limit)

    def _checked(self, move: Move | str) -> Move:
        if not (legal := self._legal(move)):
            message = _("`{move}` is not legal: {reason}")
            raise IllegalMove(message.format(move=" ".join(str(move).split()), reason=refusal(self, move)))
        return legal

    def random_move(self, seed: int) -> Move:
        """A uniformly random legal move. The same seed picks the same move, on either engine."""
        if self.is_over:
            raise IllegalMove("The game is over.")
        return self.game.notation.move(self.game.machine.run(Entry.DRAW, self.last.words, abi.signed(seed)))

    def undo(self) -> Move:
        """Take back the last move, and return it."""
        move = self.last.move
        previous = self.last.previous
        if move is None or previous is None:
            raise IllegalMove("There is no move to take back.")
        self.last = previous
        return move

    def edit(self, statements: str) -> None:
        """Change the position by statements of the rule language. A record cannot replay an edited game."""
        edit = self.game.compilation.script().edit(parse_statements(statements, "edit"), self._me)
        self.last = edited(self.last, edit)

    def view(self, seat: int) -> "View":
        """All that a seat knows now, and nothing else."""
        if seat not in range(self.game.seats):
            raise RulekitError(f"There is no seat {seat!r}. The seats are 0 to {self.game.seats - 1}.")
        return View(self.game, seat, tuple(step.seen_by(seat) for step in self.history))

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


class View(Position):
    """Two views are equal if their seat and their log are."""

    game: Game

    def __init__(self, game: Game, seat: int, log: tuple[LogEntry, ...]) -> None:
        self.game = game
        self.seat = seat
        self.log = log

    @cached_property
    def key(self) -> int:
        """A 64-bit hash of the seat and its whole log, which names its information set."""
        key = abi.NO_KEY
        for entry in self.log:
            key = abi.mix(key, entry.digest)
        return key

    @cached_property
    def _memory(self) -> Sequence[int]:
        return Observed.of(self.game.program, self.log[-1].observation)

    @property
    def _me(self) -> int:
        return self.seat

    def _hidden_size(self, variable: Variable, instance: int) -> int:
        return self.log[-1].observation[(variable.hidden_flags or 0) + instance] - 1

    def legal_moves(self) -> list[Move]:
        """Empty unless this seat is to move."""
        return [self.game.notation.move(code) for code in self.log[-1].legal]

    def why_not(self, move: Move | str) -> Refusal | None:
        """None if the move is legal. The reason is just "not legal" where it would give a secret away."""
        if self.player not in (None, self.seat):
            return Refusal(_("It is seat {seat}'s move.").format(seat=self.player))
        try:
            return None if set(self.game.notation.codes(move)) & set(self.log[-1].legal) else refusal(self, move)
        except MalformedMove as error:
            return Refusal(str(error))

    def worlds(self, count: int = 1, seed: int = 0) -> list[State]:
        """States that this seat cannot tell from the true one, sampled from its log alone. Empty if none is found."""
        return hooks.sample_worlds(self, count, seed)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and (self.seat, self.log) == (other.seat, other.log)

    def __hash__(self) -> int:
        return hash((self.seat, len(self.log), self.log[-1].observation))

    def __repr__(self) -> str:
        return f"<View of {self.game.name} for seat {self.seat} after {len(self.log) - 1} moves>"


@frozen
class Outcome:
    """One way that chance can go, from a move or the set-up to the next decision."""

    chance: tuple[str, ...]  # as `play` and `start` take it
    probability: Fraction
    state: State = field(repr=False, eq=False)


def load(
    variant: str | os.PathLike[str] | Variant,
    rules: Sequence[str | os.PathLike[str]] = (),
    params: Mapping[str, Any] | None = None,
    engine: str = "native",
    *,
    editable: bool = False,
) -> Game:
    """Load a variant, such as `kaisen+torpedo-limit:torpedoes=12`, with any further house rules and params.

    Raises `LoadError`, with a diagnostic for each fault that it finds.
    """
    named = parse_variant(variant, rules, params)
    return Game(named, load_rules(named), engine, editable=editable)


def _chance_key(seed: int | None, number: int) -> int:
    if seed is not None and not isinstance(seed, Integral):
        raise RulekitError(f"A seed is a whole number, not {seed!r}.")
    return abi.stream_key(secrets.randbits(63) if seed is None else int(seed), number, None)


def _outcomes(last: Step, move: Move | None, limit: int) -> list[Outcome]:
    if not isinstance(limit, Integral) or limit < 1:
        raise RulekitError(f"The limit is a whole number, 1 or more, not {limit!r}.")
    return [Outcome(step.chance, probability, State(step)) for step, probability in every_outcome(last, move, limit)]


class _PortablePickler(pickle.Pickler):
    """Linux cannot make a `WindowsPath`, nor Windows a `PosixPath`, and a cluster may have both."""

    def reducer_override(self, thing: object) -> Any:
        return (_path, (os.fspath(thing),)) if isinstance(thing, Path) else NotImplemented


def _path(text: str) -> Path:
    return Path(text)


def _rebuilt(files: bytes, engine: str, editable: bool) -> Game:
    variant, rules = pickle.loads(files)
    return Game(variant, rules, engine, editable=editable)


def _restored(game: Game, steps: list[tuple[Any, ...]]) -> State:
    last = Step(game, None, *steps[0])
    for step in steps[1:]:
        last = Step(game, last, *step)
    return State(last)
