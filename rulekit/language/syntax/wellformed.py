"""The errors for what the grammar lets through and the language does not."""

from collections.abc import Iterable, Iterator

from rulekit import limits
from rulekit.language import syntax as s
from rulekit.language.syntax.mistakes import example
from rulekit.language.syntax.queries import Explanation, Lesson, Query, Why, Wording
from rulekit.language.syntax.scanner import too_deep
from rulekit.language.syntax.trees import keyword, members, own_name
from rulekit.language.syntax.written import Item, Question, Replace, Use
from rulekit.source import Diagnostic, Span

Faults = Iterator[Diagnostic]

_NEED_A_SENTENCE = (
    s.Param,
    s.Action,
    s.Require,
    s.Ensure,
    s.Report,
    s.Ending,
    s.Secret,
    s.Score,
    s.Metric,
    s.Strategy,
    s.Scenario,
)


def check_item(item: Item | Use | Explanation) -> list[Diagnostic]:
    if isinstance(item, Explanation):
        return list(_explanation(item))
    if isinstance(item, Replace):
        return list(_top_level(item.clause, replacing=True))
    return list(_top_level(item, replacing=False)) if isinstance(item, s.Clause) else []


def check_statements(block: s.Block) -> list[Diagnostic]:
    return [fault for statement in block for fault in _edit(statement)]


def _top_level(clause: s.Clause, replacing: bool) -> Faults:
    if clause.path.count(".") > limits.NESTING:
        yield from too_deep(clause.span).diagnostics
    if not replacing:
        yield from _complete(clause)
    if isinstance(clause, s.Scenario):
        for param in clause.params:
            if param.value is None or param.kind:
                yield Diagnostic("In a scenario, a param just gets a value.", param.span, "For example: param goal = 3")
        yield from _distinct("param", ((param.path, param.span) for param in clause.params))
        yield from check_statements(clause.body)
        return
    if isinstance(clause, s.Step):
        if "." in clause.path:
            yield from _no_inputs(clause)
        elif clause.position:
            hint = "To put it inside another, give its path: step turn.tidy after orders: …"
            yield Diagnostic(
                "A step at the top level runs when `do` calls it, so it has no position.", clause.position.span, hint
            )
    if isinstance(clause, s.Ensure) and "." not in clause.path:
        hint = f"Give the action or the step that it belongs to: ensure move.{clause.path} …"
        yield Diagnostic("An `ensure` stands in the effect of an action.", clause.span, hint)
    if isinstance(clause, s.Table):
        yield from _distinct("column", ((column.name.text, column.name.span) for column in clause.columns))
        yield from _distinct("row", ((row_name(row), row.name.span) for row in clause.rows))
        for column in clause.columns:
            yield from _distinct("input", ((part.name.text, part.name.span) for part in column.inputs))
    if isinstance(clause, s.Look):
        yield from _distinct("hint", ((hint.name.text, hint.name.span) for hint in clause.hints))
    yield from _members(clause)
    if isinstance(clause, s.Routine) and not replacing:
        for node in s.walk(clause):
            if isinstance(node, s.Do) and node.name.text == "old":
                hint = f"Write `replace {keyword(clause)} {clause.path}`."
                yield Diagnostic("`do old` runs the former body, so it needs a `replace`.", node.span, hint)


def _explanation(item: Explanation) -> Faults:
    if isinstance(item, Lesson):
        is_list = item.place.text in ("nothing", "examples") and item.topics
        if not (item.passages or is_list):
            yield Diagnostic("This `teach` needs a text for people to read.", item.span, example("teach"))
    if isinstance(item, Query):
        yield from check_statements(item.set_up)
        for condition in (condition for condition in item.conditions if not condition.sentence):
            yield Diagnostic("This `require` needs a sentence for people to read.", condition.span)
    for line in item.lines if isinstance(item, Why) else ():
        if isinstance(line, Wording) and line.name.text not in ("yes", "no"):
            yield Diagnostic("A line of a `why` starts with `yes`, `no` or `let`.", line.name.span)


def row_name(row: s.Row) -> str:
    return row.name.text if isinstance(row.name, s.Name) else str(row.name.value)


def _complete(clause: s.Clause) -> Faults:
    """What only a `replace` may leave out."""
    word = keyword(clause)
    if isinstance(clause, _NEED_A_SENTENCE) and not (clause.sentence or "").strip():
        yield Diagnostic(f"This `{word}` needs a sentence for people to read.", clause.span, example(word))
    if isinstance(clause, s.Param | s.Var) and clause.value is None:
        start = "default" if isinstance(clause, s.Param) else "initial"
        yield Diagnostic(f"This `{word}` needs `=` and its {start} value.", clause.span, example(word))
    if isinstance(clause, s.Action) and not clause.during:
        yield Diagnostic("This `action` needs `during` and the step that offers it.", clause.span, example(word))


def _members(clause: s.Clause) -> Faults:
    given: tuple[s.Input | s.Choice, ...] = (*getattr(clause, "inputs", ()), *getattr(clause, "choices", ()))
    yield from _distinct("input", ((part.name.text, part.name.span) for part in given))
    inner = list(members(clause))
    arguments = {part.name.text: part.name.span for part in given if isinstance(part, s.Choice)}
    yield from _distinct("member", [*arguments.items(), *((own_name(member), member.span) for member in inner)])
    guard = _opening_run(clause.body) if isinstance(clause, s.Action) else set()
    for member in inner:
        if isinstance(member, s.Let):
            continue
        yield from _complete(member)
        if "." in member.path:
            hint = "To add a member to another clause, start at the left margin."
            yield Diagnostic("Inside a block, a name has no dots.", member.span, hint)
        if member.position:
            yield Diagnostic("Inside a block, this runs where it stands, so it has no position.", member.position.span)
        if isinstance(member, s.Step):
            yield from _no_inputs(member)
        elif isinstance(member, s.Require) and member not in guard:
            yield _misplaced(member, isinstance(clause, s.Action))
        yield from _members(member)


def _opening_run(body: s.Block) -> set[s.Statement]:
    ends = (n for n, statement in enumerate(body) if not isinstance(statement, s.Require | s.Let))
    return set(body[: next(ends, len(body))])


def _misplaced(condition: s.Require, in_action: bool) -> Diagnostic:
    if in_action:
        hint = "Move it up. To make it depend on something, write `not something or …`."
        hint += "\nTo test what the move leads to, write `ensure` in place of `require`."
        return Diagnostic("The conditions of an action come first, before anything that it does.", condition.span, hint)
    hint = "To do something only at times, use `if`."
    return Diagnostic("A condition belongs at the start of an action.", condition.span, hint)


def _no_inputs(step: s.Step) -> Faults:
    if step.inputs:
        hint = "It already sees the names round it. Only a step at the top level can be called with `do`."
        yield Diagnostic("A step inside another clause has no inputs.", step.inputs[0].span, hint)
    if step.depth:
        yield Diagnostic("Only a step at the top level can run itself, and so have a `depth`.", step.depth.span)


def _edit(statement: s.Statement) -> Faults:
    """A statement that edits a position, in a scenario or from outside."""
    for node in s.walk(statement):
        if isinstance(node, s.Require | s.Ensure):
            yield Diagnostic(
                "A condition belongs at the start of an action.", node.span, "In a scenario, write `expect`."
            )
        elif isinstance(node, s.Ask | s.Finish | Question):
            message = f"`{'finish' if isinstance(node, s.Finish) else 'ask'}` can only be used in the rules themselves."
            yield Diagnostic(message, node.span, 'In a scenario, make a move with `play "…"`.')


def _distinct(what: str, names: Iterable[tuple[str, Span]]) -> Faults:
    first: dict[str, Span] = {}
    for name, span in names:
        if first.setdefault(name, span) is not span:
            related = (("The first is here.", first[name]),)
            yield Diagnostic(
                f"There is already {'an' if what == 'input' else 'a'} {what} `{name}` here.",
                span,
                "Give it another name.",
                related,
            )
