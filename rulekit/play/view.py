"""What one seat knows. A view holds the rules and that seat's log, and has no route to the true state."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from rulekit.errors import MalformedMove
from rulekit.play.explain import Refusal, refusal
from rulekit.play.notation import Move, Report
from rulekit.play.position import Hidden, Position, hidden_addresses
from rulekit.program import abi
from rulekit.program.abi import Entry
from rulekit.program.model import Variable
from rulekit.services import service

if TYPE_CHECKING:
    from rulekit.play.game import Game
    from rulekit.play.state import State, Step


@frozen
class LogEntry:
    """The set-up or one move, as a seat saw it. The raw words are as `rulekit.program.abi` describes them."""

    seat: int | None  # who moved; None for the set-up
    move: Move | None  # with `?` for what was hidden
    reports: tuple[Report, ...]
    seen: int = field(repr=False)  # the bits of the move's code that were seen: -1 for all, 0 for a hidden action
    events: tuple[int, ...] = field(repr=False)  # those heard. An audience is all seats, or else just this one
    sight: tuple[int, ...] = field(repr=False)  # of the position that it led to
    legal: tuple[int, ...] = field(repr=False)  # the codes of the seat's legal moves there, if it is to move


def log_entry(step: "Step", seat: int) -> LogEntry:
    game, machine = step.game, step.game.machine
    move, seen = step.move, -1
    if move and step.previous and step.seat is not None and step.seat != seat:
        before, who = step.previous.words, step.seat * 256 + seat
        resolved = machine.run(Entry.LEGAL, before, move.code)
        passed = [machine.run(Entry.CLEARANCE, words, resolved, who) for words in (before, step.words)]
        seen = machine.run(Entry.SEEN, step.words, move.code, passed[0] | passed[1])
        move = game.notation.move(move.code, seen)
    heard: list[int] = []
    for _, (index, audience, *values) in game.notation.records(step.events):
        if audience >> seat & 1:
            heard += (index, audience if audience.bit_count() == game.seats else 1 << seat, *values)
    legal = machine.legal_codes(step.words) if step.words[abi.PLAYER] == seat else ()
    reports = tuple(game.notation.reports(heard))
    return LogEntry(step.seat, move, reports, seen, tuple(heard), machine.sight(step.words, seat), tuple(legal))


class _Veiled(tuple[int, ...]):
    """A sight that can stand in for a state: what the seat does not see cannot be read."""

    hidden: set[int]

    def __getitem__(self, address: Any) -> Any:
        if address in self.hidden:
            raise Hidden("That rests on something which this seat cannot see.")
        return super().__getitem__(address)


class View(Position):
    """Two views are equal if their seat and their log are."""

    def __init__(self, game: "Game", seat: int, log: tuple[LogEntry, ...]) -> None:
        self.game, self.seat, self.log = game, seat, log

    @cached_property
    def _memory(self) -> Sequence[int]:
        memory = _Veiled(self.log[-1].sight)
        memory.hidden = hidden_addresses(self.game.program.variables, self.log[-1].sight)
        return memory

    @property
    def _me(self) -> int:
        return self.seat

    def _hidden_size(self, variable: Variable, instance: int) -> int:
        return self.log[-1].sight[(variable.veils or 0) + instance] - 1

    def legal_moves(self) -> list[Move]:
        """Empty unless this seat is to move."""
        return [self.game.notation.move(code) for code in self.log[-1].legal]

    def why_not(self, move: Move | str) -> Refusal | None:
        """None if the move is legal. The reason is just "not legal" where it would give a secret away."""
        if self.player not in (None, self.seat):
            return Refusal(f"It is seat {self.player}'s move.")
        try:
            return None if set(self.game.notation.codes(move)) & set(self.log[-1].legal) else refusal(self, move)
        except MalformedMove as error:
            return Refusal(str(error))

    def worlds(self, count: int = 1, seed: int = 0) -> list["State"]:
        """States that this seat cannot tell from the true one, sampled from its log alone. Empty if none is found."""
        return list(service("worlds")(self, count, seed))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and (self.seat, self.log) == (other.seat, other.log)

    def __hash__(self) -> int:
        return hash((self.seat, len(self.log), self.log[-1].sight))

    def __repr__(self) -> str:
        return f"<View of {self.game.name} for seat {self.seat} after {len(self.log) - 1} moves>"
