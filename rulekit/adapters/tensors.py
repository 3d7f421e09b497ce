"""A seat's knowledge as a vector of a fixed length. It is made from that seat's log alone, so it can hold no secret."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rulekit.play import LogEntry
from rulekit.program import abi
from rulekit.program.model import Program, Variable
from rulekit.program.subsets import Subsets
from rulekit.program.types import BOOL, INT_HIGH, INT_LOW, Scalar, SetType, Type

_MOST_LABELS = 1024  # a value of a wider type is given as a number


class Encoder:
    """A name or a member of a set is a flag, and a number is itself. `names` says what each entry is.

    The position comes first. Then comes the news: what each seat did, and what was heard, since this one last moved.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self.names = [f"I am seat {seat}" for seat in range(program.seats)]
        # Of each entry that is read from the observation: its place, its word, the word that hides it, and a constant.
        self._equals: list[tuple[int, int, int, int]] = []
        self._bits: list[tuple[int, int, int, int]] = []
        self._numbers: list[tuple[int, int, int, int]] = []
        self._news: dict[Hashable, int] = {}
        self._add_position()
        self._add_news()
        self._tables = [np.array(rows, np.int64).reshape(-1, 4).T for rows in (self._equals, self._bits, self._numbers)]
        self.size = len(self.names)
        self.low = np.zeros(self.size, np.float32)
        self.high = np.ones(self.size, np.float32)
        unbounded = [*self._tables[2][0], *self._news.values()]
        self.low[unbounded] = INT_LOW
        self.high[unbounded] = INT_HIGH

    def encode(self, seat: int, log: Sequence[LogEntry]) -> NDArray[np.float32]:
        """`log` need only reach back to the seat's own last move."""
        vector = np.zeros(self.size, np.float32)
        vector[seat] = 1
        if not log:
            return vector
        words = np.array([*log[-1].observation, 0], np.int64)  # the last word is the flag of what is never hidden
        places, addresses, flags, values = self._tables[0]
        vector[places] = (words[addresses] == values) & (words[flags] == 0)
        places, addresses, _, shifts = self._tables[1]
        vector[places] = words[addresses] >> shifts & 1
        places, addresses, _, _ = self._tables[2]
        vector[places] = np.where(words[addresses] == abi.NONE, 0, words[addresses])
        for entry in reversed(log):
            for key, amount in self._told(entry):
                vector[self._news[key]] += amount
            if entry.seat == seat:
                break
        return np.clip(vector, self.low, self.high)

    def _add(self, table: list[tuple[int, int, int, int]], name: str, address: int, flag: int, constant: int) -> None:
        table.append((len(self.names), address, flag, constant))
        self.names.append(name)

    def _add_position(self) -> None:
        program = self._program
        for seat in range(program.seats):
            self._add(self._equals, f"seat {seat} to move", abi.PLAYER, -1, seat)
        for number, ask in enumerate(program.asks, 1):
            self._add(self._equals, f"asked in {ask.name} #{number}", abi.ASK, -1, number)
        for variable in program.variables:
            for instance, (keys, address) in enumerate(variable.addresses()):
                self._add_variable(variable, instance, keys, address)
        for pieces in program.pieces:
            for piece in pieces.type.values if pieces.heights is not None else ():
                self._add(self._numbers, f"height of {pieces.name} #{piece}", (pieces.heights or 0) + piece, -1, 0)

    def _add_variable(self, variable: Variable, instance: int, keys: Sequence[int], address: int) -> None:
        shown = ", ".join(kind.show(key) for kind, key in zip(variable.keys, keys, strict=True))
        name = f"{variable.name}({shown})" if keys else variable.name
        kind = variable.type
        flag = -1 if variable.hidden_flags is None else variable.hidden_flags + instance
        if variable.hidden_flags is not None:
            self._add(self._numbers, f"{name} is hidden{', plus its size' if variable.zone else ''}", flag, -1, 0)
        if isinstance(kind, SetType):
            for bit in range(min(kind.size, kind.member.size)):
                self._add(
                    self._bits, f"{name} has {kind.member.show(kind.low + bit)}", address + bit // 64, -1, bit % 64
                )
        elif _is_named(kind):
            for value in [1] if kind is BOOL else kind.values:
                self._add(self._equals, f"{name} is {kind.show(value)}", address, flag, value)
        else:
            self._add(self._numbers, name, address, -1, 0)
            self._add(self._equals, f"{name} is none", address, flag, abi.NONE)

    def _add_news(self) -> None:
        program = self._program
        # Reports are told apart by who caused them, as "hit" means opposite things after my shot and after yours.
        happenings: list[tuple[Hashable, str, Sequence[Type]]] = [
            (action, action.name, [argument.type for argument in action.arguments]) for action in program.actions
        ]
        happenings += [(event, event.name, event.types) for event in program.events if event.kind != "chance"]
        for seat in range(program.seats):
            self._add_to_news((seat,), f"seat {seat} moved")
            for thing, name, types in happenings:
                self._add_to_news((seat, thing), f"seat {seat}: {name}")
                for place, kind in enumerate(types):
                    member = _member(kind)
                    for value in member.values if _is_named(member) else [None]:
                        word = "" if value is None else f" {member.show(value)}"
                        self._add_to_news((seat, thing, place, value), f"seat {seat}: {name} #{place + 1}{word}")

    def _add_to_news(self, key: Hashable, name: str) -> None:
        self._news[key] = len(self.names)
        self.names.append(name)

    def _told(self, entry: LogEntry) -> Iterator[tuple[Hashable, int]]:
        seat = entry.seat or 0  # the set-up counts as seat 0's
        if entry.move:
            yield (seat,), 1
        if entry.move and entry.seen:
            action = self._program.actions[entry.move.code & abi.ACTION_MASK]
            yield (seat, action), 1
            for place, argument in enumerate(action.arguments):
                if argument.is_seen(entry.seen):
                    yield from _parts((seat, action, place), argument.type, argument.value(entry.move.code))
        for report in entry.reports:
            yield (seat, report.event), 1
            for place, (kind, value) in enumerate(zip(report.event.types, report.values, strict=True)):
                yield from _parts((seat, report.event, place), kind, value)


def _parts(key: tuple[Hashable, ...], kind: Type, raw: int) -> Iterator[tuple[Hashable, int]]:
    for value in kind.members(raw) if isinstance(kind, SetType | Subsets) else [raw]:
        if value != abi.NONE:
            yield ((*key, value), 1) if _is_named(_member(kind)) else ((*key, None), value)


def _member(kind: Type) -> Scalar:
    return kind.member if isinstance(kind, SetType | Subsets) else kind


def _is_named(kind: Scalar) -> bool:
    """A type of numbers with a name of its own, such as `seat`, counts things and does not measure them."""
    return kind.name != "int" and kind.size <= _MOST_LABELS
