"""Orders for simple statements, "add 1 to your bank", and words for the values of defs."""

from rulekit.i18n import _, pgettext
from rulekit.language import syntax as s
from rulekit.language.syntax.trees import same
from rulekit.play.wording import grammar
from rulekit.play.wording.conditions import condition
from rulekit.play.wording.things import Scope, Thing
from rulekit.play.wording.vocabulary import Unworded
from rulekit.program.types import BOOL, INT

_MOST_CASES = 5
_MOST_ALIKE = 4


def order(scope: Scope, statement: s.Statement) -> str | None:
    """None for what no player does, such as setting a flag. Where the flag is read, that is what must be said."""
    match statement:
        case s.Assign(target=s.Name(text="me")) | s.Let(name=s.Name(text="me")):
            return _("play passes to {seat}").format(seat=scope.thing(statement.value).text)
        case s.Assign():
            return _assignment(scope, statement)
        case s.Put():
            return _put(scope, statement)
        case s.Announce():
            return _("announce “{report}”").format(report=scope.words.word(statement.name.text))
        case s.Reveal():
            audience = scope.thing(statement.audience).text if statement.audience else _("everyone")
            return _("show {thing} to {audience}").format(thing=scope.thing(statement.target).text, audience=audience)
    raise Unworded


def binding(scope: Scope, let: s.Let, *, goes_stale: bool = False) -> tuple[str | None, Scope]:
    """A `let` is an order only if its value needs a name: it takes a chance, or could not be worked out again later."""
    name = let.name.text
    calls = (node.callee for node in s.walk(let.value) if isinstance(node, s.Call))
    if not any(scope.is_built_in(callee, "random", "weighted", "top") for callee in calls):
        plain = scope.let(name, let.value)
        return noted(scope, name, plain.names[name]) if goes_stale else (None, plain)
    outcome = scope.thing(let.value)
    is_roll = outcome.text == _("the roll of a die")
    if is_roll and not any(thing and thing.text == _("the roll") for thing in scope.names.values()):
        return _("roll a die"), scope.bind(name, Thing(_("the roll"), INT))
    words, named = noted(scope, name, outcome)
    if not words:
        raise Unworded
    return words, named


def noted(scope: Scope, name: str, thing: Thing | None) -> tuple[str | None, Scope]:
    """An order to call a thing by a name from now on. There is none if the thing or the name has no words."""
    taken = {known.text for other, known in scope.names.items() if known and other != name}
    # The last of several that are alike is "the second number", and so on.
    for alike in range(1, _MOST_ALIKE + 1):
        named = scope.with_variables([(name, thing.type if thing else None)] * alike)
        if thing and (label := named.names[name]) and label.text not in taken:
            return _("take {outcome} as {name}").format(outcome=thing.text, name=label.text), named
    return None, scope.bind(name, None)


def value(scope: Scope, expr: s.Expr) -> str:
    """As a noun phrase, or as cases: "13 if the card is a spade; otherwise 0"."""
    while isinstance(expr, s.Formula):
        for let in expr.lets:
            scope = scope.let(let.name.text, let.value)
        expr = expr.result
    cases = []
    while isinstance(expr, s.Conditional):
        if (truth := scope.truth(expr.condition)) is None:
            then = scope.thing(expr.then).text
            cases.append(_("{value} if {condition}").format(value=then, condition=condition(scope, expr.condition)))
        expr = expr.then if truth else expr.otherwise
    last = scope.thing(expr).text
    if len(cases) > _MOST_CASES:
        raise Unworded
    if not cases:
        return last
    return _("{cases}; otherwise {value}").format(cases=pgettext("between cases", "; ").join(cases), value=last)


def _assignment(scope: Scope, statement: s.Assign) -> str | None:
    found = scope.called(statement.target)
    if found and scope.words.type_of(found[0]) is BOOL:
        return None
    is_none = scope.is_built_in(statement.value, "none")
    if found and (piece := found[1]) and found[0].path.endswith(".at") and statement.operator == "=":
        if is_none:
            return _("take {piece} off the board").format(piece=piece.text)
        return _("put {piece} on {cell}").format(piece=piece.text, cell=scope.thing(statement.value).text)
    target = scope.thing(statement.target)
    if is_none or (isinstance(statement.value, s.SetOf) and not statement.value.members):
        return _("clear {thing}").format(thing=target.text) if statement.operator == "=" else None
    if isinstance(statement.target, s.Field) and statement.target.name.text == "kind":
        kind = scope.thing(statement.value)
        new = grammar.indefinite(kind.text) if kind.members else kind.text
        return _("turn {piece} into {kind}").format(piece=target.text, kind=new)
    if bounded := _bounded(scope, statement, target):
        return bounded
    return change(scope, target, statement.operator, statement.value)


def _bounded(scope: Scope, statement: s.Assign, target: Thing) -> str | None:
    """For `x = min(x + 1, most)` and `x = max(0, x - 1)`."""
    match statement:
        case s.Assign(operator="=", value=s.Call(callee=callee, arguments=[one, other])):
            for step, bound in (one, other), (other, one):
                if isinstance(step, s.Binary) and same(step.left, statement.target):
                    if step.operator == "+" and scope.is_built_in(callee, "min"):
                        template = _("{order}, up to {bound} at most")
                    elif step.operator == "-" and scope.is_built_in(callee, "max"):
                        template = _("{order}, but not below {bound}")
                    else:
                        continue
                    plain = change(scope, target, f"{step.operator}=", step.right)
                    return template.format(order=plain, bound=scope.thing(bound).text)
    return None


def change(scope: Scope, target: Thing, operator: str, by: s.Expr) -> str:
    """An order to set a thing, to add to it or to take from it."""
    if isinstance(by, s.Conditional):
        case = _("if {condition}").format(condition=condition(scope, by.condition))
        then = _("{opening}, {order}").format(opening=case, order=change(scope, target, operator, by.then))
        if operator != "=" and scope.number(by.otherwise) == 0:
            return then
        return _("{cases}; otherwise {value}").format(cases=then, value=change(scope, target, operator, by.otherwise))
    amount = scope.thing(by).text
    if operator == "=":
        template = _("set {thing} to {amount}")
    elif target.is_set:
        template = _("include {amount} in {thing}") if operator == "+=" else _("remove {amount} from {thing}")
    else:
        template = _("add {amount} to {thing}") if operator == "+=" else _("subtract {amount} from {thing}")
    return template.format(amount=amount, thing=target.text)


def _put(scope: Scope, statement: s.Put) -> str:
    pieces = scope.thing(statement.pieces)
    moved = _("all the {things}").format(things=scope.counted(pieces)) if pieces.is_zone else pieces.text
    template = {
        "in": _("put {pieces} into {zone}"),
        "on": _("put {pieces} on top of {zone}"),
        "under": _("put {pieces} at the bottom of {zone}"),
    }[statement.place]
    return template.format(pieces=moved, zone=scope.thing(statement.zone).text)
