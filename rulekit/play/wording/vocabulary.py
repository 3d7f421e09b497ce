"""What the names in a game's rules stand for, and which of their values never change."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from rulekit.errors import LoadError
from rulekit.i18n import _, pgettext
from rulekit.language import syntax as s
from rulekit.language.desugar.leftovers import without_leftovers
from rulekit.language.rules import Origin
from rulekit.language.syntax.written import File
from rulekit.play.runtime import Runtime
from rulekit.play.wording import grammar
from rulekit.play.words import called
from rulekit.program import abi
from rulekit.program.model import in_a_sentence
from rulekit.program.subsets import Subsets
from rulekit.program.types import BOOL, Scalar, SetType, Type

Value = s.Def | s.Var | s.Zone | s.Param
_OF_THE_MOMENT = {"over", "stuck", "winners", "random", "weighted"}


class Unworded(Exception):
    """There is no plain way to say this, so it wants a sentence from its author."""


class Fixed(NamedTuple):
    type: Type
    raw: int


class Vocabulary:
    def __init__(self, game: Runtime) -> None:
        self.game = game
        self.program = game.program
        self.rules = without_leftovers(game.rules)
        self.values: dict[str, Value] = {c.path: c for c in self.rules.clauses if isinstance(c, Value)}
        self._fixed: dict[tuple[s.Expr, int], Fixed | None] = {}

    @classmethod
    def of(cls, game: Runtime) -> "Vocabulary":
        return game.kept.once("vocabulary", lambda: cls(game))

    def origin(self, file: File) -> Origin | None:
        """By its name, as the rules may have been merged from a former edition of it."""
        return next((origin for origin in self.rules.files if origin.name == file.header.name), None)

    def word(self, name: str) -> str:
        """How to show the last part of a path."""
        return called(self.rules, name.rpartition(".")[2])

    def noun(self, kind: Type) -> str:
        """What one value of a type, or one member of a set, is called."""
        if isinstance(kind, Subsets):
            return grammar.plural(self.noun(kind.member))
        name = (kind.member if isinstance(kind, SetType) else kind).name
        if self.rules.called(name) != name:
            return self.word(name)
        is_hex = self.program.board and self.program.board.shape in ("hex", "rhombus")
        built_in = {
            "int": pgettext("a kind of thing", "number"),
            "seat": pgettext("a kind of thing", "player"),
            "direction": pgettext("a kind of thing", "direction"),
            "cell": pgettext("a kind of thing", "hex") if is_hex else pgettext("a kind of thing", "cell"),
        }
        pieces = (pieces.name for pieces in self.program.pieces if pieces.kinds is kind and " " in name)
        return built_in.get(name) or self.word(next(pieces, name))

    def shown(self, kind: Scalar, raw: int) -> str:
        if kind.name == "seat" and raw != abi.NONE:
            return _("seat {seat}").format(seat=raw)
        if kind is BOOL:
            return _("yes") if raw else _("no")
        return pgettext("no value", "none") if raw == abi.NONE else self.word(kind.show(raw))

    def sentence(self, clause: s.Clause) -> str:
        return self.program.fill_in(clause.sentence)

    def field(self, subject: Type | None, name: str) -> Value | None:
        """The clause that `x.name` reads. With no type to go by, the name must be the only one."""
        if isinstance(subject, Scalar) and (found := self.values.get(f"{subject.name}.{name}")):
            return found
        alike = [clause for path, clause in self.values.items() if path.endswith(f".{name}")]
        return alike[0] if len(alike) == 1 and subject is None else None

    def type_of(self, clause: Value) -> Type | None:
        return self._types.get(clause.path)

    @cached_property
    def _types(self) -> dict[str, Type]:
        formulas = {formula.name: formula.type for formula in self.program.formulas}
        return formulas | {variable.name: variable.type for variable in self.program.variables}

    def column_type(self, path: str) -> Type | None:
        return self._types.get(path)

    def type_named(self, name: str) -> Scalar | None:
        pieces = (pieces.type for pieces in self.program.pieces if pieces.name == name)
        return next(pieces, None) or self.program.types.get(name)

    def names_read(self, nodes: Iterable[s.Node]) -> set[str]:
        """Every name in the nodes, and in the defs and columns that those stand for. A field goes by its last part."""
        pending = list(nodes)
        names: set[str] = set()
        while pending:
            found = {node.text for node in s.walk(pending.pop()) if isinstance(node, s.Name)} - names
            names |= found
            pending += [definition for name in found for definition in self._definitions.get(name, ())]
        return names

    @cached_property
    def _definitions(self) -> dict[str, list[s.Node]]:
        found: dict[str, list[s.Node]] = {}
        for clause in self.values.values():
            if clause.value:
                found.setdefault(clause.path.rpartition(".")[2], []).append(clause.value)
        for table in self.rules.of(s.Table):
            for n, column in enumerate(table.columns):
                cells = (cell for row in table.rows if (cell := row.cells[n] or column.default))
                found.setdefault(table.path if table.inputs else column.name.text, []).extend(cells)
        return found

    @cached_property
    def _changing(self) -> set[str]:
        stores = (path for path, clause in self.values.items() if isinstance(clause, s.Var | s.Zone))
        return {*_OF_THE_MOMENT, *(path.rpartition(".")[2] for path in stores)}

    def by_seat(self, expr: s.Expr, hidden: Collection[str] = ()) -> list[Fixed] | None:
        """The value for each `me`, if it is the same throughout the game. `hidden` has the local names round it."""
        nodes = list(s.walk(expr))
        fields = {node.name for node in nodes if isinstance(node, s.Field)}
        if any(isinstance(n, s.Can) or (isinstance(n, s.Name) and n.text in hidden and n not in fields) for n in nodes):
            return None
        read = self.names_read([expr])
        if read & self._changing:
            return None
        values = [self._evaluated(expr, me) for me in range(self.program.seats if "me" in read else 1)]
        return None if None in values else [value for value in values if value]

    def fixed(self, expr: s.Expr, hidden: Collection[str] = ()) -> Fixed | None:
        values = self.by_seat(expr, hidden)
        return values[0] if values and len({value.raw for value in values}) == 1 else None

    def truth(self, expr: s.Expr, hidden: Collection[str] = ()) -> bool | None:
        """Whether a condition always holds, or never does. None if that depends on play."""
        if value := self.fixed(expr, hidden):
            return bool(value.raw) if value.type is BOOL else None
        match expr:
            case s.Unary(operator="not"):
                inner = self.truth(expr.operand, hidden)
                return None if inner is None else not inner
            case s.Binary(operator="and" | "or"):
                deciding = expr.operator == "or"
                parts = self.truth(expr.left, hidden), self.truth(expr.right, hidden)
                return deciding if deciding in parts else None if None in parts else not deciding
        return None

    def figure(self, expr: s.Expr) -> str | None:
        """A fixed value as it stands in a sentence: `12/8` if it differs by seat."""
        values = self.by_seat(expr) or []
        texts = [self.shown(value.type, value.raw) for value in values if isinstance(value.type, Scalar)]
        return in_a_sentence(texts) if texts else None

    def _evaluated(self, expr: s.Expr, me: int) -> Fixed | None:
        if (expr, me) not in self._fixed:
            try:
                self._fixed[expr, me] = Fixed(*self.game.compilation.script().fixed(expr, me))
            except LoadError:
                self._fixed[expr, me] = None
        return self._fixed[expr, me]
