"""The environment of one variant: what each declaration means, found when it is first asked for.

Its parts and `Scope` import one another because the language is recursive in just that way: a type can rest on a param,
a param on a def, and a def on types, vars and (through `can`) actions. Nothing else in the package is in that circle.
"""

import re
from collections.abc import Callable

from attrs import evolve

from rulekit.compiler.checker.actions import Actions, Guarded
from rulekit.compiler.checker.chance import Chance
from rulekit.compiler.checker.constants import Constants
from rulekit.compiler.checker.definitions import Definitions
from rulekit.compiler.checker.diagnostics import Diagnostics
from rulekit.compiler.checker.entities import Store
from rulekit.compiler.checker.findings import Findings
from rulekit.compiler.checker.kinds import Kinds
from rulekit.compiler.checker.params import Params
from rulekit.compiler.checker.pieces import PieceTypes
from rulekit.compiler.checker.references import References
from rulekit.compiler.checker.resolver import Resolver
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.secrets import Secrets
from rulekit.compiler.checker.state import Layout
from rulekit.compiler.checker.symbols import Symbols
from rulekit.compiler.checker.values import TEXT, Value
from rulekit.compiler.lowering.history import History
from rulekit.compiler.lowering.resources import Resources
from rulekit.compiler.optimiser import Optimiser
from rulekit.language import syntax
from rulekit.language.rules import Rules
from rulekit.program.ir import Node
from rulekit.program.model import PLACEHOLDER, Named, Test
from rulekit.program.types import INT_HIGH, Scalar, Type
from rulekit.source import Span, suggest

Elaborator = Callable[[syntax.Expr, Scope, Type | None], Value]
Ensurer = Callable[["Environment", Guarded], list[Test]]  # the conditions that the `ensure`s of an effect come to


class Environment:
    def __init__(
        self,
        rules: Rules,
        elaborator: Elaborator,
        ensurer: Ensurer,
        findings: Findings,
        *,
        editable: bool,
        references: References | None = None,
    ) -> None:
        self.rules = rules
        self._elaborator = elaborator
        self.ensurer = ensurer
        self.findings = findings
        self.editable = editable
        self.references = references
        self.symbols = Symbols(rules, editable=editable)
        self.texts: list[str] = []
        self.text = Scalar(TEXT, 0, INT_HIGH, self.texts)

        self.kinds = Kinds(self)
        self.params = Params(self)
        self.pieces = PieceTypes(self)
        self.layout = Layout(self)
        self.definitions = Definitions(self)
        self.secrets = Secrets(self)
        self.actions = Actions(self)
        self.histories: dict[frozenset[Store], History] = {}

        # The tools that those parts share. None of them knows of the environment.
        self.diagnostics = Diagnostics()
        self.resolver = Resolver(self.diagnostics)
        self.resources = Resources(rules.game.span)
        self.optimiser = Optimiser()
        self.constants = Constants(self.optimiser, self.resources, self.layout.image)
        self.chance = Chance(self.resources, self.pieces.by_type)

    @property
    def seat(self) -> Scalar:
        return self.kinds.seat

    def scope(self, place: str, me: Node | None = None) -> Scope:
        return Scope(self, place, None if me is None else lambda: me)

    def elaborate(self, expr: syntax.Expr, scope: Scope, expected: Type | None) -> Value:
        self.diagnostics.grow(1, expr.span)
        value = self._elaborator(expr, scope, expected)
        if self.references:
            self.references.values[expr.span] = value
        if value.order and self.rules.language_of(expr.span) < 2:  # there, only a zone's own name has its order
            return evolve(value, order=None)
        return value

    def refer(self, span: Span, path: str) -> None:
        if self.references:
            self.references.paths[span] = path

    def sentence(self, text: str | None, span: Span) -> str | None:
        """A sentence with its params filled in."""

        def filled(match: re.Match[str]) -> str:
            shown = self.params.shown(match[1])
            if shown is None and "・" not in match[1]:  # `{赤・青}` may be just a list
                hint = suggest(match[1], self.params.clauses)
                self.diagnostics.warn(f"The sentence shows `{match[0]}`, but there is no such param.", span, hint)
            return shown or match[0]

        return text and PLACEHOLDER.sub(filled, text)

    def named(self, clause: syntax.Clause) -> Named:
        return Named(clause.path, self.sentence(clause.sentence, clause.span), clause.span)
