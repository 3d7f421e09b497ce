"""What a compiled game consists of. Sentences have their params filled in."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Literal, Protocol

from attrs import field, frozen

from rulekit.geometry import Board
from rulekit.program import abi
from rulekit.program.ir import Function, Local, Node
from rulekit.program.types import Scalar, Type, words_of
from rulekit.source import Span

FaultKind = Literal["rule", "loop", "no move", "chance"]
PLACEHOLDER = re.compile(r"(?<!\{)\{([^\W\d][\w・]*)\}")  # a param in a sentence


def in_a_sentence(values: Sequence[str]) -> str:
    """How the values of a param show: as one if they are all the same, else as `12/8`."""
    return values[0] if len(set(values)) == 1 else "/".join(values)


@frozen(eq=False)
class Named:
    """A clause or a member, for people."""

    name: str  # its whole path
    sentence: str | None
    span: Span = field(repr=False)


@frozen(eq=False)
class Param(Named):
    type: Type | None  # None for a file
    low: int  # the range, if it is a number
    high: int
    subject: Scalar | None  # `seat`, for a `seat.` param. Its name leaves that out, as users write it
    values: tuple[str, ...]  # as they print: one, or one for each value of the subject
    is_default: bool


@frozen(eq=False)
class Variable(Named):
    """A var or a zone. It has an instance for each choice of its keys: the subject, if it is a field, then inputs."""

    keys: tuple[Scalar, ...]
    type: Type
    initial: tuple[int, ...]  # by instance
    address: int | None  # None if no rule ever changes it, so that it takes no room in a state
    zone: Literal["plain", "ordered"] | None
    hidden_flags: int | None  # the address in an observation of its first hidden flag, if a secret covers it

    @property
    def instances(self) -> int:
        return prod(key.size for key in self.keys)

    def addresses(self) -> Iterator[tuple[tuple[int, ...], int]]:
        """The keys and the address of each instance."""
        if self.address is not None:
            for n, keys in enumerate(product(*(key.values for key in self.keys))):
                yield keys, self.address + n * words_of(self.type)


@frozen(eq=False)
class Pieces(Named):
    type: Scalar  # its labels are the names of the pieces as they start
    kinds: Scalar
    parts: Mapping[Scalar, Sequence[int]]  # for `rank of suit`: the rank and the suit of each kind
    numbered: bool
    numbers: Sequence[int]  # of each piece, among those of its kind and owner
    has_copies: bool  # if so, moves and events hold kinds in place of pieces
    kind: Variable
    owner: Variable | None
    homes: int | None  # the address of a word for each piece, which holds the address of its zone
    stacked: int | None  # the address of the set of the pieces whose height is not 0
    heights: int | None  # the address of a word for each piece; in an ordered zone, the highest is on top


@frozen(eq=False)
class Formula(Named):
    """A def, a table's column or a score. Players that learn take these for the notions that matter in the game."""

    inputs: tuple[Type, ...]  # of the function: `it` first, in a field, and `me` last, if it is read
    type: Type
    function: Function  # not yet optimised


@frozen(eq=False)
class Argument:
    """An argument of an action: the field of `bits` bits at `shift` in a move code holds its value, less `low`."""

    name: str
    type: Scalar
    low: int
    high: int
    shift: int
    bits: int
    pieces: Pieces | None  # what it stands for, if it is a piece. With copies, `type` is that of their kinds
    secret: bool

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1

    def value(self, code: int) -> int:
        return abi.field_value(code, self.shift, self.bits, self.low)

    def encoded(self, value: int) -> int:
        """What a value adds to a move code."""
        return (value - self.low) << self.shift

    def is_seen(self, seen_bits: int) -> bool:
        return abi.field_is_seen(seen_bits, self.shift)


@frozen(eq=False)
class Action(Named):
    arguments: tuple[Argument, ...]
    secret: bool  # a secret covers the whole action


@frozen(eq=False)
class Test(Named):
    """One thing that a move must satisfy: a condition, or that an argument is in its set."""

    holds: Node
    argument: int | None = None


@frozen(eq=False)
class Offer:
    """An action as one `ask` offers it. Its tests read the frame, and a local for the field of each argument."""

    action: int
    arguments: tuple[Local, ...]
    tests: tuple[Test, ...]


@frozen(eq=False)
class Ask(Named):
    """A place where play waits. It goes by the name of the step that it belongs to."""

    offers: tuple[Offer, ...]
    frame: Mapping[Local, Node]  # the values that the rules hold while they wait, and how to load each from the state
    together: bool = False  # nobody sees a move here until every seat has chosen. Those so far wait in the frame


@frozen(eq=False)
class History:
    """The words in which a state remembers some vars, for `repeats`. An observation has them unless they are secret."""

    address: int
    words: int
    secret: bool


@frozen(eq=False)
class Event(Named):
    kind: Literal["report", "reveal", "chance"]
    types: tuple[Type, ...]  # a report's inputs; a reveal's keys and then its value; chance's outcome and 3 numbers
    secret: bool = False
    is_move: bool = False  # it reveals what a seat chose `together`: the name is an action's, and the seat comes first

    @property
    def words(self) -> int:
        return sum(map(words_of, self.types))


@frozen(eq=False)
class Look(Named):
    choices: tuple[tuple[Local, Scalar, Node], ...]  # each with its set, in which bit 0 is the local's lowest value
    hints: Mapping[str, tuple[Type, Node]]


@frozen(eq=False)
class Track(Named):
    """A look that says where each piece of a type is, and whose it is. A deduction chart follows it."""

    pieces: Pieces


@frozen(eq=False)
class Fault:
    """A rule error that the program can raise. `{value}` in the message stands for the value at fault."""

    message: str
    span: Span | None
    hint: str | None = None
    kind: FaultKind = "rule"


class Code(Protocol):
    """The IR of a program, ready for the engines. The results are kept, so asking again is free."""

    def entry(self, name: abi.Entry) -> Function: ...

    def function(self, node: Node) -> Function:
        """An expression of the program, such as a look's or a condition, as a function of its free locals."""

    def optimised(self, original: Function) -> Function: ...

    @property
    def payoff_bounds(self) -> tuple[int, int]: ...


@frozen(eq=False, repr=False)
class Program:
    seats: int
    board: Board | None
    types: Mapping[str, Scalar]  # `seat`, `cell`, `direction` and every declared type
    params: tuple[Param, ...]
    pieces: tuple[Pieces, ...]
    variables: tuple[Variable, ...]
    actions: tuple[Action, ...]
    asks: tuple[Ask, ...]
    events: tuple[Event, ...]  # the reports come first
    endings: tuple[Named, ...]
    defeats: frozenset[Named]  # the endings that say who loses, so that one with no winner is no draw
    scores: tuple[Named, ...]
    strategies: tuple[Named, ...]
    formulas: tuple[Formula, ...]
    metrics: tuple[Named, ...]  # a field has one for each subject: `shots@0`, `shots@1`
    looks: tuple[Look, ...]
    tracks: tuple[Track, ...]
    player: Named  # what the agent `default` means
    chance_types: tuple[Scalar, ...]
    has_secrets: bool
    histories: tuple[History, ...]
    has_payoff: bool  # the rules declare one, so it tells more than who won
    state_words: int
    observation_words: int
    faults: tuple[Fault, ...]
    code: Code

    def entry(self, name: abi.Entry) -> Function:
        return self.code.entry(name)

    @property
    def payoff_bounds(self) -> tuple[int, int]:
        """The least and the most that any seat can get, as far as the declared ranges tell."""
        return self.code.payoff_bounds

    def fill_in(self, sentence: str | None) -> str:
        """A sentence of the rules, with the value of each param that it names in braces."""
        shown = {param.name: in_a_sentence(param.values) for param in self.params}
        return PLACEHOLDER.sub(lambda match: shown.get(match[1]) or match[0], sentence or "")

    @property
    def reports(self) -> tuple[Event, ...]:
        return tuple(event for event in self.events if event.kind == "report")

    @property
    def row_words(self) -> int:
        payoffs = self.seats if self.has_payoff else 0
        return abi.ROW_HEADER + len(self.metrics) + len(self.actions) + len(self.reports) + payoffs

    @property
    def batch_games(self) -> int:
        return abi.ROWS_WORDS // self.row_words
