"""Reading a position: its vars, its zones, its marks and any expression. A view reads only what its seat sees."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import field, frozen

from rulekit import hooks
from rulekit.compiler.checker import Fragment
from rulekit.errors import RuleError, RulekitError
from rulekit.language import parse_expression
from rulekit.play.runtime import Runtime
from rulekit.program import abi
from rulekit.program.ir import Local, Node
from rulekit.program.model import Look, Named, Program, Variable
from rulekit.program.types import BOOL, Scalar, SetType, Type, ones, read_value, words_of


class Hidden(RulekitError):
    """The answer rests on something that this seat does not see."""


@frozen(repr=False)
class Value:
    """A value of the language. It prints as it does in moves and reports."""

    type: Type
    raw: int  # a number, an index in the type's labels, a bit set, or NONE
    text: str
    members: tuple["Value", ...] = ()  # of a set, in order; of an ordered zone, from the top down

    @property
    def python(self) -> bool | int | str | frozenset[object] | None:
        """The nearest Python value. Cells, rows and pieces are their names."""
        if isinstance(self.type, SetType):
            return frozenset(member.python for member in self.members)
        if self.raw == abi.NONE:
            return None
        return bool(self.raw) if self.type is BOOL else self.raw if self.type.labels is None else self.text

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Value {self.text}>"


@frozen
class Reading:
    """One instance of a var or a zone."""

    variable: Variable = field(repr=False)
    name: str  # such as `shots`, `hand of seat 1` or `side(0) of stone 4`
    keys: tuple[Value, ...]
    value: Value | None  # None if it is hidden
    size: int | None  # of a zone, even a hidden one


@frozen
class Mark:
    """What a look draws for one choice of its arguments. With no `at`, it styles its first argument."""

    look: str
    arguments: tuple[Value, ...]
    at: tuple[int, ...] | None  # cells, as indices in `Board.names`
    owner: int | None = None
    side: int | None = None
    glyph: str | None = None
    label: str | None = None
    colour: str | None = None
    fill: str | None = None
    extra: Mapping[str, Value] = field(factory=dict, hash=False)  # any other hints


class Position(ABC):
    game: Runtime

    @property
    @abstractmethod
    def _memory(self) -> Sequence[int]:
        """The words of the position. Reading one that is secret raises `Hidden`."""

    @property
    @abstractmethod
    def _me(self) -> int:
        """What `me` means in an expression."""

    def _held(self, load: Node) -> int:
        """A value that the rules hold while they wait for a move, such as a step's input. No seat sees one."""
        raise Hidden("That rests on something which this seat cannot see.")

    def _hidden_size(self, variable: Variable, instance: int) -> int:
        """The size of a zone that is hidden."""
        return 0

    @property
    def player(self) -> int | None:
        """The seat to move, or None once the game is over."""
        seat = self._memory[abi.PLAYER]
        return None if seat < 0 else seat

    @property
    def is_over(self) -> bool:
        return self.player is None

    @property
    def winners(self) -> tuple[int, ...]:
        return tuple(ones(self._memory[abi.WINNERS])) if self.is_over else ()

    @property
    def is_draw(self) -> bool:
        """Nobody won, and nobody lost."""
        ending = self.ending
        return ending is not None and not self.winners and ending not in self.game.program.defeats

    @property
    def ending(self) -> Named | None:
        """The ending that ended the game."""
        return self.game.program.endings[self._memory[abi.ENDING] - 1] if self.is_over else None

    @property
    def asking(self) -> Named | None:
        """The step that waits for a move. A view knows it only when its seat is to move."""
        ask = self._memory[abi.ASK]
        return self.game.program.asks[ask - 1] if ask and not self.is_over else None

    def evaluate(self, expression: str) -> Value:
        """The value of an expression of the rule language. Raises `LoadError`, `RuleError` or, in a view, `Hidden`."""
        fragment = self.game.compilation.script().expression(parse_expression(expression, "expression"), self._me)
        return self.value(fragment.type, self._run(fragment))

    def value(self, kind: Type, raw: int) -> Value:
        """Name a raw value. A piece goes by the kind that it has now, or `?` if that is hidden."""
        if isinstance(kind, SetType):
            return _collection(kind, raw, [self.value(kind.member, member) for member in kind.members(raw)])
        for pieces in self.game.program.pieces:
            if pieces.type is kind and pieces.kind.address is not None and not pieces.numbered and raw != abi.NONE:
                try:
                    return Value(kind, raw, pieces.kinds.show(self._memory[pieces.kind.address + raw]))
                except Hidden:
                    return Value(kind, raw, "?")
        return Value(kind, raw, kind.show(raw))

    def readings(self) -> list[Reading]:
        """Every var and zone that can change."""
        return [
            self._reading(variable, instance, keys, address)
            for variable in self.game.program.variables
            for instance, (keys, address) in enumerate(variable.addresses())
        ]

    def _reading(self, variable: Variable, instance: int, raw_keys: tuple[int, ...], address: int) -> Reading:
        keys = tuple(map(self.value, variable.keys, raw_keys))
        name = self._instance_name(variable, keys)
        try:
            value = self.value(variable.type, read_value(self._memory, address, variable.type))
        except Hidden:
            return Reading(variable, name, keys, None, self._hidden_size(variable, instance) if variable.zone else None)
        if variable.zone == "ordered":
            heights = next(p.heights for p in self.game.program.pieces if p.type is _member(variable.type)) or 0
            pile = sorted(value.members, key=lambda piece: -self._memory[heights + piece.raw])
            value = _collection(value.type, value.raw, pile)
        return Reading(variable, name, keys, value, len(value.members) if variable.zone else None)

    def _instance_name(self, variable: Variable, keys: tuple[Value, ...]) -> str:
        subject, _, name = variable.name.rpartition(".")
        inputs = keys[1:] if subject else keys
        name += f"({', '.join(map(str, inputs))})" if inputs else ""
        if not subject:
            return name
        if variable.keys[0].labels is None:
            return f"{name} of {subject} {keys[0]}"
        owners = [p.owner for p in self.game.program.pieces if p.type is variable.keys[0] and p.owner]
        if owners and owners[0].address is None:
            return f"{name} of seat {owners[0].initial[keys[0].raw]}'s {keys[0]}"
        return f"{name} of {keys[0]}"

    def marks(self, looks: Sequence[Look] | None = None) -> list[Mark]:
        """What these looks or all of them draw, bottom first. A mark or a hint that rests on a secret is left out."""
        return [
            mark
            for look in (self.game.program.looks if looks is None else looks)
            for bound in self._choices(look, {})
            if (mark := self._mark(look, bound))
        ]

    def _choices(self, look: Look, bound: dict[Local, int]) -> Iterator[dict[Local, int]]:
        if len(bound) == len(look.choices):
            yield bound
            return
        local, _, members = look.choices[len(bound)]
        for bit in ones(self._attempt(members, bound) or 0):
            yield from self._choices(look, bound | {local: local.sort.low + bit})

    def _mark(self, look: Look, bound: dict[Local, int]) -> Mark | None:
        raws = {name: self._attempt(node, bound) for name, (_, node) in look.hints.items()}
        hints = {n: self.value(look.hints[n][0], raw) for n, raw in raws.items() if raw is not None and raw != abi.NONE}
        cells = tuple(ones(hints.pop("at").raw)) if "at" in hints else None
        if ("at" in raws and not cells) or ("side" in raws and "side" not in hints):
            return None
        arguments = tuple(self.value(kind, bound[local]) for local, kind, _ in look.choices)
        owner, side = (hints.pop(name).raw if name in hints else None for name in ("owner", "side"))
        glyph, label, colour, fill = (str(hints.pop(n, "")) or None for n in ("glyph", "label", "colour", "fill"))
        return Mark(look.name, arguments, cells, owner, side, glyph, label, colour, fill, hints)

    def _attempt(self, node: Node, bound: Mapping[Local, int]) -> int | None:
        """A look never affects play, so a hint with no value (a field of `none`, say) is simply not drawn."""
        try:
            return self._compute(node, bound)
        except (Hidden, RuleError):
            return None

    def _compute(self, node: Node, bound: Mapping[Local, int] | None = None) -> int:
        function = self.game.program.code.function(node)
        return self.game.interpreter.evaluate(function, self._memory, bound or {}, self.game.compilation.faults)

    def _run(self, expression: Fragment) -> int:
        return self.game.interpreter.evaluate(expression.function, self._memory, {}, expression.faults)

    def __str__(self) -> str:
        return hooks.position_text(self)

    def _repr_html_(self) -> str:
        return hooks.position_html(self)


class Snapshot(Position):
    """The words of a state, with nothing hidden and no history."""

    def __init__(self, game: Runtime, words: Sequence[int]) -> None:
        self.game = game
        self._words = words

    @property
    def _memory(self) -> Sequence[int]:
        return self._words

    @property
    def _me(self) -> int:
        return self._words[abi.MOVER] if self.player is None else self.player


def _member(kind: Type) -> Scalar:
    return kind.member if isinstance(kind, SetType) else kind


def _collection(kind: Type, raw: int, members: list[Value]) -> Value:
    return Value(kind, raw, "{" + ",".join(map(str, members)) + "}", tuple(members))


class Observed(tuple[int, ...]):
    """An observation that can stand in for a state: what the seat does not see cannot be read."""

    _hidden: set[int]

    @classmethod
    def of(cls, program: Program, observation: Sequence[int]) -> "Observed":
        words = cls(_with_indexes(program, observation))
        words._hidden = hidden_addresses(program.variables, observation)
        for history in (history for history in program.histories if history.secret):
            words._hidden.update(range(history.address, history.address + history.words))
        return words

    def __getitem__(self, address: Any) -> Any:
        if address in self._hidden:
            raise Hidden("That rests on something which this seat cannot see.")
        return super().__getitem__(address)


def _with_indexes(program: Program, observation: Sequence[int]) -> list[int]:
    """With the words that say where each piece lies, as far as it is seen. An `ensure` needs them to move pieces."""
    words = list(observation)
    for pieces in (pieces for pieces in program.pieces if pieces.homes is not None):
        zones = [zone for zone in program.variables if zone.zone and _member(zone.type) is pieces.type]
        places = [(zone, address) for zone in zones for _, address in zone.addresses()]
        for zone, address in places:
            for piece in ones(read_value(observation, address, zone.type)):
                words[(pieces.homes or 0) + piece] = address
                if zone.zone == "ordered" and pieces.stacked is not None:
                    words[pieces.stacked + piece // 64] |= abi.signed(1 << piece % 64)
    return words


def hidden_addresses(variables: Sequence[Variable], observation: Sequence[int]) -> set[int]:
    """The addresses whose words an observation leaves out."""
    return {
        address + word
        for variable in variables
        if variable.hidden_flags is not None
        for instance, (_, address) in enumerate(variable.addresses())
        if observation[variable.hidden_flags + instance]
        for word in range(words_of(variable.type))
    }
