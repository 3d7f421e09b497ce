"""Loading passes over questions and their wording, so `check` looks for the mistakes in them."""

from collections.abc import Iterable, Iterator, Mapping

from attrs import evolve

from rulekit.compiler.checker import figures
from rulekit.engine.machine import blank_words
from rulekit.errors import LoadError
from rulekit.language import Rules
from rulekit.language import syntax as s
from rulekit.language.syntax.queries import Query, Saying, Why
from rulekit.play.explaining.frames import Frame
from rulekit.play.explaining.questions import Question, questions_of
from rulekit.play.explaining.whys import is_search
from rulekit.play.position import Position, Snapshot
from rulekit.play.runtime import Runtime
from rulekit.program.model import PLACEHOLDER
from rulekit.program.types import Scalar
from rulekit.source import Diagnostic, suggest


def faults_of_explanations(game: Runtime) -> list[Diagnostic]:
    position = Snapshot(game, blank_words(game.program.state_words))  # nothing is worked out, so any will do
    faults = list(_faults_of_whys(position))
    for query in position.game.rules.explanations(Query):
        try:
            _check_question(position, questions_of(position.game)[query.name.text])
        except LoadError as error:
            faults += error.diagnostics
    return list(dict.fromkeys(faults))


def _check_question(position: Position, question: Question) -> None:
    frame = Frame.outside_play(position)
    for given in question.inputs:
        frame = frame.with_unknown(given.name, given.slot, question.query.span)
    for statement in question.query.set_up:
        if isinstance(statement, s.Let):
            frame = frame.with_let(statement)
    query = question.query
    with position.game.compilation.checking():
        for condition in [it.condition for it in query.conditions] + [it.condition for it in query.answers]:
            frame.scope.condition(condition)
        for look in (*query.looks, *(look for answer in query.answers for look in answer.looks)):
            figures.look(frame.scope.env, look, frame.scope)


def _faults_of_whys(position: Position) -> Iterator[Diagnostic]:
    rules = position.game.compilation.rules
    bodies = dict(_bodies(rules))
    removed = tuple(f"{removal.path}." for removal in rules.removals)
    for why in rules.explanations(Why):
        path = why.path.text
        if path not in bodies:
            is_replaced = any(f"{path}.".startswith(f"{it.path}.") and it.verb != "added" for it in rules.changes)
            if not (is_replaced or f"{path}.".startswith(removed)):
                yield Diagnostic(f"There is no def, condition or `let` `{path}`.", why.path.span, suggest(path, bodies))
            continue
        owner, body = bodies[path]
        if rules.visible(body.span.source, why.span):
            try:
                _check(_inside(_opening(position, owner), owner, body), why)
            except LoadError as error:
                yield from error.diagnostics
    for saying in rules.explanations(Saying):
        yield from _faults_of_saying(saying, position.game.program.types)


def _faults_of_saying(saying: Saying, types: Mapping[str, Scalar]) -> Iterator[Diagnostic]:
    """A row that is not there is no fault, since a house rule may have removed it."""
    if (name := saying.table.text) not in types:
        yield Diagnostic(f"There is no table `{name}`.", saying.table.span, suggest(name, types))


def _bodies(rules: Rules) -> Iterator[tuple[str, tuple[s.Def | s.Action, s.Expr]]]:
    for clause in rules.clauses:
        if isinstance(clause, s.Def):
            yield clause.path, (clause, clause.value)
        if isinstance(clause, s.Def | s.Action):
            for line in _lines(clause):
                if isinstance(line, s.Let):
                    yield f"{clause.path}.{line.name.text}", (clause, line.value)
                elif isinstance(line, s.Require):
                    yield line.path, (clause, line.condition)


def _lines(clause: s.Def | s.Action) -> Iterable[s.Statement]:
    if isinstance(clause, s.Action):
        return clause.body
    return clause.value.lets if isinstance(clause.value, s.Formula) else ()


def _opening(position: Position, owner: s.Def | s.Action) -> Frame:
    frame = Frame.outside_play(position)
    if isinstance(owner, s.Action):
        return evolve(frame, scope=frame.check(lambda scope: scope.env.actions.guarded(owner).scope))
    for name, slot in frame.check(lambda scope: scope.env.definitions.declared(owner).inputs):
        frame = frame.with_unknown(name, slot, owner.span)
    return frame


def _inside(frame: Frame, owner: s.Def | s.Action, body: s.Expr) -> Frame:
    """With every name that the working of the body could come to rest on."""
    for let in _lines(owner) if isinstance(owner, s.Def) else ():
        if isinstance(let, s.Let) and let.value is body:
            break
        if isinstance(let, s.Let):
            frame = frame.with_let(let)
    pending = [body.result if isinstance(body, s.Formula) else body]
    while pending:
        match expr := pending.pop():
            case s.Binary(operator="and" | "or") | s.Unary(operator="not") | s.Conditional():
                pending += [child for child in s.children(expr) if isinstance(child, s.Expr)]
            case s.Call(arguments=(s.Generator() as generator,)) if is_search(expr, frame):
                frame, _ = frame.within(generator.loops)
                pending.append(generator.element)
    return frame


def _check(frame: Frame, why: Why) -> None:
    for line in why.lines:
        if isinstance(line, s.Let):
            frame = frame.with_let(line)
            continue
        with frame.position.game.compilation.checking():
            for name in PLACEHOLDER.findall(line.sentence):
                frame.scope.value(s.Name(line.span, name))
            if line.condition:
                frame.scope.condition(line.condition)
