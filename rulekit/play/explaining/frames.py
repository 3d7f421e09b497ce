"""A place in the rules, with the values that its names have in one position."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from attrs import evolve, field, frozen

from rulekit.compiler.checker.entities import Slot
from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.series import Source, size_by_size
from rulekit.compiler.checker.values import Value as Checked
from rulekit.engine.closures import ITEMS
from rulekit.language import syntax
from rulekit.play.position import Hidden, Position, Value
from rulekit.program import build as b
from rulekit.program.ir import Local, Node
from rulekit.source import Span

T = TypeVar("T")


@frozen
class Frame:
    position: Position
    scope: Scope
    bound: Mapping[Local, int] = field(factory=dict)  # the locals that stand for arguments and loop variables
    lets: Mapping[str, tuple[syntax.Let, "Frame"]] = field(factory=dict)  # each with the place where it stands
    path: str = ""  # of the def or the action that this is in

    @classmethod
    def outside_play(cls, position: Position) -> "Frame":
        return cls(position, position.game.compilation.script().scope_for(position._me))

    def check(self, work: Callable[[Scope], T]) -> T:
        """Run a part of the checker here. Raises `LoadError`."""
        with self.position.game.compilation.checking():
            result = work(self.scope)
        return result

    def compute(self, node: Node) -> int:
        if not node.free <= self.bound.keys():
            raise Hidden("That rests on something which the rules hold while they wait for a move.")
        return self.position._compute(node, self.bound)

    def holds(self, condition: syntax.Expr) -> bool:
        return bool(self.compute(self.check(lambda scope: scope.condition(condition))))

    def value(self, expr: syntax.Expr) -> Value:
        checked = self.check(lambda scope: scope.value(expr))
        return self.position.value(checked.type, self.compute(checked.node))

    def with_name(self, name: str, value: Checked) -> "Frame":
        lets = {other: let for other, let in self.lets.items() if other != name}
        return evolve(self, scope=self.check(lambda scope: scope.bind(name, value)), lets=lets)

    def with_unknown(self, name: str, slot: Slot, span: Span) -> "Frame":
        """For checking alone: the name has a type, and no value."""
        return self.with_name(name, self.check(lambda _: Checked(slot.type, b.ref(Local(name, slot.sort)), span)))

    def with_let(self, let: syntax.Let) -> "Frame":
        scope = self.check(lambda scope: scope.let(let))
        return evolve(self, scope=scope, lets={**self.lets, let.name.text: (let, self)})

    def within(self, loops: Sequence[syntax.Loop]) -> tuple["Frame", list[tuple[Source, Node | None]]]:
        """The place inside some loops, with no values for their variables yet. And each loop, with its condition."""
        frame = self
        levels: list[tuple[Source, Node | None]] = []
        pending = list(loops)
        while pending:
            with self.position.game.compilation.checking():
                loop, *inner = size_by_size(pending.pop(0), frame.scope)
                source = Source.of(loop.source, loop.name.text, frame.scope)
                frame = frame.with_name(loop.name.text, source.element)
                levels.append((source, frame.scope.condition(loop.condition) if loop.condition else None))
            pending[:0] = inner
        return frame, levels

    def rounds(self, levels: Sequence[tuple[Source, Node | None]]) -> Iterator["Frame"]:
        """This frame, with each choice of values for the loops that `within` gave."""
        if not levels:
            yield self
            return
        (source, condition), *inner = levels
        for item in ITEMS[source.op](*map(self.compute, source.parts)):
            frame = Frame(self.position, self.scope, {**self.bound, source.item: item}, self.lets, self.path)
            if condition is None or frame.compute(condition):
                yield from frame.rounds(inner)
