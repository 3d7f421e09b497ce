"""A condition, worked out as a person would: part by part, and no further than the part that decides it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve, frozen

from rulekit.compiler.checker.scope import Scope
from rulekit.compiler.checker.values import Value as Checked
from rulekit.errors import RulekitError
from rulekit.language import syntax as s
from rulekit.language.syntax.phrases import Phrases
from rulekit.language.syntax.queries import Why
from rulekit.play.explaining.frames import Frame
from rulekit.play.explaining.whys import Said, is_search, said_of
from rulekit.play.position import Hidden, Position
from rulekit.program.ir import Local

_DEEPEST = 12  # defs inside defs


@frozen
class Working:
    text: str  # the part of the rules, as it is written
    holds: bool
    values: tuple[tuple[str, str], ...] = ()  # the sides of a comparison, or the values at which a loop stopped
    parts: tuple["Working", ...] = ()  # in the order in which they were tried, so the last one decided
    said: Said | None = None

    def sayings(self) -> Iterator[Said]:
        for part in self.parts:
            yield from part.sayings()
        if self.said:
            yield self.said

    @property
    def deciding(self) -> list["Working"]:
        """This part, the one that decided it, and so on down."""
        return [self, *self.parts[-1].deciding] if self.parts else [self]

    def lines(self) -> Iterator[str]:
        values = "".join(f", {name} = {value}" for name, value in self.values)
        yield f"{self.text}: {str(self.holds).lower()}{values}"
        yield from (f"  {line}" for part in self.parts for line in part.lines())
        if self.said:
            yield f"  {self.said.sentence}"


def work_out(frame: Frame, condition: s.Expr) -> Working:
    """Raises `LoadError`, `RuleError` or, in a view, `Hidden`."""
    frame.check(lambda scope: scope.condition(condition))
    return _Worker().part(frame, condition)[0]


def worded_failure(position: Position, action: int, arguments: Sequence[int], path: str) -> str | None:
    """What the `why`s say of a condition that refuses a move. `arguments` are as the move's code has them."""
    if not position.game.rules.explanations(Why):
        return None
    clause = position.game.compilation.env.actions.clauses[action]
    worker = _Worker()
    for line in (line for line in clause.body if isinstance(line, s.Require) and line.path == path):
        with suppress(RulekitError):
            frame = worker.guard(Frame.outside_play(position), clause, arguments)
            deciding = worker.clause(frame, path, path, line.condition).deciding
            return next((part.said.sentence for part in reversed(deciding) if part.said), None)
    return None


class _Worker:
    """Each method gives the working, and the frame in which it came to rest, which has the names of its loops."""

    def __init__(self) -> None:
        self._depth = 0
        self._phrases = Phrases()

    def part(self, frame: Frame, expr: s.Expr) -> tuple[Working, Frame]:
        match expr:
            case s.Formula():
                for let in expr.lets:
                    frame = frame.with_let(let)
                return self.part(frame, expr.result)
            case s.Binary(operator="and" | "or"):
                return self._joined(frame, expr)
            case s.Unary(operator="not"):
                inner, rest = self.part(frame, expr.operand)
                return Working(self._text(expr), not inner.holds, parts=(inner,)), rest
            case s.Conditional():
                test, _ = self.part(frame, expr.condition)
                taken, rest = self.part(frame, expr.then if test.holds else expr.otherwise)
                return Working(self._text(expr), taken.holds, parts=(test, taken)), rest
            case s.Call(callee=s.Name() as name, arguments=(s.Generator() as generator,)) if is_search(expr, frame):
                return self._search(frame, expr, generator, seeking=name.text != "all", if_found=name.text == "any")
        return self._named(frame, expr) or self._plain(frame, expr), frame

    def _text(self, expr: s.Expr) -> str:
        return self._phrases.of(expr)

    def _joined(self, frame: Frame, expr: s.Binary) -> tuple[Working, Frame]:
        last, rest = self.part(frame, expr.left)
        tried = [(expr.left, last)]
        if last.holds == (expr.operator == "and"):
            last, rest = self.part(frame, expr.right)
            tried.append((expr.right, last))
        parts: list[Working] = []
        for side, working in tried:
            parts += working.parts if isinstance(side, s.Binary) and side.operator == expr.operator else [working]
        return Working(self._text(expr), last.holds, parts=tuple(parts)), rest

    def _search(
        self, frame: Frame, expr: s.Expr, generator: s.Generator, *, seeking: bool, if_found: bool
    ) -> tuple[Working, Frame]:
        inside, levels = frame.within(generator.loops)
        element = inside.check(lambda scope: scope.condition(generator.element))
        found = next((each for each in inside.rounds(levels) if each.compute(element) == seeking), None)
        if found is None:
            return Working(self._text(expr), not if_found), frame
        values = tuple((loop.name.text, found.value(loop.name).text) for loop in generator.loops)
        inner, rest = self.part(found, generator.element)
        return Working(self._text(expr), if_found, values, (inner,)), rest

    def _plain(self, frame: Frame, expr: s.Expr) -> Working:
        values = []
        for side in expr.operands if isinstance(expr, s.Comparison) else ():
            with suppress(RulekitError):  # a name that two types share means nothing away from its comparison
                values.append((self._text(side), frame.value(side).text))
        return Working(self._text(expr), frame.holds(expr), tuple(pair for pair in values if pair[0] != pair[1]))

    def _named(self, frame: Frame, expr: s.Expr) -> Working | None:
        """Looks inside a `let`, a def, the former body of a wrap, or a move."""
        if self._depth >= _DEEPEST:
            return None
        match expr:
            case s.Name(text=name) if name in frame.lets:
                let, there = frame.lets[name]
                return self.clause(evolve(there, bound=frame.bound), name, f"{there.path}.{name}", let.value)
            case s.Former():
                for name, value in frame.check(lambda scope: scope.former_inputs(expr)).items():
                    frame = frame.with_name(name, value)
                return self.clause(frame, "old", frame.path, expr.body)
            case s.Can(arguments=tuple()):
                return self._move(frame, expr)
        if called := frame.check(lambda scope: _def_called(expr, scope)):
            clause, inputs = called
            scope = Scope(frame.scope.env, "a def", frame.scope.me)
            inner = Frame(frame.position, scope, frame.bound, path=clause.path)
            for name, value in inputs.items():
                inner = inner.with_name(name, value)
            return self.clause(inner, self._text(expr), clause.path, clause.value)
        return None

    def clause(self, frame: Frame, text: str, path: str, body: s.Expr) -> Working:
        self._depth += 1
        inner, rest = self.part(frame, body)
        self._depth -= 1
        return Working(text, inner.holds, parts=(inner,), said=said_of(rest, path, body, inner.holds))

    def guard(self, frame: Frame, action: s.Action, arguments: Sequence[int]) -> Frame:
        guarded = frame.check(lambda scope: scope.env.actions.guarded(action))
        bound: dict[Local, int] = {guarded.me: frame.compute(frame.check(lambda scope: scope.mover(action.span)))}
        bound |= {choice.local: raw for choice, raw in zip(guarded.guard.choices, arguments, strict=True)}
        inner = Frame(frame.position, guarded.scope, bound, path=action.path)
        return evolve(inner, lets={let.name.text: (let, inner) for let in guarded.opening if isinstance(let, s.Let)})

    def _move(self, frame: Frame, expr: s.Can) -> Working | None:
        """The conditions of `can claim(s)`, up to the first that fails."""
        env = frame.scope.env
        action = env.symbols.find(expr.action.text, expr.action.span, s.Action)
        if not isinstance(action, s.Action):
            return None
        guarded = frame.check(lambda _: env.actions.guarded(action))
        pairs = zip(expr.arguments or (), guarded.arguments, guarded.guard.choices, strict=True)
        codes = []
        for given, own, choice in pairs:
            value = frame.value(given)
            if own.is_set or value.type is not own.type or not choice.argument.low <= value.raw <= choice.argument.high:
                return None
            codes.append(value.raw - choice.argument.low)
        inner = self.guard(frame, action, codes)
        conditions = {it.path: it.condition for it in guarded.opening if isinstance(it, s.Require)}
        parts: list[Working] = []
        for test in guarded.tests:
            try:
                if test.name in conditions:
                    part = self.clause(inner, test.name, test.name, conditions[test.name])
                else:
                    part = Working(test.name, bool(inner.compute(test.holds)))
            except Hidden:  # it may read `stuck`, or the inputs of its step
                return None
            if not (part.holds or part.said or test.argument is not None):
                part = evolve(part, said=Said(test.sentence or ""))
            parts.append(part)
            if not part.holds:
                break
        return Working(self._text(expr), all(part.holds for part in parts), parts=tuple(parts))


def _def_called(expr: s.Expr, scope: Scope) -> tuple[s.Def, dict[str, Checked]] | None:
    """If the expression is a def, with or without inputs: that def, and the value of each."""
    callee, given = (expr.callee, expr.arguments) if isinstance(expr, s.Call) else (expr, ())
    subject = scope.value(callee.subject) if isinstance(callee, s.Field) else None
    if isinstance(callee, s.Field) and subject:
        clause = scope.env.symbols.find(f"{subject.member.name}.{callee.name.text}", callee.name.span, s.Def)
    elif isinstance(callee, s.Name) and callee.text not in scope.names:
        clause = scope.env.symbols.find(callee.text, callee.span, s.Def)
    else:
        return None
    if not isinstance(clause, s.Def) or len(clause.inputs) != len(given) or isinstance(clause.value, s.Picture):
        return None
    slots = scope.env.definitions.inputs(clause.inputs)
    nodes = scope.arguments(clause.path, slots, given, expr.span)
    inputs = {name: Checked(slot.type, node, expr.span) for (name, slot), node in zip(slots, nodes, strict=True)}
    return clause, ({"it": subject} if subject else {}) | inputs
