"""A variant that has passed the checker, and can go on to check expressions and edits against its names."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from attrs import evolve, frozen

from rulekit.compiler.checker.assembly import assemble
from rulekit.compiler.checker.diagnostics import TooMuch
from rulekit.compiler.checker.ensuring import ensured
from rulekit.compiler.checker.entities import Slot
from rulekit.compiler.checker.environment import Environment
from rulekit.compiler.checker.expressions import elaborate
from rulekit.compiler.checker.findings import Findings, StartAgain
from rulekit.compiler.checker.flow import Flow
from rulekit.compiler.checker.leaks import leaks
from rulekit.compiler.checker.references import References
from rulekit.compiler.checker.rounds import Rounds
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.symbols import label_of
from rulekit.compiler.checker.values import Value
from rulekit.compiler.code import building_ir
from rulekit.errors import LoadError, fault
from rulekit.language import syntax
from rulekit.language.desugar import desugar
from rulekit.language.rules import Rules
from rulekit.program import build as b
from rulekit.program.ir import Function, Node
from rulekit.program.model import Fault, Named
from rulekit.program.procedure import Procedure
from rulekit.program.types import BOOL, NOTHING, Type
from rulekit.source import Diagnostic, Span


@frozen
class Fragment:
    """An expression or some statements from outside play, ready for the interpreter."""

    function: Function
    faults: tuple[Fault, ...]  # the program's, and then those that outside text has added
    type: Type = NOTHING  # of an expression


class PrintedTable(NamedTuple):
    table: Named
    headings: list[str]
    rows: list[list[str]]  # a cell shows its value if it has a fixed one, and else its text


class Compilation:
    def __init__(
        self, rules: Rules, params: Mapping[str, Any], *, editable: bool = False, references: References | None = None
    ) -> None:
        self.rules = rules = desugar(rules)
        findings = Findings()
        while True:
            self.env = env = Environment(rules, elaborate, ensured, findings, editable=editable, references=references)
            self.rounds = Rounds(env)
            try:
                with self.checking():
                    env.params.accept(params)
                    self.program = assemble(env, self.rounds)
                break
            except StartAgain:
                continue
        self.warnings = (*env.diagnostics.warnings, *leaks(env))

    @property
    def later_warnings(self) -> list[Diagnostic]:
        """Of the expressions and edits that have been checked since the rules were."""
        return list(self.env.diagnostics.warnings)[len(self.warnings) :]

    @property
    def faults(self) -> Sequence[Fault]:
        """The program's, and then those that text from outside play has added."""
        return self.env.resources.faults

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Raise all the faults that are found inside, in the order of the files and their lines."""
        env = self.env
        with building_ir(env.rules.game.span):
            env.diagnostics.size = 0
            # The inner `building_ir` turns an overflow of the stack into a fault, which is then noted with the rest.
            with suppress(TooMuch), env.diagnostics.recovering(), building_ir(env.rules.game.span):
                yield
            errors = list(env.diagnostics.errors)
            env.diagnostics.errors = {}
        order = {origin.source: n for n, origin in enumerate(env.rules.files)}
        if errors:
            raise LoadError(
                *sorted(errors, key=lambda e: (order.get(e.span.source, 0), e.span.start) if e.span else (-1, 0))
            )

    def script(self, **hooks: Callable[..., bool]) -> "Script":
        """`hooks` answer the built-ins that only a scenario has."""
        return Script(self, hooks)

    def tables(self) -> tuple[PrintedTable, ...]:
        """Each table that has columns."""
        return tuple(
            PrintedTable(self.env.named(table), self._headings(table), [self._row(table, row) for row in table.rows])
            for table in self.env.rules.of(syntax.Table)
            if table.columns
        )

    @staticmethod
    def _headings(table: syntax.Table) -> list[str]:
        return [table.inputs[0].name.text if table.inputs else "name", *(column.name.text for column in table.columns)]

    def _row(self, table: syntax.Table, row: syntax.Row) -> list[str]:
        env = self.env
        texts = [label_of(row)]
        for column, cell in zip(table.columns, row.cells, strict=True):
            expr = cell or column.default
            assert expr
            texts.append(expr.span.text)
            with suppress(LoadError), self.checking():
                scope = env.scope("a table")
                it = b.const(table.rows.index(row))
                if not column.inputs:
                    own = None if table.inputs else env.definitions.column(table, column)
                    value = own.call([it], scope, expr.span) if own else scope.value(expr)
                    texts[-1] = value.type.show(env.constants.value(value.node, expr.span))
        return texts


class Script:
    """Expressions and statements from outside play, such as those of a scenario, with the names that they have made."""

    def __init__(self, compilation: Compilation, hooks: Mapping[str, Callable[..., bool]]) -> None:
        self._compilation = compilation
        self.env = compilation.env
        self.scope = Scope(self.env, "an expression outside play", hooks=hooks)

    def scope_for(self, me: int) -> Scope:
        return self.scope if self.scope.me else evolve(self.scope, me=lambda: b.const(me))

    def expression(self, expr: syntax.Expr, me: int) -> Fragment:
        with self._compilation.checking():
            value = self.scope_for(me).value(expr)
        return self._fragment(value.node, value.type)

    def condition(self, expr: syntax.Expr, me: int) -> Fragment:
        with self._compilation.checking():
            node = self.scope_for(me).condition(expr)
        return self._fragment(node, BOOL)

    def fixed(self, expr: syntax.Expr, me: int) -> tuple[Type, int]:
        """The type and the value of an expression that is the same throughout the game. Any other is a fault."""
        with self._compilation.checking():
            value = self.scope_for(me).value(expr)
            raw = self.env.constants.value(value.node, expr.span)
        return value.type, raw

    def part(self, value: Value) -> Fragment:
        """An argument of one of the built-ins that a scenario answers."""
        return self._fragment(value.node, value.type)

    def _fragment(self, node: Node, kind: Type) -> Fragment:
        return Fragment(self._compilation.program.code.function(node), tuple(self.env.resources.faults), kind)

    def bind(self, name: syntax.Name, expression: Fragment, raw: int) -> None:
        """Give a name to the value that an expression had."""
        self.bind_value(name.text, Slot(expression.type, expression.function.sort), raw, name.span)

    def bind_value(self, name: str, slot: Slot, raw: int, span: Span) -> None:
        with self._compilation.checking():
            self.scope = self.scope.bind(name, Value(slot.type, b.const_like(raw, slot.sort), span))

    def edit(self, statements: syntax.Block, me: int) -> Fragment:
        with self._compilation.checking():
            events = len(self.env.resources.events)
            flow = Flow(self._compilation.rounds, Procedure("edit"), editing=True)
            flow.block(statements, self.scope_for(me))
            for history in self.env.histories.values():
                history.note_again(flow.p)
            if unknown := self.env.resources.events[events:]:
                del self.env.resources.events[events:]
                raise fault(
                    "Chance and `reveal` can be used here only by way of the game's own steps.", unknown[0].span
                )
            procedure = self.env.optimiser.finish(flow.p.finish())
        return Fragment(procedure, tuple(self.env.resources.faults))
